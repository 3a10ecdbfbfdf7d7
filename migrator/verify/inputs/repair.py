"""Tries guessed columns on ZetaSQL, and changes the guesses that it refuses."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from migrator.verify.engines.result import NotModelledError, QueryError, Result
from migrator.verify.inputs.hints import Hints
from migrator.verify.inputs.shapes import GUESSES, Shape
from migrator.verify.warehouse.bigquery import BigQuery
from migrator.verify.warehouse.tables import Name

MOST_TRIALS = 400  # For one model.
_PLACE = re.compile(r"\[at (\d+):(\d+)]")
_MISSING = re.compile(
    r"Unrecognized name: (\w+)|Name (\w+) not found inside|Column (\w+) in (?:SELECT \*|USING)"
    r"|Field name (\w+) does not exist"
)
_TWICE = re.compile(r"Column name (\w+) is ambiguous")
_MISTYPED = re.compile(r"signature|[Tt]ype|cast|coerce|supertype")
_NEARBY = 240  # Characters after the place of an error.
_UPSTREAM_FAILS = "a model upstream fails"

Undo = Callable[[], object]


class Repair:
    def __init__(self, warehouse: BigQuery, shapes: dict[Name, Shape], hints: Hints) -> None:
        self._warehouse, self._shapes, self._hints = warehouse, shapes, hints
        self._accepted: dict[Name, str] = {}  # The models that ZetaSQL takes, upstream first.
        self._inputs: dict[Name, set[Name]] = {}
        self._seen: dict[Name, object] = {}

    def run(self, models: Sequence[tuple[Name, str]]) -> None:
        """Leave an empty table for each input, and for each model that ZetaSQL takes."""
        for name in self._shapes:
            self._load(name)
        for name, sql in models:
            self._inputs[name] = self._warehouse.tables.mentioned(sql)
            if self._mend(name, sql):
                self._accepted[name] = sql

    def _mend(self, name: Name, sql: str) -> bool:
        error, trials = self._error(name, sql), 0
        seen = {error}
        while error:
            for change, word in self._changes(name, sql, error):
                trials += 1
                undo = change()
                new = self._refresh() or self._error(name, sql)
                # The error must have moved on, to a place that the change does not account for.
                if not new or (
                    new not in seen and _is_elsewhere(new, error, word, self._text(sql))
                ):
                    error = new
                    seen.add(new)
                    break
                undo()
                if trials > MOST_TRIALS:
                    self._refresh()
                    return False
            else:
                self._refresh()
                return False
        return True

    def _changes(
        self, name: Name, sql: str, error: str
    ) -> Iterator[tuple[Callable[[], Undo], str]]:
        tables = [self._shapes[table] for table in self._upstream(name) if table in self._shapes]
        if missing := _MISSING.search(error):
            word = missing[missing.lastindex or 0]
            owners = tables if missing.lastindex != 4 else [s for t in tables for s in _structs(t)]
            lacking = (s for s in owners if not s.declared and word.lower() not in s.fields)
            yield from ((partial(_add, shape, word), "") for shape in lacking)
        elif "expands to zero columns" in error:
            yield from ((partial(_add, s, "other"), "") for s in tables if not s.declared)
        elif twice := _TWICE.search(error):
            owners = [s for s in tables if (f := s.fields.get(twice[1].lower())) and not f.declared]
            yield from ((partial(_remove, shape, twice[1]), "") for shape in reversed(owners))
        elif _MISTYPED.search(error):
            words = re.findall(r"\w+", _near(self._text(sql), error, _NEARBY).lower())
            guessed = [shape for table in tables for shape in table.guessed()]
            for word in dict.fromkeys(words):
                for shape in (s for s in guessed if word in self._hints.names_of(s.name)):
                    kinds = sorted(GUESSES[:-2], key=lambda kind: kind not in error)
                    others = (kind for kind in kinds if kind != shape.kind and kind in shape.kinds)
                    yield from ((partial(_choose, shape, kind), word) for kind in list(others))

    def _upstream(self, name: Name) -> list[Name]:
        found = [name]
        for table in found:
            found += sorted(self._inputs.get(table, set()).difference(found))
        return found

    def _refresh(self) -> str:
        """Bring the empty tables up to date. Say so if a model that was accepted now fails."""
        stale = {name for name in self._shapes if self._load(name)}
        failed = ""
        for name, sql in self._accepted.items():
            if stale & self._inputs[name]:
                stale.add(name)
                failed = failed or (self._error(name, sql) and _UPSTREAM_FAILS)
        return failed

    def _load(self, name: Name) -> bool:
        columns = self._shapes[name].columns()
        is_new = self._seen.get(name) != columns
        if is_new:
            self._seen[name] = columns
            self._warehouse.put(name, self._warehouse.store.load(Result(columns, [])))
        return is_new

    def _text(self, sql: str) -> str:
        query = "".join(self._warehouse.statements(sql)[-1:])
        return self._warehouse.prepared(f"SELECT * FROM ({query}) LIMIT 0")

    def _error(self, name: Name, sql: str) -> str:
        try:
            self._warehouse.put(name, self._warehouse.store.keep(self._text(sql)))
        except NotModelledError:
            return "not modelled"
        except QueryError as error:
            return str(error)
        return ""


def _is_elsewhere(new: str, old: str, word: str, sql: str) -> bool:
    if new == _UPSTREAM_FAILS or "ambiguous" in new or _PLACE.findall(new) == _PLACE.findall(old):
        return False
    return not word or word not in re.findall(
        r"\w+", _near(sql, new, 60).partition("\n")[0].lower()
    )


def _near(sql: str, error: str, size: int) -> str:
    place = _PLACE.search(error)
    lines = sql.expandtabs().split("\n")[int(place[1]) - 1 :] if place else []
    return "\n".join(lines)[int(place[2]) - 1 :][:size] if place else ""


def _structs(shape: Shape) -> Iterator[Shape]:
    for child in [shape.element] if shape.element else shape.fields.values():
        yield from [child] if child.fields else ()
        yield from _structs(child)


def _add(shape: Shape, name: str) -> Undo:
    shape.child(name)
    return partial(shape.fields.pop, name.lower(), None)


def _remove(shape: Shape, name: str) -> Undo:
    return partial(shape.fields.setdefault, name.lower(), shape.fields.pop(name.lower()))


def _choose(shape: Shape, kind: str) -> Undo:
    earlier, shape.chosen = shape.chosen, kind
    return partial(setattr, shape, "chosen", earlier)
