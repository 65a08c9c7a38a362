"""A table in the summary, the status, the report, the rejects and the alerts."""

import csv
import io

import pytest

from support.health import status
from support.sandbox import column
from support.tables import ORDERS, notices, orders, total

pytestmark = [
    pytest.mark.slow,
    pytest.mark.parametrize("mode", [{}, {"delivery": "snapshot"}], ids=["in place", "landed"]),
]
POSITIVE = [ORDERS[0], column("amount", "numeric(9, 2)", minimum=0), ORDERS[2]]
ONE_BAD = "cast(case when n = 3 then -1 else n * 10 end as double)"


@pytest.fixture
def hook(webhook, monkeypatch):
    monkeypatch.setenv("ASSAY_WEBHOOK", webhook.url)
    return webhook


def test_a_rejected_row_is_shown_everywhere_and_alerted_once(box, mode, hook):
    box.table("orders", POSITIVE, key=["id"], **mode)
    box.load("orders", orders(amount=ONE_BAD, note="'=1+1'")).build()
    assert any("9 passed, 1 quarantined; 9 in silver" in line for line in box.said)
    assert status(box)["feeds"][0]["reasons"][0]["field"] == "amount"
    assert box.assay("report").code == 0
    assert "must be at least 0" in next(box.project.warehouse.rglob("*.html")).read_text()
    exported = box.assay_on_fates("orders", "rejects", "orders").printed.lstrip("\ufeff")
    header, row = csv.reader(io.StringIO(exported))
    assert (header[:3], row[:3]) == (["id", "amount", "note"], ["3", "-1.0", "'=1+1"])
    assert "amount must be at least 0" in row[3]
    box.build()
    assert any("no new records" in line for line in box.said)
    assert len(hook.texts) == 1

    box.load("orders", orders()).build()
    exported = box.assay_on_fates("orders", "rejects", "orders").printed.lstrip("\ufeff")
    assert list(csv.reader(io.StringIO(exported))) == [header]
    box.load("orders", orders(amount=ONE_BAD)).build()
    assert len(hook.texts) == 2


def test_a_change_of_shape_is_alerted_once_and_again_if_it_comes_back(box, mode, hook):
    box.table("orders", ORDERS, key=["id"], **mode).load("orders", orders()).build()
    for count in (10, 11, 12):
        box.load("orders", orders(count, coupon="'x'")).build()
    [text] = hook.texts
    assert "the column coupon is new" in text
    assert "rejected" not in text
    assert box.assay("status").code == 1
    assert box.assay("report").code == 0
    box.load("orders", orders()).build()
    assert box.assay("status").code == 0
    box.load("orders", orders(coupon="'x'")).build()
    assert len(hook.texts) == 2


@pytest.mark.parametrize("drift", ["warn", "hold"])
def test_a_table_that_changes_scale_drifts(box, mode, hook, drift):
    box.table("orders", ORDERS, key=["id"], drift=drift, **mode)
    for count in range(30, 38):
        box.load("orders", orders(count)).build()
    assert (hook.texts, status(box)["needs_look"]) == ([], False)
    box.load("orders", orders(38, amount="cast(n * 1000 as double)")).build().build()
    [text] = notices(box, "drift" if drift == "warn" else "held")
    assert "amount: the median is" in text
    assert total(box)[0] == (38 if drift == "warn" else 37)
    assert len(hook.texts) == 1


def test_a_rule_over_the_whole_table_holds_or_warns(box, mode):
    checks = {"small": "sum(amount) < 600", "few": "count(*) < 10"}
    box.table("orders", ORDERS, key=["id"], delivery_checks=checks, warn=["few"], **mode)
    box.load("orders", orders()).build()
    assert "few fails" in notices(box, "warnings")[0]
    box.load("orders", orders(11)).build()
    assert ("small fails" in notices(box, "held")[0], total(box)) == (True, (10, 550))
