-- Written by `assay scaffold`, which also updates and removes it.
{{ assay.fates("orders", feeds=["customers"]) }}
