"""One project with a model for each verdict, converted, edited by hand, and verified once."""

import socket
from types import SimpleNamespace
from unittest import mock

import pytest

from tests.verify.projects import contents, converted, edit, verify

KEYED = "{{ config(materialized='incremental', unique_key='day') }}"
DAILY = """
select day, sum(rounded) as total from {{ ref('orders') }} where day is not null
{% if is_incremental() %} and day >= '2021-01-01' {% endif %} group by day
"""
FILES = {
    "seeds/codes.csv": "code,since,rate\nnew,2024-01-31 23:00:00,0.5\nold,,2\n",
    "models/faulty.sql": """
        select id, extract(dayofweek from day) as weekday from {{ ref('orders') }}""",
    "models/after_faulty.sql": "select weekday, count(*) as n from {{ ref('faulty') }} group by 1",
    "models/ties.sql": """
        select status, row_number() over (order by 1 = 1) as n,
            string_agg(cast(id as string)) as ids
        from {{ ref('orders') }} group by status""",
    "models/halves.sql": "select id, round(amount, 2) as r from {{ source('raw', 'orders') }}",
    "models/nothing.sql": "select id from {{ ref('orders') }} where id != id",
    "models/places.sql": "select st_geogpoint(id, id) as point from {{ ref('orders') }}",
    "models/hashed.sql": "select farm_fingerprint(status) as key from {{ ref('orders') }}",
    "models/broken.sql": "select id from {{ ref('orders') }}",
    "models/clock.sql": """{{ config(materialized='view') }}
        select current_date() as today, '{{ modules.datetime.datetime.now() }}' as at_compile""",
    "models/by_name.sql": """
        select o.id, c.rate from mart.orders o join {{ ref('codes') }} c on o.status = c.code""",
    "models/introspective.sql": """
        {% set found = run_query('select count(*) from ' ~ ref('codes')) %}
        select {{ found.rows[0][0] if execute }} as codes
        {% for column in adapter.get_columns_in_relation(ref('codes')) %}
            , {{ column.name }}
        {% endfor %},
            {{ dbt.datediff("'2024-01-31'", "'2024-02-01'", 'month') }} as months
        from {{ ref('codes') }}""",
    "models/merged.sql": KEYED + DAILY,
    "models/merged_wrongly.sql": KEYED + DAILY,
    "models/overwritten.sql": "{{ config(materialized='incremental', "
    "partition_by={'field': 'day'}, incremental_strategy='insert_overwrite') }}" + DAILY,
    "tests/no_sevens.sql": "select id from {{ ref('orders') }} where id = 7 and id != 7",
    "tests/arithmetic.sql": "select 1 as n from (select 1 as x) where x + 1 != 3",
    "models/tests.yml": """
models:
  - name: orders
    columns: [{name: id, data_tests: [unique]}]
unit_tests:
  - name: rounds_half_away
    model: orders
    given: [{input: "source('raw', 'orders')", rows: [{id: 1, status: new, amount: 2.5}]}]
    expect: {rows: [{id: 1, rounded: 3}]}
""",
}


@pytest.fixture(scope="module")
def run(tmp_path_factory, reference, standin):
    from dbt.adapters.bigquery import credentials

    folder = converted(tmp_path_factory.mktemp("shop"), FILES)
    edit(folder / "models/faulty.sql", "dayofweek(day)", "weekday(day)")
    edit(folder / "models/broken.sql", "select id", "select idd")
    edit(folder / "models/merged_wrongly.sql", ", unique_key='day'", "")
    edit(folder / "tests/no_sevens.sql", "id = 7 and id != 7", "id is not null")
    before, hosts, connect = contents(folder), set(), socket.socket.connect

    def only_to_spark(sock, address):
        hosts.add(address[0])
        assert address[0] == "127.0.0.1"
        connect(sock, address)

    with (
        mock.patch.object(credentials, "default", return_value=(None, "found")) as look_up,
        mock.patch("dbt.adapters.bigquery.connections.create_bigquery_client") as client,
        mock.patch.object(socket.socket, "connect", only_to_spark),
    ):
        found = verify(folder, reference, standin)
        reached = look_up.call_count + client.call_count
        # The control: dbt-bigquery's own reading of this profile does reach the mock.
        credentials.BigQueryCredentials.from_dict({"method": "oauth", "schema": "mart"})
        credentials._create_bigquery_defaults.cache_clear()
    return SimpleNamespace(
        checks={check.name: check for check in found.checks},
        found=found,
        untouched=contents(folder) == before,
        reached=(reached, look_up.call_count, hosts - {"127.0.0.1"}),
    )


@pytest.mark.parametrize(
    ("name", "result", "reason"),
    [
        ("codes", "same", ""),
        ("orders", "same", ""),
        ("faulty", "different", "differ in weekday"),
        ("after_faulty", "same", ""),
        ("ties", "same", "order"),
        ("halves", "same", "just below a half"),
        ("nothing", "skipped", "no rows"),
        ("places", "skipped", "The original cannot be run here"),
        ("hashed", "skipped", "manual work"),
        ("broken", "different", "Only the original runs"),
        ("clock", "same", ""),
        ("by_name", "same", ""),
        ("introspective", "same", ""),
        ("merged", "same", ""),
        ("overwritten", "same", ""),
        ("merged_wrongly", "different", "The first run agrees; the second"),
        ("unique_orders_id", "same", "So does the original"),
        ("no_sevens", "different", "the original passes"),
        ("arithmetic", "failed", "So does the original"),
        ("rounds_half_away", "same", "passes"),
    ],
)
def test_verdict(run, name, result, reason):
    check = run.checks[name]
    assert check.result == result, check.reason
    assert reason in check.reason


def test_a_difference_names_its_rows_and_rules(run):
    check = run.checks["faulty"]
    assert check.columns == ["id", "weekday"]
    assert check.examples[0].expected != check.examples[0].actual
    assert check.path == "models/faulty.sql"
    assert check.rules
    assert not run.found.passed


def test_only_the_rows_that_bigquery_refuses_are_left_out(run):
    (orders,) = run.found.inputs
    assert orders.origin == "unit tests and generated"
    assert orders.rows / 2 < run.checks["orders"].rows < orders.rows


def test_no_credentials_are_sought_and_no_connection_is_opened(run):
    assert run.reached == (0, 1, set())


def test_the_project_is_not_written_to(run):
    assert run.untouched


def test_the_adapter_does_not_inherit_the_code_that_connects():
    from dbt.adapters.bigquery import BigQueryConnectionManager, BigQueryCredentials

    from migrator.verify.sides.bigquery import LocalBigQuery, NoCredentials

    assert not issubclass(LocalBigQuery.ConnectionManager, BigQueryConnectionManager)
    assert not issubclass(NoCredentials, BigQueryCredentials)
