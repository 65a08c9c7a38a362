"""DuckDB's types and casts."""

import re

from sqlglot import exp

from assay.spark.dialect.writing import let, name, string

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
_NO_SECONDS = string(r"\A((?:[0-9-]+[T ])?[0-9]{1,2}:[0-9]{2})(?![:0-9])")


def type_name(type_: exp.DataType) -> str:
    if type_.this == _T.ARRAY:
        return f"array<{type_name(type_.expressions[0])}>"
    if type_.this == _T.STRUCT:
        fields = (f"{name(one.name)}: {type_name(one.args['kind'])}" for one in type_.expressions)
        return f"struct<{', '.join(fields)}>"
    return _NAMES.get(type_.this) or type_.sql("spark")


def cast(node: exp.Cast, value: str) -> str:
    """`value` is the node's operand in Spark's SQL."""
    is_try, to, operand = isinstance(node, exp.TryCast), node.to.this, node.this
    function = "try_cast" if is_try else "cast"
    if isinstance(operand, exp.Null):
        pass
    elif to in _INTEGERS:
        # Spark would cut off a fraction that DuckDB rounds, and refuse the text 7.0.
        value = f"{function}({value} as decimal(38, 0))"
        if to in _UNSIGNED:
            beyond = "null" if is_try else f"raise_error('A value is out of range for {to.value}')"
            value = let(
                value, lambda v: f"if({v} < 0 or {v} >= {2 ** _UNSIGNED[to]}, {beyond}, {v})"
            )
    elif to == _T.UUID:
        value = f"lower({value})"
    elif to in _TEXTS and isinstance(operand, exp.Column | exp.Dot):
        return f"concat(cast({value} as string), if(typeof({value}) = 'timestamp', '+00', ''))"
    elif node.to.is_type(*exp.DataType.TEMPORAL_TYPES):
        if operand.is_string and re.fullmatch("-?infinity", operand.name):
            value = "'0001-01-01'" if operand.name[0] == "-" else "'9999-12-31'"
        elif to != _T.DATE and (is_try or operand.is_string):
            value = f"regexp_replace({value}, {_NO_SECONDS}, '$1:00')"
    return f"{function}({value} as {type_name(node.to)})"
