"""A query's result, in a form that both engines can give."""

import datetime as dt
import math
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

_TYPE_TOKEN = re.compile(r"(?:([^\s<>,]+) )?(\w+)(<?)|>")


class QueryError(Exception):
    """An engine refused a query, or failed while running it. The message is one line."""

    def __init__(self, message: object) -> None:
        super().__init__(" ".join(str(message).split()))


class Column(NamedTuple):
    """A column, a struct's field or an array's element, with its engine's name for the type."""

    name: str | None  # None where BigQuery would make one up.
    kind: str  # In upper case.
    members: tuple["Column", ...] = ()  # An ARRAY's one element, or a STRUCT's fields.

    @property
    def type(self) -> str:
        inner = ", ".join(f"{member.name or ''} {member.type}".strip() for member in self.members)
        return f"{self.kind}<{inner}>" if self.kind in ("ARRAY", "STRUCT") else self.kind


class Result(NamedTuple):
    """Values are as in JSON: decimals, bytes (hex) and times (UTC) are text, structs are lists."""

    columns: list[Column]
    rows: list[list[Any]]
    ordered: bool = False  # Whether the query fixes the order of its rows.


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


def plain_float(number: float) -> float | str:
    return number if math.isfinite(number) else str(number).replace("nan", "NaN")


def plain_time(moment: dt.datetime) -> str:
    return moment.isoformat(" ", "microseconds")
