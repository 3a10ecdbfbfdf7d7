"""Reads and writes ZetaSQL's types and values, which are protocol buffers."""

import datetime as dt
import decimal
from typing import Any

from zetasql.wasi._pb2.zetasql.public import type_pb2

from migrator.verify.engines.compare import FAMILIES
from migrator.verify.engines.result import (
    Column,
    NotModelledError,
    QueryError,
    plain_float,
    plain_time,
    python_value,
)

EPOCH = dt.datetime(1970, 1, 1)
SCALES = {"NUMERIC": 9, "BIGNUMERIC": 38}
_WIDE = decimal.Context(prec=100, rounding=decimal.ROUND_HALF_UP)


def read_column(name: str, type_: Any) -> Column:
    label = name if name and not name.startswith("$") else None
    kind = type_pb2.TypeKind.Name(type_.type_kind).removeprefix("TYPE_")
    if kind == "ARRAY":
        return Column(label, kind, (read_column("", type_.array_type.element_type),))
    if kind == "STRUCT":
        fields = type_.struct_type.field
        return Column(label, kind, tuple(read_column(f.field_name, f.field_type) for f in fields))
    kind = "FLOAT64" if kind == "DOUBLE" else kind
    if kind not in FAMILIES:
        raise NotModelledError(f"A result of type {kind} cannot be compared; make it text first.")
    return Column(label, kind)


def read_rows(content: Any, columns: list[Column]) -> list[list[Any]]:
    return [list(map(read_value, row.cell, columns)) for row in content.table_data.row]


def read_value(value: Any, column: Column) -> Any:
    field = value.WhichOneof("value")
    if field is None:
        return None
    item = getattr(value, field)
    match column.kind:
        case "FLOAT64":
            return plain_float(item)
        case "BYTES":
            return item.hex()
        case "NUMERIC" | "BIGNUMERIC":
            return _decimal(item, SCALES[column.kind])
        case "DATE":
            return (EPOCH + dt.timedelta(days=item)).date().isoformat()
        case "TIMESTAMP":
            return plain_time(EPOCH + dt.timedelta(0, item.seconds, item.nanos // 1000))
        case "DATETIME":
            return plain_time(_datetime(item.bit_field_datetime_seconds, item.nanos))
        case "TIME":
            return _time(item >> 30, item & (1 << 30) - 1)
        case "ARRAY":
            items = [read_value(element, column.members[0]) for element in item.element]
            if None in items:
                raise QueryError("BigQuery cannot return an array with a NULL element.")
            return items
        case "STRUCT":
            return list(map(read_value, item.field, column.members))
    return item


def _decimal(data: bytes, scale: int) -> str:
    units = int.from_bytes(data, "little", signed=True)
    with decimal.localcontext(_WIDE):
        return format(decimal.Decimal(units).scaleb(-scale).normalize(), "f")


def _datetime(bits: int, nanos: int) -> dt.datetime:
    day = (bits >> 26, bits >> 22 & 15, bits >> 17 & 31)
    return dt.datetime(*day, bits >> 12 & 31, bits >> 6 & 63, bits & 63, nanos // 1000)


def _time(bits: int, nanos: int) -> str:
    time = dt.time(bits >> 12, bits >> 6 & 63, bits & 63, nanos // 1000)
    return time.isoformat("milliseconds" if nanos and not nanos % 10**6 else "auto")


def write_type(type_: Any, column: Column) -> None:
    kind = "DOUBLE" if column.kind == "FLOAT64" else column.kind
    type_.type_kind = type_pb2.TypeKind.Value(f"TYPE_{kind}")
    if kind == "ARRAY":
        write_type(type_.array_type.element_type, column.members[0])
    elif kind == "STRUCT":
        type_.struct_type.SetInParent()
        for member in column.members:
            write_type(type_.struct_type.field.add(field_name=member.name or "").field_type, member)


def write_value(cell: Any, value: Any, column: Column) -> None:
    if value is None:
        return
    if column.kind == "ARRAY":
        cell.array_value.SetInParent()
        for item in value:
            write_value(cell.array_value.element.add(), item, column.members[0])
    elif column.kind == "STRUCT":
        cell.struct_value.SetInParent()
        for item, member in zip(value, column.members, strict=True):
            write_value(cell.struct_value.field.add(), item, member)
    else:
        _write_scalar(cell, python_value(value, column), column.kind)


def _write_scalar(cell: Any, item: Any, kind: str) -> None:
    match kind:
        case "FLOAT64":
            cell.double_value = item
        case "NUMERIC" | "BIGNUMERIC":
            units = int(item.scaleb(SCALES[kind], _WIDE).to_integral_value(context=_WIDE))
            data = units.to_bytes(units.bit_length() // 8 + 1, "little", signed=True)
            setattr(cell, f"{kind.lower()}_value", data)
        case "DATE":
            cell.date_value = (item - EPOCH.date()).days
        case "TIMESTAMP":
            cell.timestamp_value.FromDatetime(item)
        case "DATETIME":
            day = item.year << 26 | item.month << 22 | item.day << 17
            cell.datetime_value.bit_field_datetime_seconds = day | _clock_bits(item)
            cell.datetime_value.nanos = item.microsecond * 1000
        case "TIME":
            time = dt.time.fromisoformat(item)
            cell.time_value = _clock_bits(time) << 30 | time.microsecond * 1000
        case _:
            setattr(cell, f"{kind.lower()}_value", item)


def _clock_bits(time: dt.time | dt.datetime) -> int:
    return time.hour << 12 | time.minute << 6 | time.second
