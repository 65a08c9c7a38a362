{# on-run-end: tells the plugin how the run went, so that it can report and decide whether to publish gold. #}
{% macro publish(results) %}
  {%- if execute and flags.WHICH in ['build', 'run', 'retry'] -%}
    {%- set statuses = {} -%}
    {%- for result in results -%}
      {%- do statuses.update({result.node.unique_id: result.status | string}) -%}
    {%- endfor -%}
    {%- set nodes = [] -%}
    {%- for node in graph.nodes.values() if node.resource_type != 'operation' -%}
      {%- set is_gold = node.resource_type == 'model' and node.config.schema == 'gold' and node.config.materialized != 'ephemeral' -%}
      {%- set comments = {} -%}
      {%- for column in node.columns.values() if is_gold %}{% do comments.update({column.name: column.description}) %}{% endfor -%}
      {%- do nodes.append({
        'id': node.unique_id,
        'name': node.name,
        'kind': 'ephemeral' if node.config.materialized == 'ephemeral' else node.resource_type,
        'parents': node.depends_on.get('nodes', []),
        'mart': {
          'schema_name': node.schema,
          'table': node.alias,
          'plain_name': node.name if node.version and node.version | string == node.latest_version | string else none,
          'description': node.description,
          'comments': comments,
        } if is_gold else none,
      }) -%}
    {%- endfor -%}
    {%- set request = {
      'is_sampled': true if flags.EMPTY or invocation_args_dict.get('sample') else false,
      'statuses': statuses,
      'nodes': nodes,
    } -%}
    {#- Failing SQL, not a raised error, which dbt would leave out of its count of errors. -#}
    with called as materialized (select assay_publish({{ assay.literal(tojson(request)) }}) as problem)
    select error(problem) from called where problem is not null
  {%- endif -%}
{% endmacro %}
