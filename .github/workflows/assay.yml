name: Assay

on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Lint
        run: make lint
      - name: Build
        if: ${{ !cancelled() }}
        run: .venv/bin/dbt build
      - name: Check against the base branch
        if: ${{ !cancelled() }}
        run: >-
          .venv/bin/assay check --against "origin/$GITHUB_BASE_REF"
          --format github --summary "$GITHUB_STEP_SUMMARY"
