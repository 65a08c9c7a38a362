-- Written by `assay scaffold`, which also updates and removes it.
{{ assay.fates("order_events", feeds=["orders"]) }}
