"""Data files, the discovery of columns, and generated rows."""

import datetime as dt
from decimal import Decimal

import pyarrow as pa
import pytest
from pyarrow import parquet

from migrator.errors import CannotRunError
from migrator.verify.engines.reference.tables import ReferenceStore
from migrator.verify.inputs.discover import Discovery
from migrator.verify.inputs.files import DataFolder
from migrator.verify.inputs.generate import Generator
from migrator.verify.inputs.repair import Repair
from migrator.verify.inputs.shapes import Shape
from migrator.verify.request import CLOCK
from migrator.verify.warehouse.bigquery import BigQuery

CSV = 'Id,Name,At,Price\n1,"Zoë, Z",12/1/10 8:26,2.5\n2,,1/2/99 0:05,3\n3,cut'
ROWS = [
    [1, "Zoë, Z", "2010-12-01 08:26:00.000000", 2.5],
    [2, None, "1999-01-02 00:05:00.000000", 3.0],
    [3, "cut", None, None],
]


def read(folder, file, content, types=None):
    (folder / file).parent.mkdir(exist_ok=True)
    (folder / file).write_bytes(content.encode() if isinstance(content, str) else content)
    return DataFolder(folder).read(["shop.orders", "orders"], types or {})


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("orders.csv", CSV),
        ("shop/orders.csv", "\ufeff" + CSV.replace("\n", "\r\n") + "\r\n\r\n"),
        ("Shop.Orders.CSV", CSV.replace("\n", "\r")),
        ("orders.csv", CSV.replace(",", ";").replace("Zoë;", "Zoë,")),
    ],
)
def test_a_csv_as_people_save_it(tmp_path, file, text):
    rows = read(tmp_path, file, text)
    assert [column.kind for column in rows.columns] == ["INT64", "STRING", "TIMESTAMP", "FLOAT64"]
    assert rows.rows == ROWS


def test_declared_types_come_before_the_looks_of_a_value(tmp_path):
    types = {"ID": "STRING", "at": "TIMESTAMP", "tags": "ARRAY<STRUCT<k INT64>>"}
    text = 'id,at,tags\n007,2024-01-01 01:00:00+02,"[{""K"": 1}]"'
    assert read(tmp_path, "orders.csv", text, types).rows == [
        ["007", "2023-12-31 23:00:00.000000", [[1]]]
    ]


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("orders.csv", "id\n1\n1.5", "row 2 of orders.csv, id is not of type INT64"),
        ("orders.csv", "id\n1,2", "more fields than the header"),
        ("orders.csv", "id,ID\n1,2", "a name of its own"),
        ("orders.csv", "", "needs a header"),
        ("orders.csv", "n\né".encode("latin-1"), "not UTF-8"),
        ("orders.parquet", "id\n1", "cannot be read as Parquet"),
        ("orders.txt", "id\n1", "holds no .csv or .parquet"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, file, content, message):
    with pytest.raises(CannotRunError, match=message):
        read(tmp_path, file, content, {"id": "INT64"})


def test_parquet_brings_its_types(tmp_path):
    table = pa.table({"at": [CLOCK], "n": [Decimal("1.50")], "l": [[{"d": dt.date(2024, 2, 29)}]]})
    parquet.write_table(table, tmp_path / "orders.parquet")
    rows = DataFolder(tmp_path).read(["orders"], {})
    assert [c.type for c in rows.columns] == ["TIMESTAMP", "NUMERIC", "ARRAY<STRUCT<d DATE>>"]
    assert rows.rows == [["2024-03-31 20:30:15.000000", "1.50", [["2024-02-29"]]]]


def generated(reference, *models, seed=0):
    """Work out the tables of schema `raw` from models `s.m0`, `s.m1`, and build those on them."""
    warehouse, shapes = BigQuery(ReferenceStore(reference), "db", CLOCK), {}
    named = [(warehouse.tables.name(f"s.m{n}"), sql) for n, sql in enumerate(models)]
    discovery = Discovery(
        warehouse.tables.name,
        lambda name, _: (
            shapes.setdefault(name, Shape(name.table)) if name.schema == "raw" else None
        ),
    )
    discovery.read(named)
    Repair(warehouse, shapes, discovery.hints()).run(named)
    for name, shape in shapes.items():
        generator = Generator(discovery.hints(name), {}, CLOCK, f"{seed} {name.table}")
        warehouse.put(name, warehouse.store.load(generator.rows(shape.columns())))
    for name, sql in named:
        warehouse.put(name, warehouse.keep(sql))
    types = {f"{n.table}.{c.name}": c.type for n, s in shapes.items() for c in s.columns()}
    return types, warehouse.read(named[-1][0]).rows


def test_nested_columns_are_found_through_stars_and_filled_with_the_keys_asked_for(reference):
    types, rows = generated(
        reference,
        "WITH e AS (SELECT * FROM raw.events) SELECT * FROM e WHERE device.category = 'tablet'",
        """SELECT DATE_TRUNC(DATE(TIMESTAMP_MICROS(at_us)), MONTH) AS month,
            (SELECT value.int_value FROM UNNEST(params) WHERE key = 'session') AS session
        FROM s.m0""",
    )
    assert types["events.device"] == "STRUCT<category STRING>"
    assert types["events.at_us"] == "INT64"
    assert {"key STRING", "value STRUCT<int_value INT64>"} == set(
        types["events.params"][13:-2].split(", ")
    )
    assert len(types) == 3
    assert any(month == "2024-03-01" and session for month, session in rows)


def test_rows_pass_renamed_filters_and_joins_on_two_keys(reference):
    _, rows = generated(
        reference,
        "SELECT shop, buyer AS who, LOWER(state) AS status, mail FROM raw.orders",
        """SELECT o.who FROM s.m0 o JOIN raw.people p ON o.who = p.code AND o.shop = p.shop
        WHERE o.status IN ('shipped') AND o.mail LIKE '%@corp.example' AND p.age > 70""",
    )
    assert len(rows) >= 2


def test_a_guess_that_zetasql_refuses_is_changed(reference):
    types, _ = generated(
        reference,
        "SELECT flag AS wanted, a.n AS x FROM raw.t",
        "SELECT CASE WHEN wanted THEN 1 END AS w, x + 1 AS y FROM s.m0",
    )
    assert types == {"t.flag": "BOOL", "t.a": "STRUCT<n INT64>"}


def test_rows_have_edge_values_and_follow_the_seed(reference):
    model = "SELECT ROUND(x, 5) AS x, UPPER(s) AS s, DATE_ADD(d, INTERVAL 0 DAY) AS d FROM raw.t"
    _, rows = generated(reference, model)
    numbers, texts, days = map(set, zip(*rows, strict=True))
    assert {None, -2.5, 0.5} <= numbers
    assert {"", "ZOË ÅNGSTRÖM"} <= texts
    assert {"2024-02-29", "2024-01-07"} <= days
    assert rows == generated(reference, model)[1] != generated(reference, model, seed=1)[1]
