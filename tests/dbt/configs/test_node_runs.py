"""What real dbt and dbt-clickzetta send for each kind of node in a converted project."""

from datetime import datetime

import pytest

pytest.importorskip("dbt.adapters.clickzetta")

from tests.recorder import Recorder

pytestmark = pytest.mark.xdist_group("nodes")

FILES = {
    "dbt_project.yml": """\
name: shop
profile: shop
on-run-end: "delete from main.log where id = 1; delete from main.log where id = 2"
models:
  +pre-hook: "delete from main.log where id = 0"
""",
    "seeds/codes.csv": "id\n1\n",
    "models/a_table.sql": """\
{{ config(
    materialized='table',
    dataset='marts',
    post_hook=[
        "delete from {{ this }} where id = 1; delete from {{ this }} where n = ';'",
        "{{ tidy() }}",
    ],
    persist_docs={'columns': true},
    grants={'select': ['analyst', 'user:ann']},
) }}
select id from {{ ref('codes') }}""",
    "models/a_view.sql": """\
{% if execute %}{% do run_query('select current_date as today') %}{% endif %}
select id from {{ ref('a_table') }}""",
    "models/with_header.sql": """\
{% call set_sql_header(config) %}
create temp function twice(x int64) returns int64 as (x + x);
{% endcall %}
{{ config(dataset='marts') }}
select twice(id) as id from {{ ref('codes') }}""",
    "macros/tidy.sql": """\
{% macro tidy() %}
{% for id in [7, 8] %}delete from {{ this }} where id = {{ id }};{% endfor %} -- done; really
{% endmacro %}""",
    "snapshots/history.sql": """\
{% snapshot history %}
{{ config(
    target_dataset='past', unique_key=['id', 'region'], strategy='timestamp', updated_at='at',
    partition_by={'field': 'until', 'data_type': 'timestamp'},
    snapshot_meta_column_names={'dbt_valid_to': 'until'},
    dbt_valid_to_current="date '9999-12-31'",
) }}
select * from {{ source('raw', 'events') }}
{% endsnapshot %}""",
    "tests/singular.sql": "{{ config(store_failures=true) }} select * from {{ ref('a_view') }}",
    "models/schema.yml": """
sources:
  - name: raw
    tables:
      - name: events
        config: {loaded_at_field: at, freshness: {warn_after: {count: 1, period: day}}}
models:
  - name: a_table
    columns:
      - {name: id, description: It's the key, data_tests: [not_null]}
      - {name: gone, description: No longer there}
unit_tests:
  - name: passes_ids_on
    model: with_header
    given: [{input: ref('codes'), rows: [{id: 1}]}]
    expect: {rows: [{id: 2}]}
""",
}
SNAPSHOT_COLUMNS = ["dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "until"]


class Server(Recorder):
    def answer(self, sql):
        if "dbt_internal_unit_test_actual" in sql:
            return ["id", "actual_or_expected"], [[2, "actual"], [2, "expected"]]
        if "max_loaded_at" in sql:
            return ["max_loaded_at", "snapshotted_at"], [[datetime(2024, 1, 1)] * 2]
        return super().answer(sql)

    def describe(self, relation):
        names = ["id", *(SNAPSHOT_COLUMNS if "history" in relation else [])]
        staged = ["dbt_change_type", "dbt_unique_key_1"] if "history__dbt_tmp" in relation else []
        return dict.fromkeys([*names, *staged], "bigint")


@pytest.fixture(scope="module")
def project(converted_copy):
    return converted_copy(FILES)


@pytest.fixture(scope="module")
def built(project):
    server = Server()
    server.dbt(project, "build")
    return server


def test_the_pin_is_ahead_of_every_kind_of_node(built):
    sent = [s for s in built.statements if s.node and not s.sql.lower().startswith("show")]
    kinds = {statement.node.split(".")[0] for statement in sent if statement.zone == "UTC"}
    assert kinds == {"model", "seed", "snapshot", "test", "unit_test"}
    assert [statement for statement in sent if statement.zone != "UTC"] == []
    today = "date(convert_timezone('UTC', current_timestamp()))"  # No pin reaches a view's reader.
    assert built.sent("a_view")[0] == f"select {today} as today"


def test_the_pin_needs_no_statement_override(converted_copy):
    names = ["seeds/codes.csv", "snapshots/history.sql", "models/schema.yml", "tests/singular.sql"]
    plain = {f"models/{name}.sql": "select 1 as id" for name in ("a_table", "a_view")}
    files = {**plain, "models/with_header.sql": "select * from {{ ref('codes') }}"}
    project = converted_copy({**files, **{name: FILES[name] for name in names}})
    assert "macro statement" not in (project / "macros/bq2lh/session.sql").read_text()
    server = Server()
    server.dbt(project, "build")
    sent = [s for s in server.statements if s.node and not s.sql.lower().startswith("show")]
    assert len({statement.node for statement in sent}) == 8
    assert {statement.zone for statement in sent} == {"UTC"}
    server.dbt(project, "source", "freshness")
    assert [s.zone for s in server.statements if "max_loaded_at" in s.sql] == ["UTC"]


def test_every_statement_of_a_hook_runs_and_every_grant(built):
    table = "ws.main_marts.a_table"
    assert built.sent("a_table") == [
        "delete from main.log where id = 0",
        f"create table {table} as select id from ws.main.codes",
        f"grant select on TABLE {table} to ROLE analyst",
        f"grant select on TABLE {table} to USER ann",
        f"alter table {table} change column `id` comment 'It\\'s the key'",
        f"delete from {table} where id = 1",
        f"delete from {table} where n = ';'",
        f"delete from {table} where id = 7",
        f"delete from {table} where id = 8",
    ]
    ends = [s.sql[-6:] for s in built.statements if s.sql.startswith("delete from main.log")]
    assert ends[-2:] == ["id = 1", "id = 2"]


def test_a_temporary_function_is_created_before_its_model(built):
    function, view = [sql for sql in built.sent("with_header") if sql.startswith("create")][-2:]
    name = "main_marts.with_header__twice"
    assert function == f"create or replace function {name}(x bigint) returns bigint return (x + x)"
    assert f"select {name}(id) as id" in view


def test_a_snapshot_keeps_its_own_column_names(built, project):
    [create] = built.sent("history")
    assert create.startswith("create table ws.past.history as ")
    server = Server()
    server.relations.update(built.relations)
    server.dbt(project, "snapshot")
    _, merge, drop = server.sent("history")
    assert "DBT_INTERNAL_DEST.until = date '9999-12-31'" in merge
    assert "set until = DBT_INTERNAL_SOURCE.until" in merge
    assert merge.endswith("DBT_INTERNAL_SOURCE.`dbt_valid_from`, DBT_INTERNAL_SOURCE.`until`)")
    assert drop == "drop view if exists ws.`past`.`history__dbt_tmp`"
