"""DuckDB's types and casts."""

import re
from collections.abc import Callable

from sqlglot import exp

from assay.engines.spark.dialect import json
from assay.engines.spark.dialect.writing import let, name, string

_T = exp.DType
_UNSIGNED = {_T.UTINYINT: 8, _T.USMALLINT: 16, _T.UINT: 32, _T.UBIGINT: 64}
_INTEGERS = {*_UNSIGNED, _T.TINYINT, _T.SMALLINT, _T.INT, _T.BIGINT, _T.INT128}
_TEXTS = {_T.TEXT, _T.VARCHAR, _T.CHAR, _T.UUID, _T.JSON}
_NAMES = dict.fromkeys(_TEXTS, "string") | {
    _T.UTINYINT: "smallint",
    _T.USMALLINT: "int",
    _T.UINT: "bigint",
    _T.UBIGINT: "decimal(20, 0)",
    _T.INT128: "decimal(38, 0)",
    _T.TIME: "time(6)",
    _T.TIMESTAMP: "timestamp_ntz",
    _T.TIMESTAMPNTZ: "timestamp_ntz",
    _T.TIMESTAMPTZ: "timestamp",
}
_WHOLE = "decimal(38, 0)"
_UUID = string(r"\A[0-9a-f]{32}\z")
_DAY = [(r"\A(\s*[0-9]+)/([0-9]+)/", "$1-$2-"), (r"\A(?!\s*-?[0-9]+-[0-9]+-[0-9])", "?")]
_SECONDS = r"\A((?:[0-9-]+[T ])?[0-9]{1,2}:[0-9]{2})(?![:0-9])", "$1:00"


def type_name(type_: exp.DataType) -> str:
    if type_.this == _T.ARRAY:
        return f"array<{type_name(type_.expressions[0])}>"
    if type_.this == _T.STRUCT:
        fields = (f"{name(one.name)}: {type_name(one.args['kind'])}" for one in type_.expressions)
        return f"struct<{', '.join(fields)}>"
    return _NAMES.get(type_.this) or type_.sql("spark")


def cast(node: exp.Cast, value: str) -> str:
    """`value` is the node's operand in Spark's SQL. Where Spark would take a text that DuckDB does
    not, it is given one that neither takes."""
    is_try, to, operand = isinstance(node, exp.TryCast), node.to.this, node.this
    refusal = "null" if is_try else f"raise_error('A value cannot be cast to {to.value}')"

    def spark_cast(text: str, type_: str = type_name(node.to)) -> str:
        return f"{'try_cast' if is_try else 'cast'}({text} as {type_})"

    def only(condition: Callable[[str], str], text: str) -> str:
        return let(text, lambda v: f"if({v} is null or {condition(v)}, {v}, {refusal})")

    def whole(v: str) -> str:
        """Spark would cut off a fraction that DuckDB rounds, and refuse the text 7.0."""
        rounded = spark_cast(f"bround(cast({v} as double))", _WHOLE)
        return f"if(typeof({v}) in ('double', 'float'), {rounded}, {spark_cast(v, _WHOLE)})"

    def moment(v: str) -> str:
        text = f"cast({v} as string)"
        for pattern, replacement in [_SECONDS] if to == _T.TIME else [*_DAY, _SECONDS]:
            text = f"regexp_replace({text}, {string(pattern)}, '{replacement}')"
        return f"if(typeof({v}) = 'string', {spark_cast(text)}, {spark_cast(v)})"

    if isinstance(operand, exp.Null):
        return spark_cast(value)
    if to in _UNSIGNED:
        return spark_cast(
            only(lambda v: f"{v} >= 0 and {v} < {2 ** _UNSIGNED[to]}", let(value, whole))
        )
    if to in _INTEGERS and isinstance(operand, exp.Column):
        quick = f"try_cast({value} as {type_name(node.to)})"
        quick = f"if(typeof({value}) rlike 'int|string', {quick}, null)"
        return f"coalesce({quick}, {spark_cast(whole(value))})"
    if to in _INTEGERS:
        return spark_cast(let(value, whole))
    if to == _T.UUID:
        digits = only(lambda v: f"{v} rlike {_UUID}", f"lower(translate({value}, '-{{}}', ''))")
        return f"regexp_replace({digits}, '(.{{8}})(.{{4}})(.{{4}})(.{{4}})(.+)', '$1-$2-$3-$4-$5')"
    if to == _T.JSON:
        return only(json.is_valid, spark_cast(value))
    if to in _TEXTS and isinstance(operand, exp.Column | exp.Dot):
        text = spark_cast(value)
        return f"if(typeof({value}) = 'timestamp', {text} || '+00', {text})"
    if not node.to.is_type(*exp.DataType.TEMPORAL_TYPES):
        return spark_cast(value)
    if operand.is_string and re.fullmatch("-?infinity", operand.name):
        return spark_cast("'0001-01-01'" if operand.name[0] == "-" else "'9999-12-31'")
    return let(value, moment)
