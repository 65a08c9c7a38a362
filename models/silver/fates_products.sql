-- Written by `assay scaffold`, which also updates and removes it.
{{ assay.fates("products") }}
