"""dbt-clickzetta's adapter, on a connection to a local warehouse."""

from collections.abc import Sequence
from typing import Any

from dbt.adapters.clickzetta import ClickZettaAdapter, ClickZettaConnectionManager
from dbt.adapters.contracts.connection import ConnectionState

from migrator.verify.engines.result import Column, NotModelledError, Result
from migrator.verify.sides.answers import driver_rows, names_of
from migrator.verify.warehouse.lakehouse import Lakehouse
from migrator.verify.warehouse.tables import Name

_STAGED_SEED = Name("", "", "bq2lh_seed")


class _Cursor:
    """It is its own connection too."""

    def __init__(self, warehouse: Lakehouse) -> None:
        self._warehouse = warehouse
        self._rows: list[tuple[Any, ...]] = []
        self.description: list[tuple[str]] | None = None
        self.rowcount = 0

    def cursor(self) -> "_Cursor":
        return self

    def execute(self, sql: str, parameters: Any = None) -> None:
        result = self._warehouse.execute(sql)
        self.description = [(name,) for name in names_of(result)] or None
        self._rows = driver_rows(result)

    def fetchall(self) -> Sequence[tuple[Any, ...]]:
        return self._rows

    def fetchmany(self, size: int) -> Sequence[tuple[Any, ...]]:
        return self._rows[:size]

    def close(self) -> None: ...


class _Connections(ClickZettaConnectionManager):
    warehouse: Lakehouse

    def open(self, connection: Any) -> Any:
        connection.handle, connection.state = _Cursor(self.warehouse), ConnectionState.OPEN
        return connection


class LocalLakehouse(ClickZettaAdapter):
    ConnectionManager = _Connections

    def submit_python_job(self, *_: Any) -> Any:
        raise NotModelledError("Python models are not run.")

    def seed_load(self, relation: str, table: Any) -> None:
        """The real one uploads each value as text, for COPY INTO to cast. Empty text is NULL."""
        columns = [Column(f"c{index}", "STRING") for index in range(len(table.column_names))]
        rows = [[None if v is None else str(v) or None for v in row] for row in table.rows]
        warehouse = self.connections.warehouse
        warehouse.put(_STAGED_SEED, warehouse.store.load(Result(columns, rows)))
        self.execute(f"INSERT INTO {relation} SELECT * FROM {_STAGED_SEED}")
