"""Compares the stand-in's result with BigQuery's."""

import math
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from migrator.verify.engines.result import Column, Result

# Spark's types that may stand for each of BigQuery's. Spark reads the literal 1.5 as a decimal,
# so a decimal may stand for a FLOAT64 when the values agree.
FAMILIES = {
    "INT64": {"BYTE", "SHORT", "INTEGER", "LONG"},
    "FLOAT64": {"FLOAT", "DOUBLE", "DECIMAL"},
    "NUMERIC": {"DECIMAL"},
    "BIGNUMERIC": {"DECIMAL"},
    "BOOL": {"BOOLEAN"},
    "STRING": {"STRING", "VARCHAR", "CHAR"},
    "BYTES": {"BINARY"},
    "DATE": {"DATE"},
    "DATETIME": {"TIMESTAMP", "TIMESTAMP_NTZ"},
    "TIMESTAMP": {"TIMESTAMP"},
    "TIME": {"STRING"},
    "JSON": {"VARIANT", "STRING"},
}
FLOAT_TOLERANCE = 1e-9  # Relative.


def difference(expected: Result, actual: Result) -> str | None:
    """Name the first way in which a result differs from the expected one, if it does."""
    return shape_difference(expected, actual) or _value_difference(expected, actual)


def shape_difference(expected: Result, actual: Result) -> str | None:
    """Compare all but the values: column names, type families and the number of rows."""
    if reason := column_difference(expected, actual):
        return reason
    if len(expected.rows) != len(actual.rows):
        return f"rows: expected {len(expected.rows)}, got {len(actual.rows)}"
    return None


def column_difference(expected: Result, actual: Result) -> str | None:
    if not _same_names(expected.columns, actual.columns):
        wanted, got = ([column.name for column in r.columns] for r in (expected, actual))
        return f"columns: expected {wanted}, got {got}"
    for column, other in zip(expected.columns, actual.columns, strict=True):
        if not _same_type(column, other):
            return f"type: expected {column.type}, got {other.type} ({other.name})"
    return None


def _value_difference(expected: Result, actual: Result) -> str | None:
    if expected.ordered:
        for row, other in zip(expected.rows, actual.rows, strict=True):
            if not _same_row(expected.columns, row, other):
                return f"values or order: expected {row}, got {other}"
        return None
    unmatched, missing = list(actual.rows), []
    for row in expected.rows:
        for index, other in enumerate(unmatched):
            if _same_row(expected.columns, row, other):
                del unmatched[index]
                break
        else:
            missing.append(row)
    return f"values: expected {missing[0]}, got {unmatched[0]}" if missing else None


def _same_names(expected: Sequence[Column], actual: Sequence[Column]) -> bool:
    return len(expected) == len(actual) and all(
        column.name is None or column.name.lower() == (other.name or "").lower()
        for column, other in zip(expected, actual, strict=True)
    )


def _same_type(expected: Column, actual: Column) -> bool:
    if actual.kind == "VOID":
        return True
    if expected.kind not in ("ARRAY", "STRUCT"):
        return actual.kind in FAMILIES[expected.kind]
    return (
        actual.kind == expected.kind
        and _same_names(expected.members, actual.members)
        and all(map(_same_type, expected.members, actual.members))
    )


def _same_row(columns: Sequence[Column], expected: Sequence[Any], actual: Sequence[Any]) -> bool:
    return len(expected) == len(actual) and all(map(_same_value, columns, expected, actual))


def _same_value(column: Column, expected: Any, actual: Any) -> bool:
    if column.kind == "ARRAY":  # BigQuery returns a NULL array as an empty one.
        return _same_row(column.members * len(expected or ()), expected or (), actual or ())
    if expected is None or actual is None:
        return expected is actual
    if column.kind == "STRUCT":
        return _same_row(column.members, expected, actual)
    if column.kind == "FLOAT64" and expected != actual:
        return math.isclose(float(expected), float(actual), rel_tol=FLOAT_TOLERANCE)
    if column.kind in ("NUMERIC", "BIGNUMERIC"):
        return Decimal(expected) == Decimal(actual)
    return bool(expected == actual)
