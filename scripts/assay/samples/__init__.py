"""Commands that work on files outside bronze: `assay validate` and `assay infer`."""
