"""What the plugin for DuckDB and the adapter for Spark both do inside dbt."""

import gc
from collections.abc import Callable
from functools import cache
from pathlib import Path

import duckdb
from dbt.flags import get_flags
from dbt_common.events.functions import fire_event
from dbt_common.events.types import Note

from assay.contracts import macros
from assay.core.database_errors import without_values
from assay.core.errors import AssayError
from assay.core.interrupts import INTERRUPTED, interruptible
from assay.core.project import Project
from assay.core.sql import literal
from assay.core.wording import printable
from assay.dbt_glue import hash_key
from assay.dbt_glue.build import Build
from assay.dbt_glue.macro_cache import keep_compiled_macros
from assay.dbt_glue.macro_namespaces import build_namespaces_sooner
from assay.dbt_glue.requests import read_run
from assay.engines.engine import Engine


def say(line: str) -> None:
    fire_event(Note(msg=f"Assay: {printable(line)}"))


def dbt_flag(name: str) -> str | None:
    return getattr(get_flags(), name, None)  # type: ignore[no-untyped-call]


def current_project() -> Project:
    return Project.around(Path(dbt_flag("PROJECT_DIR") or "."))


def session_variables() -> dict[str, str]:
    """What the macros read with getvariable, as SQL."""
    return hash_key.session_variables() | {"assay_release": literal(macros.release())}


def error_of(hook: Callable[[Engine, str], None], engine: Engine, request: str) -> str | None:
    """Runs a hook, and returns its error, which spares the user a traceback."""
    try:
        with interruptible():
            hook(engine, request)
    except (AssayError, OSError, duckdb.Error) as error:
        return without_values(error)
    except KeyboardInterrupt:
        return INTERRUPTED
    return None


@cache
def _collect_garbage_less_often() -> None:
    """Each context is some thousand objects, which would have Python look through all that dbt has
    loaded again and again."""
    young, *older = gc.get_threshold()
    gc.set_threshold(young and max(young, 50_000), *older)
    gc.freeze()


class DbtHooks:
    """Each takes the request of the macro with its name."""

    def __init__(self, project: Project) -> None:
        keep_compiled_macros(project.root / (dbt_flag("TARGET_PATH") or "target"))
        build_namespaces_sooner()
        _collect_garbage_less_often()
        self._project = project
        self._build: Build | None = None

    def land(self, engine: Engine, request: str) -> None:
        self._build = Build(engine, self._project, request, say)

    def publish(self, engine: Engine, request: str) -> None:
        build, self._build = self._build or Build(engine, self._project, None, say), None
        build.end(engine, read_run(request))
