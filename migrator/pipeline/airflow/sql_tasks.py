"""Moves the tasks that send SQL to BigQuery to an operator that sends it to the Lakehouse."""

import re
from dataclasses import dataclass, field
from typing import Any

import libcst as cst

from migrator.changes.findings import CONVERTED, REVIEW, Rule
from migrator.changes.patch import Patch
from migrator.dbt.column_types import sql_type
from migrator.dbt.seeds.short_years import needs_quotes
from migrator.pipeline.airflow.editor import Editor
from migrator.pipeline.airflow.file_loads import PLUMBING
from migrator.pipeline.airflow.script import Script, is_spelled_out
from migrator.pipeline.airflow.sql_text import NoSqlError, SqlText
from migrator.pipeline.airflow.steps import COMMON, Step
from migrator.pipeline.airflow.values import entries, is_known, value
from migrator.sql.convert import convert_query

MODULE, OPERATOR = "lakehouse_operator", "LakehouseSqlOperator"
QUERIES = ("BigQueryExecuteQueryOperator", "BigQueryOperator", "BigQueryCheckOperator")
NEW_DATASET = "BigQueryCreateEmptyDatasetOperator"

SQL_TASK = Rule(
    "bigquery-operator",
    why="The task's SQL is converted, and a small operator beside the DAGs runs it through the "
    "Lakehouse's connector.",
)
LEGACY = Rule(
    "maybe-legacy-sql",
    why="The task does not turn legacy SQL off, and its SQL was converted as standard SQL.",
    advice="If it did run as legacy SQL, check it: a comma between tables meant UNION ALL there.",
)

_TUNING = frozenset(
    """allow_large_results clustering flatten_results use_query_cache if_exists
    exists_ok job_timeout_ms""".split()
)
Options = dict[str, cst.BaseExpression]


@dataclass
class SqlTask:
    arguments: dict[str, str] = field(default_factory=dict)  # For the new operator, as Python.
    places: list[cst.BaseExpression | str] = field(default_factory=list)
    text: str = ""  # All its SQL, and the tables that it writes.
    may_be_legacy: bool = False


def read_task(editor: Editor, step: Step, sql: SqlText) -> SqlTask | None:
    """Give None for an operator of another kind. Raises NoSqlError, and edits nothing."""
    script = editor.script
    kind = script.short(step.call)
    read = _READERS.get(kind)
    if read is None:
        return None
    if not is_spelled_out(step.call):
        raise NoSqlError("Its arguments are not written out.")
    options = _significant({k: node for k, node in step.arguments.items() if k not in COMMON})
    task = read(editor, options, sql)
    if kind == "BigQueryCheckOperator":
        task.arguments["check"] = "True"
    if options:
        raise NoSqlError(f"The Lakehouse's operator has no counterpart of {next(iter(options))}.")
    return task


def convert_task(editor: Editor, step: Step, task: SqlTask, sql: SqlText) -> None:
    for place in task.places:
        sql.convert(editor.script, place)
    editor.replace(step, SQL_TASK, editor.require(SQL_TASK, MODULE, OPERATOR), task.arguments)
    editor.patch.note(SQL_TASK, editor.script.start(step.call), CONVERTED)
    if task.may_be_legacy:
        editor.patch.note(LEGACY, editor.script.start(step.call), REVIEW)


def _significant(options: Options) -> Options:
    """The API's keys are given the spelling of the operators' arguments."""
    spelled = {re.sub("([A-Z])", r"_\1", key).lower(): node for key, node in options.items()}
    return {key: node for key, node in spelled.items() if key not in PLUMBING | _TUNING}


def _job(editor: Editor, options: Options, sql: SqlText) -> SqlTask:
    script = editor.script
    job = _significant(entries(script, options.pop("configuration", None)) or {})
    query = entries(script, job.pop("query", None))
    if query is None or job:
        raise NoSqlError("Its configuration is not written out as one query.")
    options |= _significant(query)
    table = value(script, options.pop("destination_table", None))
    if table is not None:
        keys = ("projectId", "datasetId", "tableId")
        table = (
            ".".join(str(table[k]) for k in keys if k in table)
            if isinstance(table, dict)
            else table
        )
    return _query(editor, options, sql, "query", table)


def _statement(editor: Editor, options: Options, sql: SqlText) -> SqlTask:
    table = value(editor.script, options.pop("destination_dataset_table", None))
    return _query(editor, options, sql, "sql", table)


def _query(editor: Editor, options: Options, sql: SqlText, key: str, table: Any) -> SqlTask:
    script, node = editor.script, options.pop(key, None)
    if node is None:
        raise NoSqlError("It has no SQL in sight.")
    places = sql.places(script, node)
    text = "\n".join(sql.text(script, place) for place in places)
    task = SqlTask({"sql": editor.kept(node)}, places, f"{text}\n{table or ''}")
    task.may_be_legacy = _may_be_legacy(script, options.pop("use_legacy_sql", None), text)
    disposition = options.pop("write_disposition", None)
    if table:
        task.arguments["destination"] = editor.quote(_name(sql, str(table).replace(":", ".")))
        if disposition:
            task.arguments["write_disposition"] = editor.kept(disposition)
    return task


def _may_be_legacy(script: Script, option: cst.BaseExpression | None, sql: str) -> bool:
    """The API and the operators take SQL as legacy unless they are told otherwise."""
    is_standard = "`" in sql or sql.lstrip().lower().startswith("#standardsql")
    if is_standard or value(script, option) in (False, "false", "False"):
        return False
    if value(script, option) is True or re.search(r"\[[\w-]+[:.][\w.:-]+\]", sql):
        raise NoSqlError("It runs legacy SQL.")
    return not re.search(r"""["']use_legacy_sql["']\s*:\s*False""", script.text)


def _name(sql: SqlText, table: str) -> str:
    """Airflow's templates stay in it, and may hold dots of their own."""
    parts = re.findall(r"(?:\{\{.*?\}\}|[^.])+", table)
    if not is_known(re.sub(r"\{\{.*?\}\}", "", table)) or "$" in table:
        raise NoSqlError("Its table is a partition, or is not a constant of the DAG.")
    return ".".join(sql.names.table_name(parts))


def dataset_of(script: Script, step: Step) -> Any:
    return value(script, step.arguments.get("dataset_id"))


def _dataset(editor: Editor, options: Options, sql: SqlText) -> SqlTask:
    dataset = value(editor.script, options.pop("dataset_id", None))
    if not dataset or not is_known(dataset):
        raise NoSqlError("Its dataset_id is not a constant of the DAG.")
    return SqlTask(
        {"sql": editor.quote(f"create schema if not exists {sql.names.schema(dataset)}")}
    )


def _table(editor: Editor, options: Options, sql: SqlText) -> SqlTask:
    keys = ("dataset_id", "table_id", "schema_fields")
    indent = editor.script.indent(options["table_id"]) if "table_id" in options else ""
    dataset, table, fields = (value(editor.script, options.pop(key, None)) for key in keys)
    if not (dataset and table and isinstance(fields, list) and is_known([dataset, table, fields])):
        raise NoSqlError("Its table and schema_fields are not constants of the DAG.")
    columns = ",".join(f"\n    {_column(field, nested=False)}" for field in fields)
    patch = Patch(f"create table if not exists `{dataset}.{table}` ({columns}\n)")
    convert_query(patch, sql.context)
    if problem := next((note for note in patch.notes if note.level != CONVERTED), None):
        raise NoSqlError(problem.message)
    lines = "".join(f"\n{indent}{line}" for line in patch.result().split("\n"))
    return SqlTask({"sql": f'"""{lines}\n{indent}"""'}, text=f"{dataset}.{table}")


def _column(field: Any, nested: bool = True) -> str:
    if not isinstance(field, dict) or "policyTags" in field or "name" not in field:
        raise NoSqlError("A column has no name, or has policy tags, which would be lost.")
    type_, mode = sql_type(field.get("type", "string")).lower(), str(field.get("mode")).upper()
    if "fields" in field:
        type_ = f"struct<{', '.join(map(_column, field['fields']))}>"
    if mode == "REPEATED":
        type_ = f"array<{type_}>"
    name = f"`{field['name']}`" if needs_quotes(field["name"]) else field["name"]
    return f"{name} {type_}" + (" not null" if mode == "REQUIRED" and not nested else "")


_READERS = {
    "BigQueryInsertJobOperator": _job,
    **dict.fromkeys(QUERIES, _statement),
    NEW_DATASET: _dataset,
    "BigQueryCreateEmptyTableOperator": _table,
}
