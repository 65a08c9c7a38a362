"""What Spark does only for much data gives what DuckDB's rules do."""

import pytest

from support.garbled import deliver_garbled
from support.quick import FAST_PATH_MIN_ROWS, QuickSandbox
from support.sandbox import column

pytestmark = pytest.mark.spark


@pytest.fixture
def boxes(tmp_path, monkeypatch):
    from support.on_spark import SparkSandbox

    monkeypatch.setattr("assay.engines.spark.tuning.LITTLE_BYTES", 0)
    on_duckdb, on_spark = QuickSandbox(tmp_path / "duckdb"), SparkSandbox(tmp_path / "spark")
    on_spark.variables[FAST_PATH_MIN_ROWS] = 0
    return on_duckdb, on_spark


def test_the_fast_path_stages_every_record_as_the_rules_do(boxes):
    staged = """
        select * exclude (_ingested_at, _violations, _warnings, _raw),
            [v.rule || ' ' || v.field for v in list_concat(_violations, _warnings)], _raw is null
        from staging.f order by _sequence, _line
    """
    for box in boxes:
        deliver_garbled(box, {}, count=40)
    expected, found = (box.build().rows(staged) for box in boxes)
    assert found == expected
    assert '":is_clean"' in boxes[1].runner.statements["stg_f"]


def test_later_snapshots_give_the_same_fates(boxes):
    fates = """
        select id, at_, _delivery, _line, _fate, _revision, _is_deleted, _is_resolved, _raw
        from staging._fates_f order by all
    """
    columns, noon = [column("id", "integer"), column("at_", "timestamptz")], "2025-01-01T12:00:00Z"
    for box in boxes:
        box.contract("f", columns, key=["id"], delivery="snapshot", drift="off")
    for day, rows in enumerate(["1,{0} 2,{0} 3,{0} 4,x", "1,{0} 2, 4,{0}", "1,{0} 2, 3,{0} 5,x"]):
        for box in boxes:
            box.deliver("f", f"{day}.csv", "\n".join(["id,at_", *rows.format(noon).split()]))
        expected, found = (box.build().rows(fates) for box in boxes)
        assert found == expected
    assert {row[4] for row in found} >= {"current", "superseded", "deleted", "quarantined"}
