"""Reads values, as files and unit tests give them, into a result's plain form."""

import datetime as dt
import json
import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from migrator.sql.types import DAYS, Type
from migrator.verify.engines.compare import FAMILIES
from migrator.verify.engines.result import Column, NotModelledError, plain_float, plain_time

_MOMENT = re.compile(
    r"(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[ T](\d\d?):(\d\d?)(?::(\d\d?)(?:\.(\d{1,6})\d*)?)?)?"
    r" ?(?:Z|UTC|([-+])(\d\d?):?(\d\d)?)?"
)
_TRUTHS = {
    **dict.fromkeys("true t yes y 1".split(), True),
    **dict.fromkeys("false f no n 0".split(), False),
}


def column_of(name: str | None, type_: Type) -> Column:
    """Give a declared type as a column, or raise NotModelledError."""
    if type_.kind == "ARRAY" and type_.inner:
        return Column(name, "ARRAY", (column_of(None, type_.inner),))
    if type_.kind == "STRUCT" and type_.fields:
        return Column(name, "STRUCT", tuple(column_of(*field) for field in type_.fields))
    if type_.kind not in FAMILIES:
        raise NotModelledError(f"The column {name} has a type that cannot be held here.")
    return Column(name, type_.kind)


def plain(value: Any, column: Column) -> Any:
    """Raise ValueError if the value is not of the column's type."""
    if value is None:
        return None
    try:
        return _plain(value, column)
    except (ArithmeticError, KeyError, TypeError):
        raise ValueError(value) from None


def _plain(value: Any, column: Column) -> Any:
    kind = column.kind
    if kind in ("ARRAY", "STRUCT"):
        return _nested(json.loads(value) if isinstance(value, str) else value, column)
    if kind in DAYS:
        moment = _moment(value)
        return moment.date().isoformat() if kind == "DATE" else plain_time(moment)
    match kind:
        case "INT64":
            number = Decimal(str(value))
            if number != int(number) or not -(2**63) <= number < 2**63:
                raise ValueError(value)
            return int(number)
        case "FLOAT64":
            return plain_float(float(value))
        case "NUMERIC" | "BIGNUMERIC":
            int(number := Decimal(str(value)))  # Refuses NaN and infinity.
            return format(number, "f")
        case "BOOL":
            return _TRUTHS[str(value).strip().lower()]
        case "BYTES":
            return (value if isinstance(value, bytes) else str(value).encode()).hex()
        case "TIME":
            return dt.time.fromisoformat(str(value)).isoformat()
        case "JSON":
            return json.dumps(json.loads(value) if isinstance(value, str) else value)
    return str(value)


def _nested(value: Any, column: Column) -> list[Any]:
    if column.kind == "ARRAY":
        return [plain(item, column.members[0]) for item in value]
    if isinstance(value, Mapping):
        fields = {key.lower(): item for key, item in value.items()}
        value = [fields.get(name.lower()) for name in column.field_names]
    return [plain(item, member) for item, member in zip(value, column.members, strict=True)]


def _moment(value: Any) -> dt.datetime:
    """Give the time in UTC, with no zone."""
    match = _MOMENT.fullmatch(str(value).strip())
    if match is None:
        raise ValueError(value)
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups()[:6])
    moment = dt.datetime(
        year, month, day, hour, minute, second, int((match[7] or "").ljust(6, "0"))
    )
    offset = dt.timedelta(hours=int(match[9] or 0), minutes=int(match[10] or 0))
    return moment + offset if match[8] == "-" else moment - offset
