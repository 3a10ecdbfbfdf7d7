"""Statements that change tables, on engines that cannot."""

from pathlib import Path

import pytest
import yaml

from migrator.verify.checks.rows import unmatched
from migrator.verify.engines.literals import select_rows
from migrator.verify.engines.reference.tables import ReferenceStore
from migrator.verify.engines.result import Column, QueryError, Result
from migrator.verify.request import CLOCK
from migrator.verify.warehouse.bigquery import BigQuery
from migrator.verify.warehouse.lakehouse import Lakehouse
from migrator.verify.warehouse.variations import with_ties_broken_by_chance

CASES = yaml.safe_load(Path(__file__).with_name("statements.yml").read_text())
COLUMNS = [Column("id", "INT64"), Column("v", "STRING")]
TABLES = {"s.t": [[1, "a"], [2, "b"], [None, "n"]], "s.new": [[2, "B"], [3, "C"], [None, "N"]]}
EVERY_TYPE = """
    SELECT -9223372036854775807 AS i, 0.1 AS f, NUMERIC '-1.000000005' AS n, TRUE AS b,
        'Zoë \\\\ \\'\\n' AS s, b'\\x00\\xff' AS y, DATE '1969-12-31' AS d,
        TIME '07:05:09.120' AS t,
        DATETIME '2024-02-29 23:59:59.999999' AS dt, TIMESTAMP '1969-12-31 23:00:00.5' AS ts,
        JSON '{"a": [1, null]}' AS j, [STRUCT(1 AS k, ['x'] AS more)] AS nested,
        ARRAY<DATE>[] AS none, CAST(NULL AS STRUCT<a INT64>) AS nothing
"""


@pytest.fixture(scope="module")
def stores(reference, standin):
    from migrator.verify.engines.standin.tables import SparkStore

    return {"bigquery": ReferenceStore(reference), "lakehouse": SparkStore(standin.new_session())}


@pytest.fixture(scope="module")
def tables(stores):
    return {
        side: {name: store.load(Result(COLUMNS, rows)) for name, rows in TABLES.items()}
        for side, store in stores.items()
    }


@pytest.mark.parametrize(
    ("name", "side"),
    [(n, s) for n, c in CASES.items() for s in ("bigquery", "lakehouse") if c.get("only", s) == s],
)
def test_statement(name, side, stores, tables):
    case = CASES[name]
    warehouse = {"bigquery": BigQuery, "lakehouse": Lakehouse}[side](stores[side], "db", CLOCK)
    warehouse.reconnect()
    for table, held in tables[side].items():
        warehouse.put(warehouse.tables.name(table), held)
    if "error" in case:
        with pytest.raises(QueryError, match=case["error"]):
            warehouse.execute(case["script"])
        return
    for script in case["script"] if isinstance(case["script"], list) else [case["script"]]:
        warehouse.execute(script)
    rows = warehouse.execute("select * from s.t").rows
    assert sorted(rows, key=str) == sorted(case["rows"], key=str)


def test_every_type_reaches_each_engine_unchanged(stores):
    rows, spark = stores["bigquery"].run(EVERY_TYPE), stores["lakehouse"]
    assert rows.rows[0][7] == "07:05:09.120"
    for store in stores.values():
        table = store.load(rows)
        assert not unmatched(rows, store.run(f"SELECT * FROM {table.name}"))
    assert table.types[8:10] == ["timestamp_ntz", "timestamp"]
    spark.zone = "UTC"
    assert not unmatched(rows, spark.run(select_rows(rows)))


@pytest.mark.parametrize(
    ("sql", "varies"),
    [
        ("SELECT v, ROW_NUMBER() OVER (ORDER BY k) FROM t", True),
        ("SELECT v FROM t GROUP BY v ORDER BY COUNT(*) LIMIT 1", True),
        ("SELECT STRING_AGG(v), ANY_VALUE(v) FROM t", True),
        ("SELECT v, ROW_NUMBER() OVER (ORDER BY v) FROM t", False),
        ("SELECT v, RANK() OVER (ORDER BY k), COUNT(*) OVER (ORDER BY k) FROM t", False),
        ("SELECT ARRAY_AGG(v ORDER BY v LIMIT 2) FROM t", False),
    ],
)
def test_only_ties_are_broken_by_chance(sql, varies, reference):
    sql = f"WITH t AS (SELECT 1 AS k, v FROM UNNEST(SPLIT('abcdef', '')) AS v) {sql}"
    results = {str(sorted(reference.run(with_ties_broken_by_chance(sql)).rows)) for _ in range(20)}
    assert (results != {str(sorted(reference.run(sql).rows))}) == varies
