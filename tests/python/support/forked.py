"""Runs dbt's command line in a new process that starts with dbt already imported, and warm."""

import multiprocessing
import os
import tempfile
import time
from multiprocessing import forkserver
from pathlib import Path
from unittest import mock

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    ["dbt.cli.main", "dbt.adapters.duckdb", "assay.plugin", "support.warm"]
)


def run_dbt(arguments, folder, env):
    """Returns the exit code and everything printed."""
    with mock.patch.dict(os.environ, PYTHONPATH=str(Path(__file__).parent.parent)):
        forkserver.ensure_running()
    with tempfile.NamedTemporaryFile() as output:
        process = _CONTEXT.Process(target=_main, args=(arguments, folder, env, output.name))
        process.start()
        process.join()
        return process.exitcode, Path(output.name).read_text()


def _main(arguments, folder, env, output):
    from dbt.cli.main import cli

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    descriptor = os.open(output, os.O_WRONLY | os.O_APPEND)
    for stream in (1, 2):
        os.dup2(descriptor, stream)
    cli(list(arguments), prog_name="dbt")
