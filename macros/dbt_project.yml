# Makes this folder a dbt package of its own, without the models and hooks around it.
name: assay
config-version: 2
require-dbt-version: ">=1.11.0"
macro-paths: [assay]
