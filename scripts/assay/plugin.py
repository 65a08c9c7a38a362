"""The dbt-duckdb plugin. It finds and locks the warehouse, and offers the hooks two functions.

It does no work of its own accord, because dbt also loads it to compile and to write docs.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import duckdb
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt_common.exceptions import DbtRuntimeError
from dbt_common.invocation import get_invocation_id
from duckdb.func import FunctionNullHandling

from assay.core import disk
from assay.core.errors import AssayError
from assay.core.lock import lock_warehouse
from assay.core.project import Project
from assay.dbt_glue import build
from assay.dbt_glue.clearing import clear_database
from assay.dbt_glue.hooks import DbtHooks, current_project, dbt_flag, error_of, session_variables
from assay.engines.database_files import cannot_open, require_whole
from assay.engines.engine import DuckEngine, Engine


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        assert self.creds is not None
        project = current_project()
        if re.match(r":memory:|\w\w+:", self.creds.path):
            raise DbtRuntimeError("assay.plugin needs a profile whose `path` is a local file.")
        database = project.root / self.creds.path
        self.creds.path = str(database)
        is_in_warehouse = database.name == "build.duckdb"
        self.project = replace(project, warehouse=database.parent) if is_in_warehouse else project
        self.hooks = DbtHooks(self.project)
        try:
            self.project.require_own_warehouse()
            self.lock = lock_warehouse(self.project)
            self.project.remember_build_database(database)
            _create_whole(database, self.project)
            _require_usable(database, self.project, dbt_flag("WHICH"))
            if dbt_flag("WHICH") in {"build", "run", "retry"}:
                clear_database(self.project, database)
        except (AssayError, OSError, duckdb.Error) as error:
            raise DbtRuntimeError(str(error)) from None

    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        _register(conn, "assay_land", self.hooks.land)
        _register(conn, "assay_publish", self.hooks.publish)

    def configure_cursor(self, cursor: duckdb.DuckDBPyConnection) -> None:
        cursor.execute(
            "".join(f"set variable {name} = {sql};" for name, sql in session_variables().items())
        )


def _create_whole(database: Path, project: Project) -> None:
    """DuckDB cannot open a database whose creation was interrupted, so it is created aside."""
    if not database.exists():
        Path(f"{database}.wal").unlink(missing_ok=True)
        fresh = disk.empty_folder(project.scratch / "creating") / database.name
        duckdb.connect(fresh).close()
        fresh.chmod(0o600)
        disk.move_into_place(fresh, database)


def _require_usable(database: Path, project: Project, command: str | None) -> None:
    """dbt would answer with a traceback, and no hook would run."""
    try:
        with duckdb.connect(database) as connection:
            require_whole(connection, project, database)
        return
    except duckdb.ConnectionException:  # This process has it open already.
        return
    except duckdb.Error as error:
        refusal = cannot_open(project, database, error)
    except AssayError as error:
        refusal = error
    if command in {"build", "run", "retry"}:
        build.note_not_started(project, str(refusal))
    raise refusal


def _register(
    connection: duckdb.DuckDBPyConnection,
    name: str,
    hook: Callable[[Engine, str], None],
) -> None:
    """As a SQL function that returns its error. One with side effects may be called on a thread of
    DuckDB's, which the hook's own queries then lack. So it is declared with none, which has it
    called during planning, and it runs only once for a request, however often it is called."""

    @lru_cache(1)
    def run(request: str, _invocation: str) -> str | None:
        with connection.cursor() as cursor:
            cursor.execute("set TimeZone = 'UTC'")
            return error_of(hook, DuckEngine(cursor), request)

    def function(request: str) -> str | None:
        return run(request, get_invocation_id())

    text = duckdb.sqltype("varchar")
    connection.create_function(
        name, function, [text], text, null_handling=FunctionNullHandling.SPECIAL
    )
