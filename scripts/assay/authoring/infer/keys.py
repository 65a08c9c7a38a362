"""The key that typed samples suggest. Reads the table `records`."""

import math
from itertools import combinations

from duckdb import DuckDBPyConnection

from assay.authoring.infer import names
from assay.contracts.drafts import Draft, DraftColumn
from assay.core.sql import identifier
from assay.core.wording import counted

_KEY_TYPES = {"bigint", "hugeint", "varchar", "uuid"}
_YEAR = names.any_of("year yr season")
_AMOUNT = names.any_of("count qty quantity units items score value")
_LEADING = 4
_MOST_CANDIDATES = 8
_MOST_COLUMNS = 4
_LEAST_GRID = 9
_SHARE_IN_SNAPSHOTS = 0.8
_LEAST_REPEATS_BY_CHANCE = 7


def suggest_key(connection: DuckDBPyConnection, draft: Draft, total: int) -> None:
    """A wrong key drops records from silver, so being unique in the samples is not enough: the
    column must also be named as the feed's own id, or be an id that comes first. Only the
    former may repeat, in another file or with another time of change."""

    def count_distinct(*columns: str) -> int:
        listed = ", ".join(map(identifier, columns))
        sql = f"select count(*) from (select distinct {listed} from records)"
        return int(connection.execute(sql).fetchall()[0][0])

    count_files = count_distinct("_sequence")
    required = [column for column in draft.columns if column.rules.get("required")]
    ids = [
        c.name for c in required if c.data_type in _KEY_TYPES and names.IDENTIFIER.search(c.name)
    ]
    own = [name for name in ids if names.is_own_id(name, draft.feed)]
    first = [name for name in ids if name == draft.columns[0].name]
    positions = [c.name for c in required if names.POSITION.search(c.name)]
    clocks = [c.name for c in required if c.data_type.startswith("timestamp")]
    latest_by = [name for name in clocks if names.CHANGED_AT.search(name)][:1]

    years = [c.name for c in required if _YEAR.search(c.name)]
    # With a file for each year, an id stands for something else in each.
    year = [name for name in years if count_distinct("_sequence", name) == count_files][:1]
    keys = [[c.name for c in required if c.name in {name, *year}] for name in own + first]
    keys += [[a, b] for a in ids[:1] for b in positions if a != b]
    for key in keys if total > 1 else []:
        is_own = key[0] in own and len(key) == 1
        versions = count_distinct(*key, *["_sequence", *latest_by] * is_own)
        if versions == total or (
            is_own and versions == count_distinct("_sequence", *(c.name for c in draft.columns))
        ):
            repeats = total - count_distinct(*key)
            draft.keys |= {"key": key} | ({"latest_by": latest_by[0]} if latest_by else {})
            seen = f"{counted(repeats, 'record')} of the samples would be replaced or merged"
            seen = seen if repeats else "none repeats in the samples"
            draft.notes["key"] = [f"Silver keeps one record for each key: {seen}."]
            if count_files > 1 and total >= _SHARE_IN_SNAPSHOTS * count_files * (total - repeats):
                draft.notes["key"].append(
                    "Each file has nearly all keys. If it is the whole table, set "
                    "`delivery: snapshot`, or a key that goes from the files stays in silver."
                )
            return
    if key := _of_several_columns(connection, draft, total):
        draft.keys["key"] = key
        draft.notes["key"] = [
            "Silver keeps one record for each key: these never repeat together in the samples."
        ]
        return
    draft.notes["key"] = [
        "No column looks like a key, so every record counts. Set `key` if one is."
    ]


def _of_several_columns(connection: DuckDBPyConnection, draft: Draft, total: int) -> list[str]:
    """The fewest columns that never repeat together, though by chance they would have. A period
    that is the same in all the samples joins them, since the next file may have another."""
    columns = [c.name for at, c in enumerate(draft.columns) if _may_be_in_key(c, at)]
    spreads = {name: _spread(connection, name) for name in columns[:_MOST_CANDIDATES]}
    chances = {name: chance for name, (chance, _) in spreads.items()}
    varying = [name for name, chance in chances.items() if chance < 1]
    periods = [name for name in chances if name not in varying and names.PERIOD.search(name)]
    for size in range(2, _MOST_COLUMNS + 1):
        for key in combinations(varying, size):
            repeats = math.comb(total, 2) * math.prod(chances[name] for name in key)
            is_grid = total == math.prod(spreads[name][1] for name in key) >= _LEAST_GRID
            if (is_grid or repeats >= _LEAST_REPEATS_BY_CHANCE) and _is_unique(connection, key):
                return [name for name in columns if name in key or name in periods]
    return []


def _may_be_in_key(column: DraftColumn, position: int) -> bool:
    name = column.name
    if not column.rules.get("required") or names.CHANGED_AT.search(name):
        return False
    if column.data_type in {"date", "timestamp", "timestamptz"}:
        return True
    is_named = any(word.search(name) for word in (names.IDENTIFIER, names.POSITION, names.PERIOD))
    is_leading = position < _LEADING and not (names.MONEY.search(name) or _AMOUNT.search(name))
    return column.data_type in _KEY_TYPES and (is_named or is_leading)


def _spread(connection: DuckDBPyConnection, name: str) -> tuple[float, int]:
    """The chance that two records have the same value, and how many values there are."""
    [(chance, count)] = connection.execute(f"""
        select coalesce(sum(n * (n - 1)) / nullif(sum(n) * (sum(n) - 1), 0), 1), count(*)
        from (select cast(count(*) as double) as n from records group by {identifier(name)})
    """).fetchall()
    return float(chance), count


def _is_unique(connection: DuckDBPyConnection, key: tuple[str, ...]) -> bool:
    listed = ", ".join(map(identifier, key))
    sql = f"select 1 from records group by {listed} having count(*) > 1 limit 1"
    return not connection.execute(sql).fetchall()
