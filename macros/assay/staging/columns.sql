{#
  A version's columns, each with the SQL names of its value on the way to its type:
    given, source  its text as delivered, and the kind of value that it was
    text, kind     the same with any encoding undone; `decoded` holds both, if there is one
    standard       that text in the standard spelling
  `locale` is the kind of locale to detect for it.
#}
{% macro staged_columns(version, contract) %}
  {% set staged, is_cdc = [], contract.delivery == 'cdc' %}
  {% for column in version.columns %}
    {% set own = assay.identifier(column.name)[:-1] ~ ':' %}
    {% set given = assay.identifier(column.slot ~ ':field') if column.slot else own ~ 'text"' %}
    {% set source = assay.identifier(column.slot ~ ':source') if column.slot else own ~ 'kind"' %}
    {% set decoded = (is_cdc or 'encoding' in column.rules) and own ~ 'decoded"' %}
    {% set text, locale = decoded ~ '.text' if decoded else given, assay.locale_to_detect(column, contract) %}
    {% set has_spellings = column.type.family in ['integer', 'numeric', 'double', 'time'] %}
    {% do staged.append(dict(
      column,
      given=given,
      source=source,
      decoded=decoded,
      text=text,
      kind=decoded ~ '.kind' if decoded else source,
      standard=own ~ 'standard"' if locale or (has_spellings and not (is_cdc and column.slot)) else text,
      locale=locale
    )) %}
  {% endfor %}
  {% do return(staged) %}
{% endmacro %}

{# A version's `columns` in silver's types. A delete keeps only its key, unless that is in doubt. #}
{% macro silver_values(columns, contract) %}
  {% set values, own_types = [], {} %}
  {% for column in columns %}{% do own_types.update({column.name: column.type.sql}) %}{% endfor %}
  {% for column in contract.columns %}
    {% set name, type = assay.identifier(column.name), column.type.sql %}
    {% set value = name if own_types.get(column.name, type) == type else 'cast(%s as %s)' % (name, type) %}
    {% if contract.delivery == 'cdc' and column.name not in contract.key %}
      {% set value = 'case when not _is_deleted or ":event".may_lack_key then %s end' % value %}
    {% endif %}
    {% do values.append(name if value == name else value ~ ' as ' ~ name) %}
  {% endfor %}
  {% do return(assay.wrap(values)) %}
{% endmacro %}
