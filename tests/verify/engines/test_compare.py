"""How results are compared."""

import pytest

from migrator.verify.engines.compare import difference
from migrator.verify.engines.result import recorded_result


def result(type_, *values, name="a", ordered=False):
    rows = [[value] for value in values]
    return recorded_result({"columns": [name], "types": [type_], "rows": rows, "ordered": ordered})


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        (result("INT64", 1, 2), result("INTEGER", 2, 1, name="A")),
        (result("INT64", None, name=None), result("VOID", None, name="NULL")),
        (result("FLOAT64", 0.1 + 0.2, "NaN"), result("DECIMAL", "NaN", "0.3")),
        (result("NUMERIC", "1.5"), result("DECIMAL", "1.500000000")),
        (result("ARRAY<INT64>", []), result("ARRAY<LONG>", None)),
        (
            result("STRUCT<INT64, b BOOL>", [1, True]),
            result("STRUCT<x LONG, B BOOLEAN>", [1, True]),
        ),
    ],
)
def test_same(expected, actual):
    assert difference(expected, actual) is None


@pytest.mark.parametrize(
    ("expected", "actual", "reason"),
    [
        (result("INT64"), result("LONG", name="b"), "columns: expected ['a'], got ['b']"),
        (result("INT64", 1), result("DOUBLE", 1.0), "type: expected INT64, got DOUBLE (a)"),
        (result("TIMESTAMP"), result("TIMESTAMP_NTZ"), "type"),
        (result("ARRAY<STRUCT<b INT64>>"), result("ARRAY<STRUCT<col1 LONG>>"), "type"),
        (result("INT64", 1), result("LONG", 1, 1), "rows: expected 1, got 2"),
        (result("INT64", 1, 1, 2), result("LONG", 1, 2, 2), "values: expected [1], got [2]"),
        (result("INT64", 1, 2, ordered=True), result("LONG", 2, 1), "values or order"),
        (result("STRING", None), result("STRING", ""), "values"),
        (result("FLOAT64", 1.0), result("DOUBLE", 1.000001), "values"),
        (result("NUMERIC", "1"), result("DECIMAL", "1.000000001"), "values"),
        (result("ARRAY<INT64>", [1, 2]), result("ARRAY<LONG>", [2, 1]), "values"),
    ],
)
def test_different(expected, actual, reason):
    assert difference(expected, actual).startswith(reason)


def test_nested_types_read_back_as_written():
    type_ = "STRUCT<a ARRAY<STRUCT<INT64, c STRING>>, d DATE>"
    assert result(type_).columns[0].type == type_
