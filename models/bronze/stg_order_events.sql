-- Written by `assay scaffold`, which also updates and removes it.
{{ assay.staging("shop", "order_events") }}
