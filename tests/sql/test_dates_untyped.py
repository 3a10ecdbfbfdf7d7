"""What is converted unflagged for an untyped column must be right for each type it may have."""

import pytest

from migrator.verify.engines.judge import judge
from migrator.verify.engines.result import QueryError
from tests.sql.checks import convert

ROWS = {
    "DATE": ("2024-01-01", "2023-12-31"),
    "DATETIME": ("2024-01-01 00:10:00", "2023-12-31 23:50:30"),
    "TIMESTAMP": ("2024-01-01 00:10:00", "2023-12-31 23:50:30"),
    "STRING": ("2024-01-01", "2023-12-31"),
}
EXPRESSIONS = [
    "DATE(b)",
    "CAST(b AS DATETIME)",
    "CAST(b AS TIMESTAMP)",
    "SAFE_CAST(b AS DATE)",
    "SAFE_CAST(b AS DATETIME)",
    "SAFE_CAST(b AS TIMESTAMP)",
    "CAST(TIME(b) AS STRING)",
    "EXTRACT(YEAR FROM b)",
    "EXTRACT(WEEK FROM b)",
    "FORMAT_TIMESTAMP('%F %H', b)",
    "DATE_ADD(b, INTERVAL 1 DAY)",
    "DATE_DIFF(a, b, DAY)",
    "TIMESTAMP_DIFF(a, b, HOUR)",
    "DATE_DIFF(a, b, MONTH)",
    "DATE(DATE_TRUNC(b, WEEK))",
    "DATE_TRUNC(b, MONTH)",
    "DATETIME_TRUNC(b, DAY)",
    "TIMESTAMP_TRUNC(b, HOUR)",
    "CAST(TIMESTAMP_TRUNC(b, MONTH) AS STRING)",
    "b >= '2024-01-01'",
]


def table(kind):
    a, b = ROWS[kind]
    return f"WITH t AS (SELECT CAST('{a}' AS {kind}) AS a, CAST('{b}' AS {kind}) AS b) "


def runs(reference, sql):
    try:
        return bool(reference.run(sql))
    except QueryError:
        return False


@pytest.mark.parametrize("zone", ["UTC", "Asia/Shanghai"])
@pytest.mark.parametrize("kind", ROWS)
def test_right_for_every_type(reference, standin, kind, zone):
    utc, before, after = zone == "UTC", [], []
    for number, expression in enumerate(EXPRESSIONS):
        item = f"{expression} AS c{number}"
        converted, flags = convert(f"SELECT {item} FROM t", utc=utc)
        if not flags and runs(reference, f"{table(kind)}SELECT {item} FROM t"):
            before.append(item)
            after.append(converted.removeprefix("SELECT ").removesuffix(" FROM t"))
    assert len(before) >= 7
    expected = reference.run(f"{table(kind)}SELECT {', '.join(before)} FROM t")
    rows = convert(f"{table(kind)}SELECT 1", utc=utc)[0].removesuffix("SELECT 1")
    verdict = judge(standin, expected, f"{rows}SELECT {', '.join(after)} FROM t", zone)
    assert verdict.outcome == "right", verdict
