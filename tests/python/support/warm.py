"""Fills dbt's cache of compiled macros, once, in the process that each dbt run is forked from."""

from types import SimpleNamespace

from dbt_common.clients.jinja import extract_toplevel_blocks, template_cache

from assay.project import template_folder

for file in (template_folder() / "macros").rglob("*.sql"):
    for block in extract_toplevel_blocks(file.read_text(), collect_raw_data=False):
        template_cache.get_node_template(SimpleNamespace(macro_sql=block.full_block))
