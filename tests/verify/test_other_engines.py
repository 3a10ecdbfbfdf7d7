"""`--live` on the real connector with a fake server behind it, `--spark`, and `--emit-tests`."""

import re
from types import SimpleNamespace
from unittest import mock

import pytest
import yaml

from migrator.errors import CannotRunError
from migrator.lakehouse.functions import documented_functions
from migrator.verify.engines.result import Column, Result
from migrator.verify.request import CLOCK
from migrator.verify.warehouse.lakehouse import Lakehouse
from tests.verify.projects import converted, edit, verify

LOGIN = {
    "CLICKZETTA_SERVICE": "127.0.0.1",
    "CLICKZETTA_INSTANCE": "instance",
    "CLICKZETTA_WORKSPACE": "ws",
    "CLICKZETTA_USERNAME": "user",
    "DBT_ENV_SECRET_CLICKZETTA_PASSWORD": "hunter2-hunter2",
}
ORDERS = (
    "id,status,amount,placed_at\n1,new,2.5,2024-01-31 23:00:00\n2,it's,-0.5,2024-02-01 01:00:00\n"
)
TOTALS = """{{ config(materialized='incremental', unique_key='day') }}
select day, array_agg(status order by id) as states from {{ ref('orders') }} group by day"""


class Server:
    """Takes the jobs that the connector would post, and runs them on the stand-in."""

    def __init__(self, standin):
        from migrator.verify.engines.standin.tables import SparkStore

        self.warehouse = Lakehouse(SparkStore(standin.new_session()), "ws", CLOCK)
        self.warehouse.execute("create table mart_tests.theirs as select 1 as id")
        self.statements = []

    def submit(self, client, processed_sql, **_):
        from migrator.verify.sides.answers import driver_rows

        self.statements.append(sql := processed_sql.strip())
        self.warehouse.store.zone = client.connect_context.configs["cz.sql.timezone"]
        if sql.startswith("SHOW FUNCTIONS"):
            names = documented_functions().keys() - {"abs"}
            result = Result([Column("name", "STRING")], [[name] for name in names])
        else:
            result = self.warehouse.execute(sql)
        fields = [mock.Mock(to_column_description=lambda c=c: (c.name,)) for c in result.columns]
        return mock.Mock(schema=fields or None, reader=iter(driver_rows(result)), total_msg="ok")


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "orders.csv").write_text(ORDERS)
    folder = converted(tmp_path / "shop", {"models/totals.sql": TOTALS})
    return SimpleNamespace(folder=folder, data=tmp_path / "data")


def results(checks):
    return {check.name: check.result for check in checks}


def test_live_builds_only_in_its_schema_and_drops_only_its_own(
    shop, reference, standin, monkeypatch
):
    from clickzetta.client import Client

    server = Server(standin)
    for name, value in LOGIN.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("DBT_PROFILES_DIR", raising=False)
    monkeypatch.setattr(Client, "log_in_cz", lambda *_: "token")
    monkeypatch.setattr(
        Client, "submit_sql_job", lambda client, **job: server.submit(client, **job)
    )
    monkeypatch.setattr("requests.Session.send", mock.Mock(side_effect=AssertionError))
    found = verify(shop.folder, reference, standin, data=shop.data, live=True)
    assert results(found.models) == {"orders": "same", "totals": "same"}, found.models
    assert found.notices == ["SHOW FUNCTIONS lacks 1 of the documented functions: abs"]
    changes = [sql for sql in server.statements if not sql.startswith(("SHOW", "SELECT"))]
    own = r"(CREATE TABLE|DROP TABLE IF EXISTS|INSERT INTO|MERGE INTO) mart_tests\.bq2lh_\w+"
    assert {re.match(own, sql)[1] for sql in changes} >= {"MERGE INTO", "CREATE TABLE"}
    assert list(map(str, server.warehouse.tables)) == ["ws.mart_tests.theirs"]


def test_live_does_not_show_the_password(monkeypatch):
    from clickzetta.client import Client

    from migrator.verify.engines.live import LiveStore

    monkeypatch.setattr(Client, "log_in_cz", mock.Mock(side_effect=OSError("bad login: hunter2")))
    login = dict.fromkeys(("username", "instance", "workspace"), "other")
    with pytest.raises(CannotRunError, match=r"bad login: \*{5}$"):
        LiveStore({**login, "service": "127.0.0.1", "password": "hunter2"})


@pytest.fixture
def connect_url(standin):
    """A Spark Connect server on the loopback address, in the stand-in's own JVM."""
    context = standin.session().sparkContext
    for key, value in (("address", "127.0.0.1"), ("port", "0")):
        context._jsc.sc().conf().set(f"spark.connect.grpc.binding.{key}", value)
    loaded = context._jvm.Class.forName("org.apache.spark.sql.connect.service.SparkConnectService$")
    service = loaded.getField("MODULE$").get(None)
    service.start(context._jsc.sc())
    yield f"sc://127.0.0.1:{service.server().getPort()}"
    service.server().shutdownNow()


def test_spark_connect(shop, reference, connect_url):
    edit(shop.folder / "models/orders.sql", "100 /", "10 /")
    found = verify(shop.folder, reference, None, data=shop.data, spark=connect_url)
    assert results(found.models) == {"orders": "different", "totals": "same"}, found.models


def test_emitted_tests_pass_and_then_catch_a_fault(shop, reference, standin):
    verify(shop.folder, reference, standin, data=shop.data, emit_tests=True)
    emitted = yaml.safe_load((shop.folder / "models/bq2lh_unit_tests.yml").read_text())
    assert [row["rounded"] for row in emitted["unit_tests"][0]["expect"]["rows"]] == [3, -1]
    edit(shop.folder / "models/orders.sql", "100 /", "10 /")
    found = verify(shop.folder, reference, standin, data=shop.data, select=["test_type:unit"])
    assert results(found.tests) == {"bq2lh_orders": "failed", "bq2lh_totals": "same"}, found.tests
    assert found.models == []
