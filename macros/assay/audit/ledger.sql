{#
  audit.ledger: what became of each feed's records. What landed is counted by the delivery log, and
  current and quarantined records in silver and quarantine themselves, so a lost row breaks the sum.
#}
{% macro ledger(feeds) -%}
  {{- assay.place('table', 'audit', 'ledger') -}}
  {%- set types = {
    'feed': 'varchar', 'owner_team': 'varchar', 'contract_version': 'varchar', 'max_quarantined_percent': 'double',
  } -%}
  {%- for count in [
    'landed', 'current', 'superseded', 'duplicate', 'deleted', 'quarantined', 'withdrawn', 'unresolved', 'warned',
  ] -%}
    {%- do types.update({'rows_' ~ count: 'bigint'}) -%}
  {%- endfor -%}
  {%- set selects = [] -%}
  {%- for feed in feeds -%}
    {%- set fates = ref('fates_' ~ feed) -%}
    {%- set quarantine = ref('quarantine_' ~ feed) if assay.is_own_project()
      else "(select * from %s where _fate = 'quarantined')" % fates -%}
    {%- set relations = [assay.staging_of(feed), fates, ref('silver_' ~ feed), quarantine] -%}
    {%- if execute %}{% do selects.append(assay.ledger_row(assay.load_contract(feed), *relations)) %}{% endif -%}
  {%- endfor -%}
with counted as (
    {{ assay.union_of(selects, types) | indent(4) }}
)

select
    feed, rows_landed, rows_current, rows_superseded, rows_duplicate, rows_deleted, rows_quarantined, rows_withdrawn,
    rows_unresolved,
    coalesce(100 * rows_unresolved / nullif(rows_landed - rows_withdrawn, 0), 0) as quarantined_percent,
    max_quarantined_percent, rows_warned, contract_version, owner_team
from counted
order by feed
{%- endmacro %}

{% macro ledger_row(contract, staging, fates, silver, quarantine) -%}
{%- set limit = contract.max_quarantined_percent -%}
select
    {{ assay.literal(contract.feed) }} as feed,
    {{ assay.literal(contract.owner.name) }} as owner_team,
    {{ assay.literal(contract.version) }} as contract_version,
    {{ 'null' if limit is none else limit }} as max_quarantined_percent,
    ({{ assay.source_of(contract).rows_landed(contract, staging) }}) as rows_landed,
    (select count(*) from {{ silver }}) as rows_current,
    *
from (
    select
        {%- for fate in ['superseded', 'duplicate', 'deleted', 'withdrawn'] %}
        count(*) filter (_fate = '{{ fate }}') as rows_{{ fate }},
        {%- endfor %}
        count(*) filter (_fate = 'current' and _warnings is not null) as rows_warned
    from {{ fates }}
) as of_fates
cross join (
    select count(*) as rows_quarantined, count(*) filter (not _is_resolved) as rows_unresolved from {{ quarantine }}
) as of_quarantine
{%- endmacro %}

{# As a test: the feeds whose ledger does not add up, or that are above their max_quarantined_percent. #}
{% macro ledger_faults() -%}
select feed, rows_landed, quarantined_percent from {{ ref('audit_ledger') }}
where rows_landed is distinct from
        rows_current + rows_superseded + rows_duplicate + rows_deleted + rows_quarantined + rows_withdrawn
    or quarantined_percent > max_quarantined_percent
{%- endmacro %}
