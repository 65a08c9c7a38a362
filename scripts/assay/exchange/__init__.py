"""`assay import` and `assay export`: contracts as JSON Schema, ODCS and Avro."""
