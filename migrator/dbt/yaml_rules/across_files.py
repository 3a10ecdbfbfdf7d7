"""Findings on YAML that depend on configs from several files."""

from migrator.changes.draft import Draft
from migrator.changes.findings import MANUAL, REVIEW, Level, Rule
from migrator.dbt.project import Project
from migrator.dbt.resources import Resource

FRESHNESS = Rule(
    "freshness-from-metadata",
    why="With no `loaded_at_field`, dbt asked BigQuery when the table last changed. The Lakehouse "
    "adapter cannot ask, so `dbt source freshness` no longer checks it.",
    advice="Set `loaded_at_field` to a column that holds each row's load time.",
)
NESTED_COLUMN = Rule(
    "nested-column-docs",
    why="`persist_docs` writes a comment on every documented column, and the Lakehouse documents "
    "no way to comment on a struct's field, so the build may fail.",
    advice="Turn off `persist_docs: {columns: true}` for this model, or describe the fields in "
    "their column's description.",
)
NAME_CASE = Rule(
    "names-differ-in-case",
    why="The Lakehouse ignores letter case in names, so two BigQuery tables become one.",
    advice="Load one of them under another name, and give that as its `identifier` or `schema`.",
    source="object_identifier.md",
)


def check_resources(draft: Draft, project: Project) -> None:
    spellings: dict[str, str] = {}
    for table in project.of_kind("source"):
        _check_freshness(draft, table)
        dataset = project.names.schema(str(table.value("schema") or table.source_name))
        name = f"{table.value('database', '')}.{dataset}.{table.value('identifier') or table.name}"
        if (other := spellings.setdefault(name.lower(), name)) != name:
            message = f"{name.lstrip('.')} and {other.lstrip('.')} are one table on the Lakehouse."
            _note(draft, NAME_CASE, (table.path, table.offset), MANUAL, message)
    for resource in project.of_kind("model", "snapshot"):
        persisted = resource.merged("persist_docs").get("columns")
        stored = persisted and resource.materialized not in ("view", "ephemeral")
        if stored and resource.properties and any("." in name for name in resource.documented):
            _note(draft, NESTED_COLUMN, resource.properties, REVIEW)


def _check_freshness(draft: Draft, table: Resource) -> None:
    config = table.config
    freshness = config.get("freshness")
    if freshness is None or not freshness.value or table.disabled:
        return
    if not any(
        config[key].value for key in ("loaded_at_field", "loaded_at_query") if key in config
    ):
        _note(draft, FRESHNESS, (freshness.path, freshness.offset), MANUAL)


def _note(draft: Draft, rule: Rule, at: tuple[str, int], level: Level, message: str = "") -> None:
    draft.patch(at[0]).note(rule, at[1], level, message)
