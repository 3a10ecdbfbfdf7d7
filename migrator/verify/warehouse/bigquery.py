"""BigQuery's scripts, on ZetaSQL."""

import datetime as dt
import re
from collections.abc import Callable, Sequence

from migrator.dbt.overrides.statements import NOT_CODE
from migrator.lakehouse.outline import Outline
from migrator.verify.engines.reference.tables import ReferenceStore
from migrator.verify.engines.result import QueryError, Result
from migrator.verify.warehouse.base import NOTHING, Function, Handler, Warehouse
from migrator.verify.warehouse.text import GROUP, Parts, bare, calls, changed, inside, split

_CLOCK = re.compile(r"(?<![\w.])current_(date|datetime|time|timestamp)\b(\s*\(\s*\)|\s*\()?")


class BigQuery(Warehouse):
    store: ReferenceStore

    def __init__(self, store: ReferenceStore, database: str, now: dt.datetime) -> None:
        super().__init__(store, database, now)
        self.scripts: list[list[str]] = []  # What has been run, so that it can be run again.
        self.variations: Sequence[Callable[[str], str]] = ()  # What is done to each query.
        self.read_clock = False

    def statements(self, script: str) -> list[str]:
        """Unlike the Lakehouse's, BigQuery's block comments do not nest."""
        flat = NOT_CODE.sub(lambda m: " " if m[0].startswith("/*") else m[0], script)
        return super().statements(flat)

    def run_script(self, statements: list[str]) -> Result:
        self.scripts.append(statements)
        result = NOTHING
        try:
            for statement in statements:
                result = self.run_statement(statement)
        finally:
            self.store.variables.clear()
        return result

    def handlers(self) -> list[tuple[str, Handler]]:
        names = r"(?P<names>\w+(?:~,~\w+)*)"
        return [
            (rf"declare +{names}(?P<type>.*?)(?:\bdefault\b(?P<value>.*))?$", self._declare),
            (rf"set~(?P<names>{GROUP}|\w+)~=(?P<value>.*)", self._set),
            (r"assert\b(?P<test>.*?)(?:\bas +'+~)?$", self._assert),
            (r"begin +(?!transaction)(?P<first>\S.*)", lambda p: self.run_statement(p["first"])),
            *super().handlers(),
        ]

    def prepared(self, sql: str) -> str:
        sql = _without_iso_date_element(super().prepared(sql))
        for vary in self.variations:
            sql = vary(sql)
        return sql

    def fixed_clock(self, sql: str) -> str:
        outline, changes = Outline(sql), []
        for match in _CLOCK.finditer(outline.text):
            if match[2] or outline.before(match.start())[0] != "as":
                has_zone = match[0].endswith("(")
                changes.append((*match.span(), f"{match[1]}({self.now}{', ' if has_zone else ')'}"))
        self.read_clock |= bool(changes)
        return changed(sql, changes)

    def call(self, function: Function, arguments: list[str]) -> str:
        if len(arguments) != len(function.parameters):
            raise QueryError("A function is called with the wrong number of arguments.")
        # In two steps, so that no argument sees an earlier parameter in place of a column.
        given, named = [], []
        for number, (name, type_) in enumerate(function.parameters):
            value = arguments[number]
            typed = value if type_.lower().startswith("any") else f"CAST({value} AS {type_})"
            given.append(f"bq2lh_argument{number} AS {typed}")
            named.append(f"`{name}` AS bq2lh_argument{number}")
        return f"WITH({', '.join([*given, *named, function.body])})" if given else function.body

    def _declare(self, parts: Parts) -> None:
        value = parts["value"] or "NULL"
        result = self.query(
            f"SELECT CAST({value} AS {parts['type']})" if parts["type"] else f"SELECT {value}"
        )
        for name in split(parts["names"]):
            self.store.variables[bare(name)] = result.columns[0], result.rows[0][0]

    def _set(self, parts: Parts) -> None:
        several = parts["names"].startswith("(")
        names = inside(parts["names"]) if several else [parts["names"]]
        result = self.query(f"SELECT {parts['value']}")
        column, value = result.columns[0], result.rows[0][0]
        typed = zip(column.members, value, strict=True) if several else [(column, value)]
        self.store.variables.update(zip(map(bare, names), typed, strict=True))

    def _assert(self, parts: Parts) -> None:
        if not self.query(f"SELECT {parts['test']}").rows[0][0]:
            raise QueryError("[OUT_OF_RANGE] An ASSERT does not hold.")


def _without_iso_date_element(sql: str) -> str:
    """This build of ZetaSQL parses nothing with %F, which BigQuery reads as %Y-%m-%d."""
    outline, changes = Outline(sql), []
    for call, _ in calls(outline, r"(?:safe\.)?parse_(?:date|datetime|timestamp)"):
        if comma := outline.find_inside(re.compile(","), call.end() - 1):
            form = sql[call.end() : comma.start()]
            if "%F" in form and "%%" not in form and "(" not in form:
                changes.append((call.end(), comma.start(), form.replace("%F", "%Y-%m-%d")))
    return changed(sql, changes)
