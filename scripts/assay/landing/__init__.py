"""From files in the landing folder to records in bronze. Nothing here judges a record."""
