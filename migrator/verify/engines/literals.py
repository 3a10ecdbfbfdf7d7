"""Writes rows that have BigQuery's types as Lakehouse SQL."""

from collections.abc import Sequence
from typing import Any

from migrator.sql.type_names import read_type, write_type
from migrator.verify.engines.result import Column, Result

_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def lakehouse_type(column: Column) -> str:
    return write_type(read_type(column.type)) or "string"


def text_literal(text: str) -> str:
    return "'" + text.translate(_ESCAPES) + "'"


def literal(value: Any, column: Column) -> str:
    """Give SQL for a value, which is right in a session at UTC."""
    type_ = lakehouse_type(column)
    if value is None:
        return f"cast(null as {type_})"
    if column.kind == "ARRAY":
        items = ", ".join(literal(item, column.members[0]) for item in value)
        return f"array({items})" if value else f"cast(array() as {type_})"
    if column.kind == "STRUCT":
        fields = zip(column.field_names, map(literal, value, column.members), strict=True)
        return f"named_struct({', '.join(f'{text_literal(k)}, {v}' for k, v in fields)})"
    text = text_literal(str(value))
    if function := {"BYTES": "unhex", "JSON": "parse_json"}.get(column.kind):
        return f"{function}({text})"
    if column.kind == "BOOL":
        return str(value).lower()
    return text if type_ == "string" else f"cast({text} as {type_})"


def select_rows(rows: Result, types: Sequence[str] = ()) -> str:
    """Give a query with these rows, cast to `types` if there are any."""

    def select(values: Sequence[Any]) -> str:
        cells = list(map(literal, values, rows.columns))
        if types:
            cells = [f"cast({cell} as {t})" for cell, t in zip(cells, types, strict=True)]
        pairs = zip(cells, rows.columns, strict=True)
        return "select " + ", ".join(f"{cell} as `{column.name}`" for cell, column in pairs)

    nothing = select([None] * len(rows.columns)) + " limit 0"
    return "\nunion all\n".join(map(select, rows.rows)) or nothing
