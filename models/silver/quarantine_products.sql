-- Written by `assay scaffold`, which also updates and removes it.
{{ assay.quarantine("shop", "products") }}
