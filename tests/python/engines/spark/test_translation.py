"""DuckDB's SQL as Spark's, where the two look alike and differ."""

import random

import duckdb
import pytest
from sqlglot import exp

from assay.contracts import macros
from assay.contracts.loader import read_contracts
from assay.core.errors import AssayError
from assay.core.sql import literal
from assay.engines.spark.dialect.named_functions import NamedFunctions
from assay.engines.spark.dialect.translation import is_query, parse, translate
from support.sandbox import REPOSITORY, Sandbox

EXPRESSIONS = r"""
cast(2.5 as integer), cast('7.0' as bigint), try_cast('256' as utinyint), 7 // 2, -7 % 3, 1 / 3, 1 / 0, try(1 % 0), try(1 // 0)
sign(-0.01) * 12345678901234567.89, trunc(-1.5e0), isfinite(cast('nan' as double)), round(2.5)
try(cast('x' as integer)), try(2000000000 * 2000000000), try({'v': cast(null as integer)}) is null
try(hex(from_base64('300'))), hex(from_base64('MzA='))
trim('  a  '), trim(' ' || chr(160) || 'a'), left('abc', -1), right('abc', -1), len('é'), len([1, null]), strlen('é')
'a\n${b}''', concat('a', null), concat_ws('-', 'a', null), format('{{{}}}', 1), 'a_' like 'a\_', 'a\b' like 'a\b'
[1, 2][2], [1, 2][3], [1, 2][-1], list_position([1], 2), list_concat(null, [1]), list_count([1, null])
[upper(t) for t in string_split('a|b|c', '|') if t <> 'b'], list_has_any([1, null], [2])
regexp_replace('aXbX', '(x)', '<\1>1$', 'i'), regexp_replace('a1', '\d', '\\', 'g'), regexp_extract('ab', '(a)(b)')
'ab' ~ 'a', 'ab' similar to 'a', regexp_extract('ab', '(a)(b)', ['x', 'y']).y, regexp_extract_all('abc', '.')
json_extract('{"a": 12.50, "b": {"c": [1, "x\n"], "d/e": null}}', ['/a', '/b', '/b/c/1', '/z', '/b/d~1e'])
json_keys('{"b": 1, "a": {}}'), json_extract_string('{"a": "\u00e9\""}', '$.a'), '{"a": 1}' ->> 'a', to_json('a"')
json_valid('1,2'), json_valid('1] x'), json_valid(''), json_valid('{"a": []}'), json_valid('{''a'': 1}'), json_valid(null)
timezone('Europe/Berlin', timestamp '2025-10-26 02:30:00') = timestamptz '2025-10-26 01:30:00+00'
timezone('Europe/Berlin', timestamp '2025-03-30 02:30:00') = timestamptz '2025-03-30 01:30:00+00'
(timestamptz '2025-01-01 23:30:00+00' at time zone 'Asia/Tokyo') at time zone 'UTC' = timestamptz '2025-01-02 08:30:00+00'
isodow(date '2025-01-05'), dayofweek(date '2025-01-05'), dayname(date '2025-01-05'), date '2025-03-01' - 1
date_diff('day', timestamp '2025-01-31 23:30', timestamp '2025-02-01 00:10'), date_diff('month', date '2025-01-31', date '2025-02-01')
date_diff('week', date '2025-01-05', date '2025-01-06'), datediff('week', date '2025-01-15', date '2025-01-01'), date_diff('year', date '2024-12-31', date '2025-01-01')
date_part('dow', date '2025-01-05'), extract(dow from date '2025-01-05'), extract(second from timestamp '2025-01-01 00:00:45.5'), extract(year from date '2025-01-05')
try_cast('ab' as uuid), try_cast('ab' as json), try_cast('2024' as date), try_cast('2024/03/01' as date), try_cast('2024' as timestamp), cast(5 / 2 as integer)
cast(cast('6BA7B8109DAD11D180B400C04FD430C8' as uuid) as varchar), cast(timestamp '2025-01-01 10:00' as date), cast(true as integer), cast(try_cast('9:05' as time) as varchar)
log(100), log(2, 8), substr('ab12', 0, 3), substr('ab12', -2), json_extract_string('[10,20]', 1), regexp_replace('ab12cd', '[0-9]+', '<\0>')
(select avg(x) from (values (1.0), (1.0), (2.0)) as t (x)), (select len(list(x)) from (values (1), (null)) as t (x))
to_json(timestamp '2025-01-01 10:00:00.123456'), to_json([timestamptz '2025-01-01 10:00:00.123456+00']), sha256('é'), epoch(timestamp '1970-01-01 00:00:01.5')
""".strip().splitlines()
PATTERNS = [
    *(
        r"^a$",
        r"(?m)^a$",
        r"(?m:a$)|b$",
        r"^.$",
        r"^\s$",
        r"^[^\S]$",
        r"(?i)é",
        r"\bé",
        r"a\b",
        r"^\w\d?$",
    ),
    *(
        r"^[[:alpha:]]+$",
        r"[[:^digit:]&]",
        r"[a&&b]",
        r"[[a]",
        r"[]a]",
        r"\p{Greek}",
        r"\pL",
        r"\p{^Lu}",
    ),
    *(
        r"(?P<n>a)b",
        r"a{,2}",
        r"a{1}{",
        r"\141",
        r"\x{e9}",
        r"\Q.[",
        r"\v",
        r"[$]",
        r"\$",
        r"^[\d-]+$",
    ),
]
TEXTS = [
    "a",
    "a\n",
    "b\n",
    "\r",
    "\x0b",
    "É",
    "aé",
    "&",
    "[",
    "]",
    "ab",
    "\u03b1",
    "a{,2}",
    "a{",
    ".[",
    "$",
    "1-",
    "\u0667",
]
FORMATS = {
    "%d.%m.%Y %H:%M": "03.01.2025 10:00",
    "%Y%m%d": "20250103",
    "%m/%d/%y %I:%M:%S %p": "1/3/69 12:05:09 AM",
    "%d %b %Y": "29 feb 2024",
    "%a, %B %-d, %Y": "Fri, March 31, 2025",
    "%Y-%m-%dT%H:%M:%S.%f%z": "2025-01-03T17:30:00.5+01:00",
}


def differences(rows, select):
    """Between the engines, in `select` of each row's `text`."""
    from support.on_spark import engine

    values = ", ".join(f"({at}, {literal(text)})" for at, text in enumerate(rows))
    sql = f"select text, {select} from (values {values}) as texts (n, text) order by n"
    with duckdb.connect() as connection:
        expected = connection.execute("set TimeZone = 'UTC'").execute(sql).fetchall()
    return [
        (ours[0], at, one, other)
        for ours, theirs in zip(expected, engine().rows(sql), strict=True)
        for at, (one, other) in enumerate(zip(ours, theirs, strict=True), -1)
        if one != other
    ]


@pytest.mark.spark
@pytest.mark.parametrize("expressions", EXPRESSIONS, ids=range(len(EXPRESSIONS)))
def test_an_expression_has_the_same_value(expressions):
    assert differences([""], expressions) == []


@pytest.mark.spark
def test_a_column_is_cast_and_compared_alike():
    texts = ["7", "7.0", " -7 ", "+7", "2.5", "2147483648", "x", ""]
    select = "try_cast(text as integer), cast(n as varchar), try(n < n or text = text)"
    assert differences(texts, select) == []
    assert differences(["0", "x"], "try(n = text)") == []


@pytest.mark.spark
def test_a_pattern_matches_the_same_texts():
    assert (
        differences(TEXTS, ", ".join(f"regexp_matches(text, {literal(p)})" for p in PATTERNS)) == []
    )


@pytest.mark.spark
@pytest.mark.parametrize(("format_", "sample"), FORMATS.items())
def test_a_date_format_reads_the_same_texts(format_, sample):
    pick, texts = random.Random(9), [sample]
    for _ in range(300):
        at = pick.randint(0, len(sample))
        texts.append(
            sample[:at] + pick.choice(["", *"01369 :.Z"]) + sample[at + pick.randint(0, 1) :]
        )
    assert differences(texts, f"epoch(try_strptime(text, {literal(format_)}))") == []


@pytest.mark.parametrize(
    ("sql", "named"),
    [
        ("select regexp_matches(a, b)", "not constant"),
        ("select try_strptime(a, '%Y %U')", "%U"),
        ("select json_extract(a, '$..b')", "$..b"),
        ("select * replace (1 as a) from t", "replace"),
        ("select list(a order by b) from t", "order by"),
        ("select trunc(a, 2)", "trunc with 2 arguments"),
        ("select (1 +", "select (1 +"),
    ],
)
def test_what_cannot_be_translated_is_named(sql, named):
    with pytest.raises(AssayError, match="on Spark") as raised:
        translate(sql)
    assert named in str(raised.value)


def test_no_named_function_is_left_in_the_shops_staging():
    definitions, functions = macros.create_functions_sql("spark"), NamedFunctions()
    assert functions.define(definitions.strip().removesuffix(";"))
    for contract in read_contracts(Sandbox(REPOSITORY).project):
        tree = functions.expand(parse(macros.staging_sql(contract, "bronze.f")))
        assert [c.name for c in tree.find_all(exp.Anonymous) if c.name.startswith("assay_")] == []


def test_a_named_functions_arguments_keep_their_precedence():
    functions = NamedFunctions()
    functions.define("create or replace macro twice(a, b) as\n    a * 2 + b.n;")
    sql = functions.expand(parse("select 3 * twice(b + 1, a) from t")).sql("duckdb")
    assert duckdb.sql(f"with t as (select 1 as b, {{'n': 5}} as a) {sql}").fetchall() == [(27,)]


def test_only_a_query_is_taken_for_duckdbs():
    assert is_query("/* select */ -- a\n (with a as (select 1) from a)")
    assert not is_query("/* a */ create view selected as /* b */ select 1")
