{# The adapter translates SQL as it runs. These are the parts that take another approach on Spark. #}
{% macro spark__call_hook(name, request) %}
  {% set error = adapter.assay_hook(name, request) %}
  {% do return('cast(null as varchar)' if error is none else assay.literal(error)) %}
{% endmacro %}

{# The translation of json_extract keeps every digit. #}
{% macro spark__protect_numbers(document) %}{{ document }}{% endmacro %}

{#- A recursive query cannot aggregate here, so this goes through the deliveries in order. -#}
{% macro spark__chain_of_accepted(passes) -%}
chain as (
    select unnest(list_reduce(
        deliveries,
        lambda _so_far, this: {{ assay.let(
          'prior', '_so_far[-1]', 'case when %s then list_concat(_so_far, [this]) else _so_far end' % passes
        ) }},
        list_filter(deliveries, lambda this: false)
    ).sequence) as sequence
    from (
        select sort_array(collect_list(
            row(
                sequence, delivery, rows_in_file, name_rank, is_settled, is_withdrawn, hold_reason, losses,
                rows_invalid, misfits, shape_ids, last_name, last_name_rank
            )
        )) as deliveries
        from measured
    )
)
{%- endmacro %}

{# Under DuckDB's names, as far as reading a table tells types apart. #}
{% macro spark__column_types(relation) %}
  {% set types = {} %}
  {% for column in get_column_schema_from_query(get_empty_subquery_sql('select * from ' ~ relation)) %}
    {% set name = modules.re.match('DECIMAL[(0-9,)]*|[A-Z_]*', column.dtype | upper)[0] %}
    {% do types.update({column.name: {
      'STRING': 'VARCHAR', 'CHAR': 'VARCHAR', 'ARRAY': 'LIST', 'INT': 'INTEGER', 'TIMESTAMP_NTZ': 'TIMESTAMP',
      'TIMESTAMP': 'TIMESTAMP WITH TIME ZONE',
    }.get(name, name)}) %}
  {% endfor %}
  {% do return(types) %}
{% endmacro %}

{% macro spark__as_rows(relation) %}(select *, row(*) as ":row" from {{ relation }}){% endmacro %}

{#- Spark's hash passes over a null, so a value could move to the next column unseen. -#}
{% macro spark__hash_of_values(values) %}hash(cast(to_json(row({{ values | join(', ') }})) as varchar)){% endmacro %}

{% macro spark__exact_text(text) %}{{ text }}{% endmacro %}

{% macro spark__long_list(listed) %}{{ listed }}{% endmacro %}
