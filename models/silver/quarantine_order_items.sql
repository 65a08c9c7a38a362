-- Written by `assay scaffold`, which also updates and removes it.
{{ assay.quarantine("shop", "order_items") }}
