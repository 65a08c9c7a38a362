{#
  A test is one thing that can be wrong with a record:
    condition   SQL that is true when it is
    is_broken   the flag column that holds the condition
    violations  SQL for what the record then gets, or null
    is_warning  whether the record is kept all the same
    failure     for the test of a column's type: see conversion_violations.sql
  `taken` has the names that a flag must not take, in lower case.
#}
{% macro record_test(rule, field, value, condition, message, is_warning, taken) %}
  {% set flag = assay.flag_name((field or 'record') ~ ':' ~ rule, taken) %}
  {% do return({
    'condition': condition,
    'is_broken': flag,
    'violations': assay.violation(flag, rule, field, value, message),
    'is_warning': is_warning,
  }) %}
{% endmacro %}

{% macro flag_name(wanted, taken) %}
  {% set name = modules.re.sub('[\\s\\x00-\\x1f]', ' ', wanted) %}
  {% set name = name ~ ':' ~ taken | length if name | lower in taken else name %}
  {% do taken.append(name | lower) %}
  {% do return(assay.identifier(name)) %}
{% endmacro %}

{# Every test of one version of a contract. A delete is judged on its key alone. #}
{% macro record_tests(columns, version, contract) %}
  {% set of_key, of_rest = [], [] %}
  {% set taken = (columns + contract.columns) | map(attribute='name') | map('lower') | list %}
  {% set carried = assay.columns_to_carry(columns, contract) if contract.delivery == 'cdc' else [] %}
  {% for column in columns %}
    {% set tests = assay.column_tests(column, contract, taken) %}
    {% for test in tests if column.name in carried | map(attribute='name') %}
      {% do test.update({'condition': assay.unless_unchanged([column.name], test.condition)}) %}
    {% endfor %}
    {% do (of_key if column.name in contract.key else of_rest).extend(tests) %}
  {% endfor %}
  {% do of_rest.extend(assay.tests_across_columns(version, contract, taken)) %}
  {% set is_whole = 'not _is_deleted' if contract.delivery == 'cdc'
    else "coalesce(\":mark\" = 'retired', true)" if assay.source_of(contract).is_table %}
  {% for test in of_rest if is_whole %}
    {% do test.update({'condition': '%s and (%s)' % (is_whole, test.condition)}) %}
  {% endfor %}
  {% do return(of_key + of_rest) %}
{% endmacro %}

{% macro column_tests(column, contract, taken) %}
  {% set name, given, tests = column.name, column.given, [] %}
  {% if column.required %}
    {% set field = column.slot and contract.fields[column.slot].name %}
    {% set message = 'is required' ~ (', from the field "%s"' % field if field and field != name else '') %}
    {% set is_warning = 'required' in column.warn %}
    {% do tests.append(assay.record_test('required', name, 'null', given ~ ' is null', message, is_warning, taken)) %}
  {% endif %}
  {% set flag = assay.flag_name(name ~ ':type', taken) %}
  {% do tests.append({
    'condition': '%s is not null and %s is null' % (column.decoded or given, assay.identifier(name)),
    'is_broken': flag,
    'violations': assay.conversion_violations(column, contract, flag),
    'failure': assay.failed_conversion(column, contract, flag),
    'is_warning': false,
  }) %}
  {% for rule in assay.column_rules(column) %}
    {% do tests.append(assay.record_test(
      rule.rule, name, given, rule.is_broken, rule.message, rule.is_warning, taken
    )) %}
  {% endfor %}
  {% do return(tests) %}
{% endmacro %}

{% macro test_with_own_violations(name, condition, violations, is_warning, taken) %}
  {% set flag = assay.flag_name(name, taken) %}
  {% do return({
    'condition': condition,
    'is_broken': flag,
    'violations': assay.only_if(flag, violations),
    'is_warning': is_warning,
  }) %}
{% endmacro %}

{% macro only_if(flag, violations) %}
  {% do return(assay.wrap(['case when %s then' % flag, violations ~ ' end'], '') | indent(4)) %}
{% endmacro %}

{% macro tests_across_columns(version, contract, taken) %}
  {% set tests = [
    assay.test_with_own_violations('record:misshapen', '":misshapen" is not null', '":misshapen"', false, taken),
    assay.test_with_own_violations(
      'record:unknown_field',
      'array_length(_undeclared) > 0',
      'assay_unknown_fields(_undeclared)',
      contract.unknown_fields == 'allow',
      taken
    ),
  ] %}
  {% for name, condition in version.checks.items() | sort %}
    {% set check = assay.check_test(condition) %}
    {% set awaited = contract.delivery == 'cdc' and assay.awaited_by_check(condition, contract) %}
    {% set fails = assay.unless_unchanged(awaited, check.fails) if awaited else check.fails %}
    {% do tests.append(assay.record_test('check', name, 'null', fails, check.message, name in contract.warn, taken)) %}
  {% endfor %}
  {% do return(tests + assay.version_tests(version, contract, taken)) %}
{% endmacro %}

{# A check that cannot be worked out for a record, such as by an overflow, fails it. #}
{% macro check_test(condition) %}
  {% do return({
    'fails': 'coalesce(try(%s is false), true)' % assay.embedded(condition),
    'message': 'must hold: ' ~ condition.split() | join(' '),
  }) %}
{% endmacro %}
