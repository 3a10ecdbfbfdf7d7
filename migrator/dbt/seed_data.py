"""Reads a seed's CSV, and types its columns as dbt-bigquery does."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import zip_longest

from migrator.errors import UnreadableError

# dbt's CSV reader drops thousands separators, currency signs and `%` before it tries a number.
_DECORATION = "%$¢£¤¥€₹"
_NUMBER = re.compile(r"(?i)[-+]?(\d[\d_]*\.?\d*|\.\d+)(e[-+]?\d+)?|[-+]?(nan|inf|infinity)")
_DATE = re.compile(r"(\d{4})-(\d\d?)-(\d\d?)")
_TIME = re.compile(r" \d\d?:\d\d?:\d\d?|T\d\d(:?\d\d){0,2}([.,]\d+)?(Z|[-+]\d\d(:?\d\d)?)?")


def read_columns(data: bytes | str, delimiter: str = ",") -> dict[str, list[str]]:
    """Give each column's distinct values, but for the empty one."""
    try:
        text = data if isinstance(data, str) else data.decode("utf-8-sig")
        rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))
    except UnicodeDecodeError:
        raise UnreadableError("This CSV is not UTF-8, which dbt needs a seed to be.") from None
    except (csv.Error, TypeError) as error:
        raise UnreadableError(f"This CSV is malformed: {error}.") from None
    columns = zip_longest(*filter(None, rows), fillvalue="")
    return {
        name: [value for value in dict.fromkeys(values) if value]
        for name, *values in columns
        if name
    }


def is_null(value: str) -> bool:
    """Tell whether dbt's own CSV reader takes a field as NULL."""
    return value.strip().lower() in ("", "null")


def inferred_type(values: Sequence[str]) -> str:
    """Give the BigQuery type of a column that `column_types` does not name."""
    values = [value.strip() for value in values if not is_null(value)]
    if all(_NUMBER.fullmatch(_bare_number(value)) for value in values):
        return "FLOAT64" if any(map(_has_fraction, values)) else "INT64"
    if all(_after_date(value) == "" for value in values):
        return "DATE"
    # dbt tries the form with a space and the form with a `T` on the whole column, in turn.
    if any(_are_datetimes(values, separator) for separator in " T"):
        return "DATETIME"
    return "BOOL" if all(value.lower() in ("true", "false") for value in values) else "STRING"


def _bare_number(value: str) -> str:
    return value.replace(",", "").strip(_DECORATION).replace("-$", "-")


def _has_fraction(value: str) -> bool:
    mantissa, _, exponent = _bare_number(value).lower().partition("e")
    return len(mantissa.partition(".")[2].rstrip("0")) > int(exponent or 0)


def _after_date(value: str) -> str | None:
    if not (match := _DATE.match(value)):
        return None
    try:
        date(*map(int, match.groups()))
    except ValueError:
        return None
    return value[match.end() :]


def _are_datetimes(values: Iterable[str], separator: str) -> bool:
    times = (_after_date(value) or "" for value in values)
    return all(time.startswith(separator) and _TIME.fullmatch(time) for time in times)
