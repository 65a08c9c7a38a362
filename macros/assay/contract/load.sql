{#
  The only macros that read contracts from dbt's graph. A "table" is a contract as written:
  {feed, source, schema, identifier, file, meta, columns, is_table}. It `is_table` when another tool
  loads it, and otherwise Assay lands its files.
#}
{% macro contract_tables(manifest=none) %}
  {% set manifest = graph if manifest is none else manifest %}
  {% set tables, lands_files = [], assay.lands_files(manifest) %}
  {% for node in manifest.get('sources', {}).values() | sort(attribute='name') %}
    {% set is_landed = lands_files and node.schema == 'bronze' %}
    {% if is_landed or 'contract' in node.config.meta %}
      {% do tables.append({
        'is_table': not is_landed,
        'feed': node.name,
        'source': node.source_name,
        'schema': node.schema,
        'identifier': node.identifier,
        'file': node.original_file_path,
        'meta': node.config.meta,
        'columns': node.columns.values() | list,
      }) %}
    {% endif %}
  {% endfor %}
  {% do return(tables) %}
{% endmacro %}

{% macro lands_files(manifest) %}
  {% set hooks = manifest.get('nodes', {}).values() | selectattr('resource_type', 'eq', 'operation') %}
  {% do return('assay.land(' in hooks | map(attribute='raw_code') | join) %}
{% endmacro %}

{% macro seed_names() %}
  {% do return(graph.nodes.values() | selectattr('resource_type', 'eq', 'seed') | map(attribute='name') | list) %}
{% endmacro %}

{# The checked and normalised contract of one feed. A run works each out once, and keeps it in `graph`. #}
{% macro load_contract(feed) %}
  {% set loaded = assay.loaded_contracts() %}
  {% if feed not in loaded %}{% do loaded.update({feed: assay.read_contract(feed)}) %}{% endif %}
  {% do return(loaded[feed]) %}
{% endmacro %}

{% macro loaded_contracts() %}
  {% do return(graph.setdefault('assay_contracts', {}).setdefault(invocation_id, {})) %}
{% endmacro %}

{% macro read_contract(feed) %}
  {% set tables = assay.contract_tables() | selectattr('feed', 'eq', feed) | list %}
  {% if not tables %}
    {% do exceptions.raise_compiler_error(
      'No contract describes the feed "' ~ feed ~ '". Give its source table a `config.meta.contract`, or run `assay scaffold` to remove its models.'
    ) %}
  {% endif %}
  {% set problems = assay.table_problems(tables[0]) %}
  {% if problems %}
    {% set lines = [] %}
    {% for problem in problems %}
      {% do lines.append(tables[0].file ~ ': ' ~ assay.describe_problem(feed, problem)) %}
    {% endfor %}
    {% do exceptions.raise_compiler_error(lines | join('\n')) %}
  {% endif %}
  {% do return(assay.normalise_contract(tables[0])) %}
{% endmacro %}

{# dbt's node for a contract, which has its descriptions and its freshness. #}
{% macro source_node(contract) %}
  {% do return(graph.sources.values() | selectattr('name', 'eq', contract.feed) | selectattr('source_name', 'eq', contract.source) | first) %}
{% endmacro %}
