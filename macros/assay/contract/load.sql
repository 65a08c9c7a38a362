{#
  The only macros that read contracts from dbt's graph. A "table" is a contract as written:
  {feed, source, schema, identifier, file, meta, columns}.
#}
{% macro contract_tables(sources=none) %}
  {% set tables = [] %}
  {% for node in (graph.sources if sources is none else sources).values() | sort(attribute='name') %}
    {% if node.schema == 'bronze' or 'contract' in node.config.meta %}
      {% do tables.append({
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

{% macro seed_names() %}
  {% do return(graph.nodes.values() | selectattr('resource_type', 'eq', 'seed') | map(attribute='name') | list) %}
{% endmacro %}

{# The checked and normalised contract of one feed. #}
{% macro load_contract(feed) %}
  {% set tables = assay.contract_tables() | selectattr('feed', 'eq', feed) | list %}
  {% if not tables %}
    {% do exceptions.raise_compiler_error(
      'No contract describes the feed "' ~ feed ~ '". Add it under models/bronze/, or run `assay scaffold` to remove its models.'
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
