"""Runs a build of the original again: on fewer rows, or with its ties broken by chance."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from migrator.verify.engines.result import QueryError, Result
from migrator.verify.engines.store import Table
from migrator.verify.warehouse.bigquery import BigQuery
from migrator.verify.warehouse.tables import Name
from migrator.verify.warehouse.variations import with_ties_broken_by_chance

MOST_TRIALS = 150
RERUNS = 20  # A tie of two rows then goes unseen once in a million times.

Variation = Callable[[str], str]


class Replay:
    """Made before a build, it holds the tables as they were, and notes the scripts that run."""

    def __init__(self, warehouse: BigQuery) -> None:
        self._warehouse = warehouse
        self._before = dict(warehouse.tables)
        self._scripts = warehouse.scripts = list[list[str]]()
        warehouse.read_clock = False

    def inputs(self) -> list[Name]:
        """Name the tables that the build read, and that were there before it."""
        statements = (sql for script in self._scripts for sql in script)
        named = {name for sql in statements for name in self._warehouse.tables.mentioned(sql)}
        return sorted(named & self._before.keys())

    def undo(self) -> None:
        self._warehouse.tables.restore(self._before)

    def accepted_rows(self) -> dict[Name, Result]:
        """Give what is left of the inputs that must lose rows for the build to succeed."""
        whole = self._input_rows()
        kept: dict[Name, list[list[Any]]] = {name: [] for name in whole}
        tables = {name: self._load(rows, []) for name, rows in whole.items()}
        trials = iter(range(MOST_TRIALS))

        def fits(name: Name, rows: list[list[Any]]) -> bool:
            if next(trials, None) is None:
                return False
            table = self._load(whole[name], kept[name] + rows)
            try:
                self._run({**tables, name: table})
            except QueryError:
                return False
            tables[name] = table
            kept[name] += rows
            return True

        for name, rows in whole.items():
            _add_what_fits(rows.rows, partial(fits, name))
        fewer = (name for name, rows in whole.items() if len(kept[name]) < len(rows.rows))
        return {name: Result(whole[name].columns, kept[name]) for name in fewer}

    def result(self, name: Name, *variations: Variation) -> Result:
        return self._warehouse.store.rows_of(self._run({}, variations)[name])

    def other_results(self, name: Name, *variations: Variation) -> Iterator[Result]:
        """Give results that BigQuery might give just as well."""
        inputs, shuffler = self._input_rows(), random.Random(0)
        for _ in range(RERUNS):
            tables = {
                table: self._load(rows, shuffler.sample(rows.rows, len(rows.rows)))
                for table, rows in inputs.items()
            }
            # ZetaSQL refuses a random key in some places.
            for tried in ((*variations, with_ties_broken_by_chance), variations):
                with suppress(QueryError):
                    yield self._warehouse.store.rows_of(self._run(tables, tried)[name])
                    break

    def _input_rows(self) -> dict[Name, Result]:
        return {name: self._warehouse.store.rows_of(self._before[name]) for name in self.inputs()}

    def _load(self, like: Result, rows: list[list[Any]]) -> Table:
        return self._warehouse.store.load(Result(like.columns, rows))

    def _run(
        self, tables: Mapping[Name, Table], variations: Sequence[Variation] = ()
    ) -> dict[Name, Table]:
        warehouse = self._warehouse
        now = dict(warehouse.tables)
        warehouse.tables.restore({**self._before, **tables})
        warehouse.scripts, warehouse.variations = [], variations
        try:
            for script in self._scripts:
                warehouse.run_script(script)
            return dict(warehouse.tables)
        finally:
            warehouse.variations = ()
            warehouse.tables.restore(now)


def _add_what_fits(rows: list[list[Any]], fits: Callable[[list[list[Any]]], bool]) -> None:
    if rows and not fits(rows) and len(rows) > 1:
        _add_what_fits(rows[: len(rows) // 2], fits)
        _add_what_fits(rows[len(rows) // 2 :], fits)
