"""Gives the dbt configs for an action's settings."""

import re
from collections.abc import Iterator
from typing import Any

from migrator.changes.findings import CONVERTED, MANUAL, Rule
from migrator.dataform.actions import Action, Remark
from migrator.dataform.text import expression
from migrator.dbt.configs.keys import NO_EFFECT

LOST_SETTING = Rule(
    "dataform-setting",
    why="dbt has no counterpart of this Dataform setting, so it is dropped.",
    advice="Get its effect in another way, such as a hook, before you rely on the table.",
)

_COPIED = {
    "partitionExpirationDays": "partition_expiration_days",
    "partition_expiration_days": "partition_expiration_days",
    "kms_key_name": "kms_key_name",
}
_LOST_OPTIONS = ("expiration_timestamp", "tags")
_UNDERSTOOD = frozenset(
    """additionalOptions assertions clusterBy columns database dependOnDependencyAssertions
    description disabled fileName filename hasOutput hermetic incrementalPredicates
    incrementalStrategy labels materialized metadata name onSchemaChange partitionBy
    partitionExpirationDays protected redshift requirePartitionFilter reservation schema snowflake
    sqldatawarehouse tags type uniqueKey updatePartitionFilter""".split()
)
_ON_SCHEMA_CHANGE = {
    "FAIL": "fail",
    "EXTEND": "append_new_columns",
    "SYNCHRONIZE": "sync_all_columns",
}
_PARTITION = re.compile(
    r"(?i)(\w+)|(date|datetime|timestamp)(?:_trunc)?\((\w+)(?:,(hour|day|month|year))?\)"
    r"|range_bucket\((\w+),generate_array\((-?\d+),(-?\d+)(?:,(\d+))?\)\)"
)


class Code(str):
    """A Jinja expression, which `config()` takes as it is."""


def name_configs(action: Action, model: str, defaults: dict[str, str]) -> dict[str, Any]:
    usual = {**defaults, "name": model}
    keys = {"database": "database", "schema": "schema", "name": "alias"}
    differing = (part for part in keys if action.texts[part] != usual[part])
    return {keys[part]: Code(expression(action.texts[part])) for part in differing}


def table_configs(action: Action) -> dict[str, Any]:
    options = {**action.settings, **_options(action)}
    found = {_COPIED[key]: options[key] for key in _COPIED if options.get(key)}
    if action.kind != "view" and (partition := _partition_by(action)):
        found["partition_by"] = partition
    if action.kind != "incremental":
        return found
    if _overwrites(action):
        found["incremental_strategy"] = "insert_overwrite"
    elif keys := [key.strip("`") for key in action.listed("uniqueKey")]:
        found["unique_key"] = keys
    if on_change := _ON_SCHEMA_CHANGE.get(str(action.settings.get("onSchemaChange")).upper()):
        found["on_schema_change"] = on_change
    if action.settings.get("protected"):
        found["full_refresh"] = False
    return found


def predicates(action: Action) -> list[str]:
    """Give the conditions that limit which rows a merge may update."""
    if action.kind != "incremental" or _overwrites(action) or not action.listed("uniqueKey"):
        return []
    found = [f"DATAFORM_DEST.{text.strip()}" for text in action.series("updatePartitionFilter")]
    found += [text for text in action.series("incrementalPredicates") if text.strip()]
    # Earlier releases of Dataform call the two sides T and S.
    found = [re.sub(r"(?<![\w.])(?:DATAFORM_DEST|T)\.", "DBT_INTERNAL_DEST.", p) for p in found]
    return [re.sub(r"(?<![\w.])(?:DATAFORM_SOURCE|S)\.", "DBT_INTERNAL_SOURCE.", p) for p in found]


def losses(action: Action) -> Iterator[Remark]:
    settings = action.settings
    lost = [key for key, value in settings.items() if value and key not in _UNDERSTOOD]
    lost += [key for key in _LOST_OPTIONS if key in _options(action)]
    if _overwrites(action):
        lost += [k for k in ("updatePartitionFilter", "incrementalPredicates") if settings.get(k)]
        lost += [] if _partition_by(action) else ["partitionBy"]
    for key in lost:
        yield action.remark(LOST_SETTING, MANUAL, f"`{key}` has no counterpart here.", key)
    for key in ("clusterBy", "labels", "requirePartitionFilter", "reservation"):
        if settings.get(key):
            yield action.remark(NO_EFFECT, CONVERTED, f"`{key}` changes no result.", key)


def _options(action: Action) -> dict[str, Any]:
    options = action.settings.get("additionalOptions")
    return options if isinstance(options, dict) else {}


def _overwrites(action: Action) -> bool:
    return str(action.settings.get("incrementalStrategy")).upper() == "INSERT_OVERWRITE"


def _partition_by(action: Action) -> dict[str, Any] | None:
    written = re.sub(r"[\s`]", "", str(action.settings.get("partitionBy", "")))
    match = _PARTITION.fullmatch(written)
    if not match or "_PARTITION" in written.upper():
        return None
    column, function, field, grain, number, start, end, interval = match.groups()
    if number:
        bounds = {"start": int(start), "end": int(end), "interval": int(interval or 1)}
        return {"field": number, "data_type": "int64", "range": bounds}
    if column:
        return {"field": column, "data_type": "date"}
    if not grain:
        return {"field": field, "data_type": "timestamp"}
    return {"field": field, "data_type": function.lower(), "granularity": grain.lower()}
