"""The dbt-duckdb plugin. It finds and locks the warehouse, and offers the hooks two functions.

It does no work of its own accord, because dbt also loads it to compile and to write docs.
"""

import contextlib
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import duckdb
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt.flags import get_flags
from dbt_common.events.functions import fire_event
from dbt_common.events.types import Note
from dbt_common.exceptions import DbtRuntimeError
from duckdb.func import FunctionNullHandling

from assay import disk, hash_key, hooks
from assay.errors import AssayError
from assay.lock import lock_warehouse
from assay.macro_cache import keep_compiled_macros
from assay.project import Project
from assay.publishing.run import Run
from assay.releases import own_release
from assay.wording import printable


def _say(line: str) -> None:
    fire_event(Note(msg=f"Assay: {printable(line)}"))


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        assert self.creds is not None
        flags = get_flags()  # type: ignore[no-untyped-call]
        project = Project.around(Path(getattr(flags, "PROJECT_DIR", None) or "."))
        if re.match(r":memory:|\w\w+:", self.creds.path):
            raise DbtRuntimeError("assay.plugin needs a profile whose `path` is a local file.")
        keep_compiled_macros(project.root / (getattr(flags, "TARGET_PATH", None) or "target"))
        database = project.root / self.creds.path
        self.creds.path = str(database)
        is_in_warehouse = database.name == "build.duckdb"
        self.project = replace(project, warehouse=database.parent) if is_in_warehouse else project
        self.build: hooks.Build | None = None
        try:
            self.project.require_own_warehouse()
            self.lock = lock_warehouse(self.project)
            self.project.remember_build_database(database)
            _create_whole(database, self.project)
            _require_free(database, self.project, getattr(flags, "WHICH", None))
        except (AssayError, OSError, duckdb.Error) as error:
            raise DbtRuntimeError(str(error)) from None

    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        def land(cursor: duckdb.DuckDBPyConnection, request: str) -> None:
            start = hooks.Start.model_validate_json(request)
            self.build = hooks.Build(cursor, self.project, start, _say)

        def publish(cursor: duckdb.DuckDBPyConnection, request: str) -> None:
            build, self.build = self.build or hooks.Build(cursor, self.project, None, _say), None
            build.end(cursor, Run.model_validate_json(request))

        _register(conn, "assay_land", land)
        _register(conn, "assay_publish", publish)

    def configure_cursor(self, cursor: duckdb.DuckDBPyConnection) -> None:
        cursor.execute(hash_key.session_variables())
        cursor.execute(f"set variable assay_release = '{own_release()}'")


def _create_whole(database: Path, project: Project) -> None:
    """DuckDB cannot open a database whose creation was interrupted, so it is created aside."""
    if not database.exists():
        Path(f"{database}.wal").unlink(missing_ok=True)
        fresh = disk.empty_folder(project.scratch / "creating") / database.name
        duckdb.connect(fresh).close()
        disk.move_into_place(fresh, database)


def _require_free(database: Path, project: Project, command: str | None) -> None:
    """dbt would answer with a traceback, and no hook would run."""
    try:
        with contextlib.suppress(duckdb.ConnectionException):  # This process has it open already.
            duckdb.connect(database).close()
    except duckdb.IOException as error:
        message = f"Cannot open {project.shown(database)}: {error}"
        if "lock" in str(error):
            message += "\nClose that connection. Analysts should query published gold."
        if command in {"build", "run", "retry"}:
            hooks.note_not_started(project, message)
        raise AssayError(message) from None


def _register(
    connection: duckdb.DuckDBPyConnection,
    name: str,
    hook: Callable[[duckdb.DuckDBPyConnection, str], None],
) -> None:
    """As a SQL function that returns its error, which spares the user a traceback."""

    def function(request: str) -> str | None:
        try:
            with connection.cursor() as cursor:
                hook(cursor, request)
        except (AssayError, OSError, duckdb.Error) as error:
            return str(error)
        return None

    text = duckdb.sqltype("varchar")
    connection.create_function(
        name, function, [text], text, null_handling=FunctionNullHandling.SPECIAL, side_effects=True
    )
