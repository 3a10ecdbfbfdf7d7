"""Builds a model, snapshot or seed on both sides, and leaves the expected rows for its readers."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from migrator.lakehouse.check import problems
from migrator.sql.types import DAYS
from migrator.verify.checks.failures import blame, brief
from migrator.verify.checks.replay import Replay
from migrator.verify.checks.verdict import judge
from migrator.verify.conversion import Conversion
from migrator.verify.engines.compare import column_difference
from migrator.verify.engines.result import QueryError, Result
from migrator.verify.engines.store import Table
from migrator.verify.inputs.supply import Supply
from migrator.verify.pair import Pair
from migrator.verify.results import DIFFERENT, SAME, SKIPPED, Check
from migrator.verify.sides.side import Node
from migrator.verify.warehouse.tables import Name
from migrator.verify.warehouse.variations import with_halves_as_written

MOST_GENERATED_ROWS = 300  # That are passed on, so that joins do not multiply without end.
FEW_ROWS = 3
_DATA_ERRORS = ("[OUT_OF_RANGE]", "NULL element", "[RESOURCE_EXHAUSTED]")
_ATTEMPTS = 3
_HALVES = (
    "Spark rounds a float just below a half, such as 2.675, up and BigQuery down; the Lakehouse "
    "does not say which it does."
)


class Built(NamedTuple):
    """The original's build, while its inputs are still in place."""

    rows: Result
    replay: Replay


class ModelChecks:
    def __init__(
        self,
        pair: Pair,
        conversion: Conversion,
        supply: Supply,
        on_expected: Callable[[Node, Built], None],
    ) -> None:
        self._pair, self._conversion = pair, conversion
        self._supply, self._on_expected = supply, on_expected

    def run(self, node: Node, compare: bool) -> Check:
        """Without `compare`, only the original is built, for the sake of its readers."""
        pair, twin = self._pair, self._pair.twin(node)
        name = pair.original.name_of(node)
        check = Check(node.name, path=pair.path_of(node))
        if twin:
            pair.twins.setdefault(name, []).insert(0, pair.converted.name_of(twin))
        try:
            built, table, exact = self._first_run(check, node, compare)
        except QueryError as error:
            check.result, check.reason = SKIPPED, self._why_not(node, error)
            self._adopt(node)
            return check
        if compare and check.result == SAME and built and _is_incremental(node):
            self._second_run(check, node, built.rows, table)
        if built:
            self._pass_on(name, built.rows, table, exact, like=check.result != DIFFERENT)
        return check

    def _first_run(
        self, check: Check, node: Node, compare: bool
    ) -> tuple[Built | None, Table | None, bool]:
        pair, name = self._pair, self._pair.original.name_of(node)
        with pair.lending():
            built = self._expected(node)
            if built and len(built.rows.rows) < FEW_ROWS:
                built = self._on_other_rows(node, built)
            if built is None:
                self._compare_effects(check, node)
                return None, None, False
            check.rows = len(built.rows.rows)
            if pair.generated.intersection(built.replay.inputs()):
                pair.generated.add(name)
            if not compare:
                return built, None, False
            exact = self._compare(check, node, built)
            if check.result == SAME and not check.rows:
                check.result, check.reason = SKIPPED, "It gives no rows on either side."
            if check.result == SAME:
                self._on_expected(node, built)
                self._note_undocumented(check, node)
            return built, pair.converted_table(name), exact

    def _on_other_rows(self, node: Node, built: Built) -> Built | None:
        """Few generated rows got through, so try rows that are made for this model alone."""
        pair, made_up = self._pair, sorted(self._pair.generated.intersection(built.replay.inputs()))
        if not made_up:
            return built
        put_back = pair.saved()
        with suppress(QueryError):
            built.replay.undo()
            self._supply.generate_for(node.compiled_code, made_up)
            if (other := self._expected(node)) and len(other.rows.rows) > len(built.rows.rows):
                return other
        put_back()
        return built

    def _compare_effects(self, check: Check, node: Node) -> None:
        """Run a script that leaves no table of its own name. Its readers see what it did."""
        check.result, check.reason = SKIPPED, "It ran on both sides, but makes no table to compare."
        try:
            if twin := self._pair.twin(node):
                self._pair.converted.build(twin)
        except QueryError as error:
            blame(check, error, node, self._pair, self._conversion)

    def _expected(self, node: Node) -> Built | None:
        """Build the original. Generated rows that BigQuery refuses are left out on both sides."""
        pair, name = self._pair, self._pair.original.name_of(node)
        for attempt in range(1, _ATTEMPTS + 1):
            replay = Replay(pair.original.warehouse)
            try:
                pair.original.build(node)
                break
            except QueryError as error:
                replay.undo()
                is_data = any(mark in str(error) for mark in _DATA_ERRORS)
                if (
                    attempt == _ATTEMPTS
                    or not is_data
                    or pair.generated.isdisjoint(replay.inputs())
                ):
                    raise
                for table, rows in replay.accepted_rows().items():
                    pair.give(table, rows, pair.converted_table(table))
        return Built(pair.rows(name), replay) if name in pair.original.warehouse.tables else None

    def _compare(self, check: Check, node: Node, built: Built) -> bool:
        pair, twin = self._pair, self._pair.twin(node)
        if twin is None:
            check.result, check.reason = DIFFERENT, "The converted project does not have it."
            return False
        try:
            pair.build_additions(twin)
            pair.converted.build(twin)
            name = pair.converted.warehouse.tables.need(str(pair.converted.name_of(twin)))
            actual = pair.converted.warehouse.read(name)
        except QueryError as error:
            blame(check, error, node, pair, self._conversion)
            return False
        name = pair.original.name_of(node)
        exact = judge(check, built.rows, actual, partial(built.replay.other_results, name))
        if check.examples and "round" in getattr(node, "compiled_code", "").lower():
            _allow_for_halves(check, built.replay, name, actual)
        return exact

    def _second_run(self, check: Check, node: Node, rows: Result, like: Table | None) -> None:
        """Run it on a table that holds the earlier half of its rows, some of them out of date."""
        pair, second = self._pair, Check(check.name)
        with pair.for_a_while():
            try:
                pair.give(pair.original.name_of(node), _earlier(node, rows), like)
                if built := self._expected(node):
                    self._compare(second, node, built)
            except QueryError as error:
                second.result, second.reason = SKIPPED, f"ZetaSQL cannot run it: {brief(error)}"
        if second.result != SAME:
            check.result, check.reason = (
                second.result,
                f"The first run agrees; the second: {second.reason}",
            )
            check.columns, check.examples = second.columns, second.examples

    def _pass_on(
        self, name: Name, rows: Result, table: Table | None, exact: bool, like: bool
    ) -> None:
        pair = self._pair
        if name in pair.generated and not 0 < len(rows.rows) <= MOST_GENERATED_ROWS:
            step = len(rows.rows) // MOST_GENERATED_ROWS + 1
            rows = (
                Result(rows.columns, rows.rows[::step])
                if rows.rows
                else self._supply.generate(name, rows.columns)
            )
            exact = like = False
        pair.give_original(name, rows)
        if exact and table:
            for twin in pair.twins[name]:
                pair.converted.warehouse.put(twin, table)
            return
        fits = like and table and not column_difference(rows, Result(table.columns, []))
        with suppress(QueryError):  # Its readers will say that it is missing.
            pair.give_converted(name, rows, table if fits else None)

    def _adopt(self, node: Node) -> None:
        """Where only the converted model runs, its rows let those downstream be compared."""
        pair, twin, name = self._pair, self._pair.twin(node), self._pair.original.name_of(node)
        if twin and not self._missing_inputs(node):
            with suppress(QueryError):
                pair.converted.build(twin)
                pair.generated.update([name] if pair.generated else [])
                self._pass_on(name, pair.converted_rows(twin), None, exact=False, like=False)

    def _missing_inputs(self, node: Node) -> list[str]:
        side = self._pair.original
        return [p.name for p in side.parents(node) if side.name_of(p) not in side.warehouse.tables]

    def _why_not(self, node: Node, error: QueryError) -> str:
        if "not found" in str(error) and (missing := self._missing_inputs(node)):
            return f"It reads {missing[0]}, which could not be built."
        return f"The original cannot be run here: {brief(error)}"

    def _note_undocumented(self, check: Check, node: Node) -> None:
        sql = getattr(self._pair.twin(node), "compiled_code", None) or ""
        known = {name.split(".")[-1] for name in self._pair.converted.warehouse.functions}
        found = {p.name for p in problems(sql) if p.name.split(".")[-1] not in known}
        if found:
            check.remark(f"The Lakehouse does not document: {', '.join(sorted(found))}.")


def _allow_for_halves(check: Check, replay: Replay, name: Name, actual: Result) -> None:
    again, others = Check(check.name), partial(replay.other_results, name, with_halves_as_written)
    with suppress(QueryError):
        judge(again, replay.result(name, with_halves_as_written), actual, others)
        if again.result == SAME:
            check.result, check.reason, check.columns, check.examples = SAME, _HALVES, [], []
            check.remark(again.reason)


def _is_incremental(node: Node) -> bool:
    return bool(node.config.materialized in ("incremental", "snapshot"))


def _earlier(node: Node, rows: Result) -> Result:
    names = [(column.name or "").lower() for column in rows.columns]
    key = node.config.get("unique_key") or []
    partition = node.config.get("partition_by")
    fixed = [key] if isinstance(key, str) else list(key)
    fixed = [*([partition.get("field", "")] if isinstance(partition, dict) else []), *fixed]
    fixed = [name.strip("` ").lower() for name in fixed]
    times = [n for n, column in enumerate(rows.columns) if column.kind in DAYS]
    by = next((n for n in times if names[n] in fixed), next(iter(times), 0))
    ordered = sorted(rows.rows, key=lambda row: (row[by] is not None, _order(row[by])))
    old = [list(row) for row in ordered[: (len(ordered) + 1) // 2]]
    free = [n for n, name in enumerate(names) if n not in (by, *times) and name not in fixed]
    for row, later in zip(old[::2], reversed(ordered), strict=False):
        for index in (n for n in free if not names[n].startswith("dbt_")):
            row[index] = later[index]
    return Result(rows.columns, old)


def _order(value: Any) -> tuple[float, str]:
    return (value, "") if isinstance(value, int | float) else (0, str(value))
