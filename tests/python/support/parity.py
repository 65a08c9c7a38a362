"""A project that the real dbt builds on Spark, and then on DuckDB from the same bronze."""

import shutil

import duckdb

from assay.core.sql import read_parquet
from support.sandbox import DbtSandbox

_DUMP = """
{% macro dump() %}
  {% set folder = env_var('DUMP', '') %}
  {% for schema in ['silver', 'quarantine', 'audit', 'gold'] if target.name == 'spark' %}
    {% for row in run_query('show tables in ' ~ schema) or []
      if not row[2] and row[1] != 'assay_catalogue' %}
      {% set name = schema ~ '.' ~ row[1] %}
      {% set into = "insert overwrite directory '%s/%s' using parquet" % (folder, name) %}
      {% do run_query(into ~ ' select * from ' ~ name) %}
    {% endfor %}
  {% endfor %}
{% endmacro %}
"""


class Twins(DbtSandbox):
    """Spark's relations are written out by a last hook, which spares starting it again."""

    def __init__(self, root):
        super().__init__(root)
        self.write("macros/dump.sql", _DUMP)
        hook = '  - "{{ assay.publish(results) }}"\n'
        self.edit("dbt_project.yml", hook, hook + '  - "{{ dump() }}"\n')
        self.dump = self.root.with_name("dump")
        self.env = {
            "DUMP": str(self.dump),
        }

    def on_spark(self, *arguments):
        shutil.rmtree(self.dump, ignore_errors=True)
        return self.dbt("build", "--target", "spark", *arguments, folder=self.root)

    def dumped(self, relation, select="*"):
        files = self._files(relation)
        with duckdb.connect() as connection:
            connection.execute("set TimeZone = 'UTC'")
            return connection.execute(f"select {select} from {files} order by all").fetchall()

    def compare(self):
        """Requires the same rows in every relation, and returns how many each has."""
        twin = DbtSandbox(self.root)
        twin.env = {"ASSAY_WAREHOUSE": "twin", "ASSAY_BRONZE": "warehouse"}
        twin.build("--target-path", "target/twin")
        with duckdb.connect(self.root / "twin/build.duckdb", read_only=True) as connection:
            connection.execute("set TimeZone = 'UTC'")
            relations = connection.execute("""
                select table_schema || '.' || table_name from information_schema.tables
                where table_schema in ('silver', 'quarantine', 'audit', 'gold')
                    and table_name != 'assay_catalogue' and table_name not like '%:slices'
            """).fetchall()
            assert {name for (name,) in relations} == {p.name for p in self.dump.iterdir()}
            return {name: self._compare(connection, name) for (name,) in relations}

    def _files(self, relation):
        return read_parquet((self.dump / relation).glob("*.parquet"))

    def _compare(self, connection, relation):
        ours = connection.sql(f"from {relation}")
        theirs = connection.sql(f"from {self._files(relation)}")
        assert theirs.columns == ours.columns, relation
        ours, theirs = (rows.select("cast(columns(*) as varchar)") for rows in (ours, theirs))
        differing = [
            a.except_(b).order("all").fetchall()[:2] for a, b in [(ours, theirs), (theirs, ours)]
        ]
        assert differing == [[], []], f"{relation}: {differing}"
        assert len(theirs) == len(ours), relation
        return len(ours)
