"""Aggregates, windows, names, statements and the shape of queries."""

from pathlib import Path

import pytest
import yaml

from migrator.sql.rules.queries.wording import ORDERS
from migrator.verify.engines.trial import Query
from tests.sql.checks import convert, converts, flagged, unchanged

CASES = yaml.safe_load(Path(__file__).with_name("queries.yml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES["converted"], ids=lambda case: case["before"][:60])
def test_converted(case):
    converts(case["before"], case["after"])


@pytest.mark.parametrize("sql", CASES["unchanged"])
def test_unchanged(sql):
    unchanged(sql)


@pytest.mark.parametrize("case", CASES["flagged"], ids=lambda case: case["sql"][:60])
def test_flagged(case):
    flagged(case["sql"], case["level"], case["rule"])


@pytest.mark.parametrize(
    ("sql", "named"),
    [("from t |> where a", "pipe syntax"), ("select a from t where b = @day", "@parameters")],
)
def test_syntax_with_no_counterpart_is_named(sql, named):
    result, (note,) = convert(sql)
    assert (result, note.level) == (sql, "manual")
    assert named in note.message


def test_a_view_keeps_the_nulls_of_its_arrays():
    sql = "select a, array_agg(b) as bs from t group by a"
    converts(sql, "select a, flatten(array_agg(array(b))) as bs from t group by a", utc=False)


def test_a_project_that_drops_out_takes_its_tag_along():
    sql = "select a from `{{ var('project') }}.{{ var('dataset') }}.t`"
    converts(sql, "select a from {{ var('dataset') }}.t", table_name=lambda parts: parts[-2:])


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT * FROM orders PIVOT (SUM(qty) AS n, MAX(id) AS id FOR status IN ('paid', 'open'))",
        "SELECT * FROM orders UNPIVOT (amount FOR measure IN (id, qty))",
        "SELECT LOWER(status) AS buyer, COUNT(*) AS id FROM orders GROUP BY buyer HAVING id > 1",
        "SELECT * FROM orders QUALIFY ROW_NUMBER() OVER (PARTITION BY buyer ORDER BY id) = 1",
        "SELECT r.* FROM (SELECT ARRAY_AGG(o ORDER BY id DESC LIMIT 1)[OFFSET(0)] AS r "
        "FROM orders AS o GROUP BY buyer)",
    ],
)
def test_a_table_of_unknown_columns_gives_the_same_rows(bench, sql):
    result, notes = convert(sql)
    trial = bench.trial(Query("unknown columns", ORDERS + sql), (ORDERS + result, []))
    assert (notes, trial.outcome) == ([], "right"), trial


def test_quantiles_are_values_of_the_group(standin):
    sql = "SELECT APPROX_QUANTILES(qty, 2), APPROX_QUANTILES(qty, 4)[OFFSET(3)] FROM orders"
    result = flagged(ORDERS + sql, "review", "approximate-quantiles")
    assert standin.run(result, "UTC").rows == [[[1, 2, 5], 3]]


def test_an_array_that_is_read_outside_its_block_keeps_its_nulls():
    sql = "{% set q %}select ARRAY as bs from t group by a{% endset %}select bs[1] from ({{ q }})"
    converts(
        sql.replace("ARRAY", "array_agg(b)"), sql.replace("ARRAY", "flatten(array_agg(array(b)))")
    )
