-- Written by `assay scaffold`, which also updates and removes it.
{{ assay.silver("orders") }}
