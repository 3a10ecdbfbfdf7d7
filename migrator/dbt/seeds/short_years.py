"""Dates with two-digit years, which the Lakehouse cannot load: they load as text and are parsed."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime

from migrator.changes.patch import Patch
from migrator.sql.context import Context
from migrator.sql.convert import convert_template
from migrator.sql.tokens import RESERVED

_SHAPE = re.compile(r"\d\d?([-/.])(?:\d\d?|[A-Za-z]{3})\1\d\d?(?!\d)")
# Where the values fit several, the first is taken.
_DATES = {
    "/": ("%m/%d/%y", "%d/%m/%y", "%y/%m/%d", "%d/%b/%y"),
    "-": ("%y-%m-%d", "%m-%d-%y", "%d-%m-%y", "%d-%b-%y"),
    ".": ("%d.%m.%y", "%y.%m.%d"),
}
_TIMES = ("", " %H:%M", " %H:%M:%S", "T%H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def has_short_year(value: str) -> bool:
    return bool(_SHAPE.match(value))


def short_year_formats(values: Sequence[str]) -> list[str]:
    """Give the BigQuery formats with `%y` that fit every value, likeliest first."""
    shape = _SHAPE.match(values[0]) if values else None
    formats = [date + time for date in _DATES[shape[1]] for time in _TIMES] if shape else []
    return [form for form in formats if all(_fits(value, form) for value in values)]


def short_year_format(values: Sequence[str]) -> str | None:
    return next(iter(short_year_formats(values)), None)


def _fits(value: str, form: str) -> bool:
    try:
        datetime.strptime(value, form)
    except ValueError:
        return False
    return True


def needs_quotes(column: str) -> bool:
    return not re.fullmatch(r"[A-Za-z_]\w*", column, re.ASCII) or column.upper() in RESERVED


def parsing_query(
    relation: str, types: Mapping[str, str], formats: Mapping[str, str], context: Context
) -> str:
    """Give Lakehouse SQL that reads a relation's columns in order, and parses those in `formats`.

    `types` are the BigQuery types that its readers saw.
    """
    items = []
    for name, type_name in types.items():
        item = column = f"`{name}`" if needs_quotes(name) else name
        if name in formats:
            item = f"parse_{type_name.lower()}('{formats[name]}', {column}) as {column}"
        items.append(f"    {item}")
    patch = Patch("select\n" + ",\n".join(items) + f"\nfrom {relation}\n")
    convert_template(patch, context)
    return patch.result()
