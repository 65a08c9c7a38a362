{# One thing that can be wrong with a record: `bad` is SQL that is true when it is. #}
{% macro finding(rule, field, value, bad, message, is_warning=false) %}
  {% do return({
    'name': (field or 'record') ~ ':' ~ rule,
    'bad': bad,
    'is_warning': is_warning,
    'violation': assay.violation(assay.literal(rule), 'null' if field is none else assay.literal(field), value, assay.literal(message)),
  }) %}
{% endmacro %}

{# Every finding of one version of a contract. A delete is judged on its key alone. #}
{% macro record_findings(version, contract) %}
  {% set of_key, of_rest = [], [] %}
  {% for column in version.columns %}
    {% do (of_key if column.name in contract.key else of_rest).extend(assay.column_findings(column, contract)) %}
  {% endfor %}
  {% do of_rest.extend(assay.findings_across_columns(version, contract)) %}

  {% for finding in of_rest if contract.delivery == 'cdc' %}
    {% do finding.update({'bad': 'not _is_deleted and (' ~ finding.bad ~ ')'}) %}
  {% endfor %}
  {% for finding in of_key + of_rest %}
    {% do finding.update({'when': assay.identifier(finding.name ~ ':' ~ loop.index)}) %}
  {% endfor %}
  {% do return(of_key + of_rest) %}
{% endmacro %}

{% macro findings_across_columns(version, contract) %}
  {% set findings = [] %}
  {% do findings.append({'name': 'record:misshapen', 'bad': '":misshapen" is not null', 'list': '":misshapen"', 'is_warning': false}) %}
  {% do findings.append({
    'name': 'record:unknown_field',
    'bad': 'array_length(_undeclared) > 0',
    'list': 'list_transform(_undeclared, lambda ":it": %s)' % assay.violation("'unknown_field'", '":it".field', '":it".value', "'is not in the contract'"),
    'is_warning': contract.unknown_fields == 'allow',
  }) %}
  {% for name, condition in version.checks.items() | sort %}
    {# A check that cannot be worked out for a record, such as by an overflow, fails it. #}
    {% set bad = 'coalesce(try(%s is false), true)' % assay.embedded(condition) %}
    {% do findings.append(assay.finding('check', name, 'null', bad, 'must hold: ' ~ condition.split() | join(' '), name in contract.warn)) %}
  {% endfor %}
  {% do findings.extend(assay.version_findings(version, contract)) %}
  {% do return(findings) %}
{% endmacro %}

{% macro column_findings(column, contract) %}
  {% set name = column.name %}
  {% set value = assay.value_names(column, contract) %}
  {% set is_unconverted = '%s is not null and %s is null' % (value.decoded or value.given, assay.identifier(name)) %}
  {% set findings = [] %}

  {% if column.required %}
    {% set field = column.slot and contract.fields[column.slot].name %}
    {% set message = 'is required' ~ (', from the field "%s"' % field if field and field != name else '') %}
    {% do findings.append(assay.finding('required', name, 'null', value.given ~ ' is null', message, 'required' in column.warn)) %}
  {% endif %}

  {% set causes = assay.special_causes(column, value, contract) %}
  {% for rule, cause, message in causes %}
    {% set found = assay.finding(rule, name, value.given, assay.only_if(is_unconverted, cause), '') %}
    {% do findings.append(dict(found, violation=assay.violation(assay.literal(rule), assay.literal(name), value.given, message))) %}
  {% endfor %}
  {% set otherwise = '(%s) is not true' % (causes | map(attribute=1) | join(' or ')) %}
  {% set mistyped = assay.finding('type', name, value.given, assay.only_if(is_unconverted, otherwise) if causes else is_unconverted, '') %}
  {% set decoded = ', once decoded as ' ~ column.rules.encoding if 'encoding' in column.rules else '' %}
  {% set message = "%s || case when %s not in ('cell', 'native') then '; it was sent as type ' || %s else '' end" % (
    assay.literal('must be ' ~ assay.type_message(column.type, contract.format) ~ decoded), value.source, value.source
  ) %}
  {% do findings.append(dict(mistyped, violation=assay.violation("'type'", assay.literal(name), value.given, message))) %}

  {% for rule in assay.column_rules(column) %}
    {% do findings.append(assay.finding(
      rule.rule, name, value.given, assay.breaks_rule(column, rule.rule, rule.limit), assay.rule_message(column, rule.rule, rule.limit), rule.is_warning
    )) %}
  {% endfor %}
  {% do return(findings) %}
{% endmacro %}

{# The reasons, other than being wrong, why a value may not convert: [rule, when, message], the last two in SQL. #}
{% macro special_causes(column, value, contract) %}
  {% set causes = [] %}
  {% if not column.slot %}
    {% do causes.append(['type', value.kind ~ " = 'failed'", 'could not be worked out: its expression raised an error on this record']) %}
  {% endif %}
  {% if contract.delivery == 'cdc' %}
    {% set encodings = 'base64 or string' if column.type.family in assay.encodings().string else 'days, seconds, milliseconds, microseconds or nanoseconds' %}
    {% do causes.append(['ambiguous', value.kind ~ " = 'encoded'", 'is encoded, and neither the event nor the contract says how. Give the column an `encoding`: ' ~ encodings]) %}
    {% do causes.append(['ambiguous', value.kind ~ " = 'unavailable'", "is Debezium's placeholder for an unchanged value. Set REPLICA IDENTITY FULL on the source table"]) %}
  {% endif %}
  {% if column.type.family == 'date' and 'date' not in contract.format %}
    {% do causes.append(['type', value.kind ~ " = 'string'", 'must be a real date, written YYYY-MM-DD. For another spelling in JSON, give the contract a `format.date`']) %}
  {% elif column.type.family == 'timestamptz' %}
    {% set is_local = assay.convert_timestamp(value.plain, value.kind, column.type, contract.format) ~ ' is not null' %}
    {% if 'timezone' in contract.format %}
      {% do causes.append(['ambiguous', is_local, 'is a time that the clocks skipped or showed twice in ' ~ contract.format.timezone ~ '. Send it with its offset']) %}
    {% else %}
      {% do causes.append(['ambiguous', value.kind ~ " <> 'string' and " ~ is_local, 'has no offset. Add the zone it is in to the contract, such as `format: {timezone: UTC}`']) %}
    {% endif %}
  {% endif %}
  {% for cause in causes %}{% do cause.append(assay.literal(cause.pop())) %}{% endfor %}
  {% set speller = assay.speller(column, contract) %}
  {% if speller and speller.signs %}
    {% do causes.append(['ambiguous', '%s is null and %s is not null' % (value.plain, value.text), speller.doubt(value.text, column.type)]) %}
    {% if column.type.get('scale', 3) < 3 %}
      {% set is_grouped = "%s = 'cell' and %s = %s and %s" % (value.kind, value.plain, value.text, assay.has_two_readings(value.text)) %}
      {% do causes.append(['type', is_grouped, assay.literal('has too many decimals for %s. If the dot marks thousands, add `format: {decimal: ","}` to the contract' % column.type.name)]) %}
    {% endif %}
  {% endif %}
  {% do return(causes) %}
{% endmacro %}
