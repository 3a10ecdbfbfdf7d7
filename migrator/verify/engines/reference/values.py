"""Reads ZetaSQL's types and values out of their protocol buffers."""

import datetime as dt
import decimal
from typing import Any

from zetasql.wasi._pb2.zetasql.public import type_pb2

from migrator.verify.engines.compare import FAMILIES
from migrator.verify.engines.result import Column, QueryError, plain_float, plain_time

EPOCH = dt.datetime(1970, 1, 1)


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
        raise QueryError(f"A result of type {kind} cannot be compared; make it text first.")
    return Column(label, kind)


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
            return _decimal(item, scale=9 if column.kind == "NUMERIC" else 38)
        case "DATE":
            return (EPOCH + dt.timedelta(days=item)).date().isoformat()
        case "TIMESTAMP":
            return plain_time(EPOCH + dt.timedelta(0, item.seconds, item.nanos // 1000))
        case "DATETIME":
            return plain_time(_datetime(item.bit_field_datetime_seconds, item.nanos))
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
    with decimal.localcontext(decimal.Context(prec=100)):
        return format(decimal.Decimal(units).scaleb(-scale).normalize(), "f")


def _datetime(bits: int, nanos: int) -> dt.datetime:
    day = (bits >> 26, bits >> 22 & 15, bits >> 17 & 31)
    return dt.datetime(*day, bits >> 12 & 31, bits >> 6 & 63, bits & 63, nanos // 1000)
