"""Findings that need no edit: what the generated macros take care of, and what they cannot."""

import re
from typing import NamedTuple

from migrator.changes.draft import Draft
from migrator.changes.findings import CONVERTED, MANUAL, REVIEW, Level, Rule
from migrator.dbt.configs.keys import TABLE_NAME
from migrator.dbt.layout import join, under
from migrator.dbt.overrides.statements import code_only
from migrator.dbt.project import Project
from migrator.dbt.resources import Resource, Setting
from migrator.template.tags import find_tags

CONTRACT = Rule(
    "model-contract",
    why="The adapter cannot check contracts, so generated macros do. They compare names and kinds "
    "of type, and give a table the contract's column order and types.",
)
STRATEGY = Rule(
    "incremental-strategy",
    why="The adapter's incremental models lose or repeat rows on --full-refresh, insert_overwrite "
    "and microbatch, so a generated materialization builds them as BigQuery does.",
)
EVENT_TIME = Rule(
    "microbatch-event-time",
    why="dbt compares event_time with text such as '2024-01-01 00:00:00+00:00'. If the column is "
    "a DATE, the Lakehouse may read that text as NULL, and every batch is then empty.",
    advice="Declare the column's data_type if it is a timestamp. If it is a date, compare one "
    "batch's row count with BigQuery's, or point event_time at a timestamp column.",
)
READS_ITSELF = Rule(
    "table-reads-itself",
    why="The adapter drops a table before it runs the model, so the model cannot read the table "
    "that it replaces.",
    advice="Make the model incremental with `full_refresh=true`, which builds the new table "
    "before it drops the old one.",
)
MATERIALIZATION = Rule(
    "bigquery-materialization",
    why="dbt passes over a materialization that is declared for the bigquery adapter.",
    advice="Port it, and declare it with `adapter='clickzetta'`.",
)
FUNCTION = Rule(
    "function-resource",
    why="The adapter cannot build dbt's function resources.",
    advice="Create the function in an on-run-start hook with `create or replace function "
    "schema.name(x type) return expression`, and call it by that name.",
    source="create-sql-function.md",
)
RELATION_NAMES = Rule(
    "relation-names-as-values",
    why="The macro's result depends on how relations are named. Lakehouse names are in lower "
    "case, have no backticks, and start with the workspace.",
    advice="Check whatever matches or parses these names.",
)
LOCAL_DAY = Rule(
    "package-date-in-view",
    why="Older releases of dbt_date work out today's date in the reader's time zone where "
    "the UTC pin does not reach, so at UTC+8 it is a day ahead from 16:00 local time.",
    advice="Use a release of godatadriven/dbt_date in which `today` is dispatched, or "
    "materialize the model as a table.",
)
UNPIVOT = Rule(
    "package-unpivot",
    why="The macro casts each column to `cast_to` by the Lakehouse's rules. As text, a timestamp "
    "has no +00 and a whole float ends in .0; as an integer, a fraction is cut and not rounded.",
    advice="Cast such columns in the macro's input, and give `cast_to` a Lakehouse type.",
)
TYPE_TEST = Rule(
    "column-type-test",
    why="The test compares the name of a column's type, which is another on the Lakehouse.",
    advice="Name the Lakehouse's type, such as bigint, double, decimal(38,9) or timestamp_ltz.",
)

# Ways in which the adapter differs that change no model's rows.
ADAPTER_DIFFERENCES = [
    ["Subject", "With dbt-clickzetta"],
    ["Failed builds", "A table or seed is dropped before it is built, so a failure leaves none"],
    ["Settings", "A SET or `vcluster` stays on the connection for the thread's later nodes"],
    ["`dbt clone`", "Fails: the adapter has a `clone` materialization of its own"],
    ["`persist_docs`", "Views get no column comments"],
]


class _Use(NamedTuple):
    word: str  # A quick test ahead of the pattern.
    pattern: str
    rule: Rule
    level: Level = REVIEW
    message: str = ""


_IN_SQL = [
    _Use(
        "materialization",
        r"materialization\s+\w+\s*,\s*adapter\s*=\s*.bigquery",
        MATERIALIZATION,
        MANUAL,
    ),
    _Use(
        "union_relations",
        r"(?is)union_relations\s*\((?!(?:(?![%}]\}).)*source_column_name\s*=\s*none)",
        RELATION_NAMES,
        message="`_dbt_source_relation` now holds workspace.schema.table, with no backticks.",
    ),
    _Use("_by_p", r"get_(?:relations|tables)_by_p(?:attern|refix)\w*\s*\(", RELATION_NAMES),
    _Use("`", r"""\.(?:r?find|r?index|r?split)\(\s*['"]`""", RELATION_NAMES),
    _Use("dbt_utils.unpivot", r"dbt_utils\.unpivot\s*\(", UNPIVOT),
]
_TODAY = re.compile(r"dbt_date\.(?:today|yesterday|tomorrow|n_\w+|last_\w+|next_\w+)\s*\(")
_TYPE_TEST = re.compile(r"(?m)^[^#\n]*?(dbt_expectations\.\w+_(?:of_type|in_type_list))")
_FROM_THIS = re.compile(r"(?i)\b(?:from|join)\s+\{\{-?\s*this\s*-?\}\}")
_JINJA_COMMENT = re.compile(r"(?s)\{#.*?#\}")


def remark_on_project(draft: Draft, project: Project) -> None:
    draft.tables["Adapter differences"] = ADAPTER_DIFFERENCES
    for model in project.of_kind("model"):
        _remark_on_model(draft, project, model)
    for node in project.of_kind("model", "seed", "snapshot"):
        named = "alias" in node.config or node.open_config or node.materialized == "ephemeral"
        if not named and not re.fullmatch(r"\w+", node.name) and not node.disabled:
            with draft.guard(node.path):
                message = f"{node.name} is no valid name for a table."
                draft.patch(node.path).note(TABLE_NAME, node.offset, MANUAL, message)
    for path in under(draft.files.paths, join(project.root, "functions")):
        if path.lower().endswith((".sql", ".py", ".js")):
            _remark_on_function(draft, project, path)
    for path in project.properties:
        text = draft.files.text(path)
        for match in _TYPE_TEST.finditer(text) if "dbt_expectations." in text else ():
            draft.patch(path).note(TYPE_TEST, match.start(1), REVIEW)


def _remark_on_function(draft: Draft, project: Project, path: str) -> None:
    """Other tools have a `functions` folder too. dbt's has YAML that lists the functions."""
    folder = join(project.root, "functions")
    with draft.guard(path):
        listings = (p for p in under(draft.files.paths, folder) if p.endswith((".yml", ".yaml")))
        if any(re.search(r"(?m)^functions:", draft.files.text(p)) for p in listings):
            draft.patch(path).note(FUNCTION, 0, MANUAL)


def _remark_on_model(draft: Draft, project: Project, model: Resource) -> None:
    config = model.config
    if model.merged("contract").get("enforced"):
        _note(draft, config["contract"], CONTRACT, CONVERTED)
    if model.materialized != "incremental" or model.is_python:
        return
    _note(draft, config.get("incremental_strategy") or config["materialized"], STRATEGY, CONVERTED)
    if model.value("incremental_strategy") == "microbatch":
        for upstream in project.inputs(model):
            if setting := upstream.config.get("event_time"):
                types = {name.lower(): t for name, t in project.columns(upstream).types.items()}
                if not _is_timestamp(upstream, str(setting.value).lower(), types):
                    _note(draft, setting, EVENT_TIME, REVIEW)


def _is_timestamp(node: Resource, column: str, types: dict[str, str]) -> bool:
    partition = node.value("partition_by")
    if isinstance(partition, dict) and str(partition.get("field")).lower() == column:
        types = {column: str(partition.get("data_type"))}
    return types.get(column, "").lower() in ("timestamp", "datetime")


def _note(draft: Draft, setting: Setting, rule: Rule, level: Level) -> None:
    draft.patch(setting.path).note(rule, setting.offset, level)


def remark_on_sql(draft: Draft, project: Project, node: Resource, text: str) -> None:
    found: list[tuple[re.Match[str], Rule, Level, str]] = [
        (match, rule, level, message)
        for word, pattern, rule, level, message in _IN_SQL
        if word in text
        for match in re.finditer(pattern, text)
    ]
    if "dbt_date." in text and not project.context(node).utc:
        found += [(match, LOCAL_DAY, REVIEW, "") for match in _TODAY.finditer(text)]
    if "this" in text and "is_incremental" not in text and node.materialized == "table":
        reads = (m for m in _FROM_THIS.finditer(text) if code_only(text)[m.start()] == m[0][0])
        tags = find_tags(text)  # A hook in config() may read the table.
        own = (m for m in reads if not any(t.start < m.start() < t.end for t in tags))
        found += [(match, READS_ITSELF, MANUAL, "") for match in own]
    for match, rule, level, message in found:
        if not any(c.start() < match.start() < c.end() for c in _JINJA_COMMENT.finditer(text)):
            draft.patch(node.path).note(rule, match.start(), level, message)
