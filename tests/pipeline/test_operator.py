"""The operator that converted DAGs get, with DuckDB behind the connector's `connect`."""

import logging
import sys
from types import SimpleNamespace

import clickzetta
import duckdb
import pytest

from tests.pipeline.repository import FIXTURE, Converted, files_under


class Connection:
    def __init__(self):
        self.database, self.sent = duckdb.connect(), []

    def cursor(self):
        return self

    def execute(self, sql):
        self.sent.append(sql)
        if not sql.startswith("set "):
            sql = sql.replace("`", '"')
            self.database.execute(
                sql.replace(" like ", " as from ") + " limit 0" * (" like " in sql)
            )

    def __getattr__(self, name):
        return getattr(self.database, name)

    def close(self):
        pass


@pytest.fixture(scope="module")
def code():
    return Converted(files_under(FIXTURE))["dags/lakehouse_operator.py"]


@pytest.fixture
def run(code, monkeypatch):
    base = type("BaseOperator", (), {"log": logging.getLogger("task")})
    monkeypatch.setitem(sys.modules, "airflow.sdk", SimpleNamespace(BaseOperator=base))
    for name in ("SERVICE", "INSTANCE", "WORKSPACE", "USERNAME"):
        monkeypatch.setenv(f"CLICKZETTA_{name}", "unused")
    monkeypatch.setenv("DBT_ENV_SECRET_CLICKZETTA_PASSWORD", "unused")
    connection, module = Connection(), {}
    monkeypatch.setattr(clickzetta, "connect", lambda **login: connection)
    exec(code, module)

    def run(**arguments):
        module["LakehouseSqlOperator"](**arguments).execute({})
        return connection

    return run


def test_a_script_runs_one_statement_at_a_time_in_utc(run):
    sent = run(sql=["-- a;\nselect ';'; /* b */ select 2;\n-- end", "select 3"]).sent
    assert sent == ["set cz.sql.timezone = UTC", "select ';'", "select 2", "select 3"]


def test_a_destination_is_written_as_its_disposition_says(run):
    def rows(sql, disposition):
        database = run(sql=sql, destination="t", write_disposition=disposition).database
        return database.execute("select a, b from t order by a").fetchall()

    assert rows("select 1 as a, 2 as b", "WRITE_EMPTY") == [(1, 2)]
    with pytest.raises(ValueError, match="already holds rows"):
        rows("select 1 as a, 2 as b", "WRITE_EMPTY")
    assert rows("select 4 as b, 3 as a", "WRITE_APPEND") == [(1, 2), (3, 4)]
    with pytest.raises(duckdb.Error):
        rows("select nothing", "WRITE_TRUNCATE")
    assert rows("select * from t where a > 1", "WRITE_TRUNCATE") == [(3, 4)]


@pytest.mark.parametrize("sql", ["select 1, 0", "select null", "select 1 where false"])
def test_a_check_fails_on_a_false_value_or_no_row(run, sql):
    run(sql="select 1, true", check=True)
    with pytest.raises(ValueError, match="check failed"):
        run(sql=sql, check=True)
