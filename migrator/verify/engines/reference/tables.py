"""Tables and script variables for ZetaSQL, which is handed those that a query names."""

import itertools
import re
from dataclasses import dataclass
from typing import Any
from weakref import WeakValueDictionary

from zetasql.wasi._pb2.zetasql.local_service import local_service_pb2 as service

from migrator.verify.engines.reference.engine import Reference
from migrator.verify.engines.reference.values import (
    read_column,
    read_rows,
    write_type,
    write_value,
)
from migrator.verify.engines.result import Column, Result
from migrator.verify.engines.store import Table, own_names

PSEUDO_COLUMNS = ("_table_suffix", "_partitiontime", "_partitiondate", "_file_name")
_NAME = re.compile(r"bq2lh_\d+")


@dataclass(eq=False)
class _Held(Table):
    content: Any


class ReferenceStore:
    def __init__(self, reference: Reference) -> None:
        self.variables: dict[str, tuple[Column, Any]] = {}  # Each one's type and value.
        self._reference = reference
        # A table lasts as long as someone holds it.
        self._tables: WeakValueDictionary[str, _Held] = WeakValueDictionary()
        self._numbers = itertools.count(1)

    def run(self, sql: str) -> Result:
        columns, content = self._evaluate(sql)
        return Result(columns, read_rows(content, columns))

    def keep(self, sql: str) -> Table:
        columns, content = self._evaluate(sql)
        named = zip(columns, own_names([column.name for column in columns]), strict=True)
        table = self._hold([column._replace(name=name) for column, name in named], content)
        if "ARRAY" in "".join(table.types):
            self.rows_of(table)  # It refuses a NULL element, as BigQuery does.
        return table

    def load(self, rows: Result, like: Table | None = None) -> Table:
        content = service.TableContent()
        content.table_data.SetInParent()
        for values in rows.rows:
            row = content.table_data.row.add()
            for value, column in zip(values, rows.columns, strict=True):
                write_value(row.cell.add(), value, column)
        return self._hold(rows.columns, content)

    def change(self, sql: str) -> bool:
        return False

    def rows_of(self, table: Table) -> Result:
        """Give all that a table holds, pseudo-columns included."""
        return Result(table.columns, read_rows(self._tables[table.name].content, table.columns))

    def _hold(self, columns: list[Column], content: Any) -> Table:
        name = f"bq2lh_{next(self._numbers)}"
        table = self._tables[name] = _Held(name, columns, list(map(_spelled, columns)), content)
        return table

    def _evaluate(self, sql: str) -> tuple[list[Column], Any]:
        request = service.EvaluateQueryRequest(sql=sql)
        for name in set(_NAME.findall(sql)).intersection(self._tables):
            listed = request.simple_catalog.table.add(name=name)
            for column in self._tables[name].columns:
                hidden = (column.name or "").lower() in PSEUDO_COLUMNS
                write_type(
                    listed.column.add(name=column.name, is_pseudo_column=hidden).type, column
                )
            request.table_content[name].table_data.CopyFrom(self._tables[name].content.table_data)
        for name, (column, value) in self.variables.items():
            constant = request.simple_catalog.constant.add(name_path=[name])
            write_type(constant.type, column)
            write_value(constant.value, value, column)
        response = self._reference.evaluate(request)
        columns = [read_column(column.name, column.type) for column in response.prepared.columns]
        return columns, response.content


def _spelled(column: Column) -> str:
    inner = ", ".join(
        f"`{m.name}` {_spelled(m)}" if m.name else _spelled(m) for m in column.members
    )
    return f"{column.kind}<{inner}>" if column.kind in ("ARRAY", "STRUCT") else column.kind
