"""With ASSAY_DELTA, a publication that changes a mart is one commit to its table."""

import json
import subprocess
import sys
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pytest
from deltalake import DeltaTable, QueryBuilder, write_deltalake

from assay.publishing.ledger import load_ledger, load_unerased
from support.sandbox import REPOSITORY, rows_of

ODD = "from (values (1, 'a/b'), (2, null), (3, 'it''s é'), (4, 'NULL'), (5, 'a b%')) as t(n, k)"


@pytest.fixture(autouse=True)
def delta(monkeypatch):
    monkeypatch.setenv("ASSAY_DELTA", "delta")


def table(gold, name="m", version=None):
    return DeltaTable(gold.project.root / "delta" / name, version=version)


def rows(gold, name="m", version=None, columns="*"):
    query = QueryBuilder().register("t", table(gold, name, version))
    found = pa.table(query.execute(f"select {columns} from t order by n").read_all())
    return [tuple(row.values()) for row in found.to_pylist()]


def test_a_change_is_one_commit_no_change_is_none_and_the_past_can_be_read(gold):
    for value in (1, 1, 2, 2):
        assert gold.publish(f"select {value} as n", others="a").error is None
    assert [table(gold, name).version() for name in ("m", "a", "assay_catalogue")] == [1, 0, 1]
    assert (rows(gold, version=0), rows(gold)) == ([(1,)], [(2,)])
    table(gold).vacuum(0, dry_run=False, enforce_retention_duration=False)
    version = table(gold).version()
    gold.publish("select 2 as n")
    assert (table(gold).version(), rows(gold)) == (version, [(2,)])
    assert gold.said[0].startswith("Gold no longer has a.")


@pytest.mark.parametrize("change", ["n != 1", "n != 2", "n != 3", "n != 4", "n != 5", "false"])
def test_a_partition_that_is_the_same_keeps_its_file(gold, change):
    gold.publish(ODD, partition_by=["k"])
    before, whole = set(table(gold).file_uris()), rows(gold)
    gold.publish(f"{ODD} where {change}", partition_by=["k"])
    assert set(table(gold).file_uris()) < before
    assert rows(gold) == rows_of(gold.project.gold_database, "from m order by n")
    gold.publish(ODD, partition_by=["k"])
    assert (rows(gold), table(gold).version(), table(gold).metadata().partition_columns) == (
        whole,
        2,
        ["k"],
    )


def test_dates_numbers_and_booleans_partition_too(gold):
    select = """select {} + n as n, date '2025-01-01' + n as "Day", -n as i, n = 1 as b from (values (1), (2)) as t(n)"""
    for added in ("0", "9 * (n - 1)"):
        assert gold.publish(select.format(added), partition_by=["day", "i", "b"]).error is None
    assert rows(gold) == [(1, date(2025, 1, 2), -1, True), (11, date(2025, 1, 3), -2, False)]


def test_empty_text_does_not_become_null(gold):
    gold.publish(ODD, partition_by=["k"])
    gold.publish("select 1 as n, '' as k", partition_by=["k"])
    assert rows(gold) == [(1, "")]
    assert "has no partitions" in gold.said[0]


def test_a_new_version_is_a_new_table_and_the_plain_name_follows_with_its_comments(gold):
    gold.publish("select 1 as n", table="m_v1", unversioned_name="m", description="One.")
    gold.publish("select 1 as n, 2 as o", table="m_v2", unversioned_name="m", description="Two.", comments={"o": "Other."})  # fmt: skip
    assert [rows(gold, name) for name in ("m_v1", "m_v2", "m")] == [[(1,)], [(1, 2)], [(1, 2)]]
    assert table(gold).schema().fields[1].metadata == {"comment": "Other."}
    assert table(gold).metadata().description == "Two."


def test_a_type_that_delta_lacks_loses_nothing(gold):
    expected = {
        "time '10:00:00.5'": "10:00:00.5",
        "interval 1 month": "1 month",
        "timestamp_ns '2025-01-01 00:00:00.123456789'": "2025-01-01 00:00:00.123456789",
        "timestamptz '2025-01-01 01:00:00+01'": datetime(2025, 1, 1, tzinfo=UTC),
        "timestamp '2025-01-01 01:00:00'": datetime.fromisoformat("2025-01-01 01:00"),
        "255::utinyint": 255,
        "18446744073709551615::ubigint": Decimal(2**64 - 1),
        "1::hugeint << 100": Decimal(2**100),
        "'a'::enum('a')": "a",
        "[time '10:00']": '["10:00:00"]',
        "{'time': [1]}": {"time": [1]},
    }
    columns = ", ".join(f"{sql} as c{at}" for at, sql in enumerate(expected))
    assert gold.publish(f"select 1 as n, {columns}").error is None
    assert rows(gold) == [(1, *expected.values())]


def test_someone_elses_table_is_kept_and_their_write_to_ours_is_undone(gold):
    theirs = pa.table({"n": pa.array([7], pa.int32())})
    write_deltalake(gold.project.root / "delta/m", theirs)
    assert "a table m that Assay did not make" in gold.publish("select 1 as n").error
    assert (rows(gold), rows_of(gold.project.gold_database, "from m")) == ([(7,)], [(1,)])
    assert load_ledger(gold.project).behind == ["the Delta tables in delta"]

    (gold.project.root / "delta").rename(gold.project.root / "theirs")
    gold.publish("select 1 as n")
    write_deltalake(gold.project.root / "delta/m", theirs, mode="append")
    gold.publish("select 1 as n")
    assert (rows(gold), load_ledger(gold.project).behind) == ([(1,)], [])


def test_an_erasure_that_misses_the_tables_says_so_and_reaches_them_later(gold, monkeypatch):
    gold.publish("select 1 as n")
    with monkeypatch.context() as patch:
        patch.delenv("ASSAY_DELTA")
        gold.publish("select 2 as n", erasures=["e"], erasure="e")
        gold.publish("select 2 as n", erasures=["e"], erasure="e")
    assert load_unerased(gold.project) == ["the Delta tables in delta"]
    gold.publish("select 2 as n", erasures=["e"], erasure="e")
    assert (table(gold).version(), rows(gold)) == (0, [(2,)])
    assert load_unerased(gold.project) == []


def test_the_missing_extra_is_named(gold, monkeypatch):
    monkeypatch.setitem(sys.modules, "deltalake", None)
    assert "pip install 'dbt-assay[delta]'" in gold.publish("select 1 as n").error


_SAIL = """
import json, os, sys
os.environ |= {"SPARK_CONNECT_MODE_ENABLED": "1", "SPARK_HOME": sys.argv[1]}
from pysail.spark import SparkConnectServer
from pyspark.sql.connect.session import SparkSession
server = SparkConnectServer("127.0.0.1")
server.start()
spark = SparkSession.builder.remote("sc://127.0.0.1:%d" % server.listening_address[1]).getOrCreate()
tables = [spark.read.format("delta").option("versionAsOf", v).load(sys.argv[1]) for v in (0, 1)]
print(json.dumps([[[row.n, row.k] for row in one.orderBy("n").collect()] for one in tables]))
spark.stop()
server.stop()
"""


@pytest.mark.install
def test_a_reader_that_shares_no_code_with_the_writer_reads_both_versions(gold):
    expected = []
    for select in (
        ODD,
        f"select 10 * n as n, k from ({ODD}) where n < 3 union all {ODD} where n > 3",
    ):
        gold.publish(select, partition_by=["k"])
        expected.append(list(map(list, rows_of(gold.project.gold_database, "from m order by n"))))
    command = [
        REPOSITORY / ".tools/bin/uv",
        "run",
        "--isolated",
        "--no-project",
        "--python",
        sys.executable,
    ]
    command += ["--with", "pysail==0.7.*", "--with", "pyspark-client==4.2.*", "python", "-c", _SAIL]
    done = subprocess.run([*command, gold.project.root / "delta/m"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout.splitlines()[-1]) == expected
