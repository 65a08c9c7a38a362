{#
  HMAC-SHA256 of some text, in hex, under the key in ASSAY_HASH_KEY. The plugin puts the padded key
  in session variables, so that it is in no compiled file and no log.
#}
{% macro keyed_hash(text) -%}
  sha256(
    cast(getvariable('assay_outer_pad') as blob)
    || unhex(sha256(cast(getvariable('assay_inner_pad') as blob) || encode({{ text }})))
  )
{%- endmacro %}
