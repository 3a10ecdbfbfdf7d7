"""Type names that are handed to dbt and its packages, which write them into casts as they are."""

import re
from collections.abc import Iterator

from migrator.changes.patch import Patch
from migrator.sql.column_type import convert_type
from migrator.sql.context import Context
from migrator.template.code import Value, quote, read_code
from migrator.template.tags import Tag

TRANSLATE = "api.Column.translate_type"
# What dbt-bigquery translates. It gives any other name back.
LABELS = {"TEXT": "STRING", "FLOAT": "FLOAT64", "INTEGER": "INT64"}

_HINT = re.compile("translate_type|unpivot|column_override|datatype")


def translated(tag: Tag) -> str:
    """Give the type that a call of `translate_type` on a literal gave on BigQuery, or ""."""
    name = re.search(r"""\(\s*['"](\w+)['"]\s*\)$""", tag.code) if tag.name == TRANSLATE else None
    return LABELS.get(name[1].upper(), name[1]) if name else ""


def convert_type_arguments(patch: Patch, tag: Tag, context: Context) -> None:
    for outer in read_code(tag) if _HINT.search(tag.code) else ():
        for value in (name for inner in outer.walk() for name in _type_names(inner, patch.text)):
            if value and value.kind == "string" and value.string.lower() not in ("string", "text"):
                inner = Patch(LABELS.get(value.string.upper(), value.string).lower())
                convert_type(inner, context)
                patch.adopt(inner, value.start, value.end, quote(inner.result(), value.text[0]))


def _type_names(value: Value, text: str) -> Iterator[Value | None]:
    if value.text == TRANSLATE:
        yield value.get("dtype", 0)
    elif value.text == "dbt_utils.unpivot":
        yield value.get("cast_to", 1)
    elif value.text == "dbt_utils.union_relations" and (types := value.get("column_override", 1)):
        yield from types.items if types.kind == "dict" else ()
    elif value.kind == "dict" and value.get("name") and re.search(r"macro get_\w+_columns", text):
        yield value.get("datatype")  # For fivetran_utils.fill_staging_columns.
