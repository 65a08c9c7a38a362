{#
  Checks a project's contracts, alone and against each other.
  Returns {problems, contracts}; a problem here also has feed, file and text.
#}
{% macro review_contracts(tables, seeds) %}
  {% set found, contracts = [], {} %}
  {% for table in tables %}
    {% set problems = assay.table_problems(table) %}
    {% for other in tables[:loop.index0] %}
      {% set names = [table.feed | lower, other.feed | lower] | sort %}
      {% if names[1] in [names[0], names[0] ~ '_history'] %}
        {% do problems.append({'at': [], 'message': 'would share a table name with the feed "' ~ other.feed ~ '" in ' ~ other.file ~ '. Rename one'}) %}
      {% endif %}
    {% endfor %}
    {% do found.append([table, problems]) %}
    {% if not problems %}{% do contracts.update({table.feed: assay.normalise_contract(table)}) %}{% endif %}
  {% endfor %}
  {% if contracts | length == tables | length %}
    {% for table, problems in found %}
      {% do problems.extend(assay.reference_problems(contracts[table.feed], contracts, seeds)) %}
    {% endfor %}
  {% endif %}

  {% set located = [] %}
  {% for table, problems in found %}
    {% for problem in problems %}
      {% do located.append(dict(problem, feed=table.feed, file=table.file, text=assay.describe_problem(table.feed, problem))) %}
    {% endfor %}
  {% endfor %}
  {% do return({'problems': located, 'contracts': contracts.values() | list}) %}
{% endmacro %}

{# A contract's references, each as {column, parent, parent_column}. #}
{% macro references_of(contract) %}
  {% set references = [] %}
  {% for column in contract.columns if 'references' in column.rules %}
    {% set parent, parent_column = column.rules.references.split('.', 1) %}
    {% do references.append({'column': column, 'parent': parent, 'parent_column': parent_column}) %}
  {% endfor %}
  {% do return(references) %}
{% endmacro %}

{% macro reference_problems(contract, contracts, seeds) %}
  {% set problems = [] %}
  {% for reference in assay.references_of(contract) %}
    {% set message = assay.reference_mistake(reference, contract.feed, contracts, seeds) %}
    {% if message %}
      {% do problems.append({'at': ['columns', reference.column.name, 'references'], 'message': message}) %}
    {% endif %}
  {% endfor %}
  {% do return(problems) %}
{% endmacro %}

{% macro reference_mistake(reference, feed, contracts, seeds) %}
  {% set parent = reference.parent %}
  {% if parent not in contracts %}
    {% do return(none if parent in seeds else
      'names "' ~ parent ~ '", which is neither a feed nor a seed. The nearest is "' ~ assay.nearest(parent, contracts | list + seeds) ~ '"'
    ) %}
  {% endif %}
  {% set columns = contracts[parent].columns %}
  {% set target = columns | selectattr('name', 'eq', reference.parent_column) | list %}
  {% if not target %}
    {% do return('names "' ~ reference.parent_column ~ '", which is not a column of ' ~ parent ~ '. The nearest is "' ~ assay.nearest(reference.parent_column, columns | map(attribute='name')) ~ '"') %}
  {% endif %}
  {% set families = [reference.column.type.family, target[0].type.family] | unique | sort %}
  {% if families | length > 1 and families != ['integer', 'numeric'] %}
    {% do return('joins ' ~ reference.column.type.name ~ ' to ' ~ target[0].type.name ~ '. Give both columns the same kind of type') %}
  {% endif %}
  {% set cycle = parent != feed and assay.reference_path([parent], feed, contracts) %}
  {% do return(cycle and 'makes a cycle between feeds: ' ~ ([feed] + cycle) | join(' -> ') ~ '. Remove one of these references') %}
{% endmacro %}

{# `path` extended along references until it reaches `goal`, or none. #}
{% macro reference_path(path, goal, contracts) %}
  {% if path[-1] == goal %}{% do return(path) %}{% endif %}
  {% for reference in assay.references_of(contracts[path[-1]]) if reference.parent in contracts and reference.parent not in path %}
    {% set found = assay.reference_path(path + [reference.parent], goal, contracts) %}
    {% if found %}{% do return(found) %}{% endif %}
  {% endfor %}
  {% do return(none) %}
{% endmacro %}
