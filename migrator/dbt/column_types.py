"""BigQuery types from what YAML says of columns, nested ones included."""

import re
from collections.abc import Mapping

from migrator.dbt.resources import has_jinja

# The names of BigQuery's table API, which dbt accepts and its SQL does not.
_API_NAMES = {"float": "FLOAT64", "integer": "INT64", "record": "STRUCT", "text": "STRING"}
_ARRAY = re.compile(r"(?i)array|repeated|array<(struct|record)>")


def sql_type(written: str) -> str:
    written = written.strip()
    return "" if has_jinja(written) else _API_NAMES.get(written.lower(), written)


def documented_types(documented: Mapping[str, str]) -> dict[str, str]:
    """Give each top-level column's type. Entries such as `a.b` become the fields of `a`."""
    types: dict[str, str] = {}
    nested: dict[str, dict[str, str]] = {}
    for name, written in documented.items():
        column, dot, rest = name.replace("`", "").partition(".")
        if dot:
            types.setdefault(column, "")
            nested.setdefault(column, {})[rest] = written
        else:
            types[column] = sql_type(written)
    for column, fields in nested.items():
        typed = ", ".join(f"`{name}` {t}" for name, t in documented_types(fields).items() if t)
        if typed and _ARRAY.fullmatch(types[column]):
            types[column] = f"ARRAY<STRUCT<{typed}>>"
        elif typed and types[column].upper() == "STRUCT":
            types[column] = f"STRUCT<{typed}>"
    return types
