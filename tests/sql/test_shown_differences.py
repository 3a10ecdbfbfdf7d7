"""Rare differences are flagged or mended where the query shows them, and not on every use."""

import pytest

from migrator.sql.world import World
from tests.sql.checks import convert, flagged, unchanged

SHOWN = [
    ("rounding", "round(x, -2)", "round(x, 2), round(rand(), -2)"),
    ("numeric-product", "cast(x as numeric) * 1e18", "cast(x as numeric) / 1e18"),
    ("format", "format('%.2f', 1e20)", "format('%.2f', 1e9)"),
    ("format", "format('%.2f', ieee_divide(a, b) * 2)", "format('%.2f', ieee_divide(a, 4))"),
    ("nan-order", "min(ieee_divide(a, b))", "max(ieee_divide(a, b))"),
    ("nan-order", "rank() over (order by corr(a, b))", "rank() over (order by a), corr(a, b)"),
    ("json-value", "json_value(j, '$.a') = '1.50'", "json_value(j, '$.a') = '1.5'"),
    (
        "json-value",
        """json_value('{"a": [1.50, 2]}', '$.a[0]')""",
        """json_value('{"a": [1.50, 2]}', '$.a[1]')""",
    ),
    (
        "json-query",
        """json_query('{"a": {"b": 1e2}}', '$.a')""",
        """cast(json_query('{"a": 1e2}', '$.a') as float64)""",
    ),
    (
        "cast-type-name",
        "cast((1, 2 / 3) as struct<int64, int64>)",
        "cast((1, 2) as struct<string, int64>)",
    ),
    ("date-operator", "timestamp((d - n))", "date(y - 1, 1, 1)"),
    ("date-operator", "coalesce(d + n, current_date())", "coalesce(d + n, x)"),
    ("date-operator", "order_date + 1", "order_date_id + 1"),
    ("date-operator", "due_date - grace_days", "due_date - order_date"),
]


class Tables(World):
    def is_written(self, tag):
        return tag.name == "ref"


@pytest.mark.parametrize(("rule", "shown", "near_miss"), SHOWN)
def test_flagged_only_where_shown(rule, shown, near_miss):
    flagged(f"select {shown} from t", "review", rule)
    assert convert(f"select {near_miss} from t")[1] == []


@pytest.mark.parametrize(
    "value",
    ["round(0.125e0, 2)", "round(8.345e0, 2)", "x > 0, 'nan'", "x - 2147483648"],
)
def test_near_misses_stay(value):
    unchanged(f"select {value} from t")


def test_a_stored_array_is_never_null():
    sql = "select a is null, ifnull(a, ['a']), b is null, a[offset(0)], array_reverse(a) from "
    converted, flags = convert(sql + "{{ ref('m') }}", world=Tables())
    assert "coalesce(a, array()) is null, ifnull(coalesce(a, array()), ['a']), b is" in converted
    assert not flags
    assert "coalesce" not in convert(sql + "{{ source('s', 't') }}", world=Tables())[0]


def test_a_view_in_a_script_is_not_reached_by_the_zone_pin():
    flagged("create view d.v as select date(ts) as day from d.t", "review", "ddl")
    unchanged("create view d.v as select ts from d.t")
