"""Finds the SQL in the arguments of generic tests."""

import re
from collections.abc import Iterator

from migrator.dbt.yaml_rules.sites import Owner, Site, is_plain, looks_like_sql
from migrator.dbt.yaml_text import Node

# dbt's, dbt_utils', dbt_expectations' and elementary's. Other arguments are judged by their looks.
_SQL = re.compile(
    r"where(_\w+)?|(\w+_)?(condition|expression)|field|column_(name|a|b|list)|\w+_column"
    r"|combination_of_columns|(compare_)?group_by(_columns)?|partition_by|(min|max)_value|fail_calc",
    re.IGNORECASE,
)
_REGEX = ("regex", "regex_list")
_VALUES = ("values", "value_set")
_TEXT = re.compile(
    r"name|test_name|description|meta|tags|alias|ignore_values|(un)?like_pattern(_list)?"
    r"|column_type(_list)?|(pre|post)[-_]hook|sql_header"
)


def data_test_sites(entry: Node, owner: Owner) -> Iterator[Site]:
    """Give the SQL in the tests of a model, seed, snapshot or source table, and of its columns."""
    for test in entry.first("data_tests", "tests"):
        yield from _sites(test, owner, "")
    for column in entry["columns"]:
        keys = column.names()
        if "data_tests" in keys or "tests" in keys:
            for test in column.first("data_tests", "tests"):
                yield from _sites(test, owner, column["name"].text)


def _sites(test: Node, owner: Owner, column: str) -> Iterator[Site]:
    if "test_name" in test:
        name, body = test["test_name"].text, test
    elif name := next(iter(test.names()), ""):
        body = test[name]
    else:
        return
    arguments = {**body.entries, **body["arguments"].entries, **body["config"].entries}
    unquoted = any(k in arguments and arguments[k].data is False for k in ("quote", "quote_values"))
    for key, argument in arguments.items():
        if key in ("arguments", "config") or (key in _VALUES and not unquoted):
            continue
        for node in () if _TEXT.fullmatch(key) else argument.walk():
            if is_plain(node.text):
                continue
            if key in _REGEX:
                yield Site(node.scalar, owner, kind="regex")
            elif key in _VALUES or _SQL.fullmatch(key) or looks_like_sql(node.text):
                follows = key == "expression" and name.endswith("expression_is_true")
                yield Site(node.scalar, owner, utc=True, subject=column if follows else "")
