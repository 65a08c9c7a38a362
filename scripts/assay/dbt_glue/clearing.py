"""Before a build opens its database, takes out what an erasure or a purge has outdated."""

import re
from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from assay.bronze.erasures import Erasure, load_register
from assay.core.project import Project
from assay.dbt_glue import live_manifest
from assay.engines import compaction
from assay.engines.engine import Engine
from assay.publishing.lineage import ever_made_from, made_from

_REBUILT = {"table", "view", "assay_view", "assay_incremental", "assay_staging", "assay_fates"}
_BESIDE = r"(:.*|__(checks|profile|drift|log|exceptions|dbt_backup|dbt_tmp)(__aside)?|__aside)"


def clear_database(project: Project, database: Path) -> None:
    """What it drops, the build makes again from bronze."""
    erasures = [] if project.shared_bronze else load_register(project)
    done = compaction.cleared_for(database) if erasures else set()
    if new := [one for one in erasures if one.id not in done and one.action != "readmit"]:
        patterns = _outdated(project, live_manifest.models(), new)
        compaction.clear(database, partial(_is_among, patterns), [one.id for one in erasures])


def clear_spark(project: Project, engine: Engine) -> None:
    """There a build replaces what it makes, so this drops only what no model makes any more."""
    erasures = [] if project.shared_bronze else load_register(project)
    if not (erasures := [one for one in erasures if one.action != "readmit"]):
        return
    models = live_manifest.models()
    feeds = {feed for one in erasures for feed in one.counts}
    names = {model.name for model in models.values()}
    gone = [feed for feed in feeds if f"fates_{feed}" not in names]
    patterns = _retired(project, models, feeds) + _of_feeds(gone) + _purged(gone)
    own = {model.schema.lower() for model in models.values()} | {"staging", "silver", "quarantine"}
    for schema in own.intersection(name for (name,) in engine.rows("show databases")):
        views = {row[1] for row in engine.rows(f"show views in `{schema}`")}
        for _, name, _ in engine.rows(f"show tables in `{schema}`"):
            if _is_among(patterns, schema, name):
                engine.rows(f"drop {'view' if name in views else 'table'} `{schema}`.`{name}`")


def _is_among(patterns: Collection[str], schema: str, name: str) -> bool:
    return any(re.fullmatch(one, f"{schema}.{name}", re.I) for one in patterns)


def _outdated(
    project: Project, models: Mapping[str, Any], erasures: Collection[Erasure]
) -> list[str]:
    parents = {id_: (model.name, model.depends_on.nodes) for id_, model in models.items()}
    feeds = {feed for one in erasures for feed in one.counts}
    patterns = []
    for model in map(models.__getitem__, made_from(feeds, parents)):
        if model.config.materialized in _REBUILT and not live_manifest.attached_database(model):
            patterns.append(re.escape(f"{model.schema}.{model.alias}") + f"{_BESIDE}?")
    purged = [one.feed for one in erasures if one.action == "purge"]
    return patterns + _of_feeds(feeds) + _purged(purged) + _retired(project, models, feeds)


def _of_feeds(feeds: Collection[str]) -> list[str]:
    """Those that are no model, or are one no more."""
    return [
        pattern
        for feed in map(re.escape, feeds)
        for pattern in (
            rf".*\.(assay_stg_|stg_|_?fates_){feed}{_BESIDE}|.*\.assay_stg_{feed}",
            rf"staging\.(_fates_)?{feed}{_BESIDE}",
        )
    ]


def _purged(feeds: Collection[str]) -> list[str]:
    return [
        rf"(staging|silver|quarantine)\.(_fates_)?{re.escape(feed)}(_history)?" for feed in feeds
    ]


def _retired(project: Project, models: Mapping[str, Any], feeds: Collection[str]) -> list[str]:
    current = {f"{model.schema}.{model.alias}" for model in models.values()}
    ever = ever_made_from(project)
    retired = {name for feed in feeds for name in ever.get(feed, [])} - current
    return [re.escape(name) + f"{_BESIDE}?" for name in retired]
