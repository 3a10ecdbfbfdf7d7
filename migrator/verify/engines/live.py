"""A real Lakehouse, on which tables are made only in one schema, under names of this run's own."""

import itertools
import re
import secrets
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from clickzetta.client import Client
from clickzetta.dbapi.connection import Connection

from migrator.errors import CannotRunError
from migrator.lakehouse.functions import documented_functions
from migrator.verify.engines.literals import select_rows
from migrator.verify.engines.result import Column, QueryError, Result, plain_value
from migrator.verify.engines.store import Table
from migrator.verify.warehouse.text import split

SUFFIX = "_tests"
_LOGIN = ("username", "password", "instance", "workspace", "vcluster", "service", "schema")
_ROWS_AT_ONCE = 200
_KINDS = {
    "TINYINT": "BYTE",
    "SMALLINT": "SHORT",
    "INT": "INTEGER",
    "BIGINT": "LONG",
    "TIMESTAMP_LTZ": "TIMESTAMP",
    "JSON": "VARIANT",
}


class LiveStore:
    def __init__(self, login: Mapping[str, Any]) -> None:
        self.zone = "UTC"
        login = {"vcluster": "default", "schema": "public", **login}
        self._schema = f"{login['schema']}{SUFFIX}"
        if not re.fullmatch(r"\w+", self._schema):
            raise CannotRunError(f"{self._schema} cannot be the name of a schema.")
        self._password = str(login.get("password") or "")
        self._prefix = f"{self._schema}.bq2lh_{secrets.token_hex(4)}_"
        self._numbers = itertools.count(1)
        self._made: list[str] = []
        try:
            self._connection = Connection(client=Client(**{key: login.get(key) for key in _LOGIN}))
            schemas = {str(row[0]).lower() for row in self._send("SHOW SCHEMAS")}
            self._made_schema = self._schema.lower() not in schemas
            if self._made_schema:
                self._send(f"CREATE SCHEMA {self._schema}")
        except Exception as error:  # The connector's errors share no narrower base class.
            raise CannotRunError(
                f"The Lakehouse cannot be used: {self._told(error)[:200]}"
            ) from None

    def missing_functions(self) -> list[str]:
        """List the functions that the vendor documents and this server does not show."""
        shown = {str(cell).lower() for row in self._send("SHOW FUNCTIONS") for cell in row}
        return sorted(documented_functions().keys() - shown)

    def run(self, sql: str) -> Result:
        table = self.keep(sql)
        rows = self._send(f"SELECT * FROM {table.name}")
        return Result(table.columns, [list(map(plain_value, row, table.columns)) for row in rows])

    def keep(self, sql: str) -> Table:
        name = f"{self._prefix}{next(self._numbers)}"
        self._made.append(name)
        self._send(f"CREATE TABLE {name} AS {sql}")
        listed = self._send(f"SHOW COLUMNS IN {name}", "column_name", "data_type")
        types = [re.sub(r"(?i) not null", "", type_) for _, type_ in listed]
        return Table(
            name, [_column(row[0], t) for row, t in zip(listed, types, strict=True)], types
        )

    def load(self, rows: Result, like: Table | None = None) -> Table:
        types, zone, self.zone = like.types if like else (), self.zone, "UTC"
        try:
            table = self.keep(select_rows(Result(rows.columns, []), types))
            for start in range(0, len(rows.rows), _ROWS_AT_ONCE):
                some = Result(rows.columns, rows.rows[start : start + _ROWS_AT_ONCE])
                self._send(f"INSERT INTO {table.name} {select_rows(some, types)}")
        finally:
            self.zone = zone
        return table

    def change(self, sql: str) -> bool:
        self._send(sql)
        return True

    def close(self) -> list[str]:
        """Drop what this run made, and name what could not be dropped."""
        left = []
        for name in self._made:
            try:
                self._send(f"DROP TABLE IF EXISTS {name}")
            except QueryError:
                left.append(name)
        with suppress(QueryError):
            # Dropping a schema takes its tables with it, and another run may have some there.
            if self._made_schema and not self._send(f"SHOW TABLES IN {self._schema}"):
                self._send(f"DROP SCHEMA {self._schema}")
        self._connection.close()
        return left

    def _send(self, sql: str, *wanted: str) -> list[Any]:
        try:
            cursor = self._connection.cursor()
            cursor.execute(f"set cz.sql.timezone = {self.zone};\n{sql}\n;")
            rows = cursor.fetchall() if cursor.description else []
            names = [column[0] for column in cursor.description or ()]
            return [[row[names.index(name)] for name in wanted] or row for row in rows]
        except Exception as error:
            raise QueryError(self._told(error)) from None

    def _told(self, error: Exception) -> str:
        text = " ".join(str(error).split())
        return text.replace(self._password, "*****") if self._password else text


def _column(name: str | None, type_: str) -> Column:
    head, _, inner = type_.strip().partition("<")
    kind = re.split(r"[\s(]", head)[0].upper()
    if kind == "ARRAY":
        return Column(name, kind, (_column(None, inner[:-1]),))
    if kind == "STRUCT":
        fields = (field.split(":", 1) for field in split(inner[:-1]))
        return Column(name, kind, tuple(_column(key.strip("` "), text) for key, text in fields))
    return Column(name, _KINDS.get(kind, kind))
