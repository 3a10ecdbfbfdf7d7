"""Converts a type that stands alone, as in YAML."""

import re

from migrator.changes.findings import CONVERTED, MANUAL, REVIEW, Rule
from migrator.changes.patch import Patch
from migrator.sql.context import Context
from migrator.sql.type_names import read_type, write_type

COLUMN_TYPE = Rule(
    "column-type",
    why="The Lakehouse has other names for BigQuery's types, and bare `numeric` and `int` are "
    "narrower there.",
    advice="Choose a Lakehouse type for the column, and convert its values to match.",
    source="data-type.md",
)


def convert_type(patch: Patch, context: Context) -> None:
    """Add the edits and notes for a text that is one type, such as `array<int64>`."""
    text = patch.text.strip()
    type_, start = read_type(text), patch.text.find(text)
    is_bare = type_.kind in ("ARRAY", "STRUCT") and "<" not in text
    if type_.kind is None or "{" in text:
        return
    written = type_.kind.lower() if is_bare else write_type(type_, context.settings.string_type)
    if written is None:
        patch.note(COLUMN_TYPE, start, MANUAL, f"The Lakehouse has no type for {text}.")
    elif "".join(written.split()).lower() != "".join(text.split()).lower():
        written = written.upper() if text.isupper() else written
        lossy = re.search(r"(?i)\b(time|bignumeric|bigdecimal)\b(?!\s+\w)", text)
        message = (
            f"The Lakehouse has no {lossy[1].upper()}; this is now {written}." if lossy else ""
        )
        end = start + len(text)
        patch.replace(COLUMN_TYPE, start, end, written, REVIEW if lossy else CONVERTED, message)
