"""A query's result, in a form that both engines can give."""

import datetime as dt
import math
import re
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

_TYPE_TOKEN = re.compile(r"(?:([^\s<>,]+) )?(\w+)(<?)|>")
_FROM_PLAIN: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("FLOAT64", "FLOAT", "DOUBLE"), float),
    **dict.fromkeys(("NUMERIC", "BIGNUMERIC", "DECIMAL"), Decimal),
    **dict.fromkeys(("BYTES", "BINARY"), bytes.fromhex),
    **dict.fromkeys(("DATETIME", "TIMESTAMP_NTZ"), dt.datetime.fromisoformat),
    "DATE": dt.date.fromisoformat,
    "TIMESTAMP": lambda text: dt.datetime.fromisoformat(text).replace(tzinfo=dt.timezone.utc),
}


class QueryError(Exception):
    """An engine refused a query, or failed while running it. The message is one line."""

    def __init__(self, message: object) -> None:
        super().__init__(" ".join(str(message).split()))


class NotModelledError(QueryError):
    """A real warehouse may run this, but what stands in for it cannot."""


class Column(NamedTuple):
    """A column, a struct's field or an array's element, with its engine's name for the type."""

    name: str | None  # None where BigQuery would make one up.
    kind: str  # In upper case.
    members: tuple["Column", ...] = ()  # An ARRAY's one element, or a STRUCT's fields.

    @property
    def type(self) -> str:
        inner = ", ".join(f"{member.name or ''} {member.type}".strip() for member in self.members)
        return f"{self.kind}<{inner}>" if self.kind in ("ARRAY", "STRUCT") else self.kind

    @property
    def field_names(self) -> list[str]:
        return [member.name or f"col{n}" for n, member in enumerate(self.members, 1)]


class Result(NamedTuple):
    """Values are as in JSON: decimals, bytes (hex) and times (UTC) are text, structs are lists."""

    columns: list[Column]
    rows: list[list[Any]]
    ordered: bool = False  # Whether the query fixes the order of its rows.

    def picked(self, indexes: Sequence[int]) -> "Result":
        """Give only these columns."""
        rows = [[row[index] for index in indexes] for row in self.rows]
        return Result([self.columns[index] for index in indexes], rows)


def recorded_result(case: Mapping[str, Any]) -> Result:
    """Read the `columns`, `types`, `rows` and `ordered` of a stored case."""
    columns = [_column(*pair) for pair in zip(case["columns"], case["types"], strict=True)]
    return Result(columns, case["rows"], case["ordered"])


def _column(name: str | None, type_: str) -> Column:
    levels: list[list[Column]] = [[]]
    for field, kind, opens in _TYPE_TOKEN.findall(type_):
        if kind:
            levels[-1].append(Column(field or None, kind))
            levels += [[]] if opens else []
        else:
            members = tuple(levels.pop())
            levels[-1][-1] = levels[-1][-1]._replace(members=members)
    return levels[0][0]._replace(name=name)


def python_value(value: Any, column: Column) -> Any:
    """Give a result's value as the object that a database driver would give."""
    if value is None:
        return None
    if column.kind == "ARRAY":
        return [python_value(item, column.members[0]) for item in value]
    if column.kind == "STRUCT":
        return dict(zip(column.field_names, map(python_value, value, column.members), strict=True))
    return _FROM_PLAIN[column.kind](value) if column.kind in _FROM_PLAIN else value


def plain_float(number: float) -> float | str:
    return number if math.isfinite(number) else str(number).replace("nan", "NaN")


def plain_time(moment: dt.datetime) -> str:
    return moment.isoformat(" ", "microseconds")


def plain_value(value: Any, column: Column) -> Any:
    """Give a database driver's object as a result's value."""
    if value is None or isinstance(value, int | str):
        return value
    if column.kind == "ARRAY":
        return [plain_value(item, column.members[0]) for item in value]
    if column.kind == "STRUCT":
        fields = value.values() if isinstance(value, Mapping) else value
        return list(map(plain_value, fields, column.members))
    if isinstance(value, dt.datetime):
        return plain_time(
            _in_utc(value) if column.kind == "TIMESTAMP" else value.replace(tzinfo=None)
        )
    if isinstance(value, float):
        return plain_float(value)
    if isinstance(value, Decimal):
        return format(value, "f")
    return value.hex() if isinstance(value, bytes | bytearray) else str(value)


def _in_utc(moment: dt.datetime) -> dt.datetime:
    """PySpark gives an instant as a naive time in this process's zone."""
    if moment.tzinfo:
        return moment.astimezone(dt.timezone.utc).replace(tzinfo=None)
    # Python cannot look up an offset in the first or the last year.
    nearby = moment.replace(year=min(max(moment.year, dt.MINYEAR + 1), dt.MAXYEAR - 1))
    return moment - (nearby.astimezone().utcoffset() or dt.timedelta())
