PYTHON ?= python3
BIN := .venv/bin
UV := .tools/bin/uv
READY := .venv/.ready
SPARK := .venv/.spark
tests = $(foreach name,$(1),$(wildcard tests/python/*/test_$(name).py tests/python/*/*/test_$(name).py))

.PHONY: build spark test test-slow test-install test-long test-spark test-spark-long test-debezium
.PHONY: test-servers
.PHONY: lint ruff mypy sqlfluff layers docs hooks sample bench

build: $(READY)
	$(BIN)/dbt build

spark: $(SPARK)
	$(BIN)/assay land
	$(BIN)/dbt build --target spark

test: $(READY)
	$(BIN)/pytest -n auto --dist loadgroup

# Those that start dbt, among them the project that the last release made.
test-slow: $(READY)
	$(BIN)/pytest -n auto --dist loadgroup -m slow

# Installs Assay as its users do, and runs the README's commands.
test-install: $(READY)
	$(BIN)/pytest -n auto -m install

# The property tests and the crash test at length.
test-long: $(READY)
	ASSAY_TEST_HISTORIES=200 ASSAY_TEST_KILLS=50 ASSAY_TEST_FILES=3000 \
		$(BIN)/pytest -n auto --dist loadgroup -m "" -rP \
		$(call tests,histories crashes dialects)
	ASSAY_TEST_FAST_PATH=1 ASSAY_TEST_HISTORIES=20 $(BIN)/pytest -n auto --dist loadgroup -m "" \
		$(call tests,histories values locales records evolution)

test-spark: $(SPARK)
	$(BIN)/pytest -n 2 --dist loadfile -m spark

# With ASSAY_TEST_SPARK, the tests of the rules build on Spark.
test-spark-long: $(SPARK)
	$(BIN)/pytest -m spark_long
	ASSAY_TEST_SPARK=1 $(BIN)/pytest -n 2 --dist loadgroup -m "not debezium" \
		$(call tests,values locales formats records fates snapshots ties references) \
		tests/python/macros/change_events tests/python/macros/whole tests/python/macros/tables \
		$(call tests,table_snapshots table_health erase)
	ASSAY_TEST_SPARK=1 ASSAY_TEST_FAST_PATH=1 $(BIN)/pytest -n 2 --dist loadgroup \
		$(call tests,values locales records snapshots event_keys event_order)

# Runs the real connector against a PostgreSQL of its own. Needs Java, and PostgreSQL's programs.
test-debezium: $(READY)
	$(UV) sync --locked --inexact --group debezium
	$(BIN)/pytest -n 2 -m debezium

# Runs against MinIO and buf, which micromamba installs unless both are on the PATH.
test-servers: $(READY)
	command -v minio && command -v buf || test -x .tools/servers/bin/buf || \
		micromamba create --yes --quiet --prefix $(CURDIR)/.tools/servers --channel conda-forge minio-server buf
	$(BIN)/pytest -n 2 --dist loadgroup -m servers

# See docs/speed.md. BENCH passes arguments, such as BENCH="first-load --runs 1".
bench: $(READY)
	$(UV) sync --locked --inexact --group bench --extra spark
	$(BIN)/python -m bench $(BENCH)

lint: ruff mypy sqlfluff layers

ruff: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

mypy: $(READY)
	$(BIN)/mypy --strict scripts

sqlfluff: $(READY)
	$(BIN)/sqlfluff lint models tests

layers: $(READY)
	$(BIN)/lint-imports --no-cache

docs: $(READY)
	$(BIN)/python -m assay.gate.catalogue > docs/rules.md

hooks: $(READY)
	$(BIN)/pre-commit install

sample: $(READY)
	$(BIN)/python -m sample_shop landing --labels scripts/sample_shop/faults.csv

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet uv==0.13.15

$(READY): pyproject.toml uv.lock | $(UV)
	$(UV) sync --locked --python $(PYTHON)
	touch $@

$(SPARK): $(READY)
	$(UV) sync --locked --inexact --extra spark
	touch $@
