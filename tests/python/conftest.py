import os

import pytest

from support.quick import QuickSandbox
from support.sandbox import DbtSandbox


def pytest_configure():
    for name in [name for name in os.environ if name.startswith(("ASSAY_", "DBT_"))]:
        if not name.startswith("ASSAY_TEST_"):
            del os.environ[name]


@pytest.fixture
def box(tmp_path):
    """A project that is built without dbt's start-up."""
    return QuickSandbox(tmp_path)


@pytest.fixture
def empty(tmp_path):
    """A project from `assay init --empty`, built by dbt."""
    return DbtSandbox.create(tmp_path / "project", "--empty")
