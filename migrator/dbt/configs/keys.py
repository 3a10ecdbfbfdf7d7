"""What becomes of each of dbt-bigquery's configs, but for hooks and headers."""

import re
from collections.abc import Callable
from functools import partial

from migrator.changes.findings import CONVERTED, MANUAL, REVIEW, Rule
from migrator.dbt.configs.entries import Block, Entry
from migrator.dbt.naming.names import table_identifier
from migrator.dbt.project import Project
from migrator.sql.convert import convert_template

Handler = Callable[[Block, Entry, Project], None]

NO_EFFECT = Rule(
    "bigquery-tuning-config",
    why="The config tunes BigQuery's storage, jobs or billing. It changes no result, and the "
    "Lakehouse's adapter ignores it.",
)
STORAGE = Rule(
    "bigquery-storage-config",
    why="The adapter ignores the config, so the table is an ordinary managed one.",
    advice="If other systems read this table's files or its change history, point them at the "
    "Lakehouse table or at a table stream on it, then remove the config.",
)
PROTECTION = Rule(
    "protection-config",
    why="The adapter ignores the config, so the protection that it gave is lost.",
    advice="Set up the same protection with the Lakehouse's grants, masking policies or storage "
    "encryption before you load real data, then remove the config.",
    source="dynamic-mask.md",
)
EXPIRY = Rule(
    "expiry-config",
    why="The adapter ignores the config, so the data is kept for ever.",
    advice="Delete old rows in a post-hook, or add the post-hook `alter table {{ this }} set "
    "properties ('data_lifecycle'='DAYS')`, which counts whole days from the last change.",
    source="data-lifecycle.md",
)
GRANTS = Rule(
    "iam-grant",
    why="IAM roles and principals mean nothing to the Lakehouse, so the grant fails.",
    advice="Grant a privilege to Lakehouse roles or users instead: `grants: {select: [a_role, "
    "'user:a_name']}`. `select` is the counterpart of roles/bigquery.dataViewer.",
)
PARTITIONS = Rule(
    "partition-by",
    why="The adapter misreads BigQuery's partition_by, so generated macros read it instead. The "
    "table keeps its columns and their order, and insert_overwrite replaces the same rows.",
    source="partition_table.md",
)
INGESTION_TIME = Rule(
    "ingestion-time-partitions",
    why="BigQuery keeps the partition field as the hidden _PARTITIONTIME. Here it stays a column, "
    "so `select *` on the table gives one column more.",
    advice="Read the field by its own name, and leave it out where `select *` must not have it.",
)
MATERIALIZED_VIEW = Rule(
    "materialized-view",
    why="BigQuery's materialized views are always current; the adapter's are as old as the last "
    "`dbt run`. A view is always current too, but is computed on every read.",
    advice="If reads are too slow, use `materialized: dynamic_table` with a `refresh_interval`, "
    "which lags by up to that interval.",
)
ALIAS = Rule(
    "project-and-dataset-config",
    why="The adapter ignores `project` and `dataset`, so the node would land in the target's "
    "workspace and schema. Its names for them are `database` and `schema`.",
    advice="Make the macro pass the value on as `database` or `schema`.",
)
TABLE_NAME = Rule(
    "model-table-name",
    why="A Lakehouse table's name holds only letters, digits and underscores.",
    advice="Give the node such an `alias`.",
    source="object_identifier.md",
)

_ALIASES = {
    "project": "database",
    "dataset": "schema",
    "target_project": "target_database",
    "target_dataset": "target_schema",
}
_PLAIN_NAME = re.compile(r"\s*\w*\s*")


def _is_set(entry: Entry) -> bool:
    return entry.value not in (None, "", [], {}, False)


def keep(block: Block, entry: Entry, project: Project) -> None:
    message = f"`{entry.key}` changes no result, and the adapter ignores it."
    block.note(NO_EFFECT, entry, CONVERTED, message)


def _no_effect(block: Block, entry: Entry, project: Project) -> None:
    keep(block, entry, project)
    block.going.append((NO_EFFECT, entry))


def _alias(block: Block, entry: Entry, project: Project) -> None:
    if isinstance(entry.value, str) and (name := table_identifier(entry.value)) != entry.value:
        entry.set(TABLE_NAME, name)
        block.note(TABLE_NAME, entry, CONVERTED, f"The table {entry.value} is now {name}.")


def _storage(block: Block, entry: Entry, project: Project) -> None:
    if _is_set(entry):
        message = f"The adapter ignores `{entry.key}`, so this is an ordinary managed table."
        block.note(STORAGE, entry, REVIEW, message)


def _lost(rule: Rule, loss: str, block: Block, entry: Entry, project: Project) -> None:
    if _is_set(entry):
        block.note(rule, entry, MANUAL, f"The adapter ignores `{entry.key}`, so {loss}.")


def _grants(block: Block, entry: Entry, project: Project) -> None:
    if _is_set(entry) and ("roles/" in str(entry.value) or not isinstance(entry.value, dict)):
        block.note(GRANTS, entry, MANUAL)


def _partition_by(block: Block, entry: Entry, project: Project) -> None:
    if re.search(r"(?i)time_ingestion_partitioning\W+(?!false)\w", str(entry.value)):
        block.note(INGESTION_TIME, entry, REVIEW)
    elif _is_set(entry):
        block.note(PARTITIONS, entry, CONVERTED)


def _materialized(block: Block, entry: Entry, project: Project) -> None:
    for text in entry.texts():
        renamed = re.sub(r"\bmaterialized_view\b", "view", text.value)
        if renamed != text.value:
            text.become(MATERIALIZED_VIEW, [renamed])
            block.note(MATERIALIZED_VIEW, entry, REVIEW)


def _sql(block: Block, entry: Entry, project: Project) -> None:
    for text in entry.texts():
        if not _PLAIN_NAME.fullmatch(text.value):
            text.convert(partial(convert_template, context=block.context))


def _name(block: Block, entry: Entry, project: Project) -> None:
    key, value = _ALIASES.get(entry.key, entry.key), entry.value
    mapped = value
    if isinstance(value, str) and value:
        is_project = key.endswith("database")
        mapped = project.names.workspace(value) if is_project else project.names.schema(value)
        if mapped is None and block.remove:
            block.drop(ALIAS, entry, CONVERTED, "This project is now the target's workspace.")
            return
    if mapped != value:
        entry.set(ALIAS, mapped or "{{ target.database }}")
        block.note(ALIAS, entry, CONVERTED, f"{value} is now {mapped or 'the workspace'}.")
    if key != entry.key:
        entry.rename(ALIAS, key)
        block.note(ALIAS, entry, CONVERTED)


TUNING = frozenset(
    """cluster_by labels labels_from_meta require_partition_filter reservation
    job_execution_timeout_seconds enable_refresh refresh_interval_minutes max_staleness
    allow_non_incremental_definition""".split()
)
NAMES = frozenset([*_ALIASES, *_ALIASES.values()])
TEST_SQL = ("where", "fail_calc")
KEYED_BY_SQL = ("unique_key", "updated_at", "check_cols")
SQL_LISTS = ("partitions", "predicates", "incremental_predicates", "dbt_valid_to_current")
_STORAGE = ("catalog_name", "storage_uri", "base_location_root", "base_location_subpath")
LOSSES = {
    "hours_to_expiration": (EXPIRY, "the table never expires"),
    "partition_expiration_days": (EXPIRY, "old partitions are kept, and read"),
    "grant_access_to": (PROTECTION, "the view is no longer an authorized one"),
    "kms_key_name": (PROTECTION, "the table is not encrypted with your key"),
    "resource_tags": (PROTECTION, "access rules that rest on tags do not apply"),
}

HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(TUNING, _no_effect),
    **dict.fromkeys(NAMES, _name),
    **dict.fromkeys([*KEYED_BY_SQL, *SQL_LISTS, *TEST_SQL], _sql),
    **dict.fromkeys([*_STORAGE, "enable_change_history"], _storage),
    **{key: partial(_lost, *loss) for key, loss in LOSSES.items()},
    "alias": _alias,
    "grants": _grants,
    "materialized": _materialized,
    "partition_by": _partition_by,
}
