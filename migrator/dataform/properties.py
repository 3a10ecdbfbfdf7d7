"""Gives the YAML entries for models, sources, assertions and unit tests."""

import re
from textwrap import dedent
from typing import Any

from migrator.dataform.actions import Action
from migrator.dataform.graph import Graph
from migrator.dataform.text import jinja

Entry = dict[str, Any]

_COLUMN = re.compile(r"[A-Za-z_]\w*")


def model_entry(action: Action, graph: Graph) -> Entry:
    columns = _columns(action.settings.get("columns"))
    tests: list[Any] = ["no_rows"] if action.kind == "assertion" else []
    checks = graph.checks(action)
    required = [column for check in checks for column in check.listed("nonNull")]
    for check in checks if not action.disabled else ():
        for column, test in _tests(check, required):
            entry = (
                columns.setdefault(column, {"name": column}) if column else {"data_tests": tests}
            )
            entry.setdefault("data_tests", []).append(test)
    more = {"data_tests": tests if not action.disabled else [], "columns": list(columns.values())}
    return _filled({**_described(graph.names[action.key], action.settings), **more})


def _tests(check: Action, required: list[str]) -> list[tuple[str, Any]]:
    """Give each test with its column, if it has one."""
    if key := check.listed("unique"):
        # dbt's own `unique` passes over NULLs, of which Dataform allows only one.
        if len(key) == 1 and key[0] in required and _COLUMN.fullmatch(key[0]):
            return [(key[0], "unique")]
        return [("", {"unique_key": {"arguments": {"combination_of_columns": key}}})]
    columns = [column for column in check.listed("nonNull") if _COLUMN.fullmatch(column)]
    conditions = [jinja(text).strip() for text in check.series("conditions")]
    conditions += [f"{c} IS NOT NULL" for c in check.listed("nonNull") if c not in columns]
    rows = [{"row_condition": {"arguments": {"condition": c}}} for c in dict.fromkeys(conditions)]
    return [*((column, "not_null") for column in dict.fromkeys(columns)), *(("", r) for r in rows)]


def test_entry(action: Action, graph: Graph) -> Entry:
    return _filled(_described(graph.names[action.key], action.settings))


def source_entry(action: Action, graph: Graph, default_database: str) -> Entry:
    database = action.texts["database"]
    name = graph.sources[action.key]
    schema = jinja(action.texts["schema"])
    return _filled(
        {
            "name": name,
            "database": "" if database == default_database else jinja(database),
            "schema": "" if schema == name else schema,
        }
    )


def table_entry(action: Action, graph: Graph) -> Entry:
    name = graph.names[action.key]
    # A wildcard must show, or it would not be reported.
    table = action.name if "*" in action.name else jinja(action.texts["name"])
    return _filled(
        {
            "name": name,
            "identifier": "" if table == name else table,
            **_described(name, action.settings),
            "config": _filled({"tags": action.listed("tags")}),
            "columns": list(_columns(action.settings.get("columns")).values()),
        }
    )


def unit_test_entry(action: Action, graph: Graph) -> Entry:
    """dbt wants rows for all that a model depends on, even for what it does not read."""
    given = [
        {"input": graph.reference(key), **_rows(action.texts.get(action.inputs.get(key, "")))}
        for key in graph.needs[action.tested]
    ]
    return {
        "name": graph.names[action.key],
        "model": graph.names[action.tested],
        **_filled({"config": _filled({"tags": action.listed("tags")})}),
        "given": given,
        "expect": _rows(action.texts.get("query")),
    }


def _rows(text: str | None) -> Entry:
    sql = jinja(text or "SELECT 1 AS unused")
    is_safe = "'''" not in sql and '"""' not in sql
    tidy = dedent(re.sub(r"(?m)[ \t]+$", "", sql)) if is_safe else sql
    return {"format": "sql", "rows": tidy.strip() + "\n"}


def _columns(given: Any, parents: tuple[str, ...] = ()) -> dict[str, Entry]:
    """Read either of Dataform's forms: a mapping that nests, or a list of paths."""
    if isinstance(given, list):
        given = {".".join(c.get("path", [])): c for c in given if isinstance(c, dict)}
    found = {}
    for name, column in given.items() if isinstance(given, dict) else ():
        column = column if isinstance(column, dict) else {"description": column}
        path = ".".join([*parents, name])
        protection = column.get("bigqueryPolicyTags") or []
        tags = [protection] if isinstance(protection, str) else protection
        found[path] = _filled({**_described(path, column), "policy_tags": tags})
        found |= _columns(column.get("columns"), (*parents, name))
    return found


def _described(name: str, settings: dict[str, Any]) -> Entry:
    return {"name": name, "description": jinja(str(settings.get("description") or "").strip())}


def _filled(entry: Entry) -> Entry:
    return {key: value for key, value in entry.items() if value}
