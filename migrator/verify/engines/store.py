"""What an engine must do to hold a warehouse's tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from migrator.verify.engines.result import Column, Result


@dataclass(eq=False)
class Table:
    """Rows that an engine holds."""

    name: str  # As that engine's SQL names it.
    columns: list[Column]
    types: list[str]  # Each column's, as that engine's SQL spells it.

    @property
    def names(self) -> list[str]:
        return [column.name or "" for column in self.columns]


def own_names(names: Sequence[str | None]) -> list[str]:
    """Name the columns that have no name, or another's, as in the query of an INSERT."""
    found: dict[str, str] = {}
    for index, name in enumerate(names):
        own = name if name and name.lower() not in found else f"f{index}_"
        found[own.lower()] = own
    return list(found.values())


class Store(Protocol):
    """Each method raises QueryError if the engine refuses."""

    def run(self, sql: str) -> Result: ...

    def keep(self, sql: str) -> Table:
        """Make a table of a query's rows."""

    def load(self, rows: Result, like: Table | None = None) -> Table:
        """Make a table of rows that have BigQuery's types. `like` has the types to give them."""

    def change(self, sql: str) -> bool:
        """Run an INSERT, UPDATE, DELETE or MERGE in place, or say that this engine cannot."""


class LakehouseStore(Store, Protocol):
    zone: str  # The session's time zone.
