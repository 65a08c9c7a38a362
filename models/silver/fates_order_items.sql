-- Written by `assay scaffold`, which also updates and removes it.
{{ assay.fates("order_items", feeds=["orders", "products"]) }}
