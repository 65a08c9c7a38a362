{#
  A view that is replaced in one statement. dbt's own takes three more to make it aside and swap it in, and
  prepares every macro again for each.
#}
{% materialization assay_view, default %}
  {% set existing = load_cached_relation(this) %}
  {% set needs_more = pre_hooks or post_hooks or config.get('contract').enforced
    or config.get('grants') or config.get('persist_docs') or config.get('sql_header') %}
  {% if needs_more or (existing and existing.type != 'view') %}{{ return(materialization_view_default()) }}{% endif %}
  {% call statement('main', auto_begin=false) %}create or replace view {{ this }} as ({{ sql }}
){% endcall %}
  {{ return({'relations': [this.incorporate(type='view')]}) }}
{% endmaterialization %}

{% materialization assay_view, adapter='assay_spark' %}
  {{ return(materialization_view_spark()) }}
{% endmaterialization %}
