"""`assay land`, and what every command has in common."""

import re

import duckdb
import pytest

from assay.cli import main
from support.sandbox import Sandbox, column

ID = column("id", "integer")


@pytest.mark.parametrize("command", main.commands)
def test_help_has_an_example(box, command):
    assert re.search(rf"Example:\n.*assay {command}", box.assay(command, "--help").output)


def test_outside_a_project_or_before_a_build_commands_say_what_to_do(tmp_path, empty):
    for result, advice in [
        (Sandbox(tmp_path).assay("scaffold"), "assay init DIR"),
        (empty.assay("query", "select 1"), "Run `dbt build`"),
        (empty.assay("init", "."), "not an empty folder"),
    ]:
        assert (result.code, advice in result.output) == (2, True)


def test_land_lands_without_building_and_exits_1_on_a_refusal(empty):
    empty.contract("f", [ID])
    empty.deliver("f", "1.csv", "id\n1\n")
    assert empty.assay("land").output == "f: landed 1 record from 1 file.\n"
    assert empty.assay("land").output == "Nothing new to land.\n"
    assert not empty.project.build_database.exists()
    empty.deliver("f", "2\nforged.xls", "x")
    result = empty.assay("land")
    assert (result.code, "f: 2\\nforged.xls is refused" in result.output) == (1, True)


def test_a_query_of_a_bronze_file_that_has_gone_says_to_build(empty):
    file = empty.project.bronze / "1.parquet"
    file.parent.mkdir(parents=True)
    with duckdb.connect(empty.project.build_database) as connection:
        connection.execute(f"copy (select 7) to '{file}'; create view v as from '{file}'")
    assert empty.assay("query", "--build", "from v").code == 0
    file.unlink()
    result = empty.assay("query", "--build", "from v")
    assert (result.code, "after an erasure. Run `dbt build`" in result.output) == (2, True)
