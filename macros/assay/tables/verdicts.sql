{#- The CTE `verdicts` of a table: one accepted delivery. -#}
{% macro table_verdicts() -%}
verdicts as (
    select 1 as sequence, 1 as file_sequence, '' as path, 'whole' as extent, 'accepted' as status, cast(null as varchar) as verdict_reason
)
{%- endmacro %}

{#-
  Holding a table would empty silver. So one outside its limits fails the staging model instead,
  which leaves every layer as it was.
-#}
{% macro table_staging_statement(target, contract, judged) -%}
create or replace table {{ target }} as {{ judged }};
{{ assay.require_limits(target, contract) if not assay.is_sampled() }}
{%- endmacro %}

{% macro require_limits(target, contract) -%}
select error({{ assay.literal(contract.feed ~ ' is left as the last build judged it: ') }} || objection)
from (
    select nullif(concat_ws('; ', {{ assay.volume_objections(contract) }} null), '') as objection
    from (select count(*) as rows_in_file, count(*) as rows_delivered, count(_violations) as rows_invalid from {{ target }}) as faults
)
where objection is not null
{%- endmacro %}
