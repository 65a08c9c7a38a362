{#
  Native foreign keys stop a parent from being rebuilt alone and are slow to load, so they are left
  out of the DDL and checked by enforce_contract.
#}
{% macro duckdb__get_table_columns_and_constraints() %}
  {%- set columns = {} -%}
  {%- for name, column in model.columns.items() -%}
    {%- do columns.update({name: dict(column, constraints=column.constraints | rejectattr('type', 'eq', 'foreign_key') | list)}) -%}
  {%- endfor -%}
  {%- set constraints = model.constraints | rejectattr('type', 'eq', 'foreign_key') | list -%}
  {%- set is_checked_later = 'enforce_contract' in post_hooks | map(attribute='sql') | join -%}
  {%- if is_checked_later -%}
    ({{ (adapter.render_raw_columns_constraints(raw_columns=columns) + adapter.render_raw_model_constraints(raw_constraints=constraints)) | join(',\n    ') }})
  {%- else -%}
    {{ table_columns_and_constraints() }}
  {%- endif -%}
{% endmacro %}

{#
  A post-hook for what DuckDB does not enforce: the length in varchar(n), foreign keys, and a
  numeric's precision being stated. Its error undoes the model's transaction, so the old table stays.
#}
{% macro enforce_contract() %}
  {%- if execute and config.get('contract').enforced -%}
    {%- set checks = [] -%}
    {%- for column in model.columns.values() -%}
      {%- if modules.re.fullmatch('(?i)\\s*(numeric|decimal)\\s*', column.data_type or '') -%}
        {%- do checks.append('select ' ~ assay.literal(column.name ~ ' is a bare numeric, which rounds to 3 decimals. Give it a precision and scale') ~ ' as fault') -%}
      {%- endif -%}
      {%- set type = assay.parse_type(column.data_type) -%}
      {%- if type and type.get('length') %}{% do checks.append(assay.length_check(column.name, type.length)) %}{% endif -%}
      {%- for key in column.constraints if key.type == 'foreign_key' -%}
        {%- do checks.append(assay.foreign_key_check(dict(key, columns=[column.name]))) -%}
      {%- endfor -%}
    {%- endfor -%}
    {%- for key in model.constraints if key.type == 'foreign_key' -%}
      {%- do checks.append(assay.foreign_key_check(key)) -%}
    {%- endfor -%}
    {%- if checks -%}
select error({{ assay.literal(this.identifier ~ ' breaks its contract: ') }} || string_agg(fault, '; '))
from (
    {{ checks | join('\n    union all\n    ') }}
)
having count(*) > 0
    {%- endif -%}
  {%- endif -%}
{% endmacro %}

{% macro length_check(name, length) -%}
  {%- set column = assay.identifier(name) -%}
  select {{ assay.literal('%s is varchar(%d), but has a value of ' % (name, length)) }} || max(length({{ column }})) || ' characters' as fault
    from {{ this }} having max(length({{ column }})) > {{ length }}
{%- endmacro %}

{% macro foreign_key_check(key) -%}
  {%- if not key.to or key.to_columns | length != key.columns | length -%}
    {%- do exceptions.raise_compiler_error(
      'The foreign key on ' ~ key.columns | join(', ') ~ ' needs `to: ref("parent")`, and `to_columns` with one name for each of its columns.'
    ) -%}
  {%- endif -%}
  select {{ assay.literal('the foreign key (%s) has no match in %s for ' % (key.columns | join(', '), key.to.split('.')[-1] | replace('"', ''))) }} || count(*) || ' of its rows' as fault
    from {{ this }} as child
    anti join {{ key.to }} as parent on true
    {%- for name in key.columns %} and child.{{ assay.identifier(name) }} = parent.{{ assay.identifier(key.to_columns[loop.index0]) }}{% endfor %}
    where true{% for name in key.columns %} and child.{{ assay.identifier(name) }} is not null{% endfor %}
    having count(*) > 0
{%- endmacro %}
