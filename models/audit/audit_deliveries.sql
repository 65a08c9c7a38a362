-- Written by `assay scaffold`, which also updates and removes it.
{{ assay.deliveries(["customers", "order_events", "order_items", "orders", "products"]) }}
