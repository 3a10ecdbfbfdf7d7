"""Runs real dbt with the real dbt-clickzetta on a connection that records in place of a server."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

from clickzetta.client import Client
from dbt.adapters.clickzetta import ClickZettaConnectionManager
from dbt.cli.main import dbtRunner

Table = tuple[Sequence[str], Sequence[Sequence[Any]]]  # Column names, and rows.
NOTHING: Table = ((), ())

# Each node gets a new connection, so none can lean on a setting that another left behind.
PROFILE = """\
recorded:
  target: recorded
  outputs:
    recorded: {type: clickzetta, workspace: ws, schema: main, reuse_connections: false}
"""
KIND = r"(table|view|dynamic table|materialized view)"
TABLE_COLUMNS = "schema_name table_name is_view is_materialized_view is_external is_dynamic"


class Statement(NamedTuple):
    node: str  # Such as `model.shop.orders`; empty for dbt's own look-ups.
    sql: str  # On one line, without comments.
    zone: str | None  # The session's time zone when it was sent, if one had been set.


class Recorder:
    """Keeps the statements that would reach the server, and the relations that they create.

    Every relation has the given columns. Queries have no rows, and data tests pass.
    """

    def __init__(self, columns: Mapping[str, str] | None = None) -> None:
        self.columns = dict(columns or {"id": "bigint"})
        self.relations: dict[str, str] = {}  # `ws.main.orders`: `table`
        self.statements: list[Statement] = []

    def dbt(self, project: Path, *arguments: str, succeeds: bool = True) -> Any:
        """Run a dbt command and give its result. `statements` then holds what it sent."""
        profiles = project / "target" / "recorded"
        profiles.mkdir(parents=True, exist_ok=True)
        (profiles / "profiles.yml").write_text(PROFILE)
        places = ["--project-dir", str(project), "--profiles-dir", str(profiles)]
        quiet = ["--log-level", "error", "--log-level-file", "none", "--no-version-check"]
        self.statements = []
        with (
            mock.patch.dict(os.environ, DO_NOT_TRACK="1", DBT_SEND_ANONYMOUS_USAGE_STATS="false"),
            mock.patch.object(ClickZettaConnectionManager, "open", staticmethod(self._open)),
        ):
            outcome = dbtRunner().invoke([*arguments, "--profile", "recorded", *places, *quiet])
        results = getattr(outcome.result, "results", [])
        assert outcome.success == succeeds, outcome.exception or [r.message for r in results]
        return outcome.result

    def sent(self, name: str) -> list[str]:
        """Give what the node of that name sent, but for its look-ups of relations and columns."""
        own = (s.sql for s in self.statements if name in s.node.split(".")[2:3])
        return [sql for sql in own if not sql.lower().startswith(("show ", "describe "))]

    def _open(self, connection: Any) -> Any:
        if connection.state != "open":
            connection.handle, connection.state = _Connection(self), "open"
        return connection

    def answer(self, sql: str) -> Table:
        sql = sql.lower().replace("`", "")
        if sql.startswith("show schemas"):
            schemas = {"main", *(name.split(".")[1] for name in self.relations)}
            return ["schema_name"], [[schema] for schema in schemas]
        if match := re.match(r"show tables in (\S+)", sql):
            return TABLE_COLUMNS.split(), self._tables(match[1])
        if match := re.match(r"(?:show columns in|describe table) (\S+)", sql):
            return ["column_name", "data_type"], list(self.describe(match[1]).items())
        if " as failures, " in sql:
            return ["failures", "should_warn", "should_error"], [[0, False, False]]
        if match := re.match(rf"create (?:or replace )?{KIND} ([\w.]+)", sql):
            self.relations[match[2]] = match[1]
        elif match := re.match(rf"drop {KIND} if exists ([\w.]+)", sql):
            self.relations.pop(match[2], None)
        elif match := re.match(r"alter table (\S+) rename to (\S+)", sql):
            self.relations[match[2]] = self.relations.pop(match[1])
        return NOTHING

    def describe(self, relation: str) -> dict[str, str]:
        return self.columns

    def _tables(self, schema: str) -> list[list[Any]]:
        flags = ("view", "materialized view", "external table", "dynamic table")
        return [
            [*name.split(".")[1:], *(kind == flag for flag in flags)]
            for name, kind in self.relations.items()
            if name.startswith(f"{schema}.")
        ]


class _Connection(Client):
    """Its own cursor too. The connector's real code takes each SET and picks the statement."""

    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.config_statements: list[str] = []
        self.settings: dict[str, str] = {}
        self.rows: Sequence[Sequence[Any]] = ()
        self.description: list[tuple[str]] | None = None
        self.rowcount = 0

    def set_config(self, sql: str) -> bool:
        key, value = sql[len("set ") :].split("=", 1)
        self.settings[key.strip()] = value.strip()
        return True

    def cursor(self) -> "_Connection":
        return self

    def execute(self, script: str, parameters: Any = None) -> None:
        names, self.rows = NOTHING
        if statement := self.pre_process_sql(script.strip().removesuffix(";") + "\n;"):
            node = re.search(r'"node_id": "([^"]+)"', script)
            sql = " ".join(re.sub(r"(?s)/\*.*?\*/|--[^\n]*|;$", "", statement).split())
            zone = self.settings.get("cz.sql.timezone")
            self.recorder.statements.append(Statement(node[1] if node else "", sql, zone))
            names, self.rows = self.recorder.answer(sql)
        self.description = [(name,) for name in names] or None

    def fetchall(self) -> Sequence[Sequence[Any]]:
        return self.rows

    def fetchmany(self, size: int) -> Sequence[Sequence[Any]]:
        return self.rows[:size]

    def close(self) -> None:
        pass
