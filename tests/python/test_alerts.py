"""Alerts, against a real HTTP server and a real SMTP server."""

import json
import shutil
import ssl
from datetime import UTC, datetime, timedelta

import pytest
import trustme
from aiosmtpd.smtp import AuthResult

from support.receivers import SECRET, Mailbox, free_port
from support.sandbox import column, json_lines

OWNER = {"team": "checkout", "email": "checkout@example.com", "webhook_env": "TEAM_HOOK"}
COLUMNS = [
    column("id", "integer"),
    column("qty", "integer", minimum=1),
    column("email", "varchar", format="email", pii=True),
]
DAILY = {"warn_after": {"count": 1, "period": "day"}}


@pytest.fixture
def setenv(monkeypatch):
    def set_all(variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)

    return set_all


@pytest.fixture
def feed(box, webhook, setenv):
    setenv({"TEAM_HOOK": webhook.url})
    box.contract("f", COLUMNS, owner=OWNER, key=["id"])
    return box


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


def test_records_that_an_edit_rejects_are_news_even_after_as_many_were_mended(feed, webhook):
    feed.deliver("f", "1.csv", "id,qty\n1,0\n2,5\n")
    feed.build().deliver("f", "2.csv", "id,qty\n1,9\n")
    feed.contract("f", [COLUMNS[0], column("qty", "integer", minimum=6)], owner=OWNER, key=["id"])
    feed.build()
    assert [alert["items"][0]["samples"][0]["value"] for alert in webhook.take()] == ["0", "5"]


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
    assert (
        "f is late: its last delivery was 3 days ago, and one is due every 24 hours." in feed.said
    )
    contract(30)
    assert kinds() == [["sunset"]]
    days_ago(2)
    feed.deliver("f", "4.jsonl", json_lines({"id": 4, "colour": "blue"}))
    assert kinds() == [["late"]]
    days_ago(0)
    feed.deliver("f", "5.csv", "id\n")
    assert kinds() == []
    assert not any("late" in line for line in feed.said)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (429, "rate-limiting"),
        (500, "HTTP 500"),
        (302, "HTTP 302"),
        ("silence", "did not answer"),
        ("drip", "took more than"),
        ("down", "cannot be reached"),
        ("no address", "TEAM_HOOK is not an http"),
    ],
)
def test_an_alert_that_does_not_arrive_waits_for_the_next_build(
    feed, webhook, mailbox, setenv, answer, cause
):
    urls = {"down": f"http://127.0.0.1:{free_port()}/{SECRET}", "no address": SECRET}
    setenv({"TEAM_HOOK": urls.get(answer, webhook.url)})
    setenv({"ASSAY_ALERT_TIMEOUT": "0.5"} if answer in {"silence", "drip"} else {})
    webhook.answer = answer
    feed.contract("g", COLUMNS, owner=OWNER)
    for name in "fg":
        feed.deliver(name, "1.csv", "id,qty\n1,0\n")
    said = "\n".join(feed.build().said)
    status = feed.assay("status")
    assert (cause in said, cause in status.output, status.code) == (True, True, 1), said
    assert SECRET not in said + status.output
    assert webhook.count_requests <= 1

    webhook.answer = 200
    setenv({"TEAM_HOOK": webhook.url, "ASSAY_ALERT_TIMEOUT": ""})
    feed.build()
    assert [alert["about"] for alert in webhook.take()] == ["f", "g"]
    assert feed.assay("status").code == 0


def test_only_the_channel_that_failed_is_tried_again(feed, webhook, mailbox, setenv):
    setenv(mailbox.env)
    mailbox.refusal = f"451 slow down, {SECRET}"
    feed.deliver("f", "1.csv", "id,qty\n1,0\n")
    said = "\n".join(feed.build().said)
    assert ("answered 451" in said, SECRET in said, len(webhook.take())) == (True, False, 1)
    mailbox.refusal = None
    feed.build()
    assert (len(mailbox.take()), webhook.take()) == (1, [])


def test_with_nothing_configured_the_build_says_so_once(box, webhook, setenv):
    for name in "fg":
        box.contract(name, COLUMNS, owner=OWNER | {"webhook_env": f"{name.upper()}_HOOK"})
        box.deliver(name, "1.csv", "id,qty\n1,0\n")
    assert sum("No alerts are sent" in line for line in box.build().said) == 1
    assert box.assay("status").code == 0

    setenv({"F_HOOK": webhook.url})
    assert (
        "No alert can reach the owner of g: set ASSAY_SMTP_HOST or G_HOOK" in box.build().said[-2]
    )
    setenv({"ASSAY_WEBHOOK": webhook.url})
    box.build()
    assert [alert["about"] for alert in webhook.take()] == ["f", "g"]


def test_delivered_text_cannot_mention_link_or_add_a_header(feed, webhook, mailbox, setenv):
    setenv(mailbox.env | {"TEAM_HOOK_FORMAT": "slack"})
    feed.deliver("f", "a\nBcc: x@example.com.csv", 'id,qty\n1,"<!channel> @all [a](b)\n.\nz"\n')
    feed.build()
    [alert], [(recipients, mail)] = webhook.take(), mailbox.take()
    assert (alert["mrkdwn"], "items" in alert) == (False, False)
    assert "a\\nBcc: x@example.com.csv" in alert["text"]
    assert "&lt;!channel&gt; @\u200ball [a]\u200b(b)…" in alert["text"]
    assert (recipients, mail["Bcc"]) == ([OWNER["email"]], None)
    assert "<!channel> @all [a](b)" in mail.get_content()


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_mail_goes_over_tls_with_a_password_to_a_trusted_server_only(
    box, setenv, tmp_path, security
):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    options = {"tls_context": context, "require_starttls": True}
    options = (
        options if security == "starttls" else {"ssl_context": context, "auth_require_tls": False}
    )
    box.contract("f", COLUMNS, owner=OWNER)
    box.deliver("f", "1.csv", "id,qty\n1,0\n")

    def authenticate(server, session, envelope, mechanism, login):
        return AuthResult(success=login.password == SECRET.encode(), handled=False)

    with Mailbox(authenticator=authenticate, **options) as mailbox:
        setenv(mailbox.env | {"ASSAY_SMTP_SECURITY": security, "ASSAY_SMTP_USER": "u"})
        assert "certificate is not trusted" in box.build().said[-2]
        setenv({"SSL_CERT_FILE": str(tmp_path / "ca.pem"), "ASSAY_SMTP_PASSWORD": "wrong"})
        assert "refused ASSAY_SMTP_USER" in box.build().said[-2]
        setenv({"ASSAY_SMTP_PASSWORD": SECRET})
        box.build()
        assert len(mailbox.take()) == 1


MART = """
models:
  - name: sales
    config: {meta: {owner: {team: analytics, email: analytics@example.com}}}
    columns: [{name: id, data_type: integer, data_tests: [unique]}]
exposures:
  - {name: board, type: dashboard, owner: {name: Finance, email: finance@example.com}, depends_on: [ref('sales')]}
  - {name: other, type: dashboard, owner: {email: other@example.com}, depends_on: [ref('data_health')]}
"""


def test_a_failed_gold_build_reaches_its_owners_once_each_time(empty, webhook, mailbox, tmp_path):
    def mailed():
        return {to: mail.get_content() for [to], mail in mailbox.take()}

    empty.env = mailbox.env | {"TEAM_HOOK": webhook.url, "DBT_LOG_LEVEL_FILE": "debug"}
    late = {"error_after": {"count": 0, "period": "minute"}}
    dated = column("day", "date", minimum=datetime.now(UTC).date())
    empty.contract("f", [*COLUMNS, dated], owner=OWNER, freshness=late)
    empty.write("models/gold/sales.sql", "select id from {{ ref('silver_f') }}")
    empty.write("models/gold/sales.yml", MART)
    empty.deliver("f", "1.csv", "id,qty\n1,1\n1,1\n2,0\n")
    empty.assay("scaffold")

    result = empty.dbt("build")
    assert (result.code, "Warning in test no_feed_is_late" in result.output) == (1, True)
    sent = mailed()
    assert sent.keys() == {"checkout@example.com", "analytics@example.com", "finance@example.com"}
    assert "Consumers affected: board (Finance, finance@example.com)." in sent[OWNER["email"]]
    assert "The test unique_sales_id failed on 1 row" in sent["finance@example.com"]
    files = [file for file in empty.root.rglob("*") if file.is_file()]
    assert not [file for file in files if SECRET.encode() in file.read_bytes()]

    empty.project.build_database.unlink()
    assert (empty.dbt("build").code, mailed()) == (1, {})
    empty.deliver("f", "2.pdf", "%PDF")
    assert "2.pdf is refused" in empty.build("--select", "+fates_f")
    assert list(mailed()) == [OWNER["email"]]
    assert "! The test unique_sales_id failed" in empty.assay("status").output

    branch = {"ASSAY_BRONZE": "warehouse", "ASSAY_WAREHOUSE": str(tmp_path / "branch")}
    empty.write("models/gold/sales.sql", "select distinct id from {{ ref('silver_f') }}")
    empty.build()
    assert (mailed(), "The last build passed" in empty.assay("status").output) == ({}, True)
    empty.write("models/gold/sales.sql", "select id from {{ ref('silver_f') }}")
    empty.env |= branch
    assert (empty.dbt("build").code, mailed()) == (1, {})
    empty.env |= dict.fromkeys(branch, "")
    assert (empty.dbt("build", "--select", "sales").code, len(mailed())) == (1, 2)
    assert len(webhook.take()) == 2


def test_an_exposure_is_told_once_that_its_model_nears_its_sunset(empty, mailbox):
    soon = (datetime.now(UTC) + timedelta(days=10)).date()
    empty.env = mailbox.env
    empty.write("models/gold/sales.sql", "select 1 as id")
    empty.write(
        "models/gold/sales.yml",
        MART.replace("    columns", f"    deprecation_date: {soon}\n    columns"),
    )
    for _ in range(2):
        empty.build("--select", "sales")
    [(recipients, mail)] = mailbox.take()
    assert recipients == ["finance@example.com"]
    assert f"board reads sales, whose sunset is {soon}" in mail.get_content()
