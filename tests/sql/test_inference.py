"""Inferred types, held against the types that ZetaSQL gives."""

import json
from pathlib import Path

import pytest

from migrator.errors import UnreadableError
from migrator.sql.derived import row_type
from migrator.sql.query import plain_query
from migrator.sql.type_names import read_type, write_type

CASES = Path(__file__).parent.parent / "differential" / "cases.jsonl"


def result_types(sql):
    query = plain_query(sql)
    return row_type(query.scope.of_query(query.statements[-1].body)).fields


def test_the_real_type_is_never_ruled_out_and_is_nearly_always_found():
    found = total = 0
    for case in map(json.loads, CASES.read_text(encoding="utf-8").splitlines()):
        try:
            fields = result_types(case["sql"])
        except UnreadableError:
            continue
        for (name, inferred), real in zip(fields or (), case["types"], strict=False):
            assert not name or not inferred.kinds or inferred.may(read_type(real).kind), case["id"]
            found += inferred.kind is not None
        total += len(case["types"])
    assert found / total > 0.95


@pytest.mark.parametrize(
    ("sql", "kinds"),
    [
        ("select x as v from t where format_timestamp('%F', x) = ''", "DATE DATETIME TIMESTAMP"),
        ("with c as (select * from t) select x as v from c where x like 'a%'", "BYTES STRING"),
        ("select x as v from t where x = 'paid'", "STRING"),
        ("select coalesce(x, 0) as v from t", "BIGNUMERIC FLOAT64 INT64 NUMERIC"),
        ("select coalesce(x, '2024-01-01') as v from t", "DATE DATETIME STRING TIME TIMESTAMP"),
        ("select a.x as v from t a, u b where unix_seconds(a.x) > b.x", "TIMESTAMP"),
        ("select x / 2 as v from (select 1 as x)", "FLOAT64"),
        ("select d + 1 as v from unnest([date '2024-01-01']) d", "DATE"),
        ("select 1 as v union all select numeric '1.5'", "NUMERIC"),
    ],
)
def test_use_narrows_a_type(sql, kinds):
    assert sorted(result_types(sql)[0][1].kinds) == kinds.split()


def test_a_use_of_another_table_says_nothing():
    ((_, type_),) = result_types("select a.x from t a, u b where lower(b.x) = ''")
    assert type_.may("DATE")
    assert type_.untyped == "t.x"


@pytest.mark.parametrize(
    ("bigquery", "lakehouse"),
    [
        ("INT64", "bigint"),
        ("integer", "bigint"),
        ("STRING(10)", "varchar"),
        ("NUMERIC", "decimal(38,9)"),
        ("NUMERIC(5)", "decimal(5,0)"),
        ("DATETIME", "timestamp_ntz"),
        (
            "ARRAY<STRUCT<a STRING, date NUMERIC(9, 2)>>",
            "array<struct<a:string, date:decimal(9,2)>>",
        ),
        ("GEOGRAPHY", None),
    ],
)
def test_type_names(bigquery, lakehouse):
    assert write_type(read_type(bigquery), "varchar") == lakehouse
