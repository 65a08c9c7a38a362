{# The release of these macros. It is part of staging's hash, since a release may read bronze differently. #}
{% macro release() %}0.3.0{% endmacro %}

{# The plugin leaves its release in a session variable, and checks that of the macros itself. #}
{% macro require_plugin() %}
  {% if run_query("select getvariable('assay_release')")[0][0] is none %}
    {% do exceptions.raise_compiler_error(
      'These hooks need dbt-assay %s installed, and `plugins: [{module: assay.plugin}]` in the profile.' % assay.release()
    ) %}
  {% endif %}
{% endmacro %}

{# SQL that runs a hook's part in Python, and gives its error or null. #}
{% macro call_hook(name, request) %}{% do return(adapter.dispatch('call_hook', 'assay')(name, tojson(request))) %}{% endmacro %}

{% macro default__call_hook(name, request) %}assay_{{ name }}({{ assay.literal(request) }}){% endmacro %}

{#
  on-run-start: checks the contracts, lands the feeds whose models are selected, and points the
  bronze schema at the files. Any other command than build or run does nothing here.
#}
{% macro land() %}
  {%- if execute and flags.WHICH in ['build', 'run', 'retry'] -%}
    {%- do assay.require_plugin() -%}
    {%- set review = assay.review_contracts(assay.contract_tables(), assay.seed_names()) -%}
    {%- set selected = [] -%}
    {%- for id in selected_resources if id in graph.nodes %}{% do selected.append(graph.nodes[id].name) %}{% endfor -%}
    {%- set feeds, selected_feeds, probes, described = [], [], [], [] -%}
    {%- for contract in review.contracts -%}
      {%- do probes.extend(assay.contract_probes(contract)) -%}
      {%- if not review.problems %}{% do assay.loaded_contracts().update({contract.feed: contract}) %}{% endif -%}
    {%- endfor -%}
    {%- for contract in review.contracts if not contract.is_table -%}
      {%- set models = assay.scaffolding([contract]) | rejectattr('folder', 'eq', 'audit') | map(attribute='name') -%}
      {%- if not flags.EMPTY and models | select('in', selected) | list %}{% do selected_feeds.append(contract.feed) %}{% endif -%}
      {%- do feeds.append(assay.landing_settings(contract)) -%}
      {%- do described.append(assay.describe_feed(contract, assay.source_node(contract))) -%}
    {%- endfor -%}
    {%- set request = {
      'release': assay.release(),
      'problems': review.problems,
      'probes': probes,
      'stale_models': [] if review.problems else assay.stale_models(review.contracts),
      'feeds': feeds,
      'selected_feeds': selected_feeds,
      'described': described,
      'is_sampled': assay.is_sampled(),
    } -%}
    {#- Raised, not returned as failing SQL: dbt 1.11 crashes when a failed hook makes it skip an exposure. -#}
    {%- set problem = run_query('select ' ~ assay.call_hook('land', request))[0][0] -%}
    {%- if problem is not none %}{% do exceptions.raise_compiler_error(problem) %}{% endif -%}
  {%- endif -%}
{% endmacro %}

{# What Python needs to know of a contract. It never judges a record. #}
{% macro landing_settings(contract) %}
  {% set references, from_name = {}, [] %}
  {% for column in contract.versions | map(attribute='columns') | sum(start=[]) %}
    {% if '_delivery' in assay.sql_code(column.rules.get('expression', '')) | lower %}{% do from_name.append(column.name) %}{% endif %}
  {% endfor %}
  {% for reference in assay.references_of(contract) %}
    {% do references.update({reference.column.name: [reference.parent, reference.parent_column]}) %}
  {% endfor %}
  {% do return({
    'name': contract.feed,
    'file': contract.file,
    'files': contract.files,
    'delivery': contract.delivery,
    'ordered_names': contract.ordered_names,
    'has_key': contract.key != [],
    'name_is_data': from_name != [],
    'name_is_in_key': from_name | select('in', contract.key) | list != [],
    'has_latest_by': contract.latest_by is not none,
    'encoding': contract.format.get('encoding'),
    'delimiter': contract.format.get('delimiter'),
    'header': contract.format.get('header', true),
    'sheet': contract.format.get('sheet'),
    'fields': contract.fields,
    'references': references,
  }) %}
{% endmacro %}
