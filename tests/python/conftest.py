import os
from datetime import UTC, datetime, timedelta

import pytest

from assay.landing import numbering
from support.quick import quick_sandbox
from support.receivers import Mailbox, Webhook
from support.sandbox import DbtSandbox


def pytest_configure():
    for name in [name for name in os.environ if name.startswith(("ASSAY_", "DBT_", "CHECKOUT_"))]:
        if not name.startswith(("ASSAY_TEST_", "ASSAY_SPARK_MASTER")):
            del os.environ[name]


@pytest.fixture
def box(tmp_path):
    """A project that is built without dbt's start-up."""
    return quick_sandbox(tmp_path)


@pytest.fixture
def empty(tmp_path):
    """A project from `assay init --empty`, built by dbt."""
    return DbtSandbox.create(tmp_path / "project", "--empty")


@pytest.fixture
def webhook(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Webhook() as server:
        yield server


@pytest.fixture
def mailbox():
    with Mailbox() as server:
        yield server


@pytest.fixture
def days_ago(monkeypatch):
    """Sets how long ago the files that land from now on arrived."""

    def set_clock(days):
        monkeypatch.setattr(numbering, "now", lambda: datetime.now(UTC) - timedelta(days=days))

    return set_clock


@pytest.fixture
def cluster(monkeypatch):
    from support.kafka import MockCluster

    mock = MockCluster()
    monkeypatch.setenv("ASSAY_KAFKA_BOOTSTRAP_SERVERS", mock.servers)
    yield mock
    mock.stop()


@pytest.fixture
def registry(monkeypatch):
    from support.kafka import StandInRegistry

    with StandInRegistry() as server:
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("ASSAY_REGISTRY_URL", server.url)
        yield server
