"""Real dbt and dbt-clickzetta build converted models three times, with DuckDB for a server.

The expected rows are those that dbt-bigquery's statements leave, worked out by hand.
"""

import re
from typing import NamedTuple

import pytest

duckdb = pytest.importorskip("duckdb")
pytest.importorskip("dbt.adapters.clickzetta")

import sqlglot  # noqa: E402

from migrator.lakehouse.check import problems  # noqa: E402
from tests.recorder import NOTHING, Recorder  # noqa: E402

pytestmark = pytest.mark.xdist_group("incremental")

# id, when, score, note
FIRST = [
    (1, "2024-01-01 10:00:00", 5, "old"),
    (2, "2024-01-01 11:30:00", 15, "old"),
    (3, "2024-01-02 00:00:00", 25, "old"),
    (4, "2024-02-01 23:59:59", 17, "old"),
    (5, None, None, "old"),
]
SECOND = [
    (1, "2024-01-01 10:45:00", 19, "new"),
    (6, "2024-03-01 08:00:00", 45, "new"),
    (7, None, None, "new"),
]
SELECT = "select id, day, ts, score, note from {{ source('raw', 'events') }}"
KEPT_NULL_AND_NEW = "5old 1new 6new 7new"


class Case(NamedTuple):
    config: str
    second_run: str  # Each row's id and note.
    query: str = SELECT


def overwrite(field, kind, more="", config=""):
    partition = f"{{'field': '{field}', 'data_type': '{kind}'{more}}}"
    return f"incremental_strategy='insert_overwrite', partition_by={partition}{config}"


CASES = {
    "merged": Case("unique_key='id'", "1new 2old 3old 4old 5old 6new 7new"),
    "composite": Case("unique_key=['id', 'day']", "1new 2old 3old 4old 5old 6new 7new"),
    "some_columns": Case(
        "unique_key='id', merge_exclude_columns=['note']", "1old 2old 3old 4old 5old 6new 7new"
    ),
    "predicate": Case(
        "unique_key='id', incremental_predicates=['DBT_INTERNAL_DEST.id = 3 or 1 = 0', '1 = 1']",
        "1old 1new 2old 3old 4old 5old 6new 7new",
    ),
    "keyless": Case(
        "incremental_predicates=['DBT_INTERNAL_DEST.id > 99']",
        "1old 1new 2old 3old 4old 5old 6new 7new",
    ),
    "by_date": Case(overwrite("day", "date"), f"3old 4old {KEPT_NULL_AND_NEW}"),
    "by_hour": Case(
        overwrite("ts", "timestamp", ", 'granularity': 'hour'"),
        f"2old 3old 4old {KEPT_NULL_AND_NEW}",
    ),
    "by_day": Case(overwrite("ts", "TIMESTAMP"), f"3old 4old {KEPT_NULL_AND_NEW}"),
    "by_month": Case(
        overwrite("day", "date", ", 'granularity': 'month'"), f"4old {KEPT_NULL_AND_NEW}"
    ),
    "by_year": Case(overwrite("ts", "timestamp", ", 'granularity': 'year'"), KEPT_NULL_AND_NEW),
    "by_range": Case(
        overwrite("score", "int64", ", 'range': {'start': 6, 'end': 96, 'interval': 10}"),
        f"1old 2old {KEPT_NULL_AND_NEW}",
    ),
    "listed": Case(
        overwrite("day", "date", config=""", partitions=["'2024-01-02'", "date '2024-03-01'"]"""),
        f"1old 2old 4old {KEPT_NULL_AND_NEW}",
    ),
    "copied": Case(
        overwrite(
            "day",
            "date",
            ", 'copy_partitions': true",
            """, partitions=["'2024-01-02'", "'2024-03-01'"]""",
        ),
        "1old 2old 4old 5old 6new",
    ),
    "latest": Case(
        overwrite("day", "date"),
        "1old 2old 3old 4old 5old 6new",
        SELECT + " {% if is_incremental() %} where day >= _dbt_max_partition {% endif %}",
    ),
    "grown": Case(
        "unique_key='id', on_schema_change='append_new_columns'",
        "1new 2old 3old 4old 5old 6new 7new",
        "select id, day, ts, {{ '1 as added' if is_incremental() else 'score' }}, note "
        "from {{ source('raw', 'events') }}",
    ),
    "underscored": Case(
        "unique_key='id'",
        "1new 2old 3old 4old 5old 6new 7new",
        "select id, note as __note from {{ source('raw', 'events') }}",
    ),
}
BATCHED = (
    "{{ config(materialized='incremental', incremental_strategy='microbatch', event_time='ts', "
    "batch_size='month', begin='2024-01-01', "
    "partition_by={'field': 'ts', 'data_type': 'timestamp', 'granularity': 'month'}) }}\n"
)
FILES = {
    **{
        f"models/{name}.sql": f"{{{{ config(materialized='incremental', {c.config}) }}}}\n{c.query}"
        for name, c in CASES.items()
    },
    "models/batched.sql": BATCHED + SELECT,
    "models/built.sql": "{{ config(**daily('day')) }}\n" + SELECT,
    "macros/daily.sql": "{% macro daily(field) %}{{ return({'materialized': 'incremental', "
    "'incremental_strategy': 'insert_overwrite', 'partition_by': {'field': field}}) }}"
    "{% endmacro %}",
    "models/plain.sql": "{{ config(materialized='table', partition_by={'field': 'day'}) }}\n"
    + SELECT,
    "models/long_history.sql": "{{ config(materialized='table', partition_by={'field': 'day'}) }}\n"
    "select day, 0 as id, '' as note from {{ source('raw', 'calendar') }}",
    "models/copy_of.sql": "{{ config(materialized='copy', copy_materialization='incremental') }}\n"
    "{{ ref('plain') }} {{ ref('plain') }}",
    "models/promised.sql": "{{ config(materialized='table') }}\nselect 'a' as note, 1 as id",
    "models/schema.yml": """
sources:
  - name: raw
    schema: main
    tables: [{name: events, config: {event_time: ts}}, {name: calendar}]
models:
  - name: promised
    config: {contract: {enforced: true}}
    columns: [{name: id, data_type: int64}, {name: note, data_type: string}]
""",
}
TYPES = {
    "varchar": "string",
    "integer": "int not null",
    "timestamp with time zone": "timestamp_ltz",
    "timestamp": "timestamp_ntz",
}


class DuckServer(Recorder):
    """Runs each statement as well. Partitions change no result, so DuckDB is not told of them."""

    def __init__(self):
        super().__init__()
        self.duck = duckdb.connect(config={"autoinstall_known_extensions": False})
        self.duck.execute("attach ':memory:' as ws; use ws; set TimeZone = 'UTC'")
        self.duck.execute(
            "create table calendar as select date '2000-01-01' + range::int as day from range(2100)"
        )

    def load(self, rows):
        self.duck.execute(
            "create or replace table events "
            "(id bigint, ts timestamptz, score bigint, note text, day date as (ts::date))"
        )
        self.duck.executemany("insert into events values (?, ?, ?, ?)", rows)

    def answer(self, sql):
        if sql.lower().startswith(("show ", "create schema")):
            return super().answer(sql)
        plain = re.sub(r"partitioned by \(\S+\)|(?<=rename to )ws\.main\.", "", sql)
        plain = re.sub(r"add columns \( (\w+ \w+).*", r"add column \1", plain)
        cursor = self.duck.execute(sqlglot.transpile(plain, "spark", "duckdb")[0])
        if sql.startswith("select"):
            return [column[0] for column in cursor.description], cursor.fetchall()
        super().answer(sql)
        return NOTHING

    def describe(self, relation):
        rows = self.duck.execute(f"describe {relation}").fetchall()
        return {name: TYPES.get(kind.lower(), kind.lower()) for name, kind, *_ in rows}

    def rows(self, table):
        note = "__note" if table == "underscored" else "note"
        return sorted(
            row for (row,) in self.duck.sql(f"select id || {note} from {table}").fetchall()
        )


class Run(NamedTuple):
    rows: dict
    columns: dict
    sent: dict
    statements: list
    relations: set


@pytest.fixture(scope="module")
def project(converted_copy):
    return converted_copy(FILES)


@pytest.fixture(scope="module")
def server():
    return DuckServer()


@pytest.fixture(scope="module")
def runs(project, server):
    names = [path[7:-4] for path in FILES if re.fullmatch(r"models/\w+\.sql", path)]

    def run(rows, *flags):
        server.load(rows)
        window = ["--event-time-start", "2024-01-01", "--event-time-end", "2024-04-01"]
        server.dbt(project, "run", *window, *flags)
        return Run(
            {name: server.rows(name) for name in names},
            {name: server.describe(name) for name in names},
            {name: server.sent(name) for name in names},
            server.statements,
            {name.split(".")[2] for name in server.relations} - set(names),
        )

    return run(FIRST), run(SECOND), run(SECOND, "--full-refresh")


def rows(text):
    return sorted(text.split())


@pytest.mark.parametrize("name", CASES)
def test_each_strategy_leaves_bigquerys_rows(runs, name):
    first, second, refreshed = (run.rows[name] for run in runs)
    assert first == rows("1old 2old 3old 4old 5old")
    assert second == rows(CASES[name].second_run)
    assert refreshed == rows("1new 6new 7new")


def test_microbatch_replaces_the_batches_that_have_rows(runs):
    expected = ["1old 2old 3old 4old", "1new 4old 6new", "1new 6new"]
    assert [run.rows["batched"] for run in runs] == [rows(text) for text in expected]


def test_a_config_that_a_macro_builds_is_honoured(runs):
    assert runs[1].rows["built"] == runs[1].rows["by_date"]


def test_copy_appends(runs):
    assert runs[1].rows["copy_of"] == sorted((runs[0].rows["plain"] + runs[1].rows["plain"]) * 2)


def test_partitioned_tables_keep_their_columns_in_order(runs):
    for run in runs:
        for name in ("plain", "by_hour", "by_month", "by_range", "batched"):
            assert list(run.columns[name]) == ["id", "day", "ts", "score", "note"]


def test_schema_changes(runs):
    assert list(runs[1].columns["grown"]) == ["id", "day", "ts", "score", "note", "added"]
    assert "added" not in runs[2].columns["grown"]


def test_a_contract_gives_order_and_types(runs):
    assert list(runs[0].columns["promised"].items()) == [("id", "bigint"), ("note", "string")]


@pytest.mark.parametrize(
    ("name", "clause"),
    [
        ("plain", "days(`day`)"),
        ("by_hour", "hours(`ts`)"),
        ("by_month", "months(`day`)"),
        ("long_history", "months(`day`)"),
    ],
)
def test_partitions_fit_in_one_job(runs, name, clause):
    assert any(sql.endswith(f"partitioned by ({clause})") for sql in runs[0].sent[name])


def outline(statements):
    return [re.match(r"[a-z ]+?(?= ws\.)|select", sql)[0] for sql in statements]


def test_the_statements_of_each_run(runs):
    stage, unstage = "create table", "drop table if exists"
    fill = ["select", "create table", "insert into", unstage]
    assert [outline(run.sent["merged"]) for run in runs] == [
        ["create table"],
        [stage, "merge into", unstage],
        [stage, "drop table if exists", "alter table"],
    ]
    assert [outline(run.sent["by_month"]) for run in runs] == [
        [stage, *fill],
        [stage, "merge into", unstage],
        [stage, "drop table if exists", *fill],
    ]


def test_every_statement_is_pinned_and_documented_and_leaves_nothing_behind(runs):
    for run in runs:
        sent = [s for s in run.statements if s.node and not s.sql.lower().startswith("show")]
        assert {statement.zone for statement in sent} == {"UTC"}
        assert [(s.sql, problems(s.sql)) for s in sent if problems(s.sql)] == []
        assert run.relations == set()


def test_failures_lose_nothing(runs, project, server):
    failing = SELECT + " where no_such_column"
    (project / "models/merged.sql").write_text("{{ config(materialized='incremental') }}" + failing)
    (project / "models/promised.sql").write_text(
        "{{ config(materialized='view') }} select 1.5 as id, 2 as extra"
    )
    select = ["--select", "merged", "promised"]
    results = server.dbt(project, "run", "--full-refresh", *select, succeeds=False)
    assert server.rows("merged") == rows("1new 6new 7new")
    faults = "extra is not in the contract; id is decimal(2,1), not bigint; note is missing"
    assert any(faults in result.message for result in results)
