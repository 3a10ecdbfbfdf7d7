"""Casts and numbers over unknown types and Jinja, which the rules' examples cannot show."""

from pathlib import Path

import pytest
import yaml

from migrator.settings import Settings
from migrator.sql.rules.text_forms import any_as_text
from tests.sql.checks import convert, converts, flagged, unchanged

CASES = yaml.safe_load(Path(__file__).with_name("numbers.yml").read_text(encoding="utf-8"))
SCALARS = [
    ("12345678901", "12345678901L"),
    ("TRUE", "true"),
    ("'1.50 E'", "'1.50 E'"),
    ("100.0", "100D"),
    ("-0.0", "-0.0D"),
    ("12345678.9", "12345678.9D"),
    ("0.1 + 0.2", "0.1D + 0.2D"),
    ("-1.5e-7", "-1.5e-7"),
    ("1e20", "1e20"),
    ("CAST('-inf' AS FLOAT64)", "double('-Infinity')"),
    ("CAST('nan' AS FLOAT64)", "double('NaN')"),
    ("CAST(NULL AS FLOAT64)", "double(null)"),
    ("NUMERIC '100'", "cast(100 as decimal(38,9))"),
    ("NUMERIC '0'", "cast(0 as decimal(38,9))"),
    ("NUMERIC '1e-9'", "cast(0.000000001 as decimal(38,9))"),
    ("DATE '2024-02-29'", "date '2024-02-29'"),
    ("DATETIME '2024-02-29 23:00:00.12'", "timestamp_ntz '2024-02-29 23:00:00.12'"),
    ("TIMESTAMP '2024-02-29 23:00:00'", "timestamp '2024-02-29 23:00:00+00:00'"),
]


def query(value):
    return f"select {value} from t"


def decimals_aside(sql):
    """Leave out the doubt that all arithmetic on an untyped column gets; `test_flags` has it."""
    converted, notes = convert(sql)
    return converted, [n for n in notes if not (n.untyped and "decimals" in n.message)]


@pytest.mark.parametrize(("before", "after"), CASES["converts"].items())
def test_converts(before, after):
    assert decimals_aside(query(before)) == (query(after), [])


@pytest.mark.parametrize("value", CASES["unchanged"])
def test_near_misses_stay(value):
    assert decimals_aside(query(value)) == (query(value), [])


@pytest.mark.parametrize(("before", "level", "rule", "after"), CASES["flagged"])
def test_flags(before, level, rule, after):
    assert flagged(query(before), level, rule) == query(after)


def test_an_untyped_cast_names_its_column():
    _, notes = convert("select safe_cast(price as int64) from orders")
    assert [note.untyped for note in notes] == ["orders.price"]


def test_the_string_type_is_a_setting():
    unchanged("select cast(1 as string)", settings=Settings(string_type="string"))


def test_a_literal_keeps_a_unions_numeric_type():
    converts(
        "select 1.5 as a union all select cast(1 as numeric) union all select 2.5",
        "select 1.5 as a union all select cast(1 as decimal(38,9)) union all select 2.5",
    )


def test_a_literal_in_a_numeric_array_stays_exact():
    sql, _ = convert("select array<numeric>[1.5, -0.3]")
    assert "1.5, -0.3" in sql


def test_a_sum_over_a_union_that_jinja_begins():
    sql = "with u as ({{ body }} union all select 1 as n) select n - m from u"
    assert decimals_aside(sql) == (sql, [])


@pytest.mark.parametrize("zone", ["UTC", "Asia/Shanghai"])
def test_any_scalar_reads_as_on_bigquery(reference, standin, zone):
    expected = reference.run("SELECT " + ", ".join(f"CAST({v} AS STRING)" for v, _ in SCALARS))
    actual = standin.run("select " + ", ".join(any_as_text(v) for _, v in SCALARS), zone)
    assert actual.rows == expected.rows


@pytest.mark.parametrize("zone", ["UTC", "Asia/Shanghai"])
@pytest.mark.parametrize(
    ("value", "text"),
    [
        ("date '2024-02-29'", "2024-02-29"),
        ("timestamp_ntz '2024-02-29 23:00:00'", "2024-02-29 23:00:00"),
        ("timestamp '2024-02-29 23:00:00.5+00:00'", "2024-02-29 23:00:00.500+00"),
    ],
)
def test_one_text_form_serves_dates_and_both_timestamps(standin, value, text, zone):
    sql, notes = convert("select cast(d as string), last_day(d) from t", utc=zone == "UTC")
    assert not [note for note in notes if note.rule == "cast-to-text"]
    assert standin.run(f"with t as (select {value} as d) {sql}", zone).rows[0][0] == text
