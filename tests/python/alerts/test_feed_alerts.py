"""What the owner of a feed is sent, and when."""

import json
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from support.alerted import COLUMNS, OWNER
from support.deliveries import deliver, with_history
from support.sandbox import column, json_lines

DAILY = {"warn_after": {"count": 1, "period": "day"}}


def items(alert):
    return [(item["kind"], item["rule"], item["count"]) for item in alert["items"]]


def test_one_message_has_what_broke_with_samples_and_no_private_value(
    feed, webhook, mailbox, setenv
):
    setenv(mailbox.env)
    feed.deliver("f", "1.csv", "id,qty,email,x\n1,0,,\n2,-7,hidden-a,hidden-b\nhidden-c\n4,1,,\n")
    feed.deliver("f", "2.csv", "id,qty\n5,0\n")
    feed.build()

    [alert], [(recipients, mail)] = webhook.take(), mailbox.take()
    assert (alert["about"], alert["contract_version"], alert["count_rejected"]) == ("f", "1.0.0", 4)
    assert sorted(items(alert)) == [
        ("rejected", "format", 1),
        ("rejected", "malformed", 1),
        ("rejected", "minimum", 3),
        ("rejected", "unknown_field", 1),
    ]
    assert (recipients, mail["Subject"]) == ([OWNER["email"]], "Assay, f: 4 records rejected")
    for text in (alert["text"], mail.get_content()):
        assert "3 records rejected (minimum): qty must be at least 1" in text
        assert '1.csv:3 "-7"' in text
    kept = (feed.project.scratch / "health.json").read_text()
    assert "hidden" not in json.dumps(alert) + mail.get_content() + kept


@pytest.mark.slow
def test_a_problem_is_sent_once_even_after_a_rebuild_and_a_new_one_is_sent(feed, webhook):
    feed.deliver("f", "1.csv", "id,qty\n1,0\n2,1\n3,5\n")
    feed.build()
    assert len(webhook.take()) == 1
    shutil.rmtree(feed.project.scratch)
    feed.forget()
    feed.deliver("f", "2.csv", "id,qty\n4,5\n")
    feed.build()
    assert webhook.take() == []

    feed.deliver("f", "3.csv", "id,qty\n5,0\n")
    feed.build()
    assert [alert["count_rejected"] for alert in webhook.take()] == [1]
    feed.contract("f", [COLUMNS[0], column("qty", "integer", minimum=2)], owner=OWNER, key=["id"])
    feed.build()
    assert [items(alert) for alert in webhook.take()] == [[("rejected", "minimum", 2)]]
    assert "f: 1 once-accepted record is now rejected." in feed.said


def test_records_that_an_edit_rejects_are_news_even_after_as_many_were_fixed(feed, webhook):
    feed.deliver("f", "1.csv", "id,qty\n1,0\n2,5\n")
    feed.build().deliver("f", "2.csv", "id,qty\n1,9\n")
    feed.contract("f", [COLUMNS[0], column("qty", "integer", minimum=6)], owner=OWNER, key=["id"])
    feed.build()
    assert [alert["items"][0]["samples"][0]["value"] for alert in webhook.take()] == ["0", "5"]


@pytest.mark.slow
def test_holds_refusals_lateness_new_fields_and_sunsets_are_each_sent_once(feed, webhook, days_ago):
    def contract(sunset_in):
        sunset = (datetime.now(UTC) + timedelta(days=sunset_in)).date()
        old = {"version": "1.0.0", "sunset": sunset, "columns": {"qty": "absent"}}
        keys = {"version": "2.0.0", "previous": [old], "volume": {"max_rows": 1}}
        feed.contract("f", COLUMNS, owner=OWNER, freshness=DAILY, unknown_fields="allow", **keys)

    def kinds():
        feed.build()
        return [sorted(item["kind"] for item in alert["items"]) for alert in webhook.take()]

    contract(31)
    days_ago(3)
    feed.deliver("f", "1.jsonl", json_lines({"id": 1, "colour": "red"}))
    feed.deliver("f", "2.csv", "id\n2\n3\n")
    feed.deliver("f", "3.pdf", "%PDF")
    assert kinds() == [["held", "late", "refused", "unannounced"]]
    said = "! f: It is late: its last delivery was 3 days ago, and one is due every 24 hours."
    assert said in "\n".join(feed.said)
    contract(30)
    assert kinds() == [["sunset"]]
    days_ago(2)
    feed.deliver("f", "4.jsonl", json_lines({"id": 4, "colour": "blue"}))
    assert kinds() == [["late"]]
    days_ago(0)
    feed.deliver("f", "5.csv", "id\n")
    assert kinds() == []
    assert not any("late" in line for line in feed.said)


def test_drift_alerts_the_owner_once_and_only_where_the_contract_asks(feed, webhook):
    deliver(with_history(feed, owner=OWNER), 10, scale=100)
    feed.build()
    assert webhook.take() == []
    with_history(feed, owner=OWNER, drift="warn").build()
    [alert] = webhook.take()
    assert (items(alert), "100 times as much" in alert["text"]) == ([("drift", None, 1)], True)
    deliver(feed, 11, scale=100)
    feed.build()
    assert webhook.take() == []


def test_an_overlap_alerts_the_owner_once_and_only_where_the_contract_asks(feed, webhook):
    feed.contract("f", COLUMNS, owner=OWNER)
    for name, end in [("1.csv", "\n"), ("2.csv", "\r\n")]:
        feed.deliver("f", name, end.join(["id,qty", "1,1", "2,1", "3,1", ""]))
    feed.build()
    assert webhook.take() == []
    feed.contract("f", COLUMNS, owner=OWNER, drift="warn")
    feed.build().build()
    [alert] = webhook.take()
    assert items(alert) == [("overlap", None, 1)]
    assert alert["subject"] == "Assay, f: a delivery overlaps an earlier one"


def test_a_rule_over_a_delivery_that_warns_alerts_the_owner(feed, webhook):
    checks = {"delivery_checks": {"few": "sum(qty) < 3"}, "warn": ["few"]}
    feed.contract("f", COLUMNS, owner=OWNER, **checks)
    feed.deliver("f", "1.csv", "id,qty\n1,2\n")
    feed.deliver("f", "2.csv", "id,qty\n1,2\n2,2\n")
    feed.build().build()
    [alert] = webhook.take()
    assert items(alert) == [("delivery_warning", None, 1)]
    assert "2.csv is loaded with a warning: the delivery check few fails" in alert["text"]
