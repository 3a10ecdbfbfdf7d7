"""Spark as the Lakehouse, and the verdicts that rest on it."""

import pytest

from migrator.lakehouse.check import problems
from migrator.verify.engines.judge import judge
from migrator.verify.engines.result import Column, QueryError, Result
from migrator.verify.engines.standin.undocumented import UNDOCUMENTED, undocumented

ROWS = "from values ('a', 2), ('b', 1), (null, 3) t(s, n)"
# One query for each form that the stand-in would run and the Lakehouse does not document.
UNDOCUMENTED_QUERIES = {
    "WITH RECURSIVE": "with recursive t as (select 1) select * from t",
    "PIVOT or UNPIVOT": "select * from t pivot (sum(a) for b in (1))",
    "IGNORE or RESPECT NULLS": "select lag(a) ignore nulls over w",
    "STRUCT(x AS name)": "select struct(1 as a)",
    "* REPLACE": "select * replace (1 as a) from t",
    "trim(... FROM ...)": "select trim('a' from b)",
    "date_add with a unit": "select date_add(day, 1, d)",
    "dateadd without a unit": "select dateadd(d, 1)",
    "extract field": "select extract(yearofweek from d)",
    "# comment": "select 1 # one",
    "pipe syntax": "from t |> where a",
    "array_sort with a comparator": "select array_sort(a, (x, y) -> 0)",
    "BigQuery type name": "select cast(a as int64)",
    "WITHIN GROUP after a call": "select mode(a) within group (order by b)",
    "UNNEST WITH ORDINALITY": "select * from t, unnest(a) with ordinality",
    "LATERAL without VIEW": "select * from t, lateral explode(a)",
    "subquery in a join condition": "select * from a join b on x in (select 1)",
}


@pytest.mark.parametrize(
    ("selection", "value"),
    [
        ("trim('xax', 'x')", "a"),
        ("cast('11.4' as bigint)", None),
        ("cast('abc' as varchar(2))", "ab"),
        ("cast(1 as varchar), from (select 1)", "1"),
        ("1 / 0", None),
        ("'It''s'", "Its"),
        ("if(false, 1)", None),
        ("[1, 2][0]", 1),
        ("forall(filter([1], x -> false), x -> true)", None),
        ("struct('a').col1", "a"),
        ("'a1' rlike '^[[:alpha:]][[:digit:]]$'", True),
        ("date '2024-01-31' + interval (1 + 0) quarter", "2024-04-30"),
        ("json_extract_int(json '{\"a\": 1}', '$.a')", 1),
        (f"group_concat(s order by n separator '-') {ROWS}", "b-a"),
        (f"array_agg(s order by n desc) {ROWS}", ["a", "b"]),
        ("count(*) from (select [1, 2] as a) t, unnest(a) v(x)", 2),
        ("named_struct('b', x'41', 'd', [1.50], 'f', double('nan'))", ["41", ["1.50"], "NaN"]),
    ],
)
def test_behaves_as_documented(standin, selection, value):
    assert standin.run(f"select {selection}").rows == [[value]]


@pytest.mark.parametrize(
    "selection", ["safe_divide(1, 2)", "cast(1 as int64)", "[1][offset(0)]", "1 # one"]
)
def test_never_repairs_bigquery_syntax(standin, selection):
    with pytest.raises(QueryError):
        standin.run(f"select {selection}")


def test_each_query_has_its_own_zone(standin):
    sql = "select timestamp '2024-01-01 08:00:00', timestamp_ntz '2024-01-01 08:00:00'"
    hours = [
        [value[11:13] for value in standin.run(sql, zone).rows[0]]
        for zone in ("UTC", "Asia/Shanghai", "UTC")
    ]
    assert hours == [["08", "08"], ["00", "08"], ["08", "08"]]


@pytest.mark.parametrize(
    ("sql", "outcome"),
    [
        ("select upper('a') as s", "right"),
        ("select 'a' as s", "wrong"),
        ("select nope as s", "broken"),
        ("select initcap('a') as s", "undocumented"),
        ("select sm3('a') as s", "unrunnable"),
    ],
)
def test_verdicts(standin, sql, outcome):
    assert judge(standin, Result([Column("s", "STRING")], [["A"]]), sql).outcome == outcome


@pytest.mark.parametrize("form", UNDOCUMENTED)
def test_the_check_knows_all_that_the_standin_calls_undocumented(form):
    sql = UNDOCUMENTED_QUERIES[form]
    assert form in undocumented(sql)
    assert problems(sql)
