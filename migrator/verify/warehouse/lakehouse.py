"""The Lakehouse's sessions and catalogue statements, as dbt's adapter uses them."""

import re

from migrator.dbt.overrides.statements import PIN
from migrator.lakehouse.outline import Outline
from migrator.verify.engines.result import Column, Result
from migrator.verify.engines.store import LakehouseStore, Table
from migrator.verify.warehouse.base import NOTHING, Function, Handler, Warehouse
from migrator.verify.warehouse.text import NAME, Parts, bare, changed, read

DEFAULT_ZONE = "Asia/Shanghai"
_CLOCK = re.compile(
    r"(?<![\w.])(?:(current_date|current_timestamp|localtimestamp)\b(\s*\(\s*\))?"
    r"|(now|curdate|unix_timestamp)\s*\(\s*\))"
)
_FROM_NOW = {
    "current_date": "to_date({})",
    "curdate": "to_date({})",
    "localtimestamp": "cast({} AS timestamp_ntz)",
    "unix_timestamp": "unix_timestamp({})",
}
_TABLE_COLUMNS = "schema_name table_name is_view is_materialized_view is_external is_dynamic"
_TYPE_NAMES = {"variant": "json", "void": "string"}


class Lakehouse(Warehouse):
    store: LakehouseStore
    pin = f"{PIN};"

    def reconnect(self) -> None:
        super().reconnect()
        self.store.zone = DEFAULT_ZONE

    def run_script(self, statements: list[str]) -> Result:
        """The connector takes each SET, sends the first other statement, and drops the rest."""
        for statement in statements:
            setting = read(r"set +(?P<key>[\w.]+)~=(?P<value>.*)", statement)
            if setting is None:
                return self.run_statement(statement)
            if setting["key"].lower() == "cz.sql.timezone":
                self.store.zone = setting["value"].strip("'\"")
        return NOTHING

    def handlers(self) -> list[tuple[str, Handler]]:
        return [
            (r"show +schemas", self._schemas),
            (rf"show +tables +in +(?P<schema>{NAME})(?: +like +(?P<like>'+))?", self._tables),
            (
                rf"(?:show +columns +in|desc(?:ribe)?(?: +table| +extended)*) +(?P<name>{NAME})",
                self._columns,
            ),
            (r"show +(?:streams|grants)", lambda parts: _listing("name", [])),
            *super().handlers(),
        ]

    def keep(self, sql: str, kind: str = "") -> Table:
        if kind not in ("view", "dynamic"):
            return super().keep(sql)
        # Whoever reads a view, and whatever refreshes a dynamic table, is out of the pin's reach.
        pinned, self.store.zone = self.store.zone, DEFAULT_ZONE
        try:
            return super().keep(sql)
        finally:
            self.store.zone = pinned

    def fixed_clock(self, sql: str) -> str:
        outline = Outline(sql)
        changes = [
            (*match.span(), _FROM_NOW.get(match[1] or match[3], "{}").format(self.now))
            for match in _CLOCK.finditer(outline.text)
            if "(" in match[0] or outline.before(match.start())[0] != "as"
        ]
        return changed(sql, changes)

    def call(self, function: Function, arguments: list[str]) -> str:
        values = {
            name: f"CAST({value} AS {type_})"
            for (name, type_), value in zip(function.parameters, arguments, strict=False)
        }
        words = re.finditer(r"(?<![\w.])\w+\b(?!\s*\()", Outline(function.body).text)
        named = ((word, bare(function.body[slice(*word.span())])) for word in words)
        return changed(function.body, [(*w.span(), values[n]) for w, n in named if n in values])

    def _schemas(self, parts: Parts) -> Result:
        return _listing("schema_name", [[name] for name in {name.schema for name in self.tables}])

    def _tables(self, parts: Parts) -> Result:
        schema, like = (
            self.tables.name(f"{parts['schema']}.t")[:2],
            parts["like"].strip("'").lower(),
        )
        kinds = self.tables.kinds
        found = [name for name in self.tables if name[:2] == schema and like in ("", name.table)]
        rows = [[*n[1:], kinds[n] == "view", False, False, kinds[n] == "dynamic"] for n in found]
        return _listing(_TABLE_COLUMNS, rows)

    def _columns(self, parts: Parts) -> Result:
        table = self.tables[self.tables.need(parts["name"])]
        pairs = zip(table.names, table.types, strict=True)
        # The Lakehouse keeps names in lower case.
        rows: list[list[object]] = [[name.lower(), _TYPE_NAMES.get(t, t)] for name, t in pairs]
        return _listing("column_name data_type", rows)


def _listing(names: str, rows: list[list[object]]) -> Result:
    return Result([Column(name, "STRING") for name in names.split()], rows)
