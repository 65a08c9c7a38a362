{#- The CTE `fields`, and where there are earlier versions, `versioned`. -#}
{% macro versioned_fields(contract, bronze, is_shortcut=false) -%}
{{ 'fields as not materialized (select * from %s)' % bronze if contract.is_table else assay.read_fields(contract, bronze, is_shortcut) }}
{%- if contract.previous %},

versioned as not materialized (
    select
        *,
        {{ assay.choose_version(contract) | indent(8) }} as ":major"
    from fields
)
{%- endif %}
{%- endmacro %}

{#-
  The major version that judges a record, chosen before any rule runs: its v<n>/ folder, else the
  newest version whose new fields it has. A record whose fields fit two versions alike goes to the
  older one until that retires.
-#}
{% macro choose_version(contract) -%}
case
  {%- set folder = "'(?:^|/)[vV]([0-9]{1,9})/'" %}
  when regexp_matches(_delivery, {{ folder }}) then cast(regexp_extract(_delivery, {{ folder }}, 1) as integer)
  {%- for version in contract.versions[:-1] %}
  {%- set older = contract.versions[loop.index:] %}
  {%- set older_slots = older | map(attribute='slots') | sum(start=[]) | unique | list %}
  {%- set added = version.slots | reject('in', older_slots) | list %}
  {%- set dropped = older_slots | reject('in', version.slots) | list %}
  {%- if added %}
  when list_has_any(_fields, [{{ assay.literals(added) }}]) then {{ version.major }}
  {%- endif %}
  {%- if not version.columns | selectattr('required') | selectattr('slot', 'in', added) | list %}
  when {{ assay.is_after_sunset(older[0]) }}{{ ' and not list_has_any(_fields, [%s])' % assay.literals(dropped) if dropped }} then {{ version.major }}
  {%- endif %}
  {%- endfor %}
  else {{ contract.versions[-1].major }}
end
{%- endmacro %}

{#- The sunset is the last day, in UTC, on which a version's records may arrive. -#}
{% macro is_after_sunset(version) -%}
  _ingested_at >= timestamptz '{{ version.sunset }} 00:00:00+00' + interval 24 hour
{%- endmacro %}

{#- The records that a version judges. Those in the folder of an undeclared version go with the newest, to be rejected. -#}
{% macro version_filter(version, contract) -%}
  {%- if version.sunset -%}
    ":major" = {{ version.major }}
  {%- else -%}
    ":major" not in ({{ contract.versions[1:] | map(attribute='major') | join(', ') }})
  {%- endif -%}
{%- endmacro %}

{% macro version_findings(version, contract) %}
  {% if not contract.previous %}{% do return([]) %}{% endif %}
  {% if version.sunset %}
    {% set message = 'version %s was retired after %s; send version %s' % (version.version, version.sunset, contract.version) %}
    {% set findings = [assay.finding('version_retired', none, assay.literal(version.version), assay.is_after_sunset(version), message)] %}
  {% else %}
    {% set message = 'the file is in the folder of a version that the contract does not have' %}
    {% set findings = [assay.finding('ambiguous', none, "'v' || \":major\"", '":major" <> %d' % version.major, message)] %}
  {% endif %}
  {% for slot, field in contract.fields.items() if slot not in version.slots %}
    {% set text = assay.identifier(slot ~ ':field') %}
    {% do findings.append(assay.finding(
      'unknown_field', field.name, text, text ~ ' is not null', 'is not in version ' ~ version.version ~ ' of the contract', contract.unknown_fields == 'allow'
    )) %}
  {% endfor %}
  {% do return(findings) %}
{% endmacro %}
