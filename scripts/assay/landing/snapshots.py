"""Reduces a snapshot to its differences from the one landed before it.

Rows are compared as raw text, whatever their order or that of their columns. No key is involved,
so no edit to a contract can spoil what is stored.
"""

from collections.abc import Sequence

import duckdb
import pyarrow as pa

from assay.bronze.entries import StoredFile
from assay.bronze.scans import Source, gone_rows, scan
from assay.contracts import macros
from assay.core.sql import identifier, literal, read_parquet
from assay.landing.parts import Part, Pending
from assay.landing.readers.reading import Contents

_BATCH_ROWS = 65536

_Header = tuple[tuple[str, str], ...]
"""Empty for JSON."""
_Layouts = dict[tuple[_Header, bool], list[Source]]
"""By header, and whether they are from workbooks."""


def keep_differences(
    pending: Pending,
    snapshot: Part,
    contents: Contents,
    sequence: int,
    since: int,
    earlier: Sequence[StoredFile],
    compared: Sequence[str] | None = None,
) -> int:
    """Keep the rows of `snapshot` that are new, and a note of those that went. Returns how many
    are new. `earlier` are the feed's files, and `since` is its last delivery stored whole.

    Of a table, only some values are `compared`, given as SQL. Rows that are equal in those may
    have been loaded at different times, and the earliest are taken to go first.
    """
    files = [file for file in earlier if file.last_sequence >= since]
    stored: _Layouts = {}
    for file in files:
        if file.kind in {"rows", "documents"}:
            layout = tuple(file.header.items()), file.has_types
            stored.setdefault(layout, []).append(pending.source(file))
    gone = gone_rows([pending.source(file) for file in files if file.kind == "gone"])
    layout = tuple(snapshot.header.items()), snapshot.has_types
    delivered = {layout: [Source(snapshot.file, frozenset())]} if snapshot.count_rows else {}

    with pending.database.cursor() as connection:
        connection.execute("set TimeZone = 'UTC'")
        connection.execute(f"create temp table gone as {gone}")
        before, after = _numbered(stored, since, compared), _numbered(delivered, sequence, compared)
        connection.execute(
            f"create temp table before as {before}; create temp table after as {after}"
        )
        went = pending.new_part("gone")
        _copy(
            connection,
            f"select _sequence as sequence, _line as line, cast({sequence} as integer) as gone_in "
            f"from before anti join after using (digest, {'copy' if compared is None else 'rest'}) "
            "order by all",
            went,
        )
        came = pending.new_part(snapshot.kind, list(snapshot.header.values()))
        came.column_types = snapshot.column_types
        if delivered:
            _copy(
                connection,
                f"select * from {read_parquet([snapshot.file])} where _line in "
                "(select _line from after anti join before using (digest, copy)) order by _line",
                came,
            )
    pending.keep(went, Contents(), sequence)
    pending.keep(came, contents, sequence)
    snapshot.file.unlink(missing_ok=True)
    return came.count_rows


def _numbered(parts: _Layouts, since: int, compared: Sequence[str] | None) -> str:
    """The rows that have not gone, each with a digest and its number among identical ones: from
    the first as `copy`, and for a table from the last as `rest`."""
    selects = [
        f"select _sequence, _line, {'null' if compared is None else '_loaded_at'} as loaded_at, "
        f"md5_number({_content(header, compared)}) as digest "
        f"from {scan(sources)} anti join gone on sequence = _sequence and line = _line "
        f"where _sequence >= {since}"
        for (header, _), sources in parts.items()
    ] or [
        "select 0 as _sequence, 0::bigint as _line, null as loaded_at, md5_number('') as digest "
        "where false"
    ]
    rest = "" if compared is None else ", count(*) over (partition by digest) - copy as rest"
    return f"""
        select *{rest} from (
            select * exclude (loaded_at),
                row_number() over (partition by digest order by _sequence, loaded_at, _line) as copy
            from ({" union all ".join(selects)})
        )
    """


def _content(header: _Header, compared: Sequence[str] | None) -> str:
    if compared is not None:
        return f"cast(to_json([{', '.join(compared)}]) as varchar)"
    if not header:
        whole = f"'json ' || json_normalize({macros.protect_numbers_sql('_raw')})"
    else:
        by_name = sorted((name, column) for column, name in header)
        cells = ", ".join(f"{literal(name)}, {identifier(column)}" for name, column in by_name)
        whole = f"'row ' || to_json([{cells}])"
    return f"case when _fault is null then {whole} else 'text ' || _raw end"


def _copy(connection: duckdb.DuckDBPyConnection, query: str, part: Part) -> None:
    for rows in connection.sql(query).to_arrow_reader(_BATCH_ROWS):
        part.add(pa.Table.from_batches([rows]))
