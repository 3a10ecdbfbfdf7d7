"""Catalogs in each form that people export them in."""

import json

import pytest

from migrator.errors import CannotRunError
from tests.dbt.repository import Repository

HEADER = ["table_catalog", "table_schema", "table_name", "column_name", "ordinal_position"]
HEADER += ["data_type"]
ROWS = [
    ["p", "raw", "orders", "buyer", "2", "STRUCT<id INT64, é STRING>"],
    ["p", "raw", "orders", "id", "1", "INT64"],
    ["p", "other", "orders", "id", "1", "STRING"],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
TYPES = [("id", "INT64"), ("buyer", "STRUCT<id INT64, é STRING>")]
SOURCES = {
    "models/s.yml": "sources: [{name: s, schema: raw, tables: [{name: o, identifier: orders}]}]",
    "models/orders.sql": "select * from {{ source('s', 'o') }}",
}


def delimited(separator, header=HEADER, end="\n"):
    return end.join(separator.join(f'"{cell}"' for cell in row) for row in [header, *ROWS])


def dbt_catalog(id_type):
    columns = [("buyer", TYPES[1][1], 2), ("buyer.id", "INT64", 3), ("id", id_type, 1)]
    table = {
        "metadata": {"database": "p", "schema": "raw", "name": "orders"},
        "columns": {c[0]: dict(zip(("name", "type", "index"), c, strict=True)) for c in columns},
    }
    return json.dumps({"nodes": {}, "sources": {"source.shop.s.o": table}})


@pytest.mark.parametrize(
    "text",
    [
        delimited(","),
        "\ufeff" + delimited(";", [name.upper() for name in HEADER], "\r\n"),
        delimited("\t"),
        json.dumps(RECORDS, indent=2),
        "\n".join(map(json.dumps, RECORDS)),
        dbt_catalog("INT64"),
    ],
    ids=["csv", "spreadsheet", "tsv", "json", "jsonl", "dbt"],
)
def test_every_form_gives_the_same_columns(text, tmp_path):
    (tmp_path / "c").write_bytes(text.encode())
    project = Repository(SOURCES, tmp_path / "c").project
    types, complete = project.columns(project.source("s", "o"))
    assert (list(types.items()), complete) == (TYPES, True)
    assert project.table_columns(["p", "raw", "orders"]).types == types
    assert project.columns(project.ref("orders")).types == {}, "A model is not its source."


@pytest.mark.parametrize(
    ("id_type", "taken"), [("INT64", True), ("bigint", False), ("string", False)]
)
def test_the_catalog_in_target_is_taken_unless_it_is_the_lakehouses(id_type, taken):
    project = Repository({**SOURCES, "target/catalog.json": dbt_catalog(id_type)}).project
    assert project.columns(project.source("s", "o")).complete is taken


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"table_name,column_name\na,b", "Row 1 of this catalog has no data_type"),
        (b"table_name,column_name,data_type\na,b,NUMERIC(1,2)", "line 2 has more fields"),
        (b"table_name,column_name,data_type\na,b", "no data_type"),
        (b'{"nodes": ', "malformed"),
        (b"[1]", "neither"),
        (b"", "no columns"),
        ("table_name".encode("utf-16"), "not UTF-8"),
        (dbt_catalog("bigint").encode(), "describes the Lakehouse"),
    ],
    ids=range(8),
)
def test_a_bad_catalog_is_refused(data, cause, tmp_path):
    (tmp_path / "c").write_bytes(data)
    with pytest.raises(CannotRunError, match=cause):
        Repository(SOURCES, tmp_path / "c")


def test_an_export_with_no_positions_is_not_taken_for_the_whole_table(tmp_path):
    rows = "table_schema,table_name,column_name,data_type\nraw,orders,a,DATE\nRAW,orders,b,DATE"
    (tmp_path / "c").write_text(rows)
    project = Repository(SOURCES, tmp_path / "c").project
    assert project.columns(project.source("s", "o")) == ({"a": "DATE"}, False)
