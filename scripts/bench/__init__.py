"""`make bench`: Assay's real `dbt build`, beside other tools on the same files."""
