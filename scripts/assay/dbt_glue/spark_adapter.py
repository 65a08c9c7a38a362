"""The profile type `assay_spark`: dbt-spark's session, with translation and Assay's hooks.

dbt-spark has no plugins, so this does what assay.plugin does for DuckDB.
"""

import re
import threading
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from dbt.adapters.base.meta import available
from dbt.adapters.base.plugin import AdapterPlugin
from dbt.adapters.base.relation import AdapterTrackingRelationInfo, BaseRelation
from dbt.adapters.contracts.connection import Connection, ConnectionState
from dbt_common.exceptions import DbtRuntimeError

from assay.contracts import macros
from assay.core.errors import AssayError
from assay.core.lock import lock_warehouse
from assay.dbt_glue.clearing import clear_spark
from assay.dbt_glue.hooks import DbtHooks, current_project, dbt_flag, error_of, session_variables

try:
    from dbt.adapters.spark import SparkAdapter, SparkConnectionManager, SparkCredentials, session

    from assay.engines.spark.engine import TO_TRANSLATE, SparkEngine, readable_errors
    from assay.engines.spark.session import start_session
except ModuleNotFoundError:

    class _NotInstalled(DbtRuntimeError, ImportError):
        """A build prints the first without a traceback, and `dbt --version` skips the second."""

    raise _NotInstalled("Spark needs an extra: pip install 'dbt-assay[spark]'") from None


@dataclass
class Credentials(SparkCredentials):
    @property
    def type(self) -> str:
        return "assay_spark"


class _Shared:
    """What all of dbt's connections use. Like the plugin, it holds the warehouse's lock."""

    _starting = threading.Lock()
    _started: "_Shared | None" = None

    def __init__(self, credentials: Credentials) -> None:
        if credentials.method != "session":
            raise AssayError("A profile of type assay_spark needs `method: session`.")
        project = current_project()
        project.require_own_warehouse()
        self.lock = lock_warehouse(project)
        self.hooks = DbtHooks(project)
        with readable_errors():
            self.engine = SparkEngine(start_session(project, credentials.server_side_parameters))
        if dbt_flag("WHICH") in {"build", "run", "retry"}:
            clear_spark(project, self.engine)
        for name, sql in (session_variables() | {"assay_first_to_survey": "0"}).items():
            self.engine.rows(f"declare or replace variable {name} = {sql}")

    @classmethod
    def of(cls, credentials: Credentials) -> "_Shared":
        with cls._starting:
            try:
                cls._started = cls._started or cls(credentials)
            except (AssayError, OSError, RuntimeError) as error:
                raise DbtRuntimeError(str(error)) from None
            return cls._started


class _Cursor(session.Cursor):
    def __init__(self, engine: SparkEngine) -> None:
        super().__init__()
        self._engine = engine

    def execute(self, sql: str, *parameters: Any) -> None:
        """Spark would not run a query whose rows nobody fetches, as those of a hook."""
        self._df, self._rows = self._engine.run(
            sql % parameters if parameters else sql,
            lambda frame: (SimpleNamespace(schema=frame.schema), frame.collect()),
        )


@dataclass
class _Connection:
    engine: SparkEngine

    def cursor(self) -> _Cursor:
        return _Cursor(self.engine)


class Connections(SparkConnectionManager):
    TYPE = "assay_spark"

    @classmethod
    def open(cls, connection: Connection) -> Connection:
        if connection.state != ConnectionState.OPEN:
            engine = _Shared.of(connection.credentials).engine
            connection.handle = session.SessionConnectionWrapper(_Connection(engine))
            connection.state = ConnectionState.OPEN
        return connection


class Adapter(SparkAdapter):
    ConnectionManager = Connections

    @classmethod
    def get_adapter_run_info(cls, config: object) -> AdapterTrackingRelationInfo:
        """dbt would look for this class under dbt.adapters."""
        return AdapterTrackingRelationInfo("assay_spark", "", macros.release(), {})  # type: ignore[abstract]

    @available.parse_list
    def get_columns_in_relation(self, relation: BaseRelation) -> list[Any]:
        """Their types go into SQL that is translated, where a bare `timestamp` has no zone."""
        columns = list(super().get_columns_in_relation(relation))
        for column in columns:
            column.dtype = re.sub(r"\btimestamp\b(?!:)", "timestamp_ltz", column.dtype)
        return columns

    @available
    def to_translate(self) -> str:
        return TO_TRANSLATE

    @available
    def assay_hook(self, name: str, request: str) -> str | None:
        shared = _Shared.of(self.config.credentials)
        return error_of(getattr(shared.hooks, name), shared.engine, request)


PLUGIN = AdapterPlugin(
    adapter=Adapter,
    credentials=Credentials,
    include_path=str(Path(__file__).with_name("spark_include")),
    dependencies=["spark"],
    project_name="dbt_assay_spark",
)
