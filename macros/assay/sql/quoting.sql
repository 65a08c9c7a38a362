{% macro identifier(name) -%}
  "{{ name | replace('"', '""') }}"
{%- endmacro %}

{% macro identifiers(names, table=none) -%}
  {% for name in names %}{{ table ~ '.' if table }}{{ assay.identifier(name) }}{{ ', ' if not loop.last }}{% endfor %}
{%- endmacro %}

{#- Text as a SQL string. Line breaks are escaped, so that indenting the SQL cannot change the text. -#}
{% macro literal(text) -%}
  {%- set quoted = text | string | replace("'", "''") -%}
  {%- set pieces = modules.re.split('([\n\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029\x00])', quoted) -%}
  {%- if pieces | length == 1 -%}
    '{{ quoted }}'
  {%- else -%}
    (
    {%- for piece in pieces -%}
      {{ "'%s'" % piece if loop.index is odd else " || decode(unhex('%s')) || " % piece.encode('utf-8').hex() }}
    {%- endfor -%}
    )
  {%- endif -%}
{%- endmacro %}

{% macro literals(texts) -%}
  {%- set texts = texts | map('string') | list -%}
  {%- if texts and (texts | join).isprintable() -%}
    '{{ texts | map('replace', "'", "''") | join("', '") }}'
  {%- else -%}
    {% for text in texts %}{{ assay.literal(text) }}{{ ', ' if not loop.last }}{% endfor %}
  {%- endif -%}
{%- endmacro %}

{#- Values from a contract, to compare with a column of this type. A time with no offset is UTC. -#}
{% macro typed_literals(values, type) -%}
  {%- if type.family == 'varchar' %}{% do return(assay.literals(values)) %}{% endif -%}
  {%- for value in values -%}
    cast({{ assay.literal(assay.written_value(value, type)) }} as {{ type.sql }}){{ ', ' if not loop.last }}
  {%- endfor -%}
{%- endmacro %}

{#- One spelling of a value, whether YAML or dbt's cache of it was read. -#}
{% macro written_value(value, type) %}
  {% if type.family in ['timestamp', 'timestamptz'] %}
    {% set text = value | string | replace('T', ' ') | replace('Z', '+00:00') %}
    {% set text = text ~ ' 00:00:00' if text | length == 10 else text %}
    {% do return(text ~ '+00:00' if type.family == 'timestamptz' and text[-6] not in '+-' else text) %}
  {% endif %}
  {% if value is boolean %}{% do return(value | lower) %}{% endif %}
  {% do return(assay.number_literal(value) if value is number else value | string) %}
{% endmacro %}

{#- A contract's own SQL on one line and in brackets, with its strings intact and its comments gone. -#}
{% macro embedded(sql) -%}
  (
  {%- for piece in assay.sql_pieces(sql | trim) -%}
    {%- if piece[0] == "'" and piece | length > 1 -%}
      {{ assay.literal(piece[1:-1] | replace("''", "'")) }}
    {%- else -%}
      {{ ' ' if piece[:2] in ['--', '/*'] or piece.isspace() else piece }}
    {%- endif -%}
  {%- endfor -%}
  )
{%- endmacro %}

{#- `body`, with `name` standing for `value`. Slow: for branches that few records take. -#}
{% macro let(name, value, body) -%}
  list_transform([{{ value }}], lambda {{ name }}: {{ body }})[1]
{%- endmacro %}
