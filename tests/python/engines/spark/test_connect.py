"""Builds through a Spark Connect server on loopback."""

import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support.parity import Twins
from support.receivers import SECRET, free_port
from support.sandbox import column

pytestmark = pytest.mark.spark
FLAGS = ["--exclude-resource-type", "unit_test", "--vars", "assay_fast_path_min_rows: 0"]


@pytest.fixture
def server(tmp_path):
    """Its URL. Its tables are in tmp_path/tables."""
    port = free_port()
    settings = {
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
        "spark.driver.extraJavaOptions": "-Xss64m -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m",
        "spark.driver.memory": "3g",
        "spark.sql.warehouse.dir": tmp_path / "tables",
        "spark.ui.enabled": "false",
    }
    command = [Path(sys.executable).with_name("spark-submit"), "--master", "local[2]"]
    command += [word for pair in settings.items() for word in ("--conf", "%s=%s" % pair)]  # noqa: UP031
    command += ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer"]
    env = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_DRIVER_PYTHON": sys.executable}
    with (
        (tmp_path / "server.log").open("w") as log,
        subprocess.Popen(command, cwd=tmp_path, env=env, stdout=log, stderr=log) as process,
    ):
        try:
            while not _listens(port):
                assert process.poll() is None, (tmp_path / "server.log").read_text()
                time.sleep(0.5)
            yield f"sc://127.0.0.1:{port}"
        finally:
            process.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def built(project):
    result = project.on_spark(*FLAGS)
    assert result.code == 0, result.output
    return result.output


def test_builds_decide_only_what_changed_and_equal_a_rebuild_on_duckdb(tmp_path, server):
    project = Twins.create(tmp_path / "project", "--empty")
    project.env |= {"SPARK_REMOTE": server, "DBT_LOG_LEVEL_FILE": "debug"}
    id_, size = column("id", "integer"), column("size", "integer", references="sizes.size")
    project.write("seeds/sizes.csv", "size\n1\n2\n")
    project.contract("p", [id_, size], key=["id"], drift="off")
    project.contract("c", [id_, column("p", "integer", references="p.id")], key=["id"], drift="off")
    project.deliver("p", "1.csv", "id,size\n1,1\n2,x\n3,1\n3,2\n")
    project.deliver("c", "1.jsonl", '{"id": 1, "p": 1}\n{"id": 2, "p": 2}\n{"id": 3, "p": 9}\n')
    assert project.assay("scaffold").code == 0

    assert "to the schema gold" in built(project)
    assert not (project.project.warehouse / "spark").exists()
    assert project.dumped("silver.c", "id") == [(1,)]

    project.deliver("p", "2.csv", "id,size\n2,2\n1,2\n4,7\n")
    built(project)
    assert project.dumped("silver.c", "id") == [(1,), (2,)]
    assert project.dumped("quarantine.p", "_line, _is_resolved") == [(3, True), (4, False)]
    assert project.compare()["silver.p_history"] == 5
    log = (project.root / "logs/dbt.log").read_text()
    assert log.count('":touched" as materialized') == 2

    files = set((tmp_path / "tables/staging.db").glob("[_cp]*/*.parquet"))
    assert {"c", "_fates_c", "_fates_c__exceptions"} < {file.parent.name for file in files}
    (project.root / "models/bronze/c.yml").unlink()
    shutil.rmtree(project.root / "landing/c")
    assert project.assay("scaffold").code == 0
    assert project.assay("purge", "c", "--reason", "ended").code == 0
    built(project)
    left = {folder.name for folder in (tmp_path / "tables/staging.db").iterdir()}
    assert left == {"p", "_fates_p", "_fates_p__exceptions", "sizes"}
    # That feed had nothing new.
    assert all(file.exists() for file in files if file.parent.name in left)


def test_a_server_that_does_not_answer_is_named_without_its_token(tmp_path):
    project, server = Twins.create(tmp_path / "project", "--empty"), f"sc://127.0.0.1:{free_port()}"
    project.env |= {"SPARK_REMOTE": f"{server}/;token={SECRET}", "DBT_LOG_LEVEL_FILE": "debug"}

    result = project.on_spark()

    assert result.code != 0
    assert f"Spark Connect does not answer at {server}," in result.output
    assert SECRET not in result.output + (project.root / "logs/dbt.log").read_text()
