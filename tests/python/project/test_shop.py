"""The sample shop, from `assay init` to published gold, with the real dbt."""

import csv
import hashlib
import hmac
import json
import os
import shutil
import subprocess
import sys
from decimal import Decimal

import pyarrow.parquet as pq
import pytest

from support.sandbox import REPOSITORY, DbtSandbox, json_lines

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("shop")]

MARTS = {
    *("dim_customers", "dim_products", "dim_dates", "customer_metrics", "daily_sales"),
    *("daily_payments", "stock_by_category", "data_health"),
    *(
        f"{fact}{version}"
        for fact in ("fct_orders", "fct_order_items")
        for version in ("", "_v1", "_v2")
    ),
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Moved after its build, so that no later one can lean on the folder it was made in."""
    made = DbtSandbox.create(tmp_path_factory.mktemp("built") / "made")
    output = made.build()
    shop = DbtSandbox(made.root.rename(made.root.with_name("shop")))
    shop.output = output
    return shop


@pytest.fixture
def shop(built, tmp_path):
    """A copy of the built shop in another folder, for tests that change it."""
    return DbtSandbox(shutil.copytree(built.root, tmp_path / "moved"))


def test_the_committed_sample_is_small_and_is_what_the_generator_writes(tmp_path):
    def contents(folder):
        files = (file for file in folder.rglob("*") if file.is_file())
        return {
            file.relative_to(folder): pq.read_table(file)
            if file.suffix == ".parquet"
            else file.read_bytes()
            for file in files
        }

    labels = tmp_path / "faults.csv"
    command = [sys.executable, "-m", "sample_shop", tmp_path / "landing", "--labels", labels]
    subprocess.run(command, check=True, env=os.environ | {"TZ": "Pacific/Kiritimati"})
    assert contents(tmp_path / "landing") == contents(REPOSITORY / "landing")
    assert labels.read_text() == (REPOSITORY / "scripts/sample_shop/faults.csv").read_text()
    assert sum(file.stat().st_size for file in (REPOSITORY / "landing").rglob("*")) < 1_000_000


def test_every_labelled_fault_meets_its_fate_and_nothing_else_is_quarantined(built):
    with (REPOSITORY / "scripts/sample_shop/faults.csv").open() as file:
        labels = list(csv.DictReader(file))
    of_records = [label for label in labels if label["line"]]
    for label in of_records:
        assert built.rows(
            f"select _fate from staging._fates_{label['feed']} "
            f"where _delivery = '{label['delivery']}' and _line = {label['line']}"
        ) == [(label["fate"],)], label
    assert set(built.rows("select feed, delivery, line, rule from audit.violations")) == {
        (label["feed"], label["delivery"], int(label["line"]), label["rule"])
        for label in of_records
        if label["rule"]
    }
    assert built.rows("select feed, delivery from audit.deliveries where status <> 'accepted'") == [
        (label["feed"], label["delivery"]) for label in labels if label["label"] == "repeated file"
    ]
    assert built.rows("select feed, delivery from audit.profiles where is_drift") == [
        (label["feed"], label["delivery"]) for label in labels if label["label"] == "drift"
    ]


def test_revenue_is_what_the_files_say(built):
    with (REPOSITORY / "scripts/sample_shop/faults.csv").open() as file:
        bad = {
            (f["delivery"], f["line"])
            for f in csv.DictReader(file)
            if f["feed"] == "orders" and f["rule"]
        }
    versions = []
    for path in (built.root / "landing/orders").glob("????-??-??.csv"):
        rows = enumerate(csv.DictReader(path.read_text().splitlines()), 2)
        versions += [row for line, row in rows if (path.name, str(line)) not in bad]
    orders = {row["order_id"]: row for row in sorted(versions, key=lambda row: row["updated_at"])}
    revenue = sum(
        Decimal(o.get("amount") or o["total"])
        for o in orders.values()
        if o["status"] == "completed"
    )

    assert built.gold("select sum(net_sales) from daily_sales") == [(revenue,)]
    assert built.gold("select count(*) from fct_orders") == [(len(orders),)]
    assert built.gold("select gross_sales from daily_sales where sales_date = '2025-03-07'") == [
        (0,)
    ]


def test_published_gold_has_the_marts_described_typed_and_sorted(built):
    marts = built.marts()
    assert set(marts) == MARTS
    assert marts["fct_orders"] == marts["fct_orders_v2"]
    assert built.rows("select * from gold.fct_orders") == marts["fct_orders_v2"]
    assert built.gold("select distinct schema_name from duckdb_tables()") == [("main",)]
    assert (
        built.gold(
            "select table_name, column_name from duckdb_columns() where not internal and coalesce(comment, '') = ''"
        )
        == []
    )
    assert [column[:2] for column in built.gold("describe fct_orders")[:5]] == [
        ("order_id", "BIGINT"),
        ("customer_id", "BIGINT"),
        ("order_date", "DATE"),
        ("order_total", "DECIMAL(12,2)"),
        ("status", "VARCHAR"),
    ]
    for fact in (name for name in MARTS if name.startswith("fct_")):
        dates = built.gold(f"select order_date from {fact}")
        assert dates == sorted(dates)
    assert built.gold(
        "select tags['storage_version'] from duckdb_databases() where database_name = 'gold'"
    ) == [("v1.0.0+",)]

    for name, rows in marts.items():
        file = built.project.gold_parquet / f"{name}.parquet"
        assert built.gold(f"select * from '{file}'") == rows
        assert pq.read_metadata(file).row_group(0).column(0).compression == "SNAPPY"


def test_customers_are_pseudonymised_with_the_key_from_the_environment(built, shop):
    def expected(key):
        return [(hmac.new(key.encode(), b"customer1001@example.com", hashlib.sha256).hexdigest(),)]

    one_hash = "select email_hash from gold.dim_customers where customer_id = 1001"
    assert built.rows(one_hash) == expected("assay-demo-key")
    assert "Warning in test assay_hash_key_is_set_not_the_demo_key" in built.output
    personal = {
        text for row in built.rows("select full_name, email from silver.customers") for text in row
    }
    assert not personal & {
        value for rows in built.marts().values() for row in rows for value in row
    }

    shop.env["DBT_LOG_LEVEL_FILE"] = "debug"
    key = shop.env["ASSAY_HASH_KEY"] = "it's a secret " * 9
    assert "Warning" not in shop.build(
        "-s", "dim_customers", "assay_hash_key_is_set_not_the_demo_key"
    )
    assert shop.rows(one_hash) == expected(key)
    written = [
        file
        for name in ("target", "logs")
        for file in (shop.root / name).rglob("*")
        if file.is_file()
    ]
    assert not [file for file in written if b"s a secret" in file.read_bytes()]


def test_building_again_in_part_or_in_full_loses_nothing(built, shop):
    marts, ledger = built.marts(), built.rows("from audit.ledger")
    assert "Nothing new to land" in shop.build()
    assert shop.marts() == marts
    assert shop.dbt("source", "freshness").output.count(" PASS freshness") == 5

    published = shop.project.gold_database.stat().st_ino
    waiting = shop.deliver("orders", "later.csv", "order_id\n1\n")
    output = shop.build("-s", "dim_customers")
    assert "Gold was not published: this was a partial build" in output
    assert shop.rows("select * from bronze._deliveries where delivery = 'later.csv'") == []
    assert shop.project.gold_database.stat().st_ino == published
    waiting.unlink()

    assert "Published 12 marts" in shop.build("--full-refresh")
    assert (shop.marts(), shop.rows("from audit.ledger")) == (marts, ledger)


def test_bronze_alone_gives_the_same_gold_back_in_any_time_zone(built, shop):
    shutil.rmtree(shop.project.landing)
    shutil.rmtree(shop.project.gold_parquet)
    shutil.rmtree(shop.project.scratch)
    shop.project.build_database.unlink()
    shop.project.gold_database.unlink()
    shop.env["TZ"] = "Pacific/Kiritimati"
    shop.build()
    assert shop.marts() == built.marts()


def test_seven_events_with_one_repeated_and_two_payments_published_under_a_reader(shop):
    """The reader has gold open for writing where it may, which is the worst case."""
    reader = subprocess.Popen(
        [sys.executable, "-c", READER, shop.project.gold_database],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
    count_before = int(reader.stdout.readline())

    def event(number, kind, **payment):
        return {
            "event_id": f"e{number}",
            "order_id": 50001 + number % 2,
            "event_type": kind,
            "occurred_at": f"2025-03-03T10:0{number}:00Z",
        } | ({"payment": payment} if payment else {})

    paid = event(3, "payment", amount=10.5)
    events = [event(1, "placed"), event(2, "placed"), paid, paid, event(4, "payment", amount=2)]
    shutil.rmtree(shop.project.landing / "order_events")
    shutil.rmtree(shop.project.bronze)
    shutil.rmtree(shop.project.scratch)
    shop.deliver(
        "order_events", "a.jsonl", json_lines(*events, event(5, "shipped"), event(6, "shipped"))
    )
    shop.build()

    assert shop.rows("select count(*) from bronze.order_events") == [(7,)]
    assert shop.rows("select count(*) from silver.order_events") == [(6,)]
    assert shop.gold("select sum(count_payments), sum(paid_amount) from daily_payments") == [
        (2, 12.5)
    ]
    assert shop.gold("select * from duckdb_tables() where table_name = 'scribble'") == []
    assert int(reader.communicate("\n")[0]) == count_before > 2


READER = """
import os, sys, duckdb
os.chmod(sys.argv[1], 0o644)
gold = duckdb.connect(sys.argv[1])
gold.execute("create table scribble as select 1")
for step in (input, str):
    print(gold.execute("select sum(count_payments) from daily_payments").fetchall()[0][0], flush=True)
    step()
"""


def test_docs_are_generated_with_exposures_and_land_nothing(shop):
    shop.deliver("orders", "later.csv", "order_id\n1\n")
    log = sorted((shop.project.bronze / "log").iterdir())
    assert shop.dbt("docs", "generate").code == 0
    assert sorted((shop.project.bronze / "log").iterdir()) == log

    catalog = json.loads((shop.root / "target/catalog.json").read_text())
    manifest = json.loads((shop.root / "target/manifest.json").read_text())
    assert "order_total" in catalog["nodes"]["model.assay.fct_orders.v2"]["columns"]
    assert manifest["parent_map"]["exposure.assay.finance_report"] == ["model.assay.fct_orders.v1"]
    assert manifest["nodes"]["model.assay.fct_orders.v1"]["deprecation_date"]
    assert manifest["metadata"]["send_anonymous_usage_stats"] is False


def test_query_reads_gold_or_the_build_from_any_folder_and_never_writes(built):
    def query(*arguments):
        return built.assay("query", *arguments, folder="macros/assay")

    sql = "select order_id, order_total, '=1+1' as text from fct_orders limit 1"
    ((id_, total, _),) = built.gold(sql)
    assert query(sql).output.splitlines()[2].split() == [str(id_), str(total), "=1+1"]
    assert (
        query(sql, "--format", "csv").output == f"order_id,order_total,text\n{id_},{total},'=1+1\n"
    )
    as_json = json.loads(query(sql, "--format", "json").output, parse_float=Decimal)
    assert as_json == {"order_id": id_, "order_total": total, "text": "=1+1"}
    assert "orders" in query("--build", "select feed from audit.ledger").output

    for sql, message in [
        ("select * from silver.orders", "add --build"),
        ("drop table dim_dates", "read-only"),
        ("copy dim_dates to 'x.csv'", "read-only"),
        ("selec 1", "syntax error"),
    ]:
        result = query(sql)
        assert (result.code, message in result.output) == (2, True), result.output


def test_only_the_planted_drift_asks_for_a_look(built):
    status = json.loads(built.assay("status", "--format", "json").printed)
    found = status["notices"] + [one for feed in status["feeds"] for one in feed["notices"]]
    assert [one["kind"] for one in found if one["needs_look"]] == ["drift"]
