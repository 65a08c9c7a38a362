{#
  The fates of a feed of files are a view: staging, with a table of exceptions laid over it. A build
  decides again only the keys that new records have, and orphans. It starts over when anything
  else moved: the rules, a seed, a dismissal, the verdict on an earlier delivery, or a parent that started over.
#}
{% materialization assay_fates, default %}
  {% set meta = config.get('meta') %}
  {% set contract = assay.load_contract(meta.assay_feed) %}
  {% set views = assay.views_to_fold(contract) %}
  {% do assay.begin_model() %}
  {% set staging = assay.staging_for_fates(meta) %}
  {% if assay.is_sampled() or not assay.kept_state(staging) %}
    {% set target = assay.make_relation(this, 'table', assay.whole_fates_statement, [sql]) %}
  {% else %}
    {% set parents = assay.parent_relations(meta.assay_feeds, meta.assay_seeds) %}
    {% set target = assay.make_relation(this, 'view', assay.fates_statement, [contract, sql, staging, parents]) %}
  {% endif %}
  {% do assay.make_folded_views(views) %}
  {% do assay.end_model() %}
  {{ return({'relations': [target]}) }}
{% endmaterialization %}

{% macro whole_fates_statement(target, fates) -%}
create or replace table {{ target }} as {{ fates }};
{{- assay.drop_tables_behind(target) }}
{%- endmacro %}

{% macro fates_statement(target, contract, fates, staging, parents) -%}
  {%- set judged = assay.kept_state(staging) -%}
  {%- set kept = {} if should_full_refresh() else assay.state_before_run(target) -%}
  {%- set state, can_extend, is_decided = assay.fates_state(
    contract, [fates, judged.table], staging, parents, kept
  ) -%}
  {%- if is_decided -%}
    {{ assay.leave_unchanged(target) }}
  {%- else -%}
    {%- set name = kept.table if can_extend else assay.new_table_name(target) -%}
    {%- set table = assay.table_beside(target, name) -%}
    {%- if can_extend -%}
{{ assay.extend_exceptions(contract, staging, parents, table, kept.last_judged) }}
    {%- else -%}
create table {{ table }} as {{ assay.exceptions_sql(contract, staging, parents) }};
    {%- endif %}
    {%- set records = '(select * from (%s) where _sequence <= %d)'
      % (assay.staged_records(staging, contract, judged), state.last_judged) %}
    {%- set select = assay.all_fates(contract, records, assay.table_beside(target, name, in_view=true)) %}
{{ assay.view_with_state(target, select, dict(state, table=name)) }}
{{- assay.drop_tables_behind(target, keep=name) }}
{{- assay.drop_tables_behind(staging, keep=judged.table) }}
  {%- endif -%}
{%- endmacro %}

{#
  The state to keep with the fates, whether those with the `kept` one can be extended, and whether they need not be.
  basis     what the fates of earlier records rest on, besides the `verdicts` on their deliveries
  progress  changes whenever there is something to decide
  A parent that keeps its table has lost no member.
#}
{% macro fates_state(contract, basis, staging, parents, kept) %}
  {% set verdict = 'cast(to_json(row(sequence, status, verdict_reason, cut_line)) as varchar)' %}
  {% set query %}
    with recursive {{ assay.delivery_verdicts(contract, staging) }}
    select
        {%- for counted in ['true', 'sequence <= %d' % kept.get('last_logged', 0)] %}
        md5(cast(coalesce(sum(hash({{ verdict }})) filter ({{ counted }}), 0) as varchar)) as verdicts_{{ loop.index }},
        {%- endfor %}
        coalesce(max(sequence), 0) as last_logged,
        (select coalesce(max(_sequence), 0) from {{ staging }}) as last_judged,
        (select count(*) from {{ assay.dismissals(contract) }}) as count_dismissals
    from verdicts
  {% endset %}
  {% set found = run_query(query)[0] %}
  {% set progress = [found[0], found[3] | int] %}
  {% do basis.append(found[4] | int) %}
  {# A new snapshot can tie a row that was valid, so this feed may lose a member. #}
  {% if contract.delivery == 'snapshot' and contract.duplicate_keys == 'quarantine' %}
    {% do basis.append(found[0]) %}
  {% endif %}
  {% for parent in parents.feeds.values() %}
    {% set state = assay.kept_state(parent) %}
    {% do basis.append(state.table or assay.new_table_name(parent)) %}
    {% do progress.append(state.progress) %}
  {% endfor %}
  {% for seed in parents.seeds.values() %}
    {% do basis.append(run_query(
      'select cast(sum(hash(cast(to_json(":row") as varchar))) as varchar) from ' ~ assay.as_rows(seed)
    )[0][0]) %}
  {% endfor %}
  {% set state = {
    'basis': local_md5(basis | join('\n')), 'progress': local_md5(progress | join('\n')),
    'verdicts': found[0], 'last_logged': found[2] | int, 'last_judged': found[3] | int,
  } %}
  {% set can_extend = kept.basis == state.basis and kept.verdicts == found[1] %}
  {% do return([state, can_extend, can_extend and kept.progress == state.progress]) %}
{% endmacro %}

{#-
  The keys to decide again: their `sql`, and the condition that `records` have one of the `touched`. None for a
  snapshot, or where a file replaces another, since that also changes the fates of keys that it does not have.
-#}
{% macro touched_keys(contract, staging, exceptions, last_judged) -%}
{%- if contract.delivery == 'snapshot' or contract.resent == 'replace' %}{% do return(none) %}{% endif -%}
{%- set identity = {'key': contract.key or ['_sequence', '_line']} -%}
{%- set sql -%}
select {{ assay.identifiers(identity.key) }} from {{ staging }} where _sequence > {{ last_judged }}
union
select {{ assay.identifiers(identity.key) }} from {{ exceptions }} where ":is_orphan"
{{- '\nunion\n(%s)' % assay.linked_keys(contract, staging) if contract.delivery == 'cdc' }}
{%- endset -%}
{%- do return({'sql': sql, 'condition': assay.same_key(identity, 'records', 'touched')}) -%}
{%- endmacro %}

{% macro extend_exceptions(contract, staging, parents, table, last_judged) -%}
{%- set touched = assay.touched_keys(contract, staging, table, last_judged) -%}
{%- if touched %}
create or replace temp table ":touched" as
{{ touched.sql }};

create or replace temp table ":pool" as
select * from {{ staging }} as records semi join ":touched" as touched on {{ touched.condition }};
{% endif %}
create or replace temp table ":decided" as
{{ assay.exceptions_sql(contract, staging, parents, '":pool"' if touched else none, table) }};

delete from {{ table }} as records{{ ' using ":touched" as touched where ' ~ touched.condition if touched }};
insert into {{ table }} select * from ":decided";
{%- for name in ['touched', 'pool', 'decided'] %}
drop table if exists temp.":{{ name }}";
{%- endfor %}
{%- endmacro %}
