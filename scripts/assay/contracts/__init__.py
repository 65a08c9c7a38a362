"""Reading and checking contracts, with the same macros that dbt runs."""
