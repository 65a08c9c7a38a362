"""The functions that sqlglot does not translate, or not to the same result in every case."""

import json as json_text
import re
from collections.abc import Callable
from dataclasses import dataclass
from posixpath import commonpath, dirname

from sqlglot import exp

from assay.engines.spark.dialect import json, times
from assay.engines.spark.dialect.regex import SPACES, java_pattern, java_replacement
from assay.engines.spark.dialect.writing import Untranslatable, let, name, string

_COMPARISONS = (exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE)


@dataclass
class Call:
    node: exp.Anonymous
    write: Callable[[exp.Expr], str]

    def __len__(self) -> int:
        return len(self.node.expressions)

    def __getitem__(self, at: int) -> str:
        """An argument in Spark's SQL."""
        return self.write(self.node.expressions[at])

    def text(self, at: int, default: str = "") -> str:
        """An argument that must be constant."""
        return self._constant(self.node.expressions[at]) if at < len(self) else default

    def texts(self, at: int) -> list[str] | None:
        """The same for a list; None if the argument is not one."""
        argument = self.node.expressions[at] if at < len(self) else None
        argument = argument.this if isinstance(argument, exp.Cast) else argument
        if not isinstance(argument, exp.Array):
            return None
        return list(map(self._constant, argument.expressions))

    def pattern(self, options_at: int) -> str:
        flags = self.text(options_at).replace("g", "").replace("c", "")
        if flags.strip("is"):
            raise Untranslatable(f"the option {flags} of {self.node.name}")
        return java_pattern(self.text(1), flags)

    def _constant(self, node: exp.Expr) -> str:
        node = node.unnest()
        if isinstance(node, exp.Literal):
            return node.name
        if isinstance(node, exp.DPipe):
            return self._constant(node.this) + self._constant(node.expression)
        if isinstance(node, exp.Decode) and isinstance(node.this, exp.Unhex):
            return bytes.fromhex(self._constant(node.this.this)).decode()
        raise Untranslatable(f"{self.node.name} with a pattern or a path that is not constant")


def _regexp_extract(call: Call) -> str:
    pattern = string(call.pattern(3))
    if names := call.texts(2):
        fields = "{}, regexp_extract({}, {}, {})"
        return let(
            call[0],
            lambda text: "named_struct({})".format(
                ", ".join(
                    fields.format(string(n), text, pattern, at) for at, n in enumerate(names, 1)
                )
            ),
        )
    return f"{call.node.name}({call[0]}, {pattern}, {call.text(2, '0')})"


def _regexp_replace(call: Call) -> str:
    """Spark replaces every match, so to replace the first, the pattern is tied to the start."""
    pattern, replacement = call.pattern(3), java_replacement(call.text(2))
    if "g" not in call.text(3):
        pattern = rf"\A((?s:.*?))({pattern})"
        replacement = "$1" + java_replacement(call.text(2), groups_before=2)
    return f"regexp_replace({call[0]}, {string(pattern)}, {string(replacement)})"


def _strptime(call: Call) -> str:
    def parsed(text: str) -> str:
        readings = [times.strptime(text, pattern) for pattern in call.texts(1) or [call.text(1)]]
        if call.node.name.lower() == "strptime":
            readings.append("raise_error('A text does not fit the format of strptime')")
        return f"if({text} is null, null, coalesce({', '.join(readings)}))"

    return let(call[0], parsed)


def _json_extract(call: Call) -> str:
    path = call.node.expressions[1] if len(call) > 1 else exp.Literal.string("")
    if isinstance(path, exp.Array):
        return json.extract_each(call[0], call[1])
    if path.is_int:
        return json.extract(call[0], f"'/{path.name}'")
    if not path.is_string or path.name.startswith("/"):
        return json.extract(call[0], call[1])
    if path.name == "$[*]":
        return json.items(call[0])
    if path.name in {"", "$"}:
        return call[0]
    if not re.fullmatch(r"\w+|\$(?:\.\w+|\[\d+\])+", path.name):
        raise Untranslatable(f"the JSON path {path.name}")
    return json.extract(call[0], string("/".join(["", *re.findall(r"\w+", path.name)])))


def _is_json(node: exp.Expr) -> bool:
    """On Spark it is text, so this goes by what made it."""
    if isinstance(node, exp.Case):
        return all(_is_json(branch.args["true"]) for branch in node.args["ifs"])
    if isinstance(node, exp.Cast):
        return node.to.is_type("json")
    return isinstance(node, exp.Anonymous) and node.name.lower() in {
        "to_json",
        "json_extract",
        "json_object",
    }


def _as_json(call: Call, at: int = 0) -> str:
    return call[at] if _is_json(call.node.expressions[at]) else json.to_json(call[at])


def _json_object(call: Call) -> str:
    members = (
        f"{json.to_json(call[at])} || ':' || coalesce({_as_json(call, at + 1)}, 'null')"
        for at in range(0, len(call), 2)
    )
    return f"('{{' || concat_ws({', '.join([string(','), *members])}) || '}}')"


def _format(call: Call) -> str:
    pieces, used = [], 0
    for piece in re.findall(r"\{\{|\}\}|\{[^{}]*\}|[^{}]+", call.text(0)):
        if piece == "{}":
            used += 1
            pieces.append(f"cast({call[used]} as string)")
        elif piece[0] == "{" and piece != "{{":
            raise Untranslatable(f"{piece} in format")
        else:
            pieces.append(string(piece[0] if piece in {"{{", "}}"} else piece))
    return f"concat({', '.join(pieces)})"


def _try(call: Call) -> str:
    """try_to_binary is the one function of Spark's that catches any error in its argument."""
    probe = f"try_to_binary(to_json(array({call[0]})), 'utf-8')"
    is_safe = " and ".join(_never_fails(call.node.expressions[0], call.write))
    return f"case when ({is_safe or 'true'}) or {probe} is not null then {call[0]} end"


def _never_fails(node: exp.Expr, write: Callable[[exp.Expr], str]) -> list[str]:
    """Conditions that Spark decides while planning, which then spares each row the probe."""
    node = node.unnest()
    operands = [operand.unnest() for operand in node.iter_expressions()]
    if isinstance(node, exp.Connector | exp.Not | exp.Is):
        return [condition for one in operands for condition in _never_fails(one, write)]
    if isinstance(node, _COMPARISONS) and all(isinstance(one, exp.Column) for one in operands):
        return [" = ".join(f"typeof({write(one)})" for one in operands)]
    return [] if isinstance(node, exp.Column | exp.Boolean | exp.Null) else ["false"]


def _side(call: Call) -> str:
    """left and right, whose count may be negative."""
    count = call[1]
    if count.isdigit():
        return f"{call.node.name}({call[0]}, {count})"
    kept = "cast(if({1} < 0, length({0}) + {1}, {1}) as int)"
    return let(call[0], lambda text: f"{call.node.name}({text}, {kept.format(text, f'({count})')})")


def _trim(call: Call) -> str:
    side = {"trim": "both", "ltrim": "leading", "rtrim": "trailing"}[call.node.name.lower()]
    return f"trim({side} {call[1] if len(call) > 1 else string(SPACES)} from {call[0]})"


def _list_concat(call: Call) -> str:
    return f"concat({', '.join(f'coalesce({call[at]}, array())' for at in range(len(call)))})"


def _best(call: Call) -> str:
    """The value with the least or greatest key, among those that are not null."""
    function = "min_by" if "min" in call.node.name.lower() else "max_by"
    count = f", {call[2]}" if len(call) > 2 else ""
    return f"{function}({call[0]}, if(isnull({call[0]}), null, {call[1]}){count})"


def _unnest(call: Call) -> str:
    return f"{'inline' if len(call) > 1 else 'explode'}({call[0]})"


def _read_parquet(call: Call) -> str:
    """The paths are escaped as for Python's glob, and Hadoop's has more characters to escape."""
    paths = [
        re.sub(r"\[([*?[])\]|([\\{},\]])", r"\\\1\2", path)
        for path in call.texts(0) or [call.text(0)]
    ]
    root = commonpath(map(dirname, paths)).rstrip("/") + "/"
    return "parquet." + name(f"{root}{{{','.join(path.removeprefix(root) for path in paths)}}}")


def _length(call: Call) -> str:
    """Of a list or of a text, and only Spark knows which it is."""
    return let(
        call[0],
        lambda value: (
            f"if(startswith(typeof({value}), 'array'), "
            f"json_array_length({json.to_json(value)}), length(cast({value} as string)))"
        ),
    )


def _instant(call: Call) -> str:
    parts = ", ".join(call[at] for at in range(len(call)))
    return f"timestamp_micros({parts})" if len(call) == 1 else f"make_timestamp_ltz({parts})"


def _full_match(call: Call) -> str:
    anchored = rf"\A{call.pattern(2)}\z"
    return f"regexp_like({call[0]}, {string(anchored)})"


FUNCTIONS: dict[str, str | Callable[[Call], str]] = {
    "arg_max": _best,
    "arg_min": _best,
    "date_diff": lambda call: times.difference(call.text(0), call[1], call[2]),
    "date_part": lambda call: times.part(call.text(0), call[1]),
    "datediff": lambda call: times.difference(call.text(0), call[1], call[2]),
    "datepart": lambda call: times.part(call.text(0), call[1]),
    "dayname": "date_format({0}, 'EEEE')",
    "epoch": lambda call: times.part("epoch", call[0]),
    "epoch_ms": "cast(timestamp_millis({0}) as timestamp_ntz)",
    "epoch_us": "unix_micros(cast({0} as timestamp))",
    "error": "raise_error({0})",
    "format": _format,
    # Spark would also take a text that lacks its padding.
    "from_base64": "to_binary(if(length({0}) % 4 > 0, '?', {0}), 'base64')",
    "from_json": lambda call: json.from_json(call[0], json_text.loads(call.text(1))),
    "getvariable": lambda call: f"session.{call.text(0)}",
    "hash": "cast(xxhash64({0}) as decimal(20, 0))",
    "isfinite": "(abs({0}) < double('inf'))",
    "isodow": "(weekday({0}) + 1)",
    "json_exists": lambda call: f"({_json_extract(call)} is not null)",
    "json_extract": _json_extract,
    "json_extract_string": lambda call: json.text(_json_extract(call)),
    "json_keys": lambda call: json.keys(_json_extract(call)),
    "json_object": _json_object,
    "json_type": lambda call: json.kind(_json_extract(call)),
    "json_valid": lambda call: json.is_valid(call[0]),
    "left": _side,
    "len": _length,
    "list_bool_or": "array_max({0})",
    "list_concat": _list_concat,
    "list_count": "size(array_compact({0}))",
    "list_has_any": "arrays_overlap(array_compact({0}), array_compact({1}))",
    "list_position": "nullif(array_position({0}, {1}), 0)",
    "list_reduce": "aggregate({0}, {2}, {1})",
    "log": lambda call: f"log({call[0]}, {call[1]})" if len(call) > 1 else f"log10({call[0]})",
    "ltrim": _trim,
    "make_timestamp": lambda call: (
        f"cast(timestamp_micros({call[0]}) as timestamp_ntz)"
        if len(call) == 1
        else f"make_timestamp_ntz({', '.join(call[at] for at in range(len(call)))})"
    ),
    "make_timestamptz": _instant,
    "map": "map_from_arrays({0}, {1})",
    "max_by": _best,
    "min_by": _best,
    "monthname": "date_format({0}, 'MMMM')",
    "read_parquet": _read_parquet,
    "regexp_extract": _regexp_extract,
    "regexp_extract_all": _regexp_extract,
    "regexp_full_match": _full_match,
    "regexp_matches": lambda call: f"regexp_like({call[0]}, {string(call.pattern(2))})",
    "regexp_replace": _regexp_replace,
    "right": _side,
    "row": lambda call: f"struct({', '.join(call[at] for at in range(len(call)))})",
    "rtrim": _trim,
    "sha256": "sha2({0}, 256)",
    "sign": "cast(sign({0}) as tinyint)",
    "strlen": "octet_length({0})",
    "strptime": _strptime,
    "timezone": lambda call: times.at_time_zone(call[1], call[0], is_cast=False),
    "to_json": _as_json,
    "to_minutes": "make_dt_interval(0, 0, {0})",
    "trim": _trim,
    "trunc": "({0} - {0} % 1)",
    "try": _try,
    "try_strptime": _strptime,
    "typeof": "replace(upper(typeof({0})), 'STRING', 'VARCHAR')",
    "unnest": _unnest,
}
