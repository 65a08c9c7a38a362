{# audit.profiles: each measure of each delivery, with the band in which it was expected. #}
{% macro profiles(feeds) -%}
  {{- assay.place('assay_view', 'audit', 'profiles') -}}
  {%- set selects = [] -%}
  {%- for feed in feeds -%}
    {%- set staging = assay.staging_of(feed) -%}
    {%- set contract = execute and assay.load_contract(feed) -%}
    {%- if contract and contract.drift != 'off' -%}
      {%- do selects.append(assay.feed_profiles(contract, staging)) -%}
    {%- endif -%}
  {%- endfor -%}
  {{ assay.union_of(selects, {
    'feed': 'varchar', 'delivery': 'varchar', 'sequence': 'integer', 'status': 'varchar', 'field': 'varchar',
    'measure': 'varchar', 'label': 'varchar', 'value': 'double', 'count_records': 'bigint', 'expected_low': 'double',
    'expected_high': 'double', 'is_drift': 'boolean', 'is_released': 'boolean', 'message': 'varchar',
  }) }}
{%- endmacro %}

{#- A private column's labels are numbered, and its medians are relative to the first. -#}
{% macro feed_profiles(contract, staging) -%}
{%- set is_private = assay.is_private_field(contract) -%}
select
    {{ assay.literal(contract.feed) }} as feed, delivery, sequence, status, nullif(field, '') as field,
    case when measure = 'median' and {{ is_private }} then 'relative_median' else measure end as measure,
    case
        when measure <> 'label' then null
        when {{ is_private }} then 'hidden ' || dense_rank() over (partition by field, measure order by label)
        else label
    end as label,
    value / unit as value,
    count_records,
    {{ assay.band_end('low') | indent(4) }} as expected_low,
    {{ assay.band_end('high') | indent(4) }} as expected_high,
    is_drift, is_released, message
from (
    select
        *,
        case when measure = 'median' and {{ is_private }}
            then first_value(value) over (partition by field, measure order by sequence) else 1 end as unit
    from {{ assay.beside(staging, 'drift') }}
)
{%- endmacro %}

{#- Rounded, since engines differ in a power's last digit. A tiny number keeps its digits. -#}
{% macro band_end(level) -%}
case when {{ level }} < -4 and measure = 'median' then power(10, {{ level }}) / unit
else round({{ assay.level_as_value(level) }} / unit, 6) end
{%- endmacro %}
