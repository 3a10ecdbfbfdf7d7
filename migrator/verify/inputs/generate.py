"""Generates rows: first plain ones that pass the project's filters and joins, then edge values."""

import datetime as dt
import json
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple

from rstr.xeger import Xeger

from migrator.sql.types import DAYS
from migrator.verify.engines.result import Column, Result
from migrator.verify.inputs.edges import CASTABLE, EDGES, JSON_LEAVES, NOT_CASTABLE, moments
from migrator.verify.inputs.hints import Hint, Hints
from migrator.verify.inputs.values import plain

PLAIN_ROWS = 12
ROWS = 48
_KEYS = 20
_RECENT = 8  # How many of the edge times lie just before the clock's.
_NUMBERS = ("INT64", "FLOAT64", "NUMERIC", "BIGNUMERIC")
_COMPARED = ("value", "above", "below", "other")
_PER_SECOND = {"SECONDS": 1, "MILLIS": 10**3, "MICROS": 10**6}
_MOST_ITEMS = 40
_STRFTIME = {
    r"%E(\*|\d+)S": "%S.%f", "%Ez": "+02:00", "%z": "+0200", "%Z": "UTC", "%E4Y": "%Y",
    "%F": "%Y-%m-%d", "%T": "%H:%M:%S", "%R": "%H:%M", "%D": "%m/%d/%y", "%e": "%d", "%k": "%H",
}  # fmt: skip


class _Pool(NamedTuple):
    wanted: list[Any]  # What the SQL compares the column with, or reads it as.
    usual: list[Any]
    edges: list[Any]
    is_key: bool


class Generator:
    """Makes one table's rows."""

    def __init__(
        self, hints: Hints, given: Mapping[str, list[Any]], now: dt.datetime, seed: str
    ) -> None:
        """`given` has the values of the real data's columns, by name, for keys to match."""
        self._hints, self._given = hints, given
        self._moments = moments(now)
        self._random = random.Random(seed)
        self._pools: dict[Column, _Pool] = {}
        self._turns: dict[Column, list[Any]] = {}

    def rows(self, columns: list[Column]) -> Result:
        rows = []
        for number in range(ROWS):
            # One number for all of a row's keys, so that keys of several columns match too.
            key = number if number < PLAIN_ROWS else self._random.randrange(_KEYS)
            rows.append([self._value(column, key, number < PLAIN_ROWS) for column in columns])
        for index, column in enumerate(columns):
            name = column.name or ""
            if Hint("order", "") in self._hints.of(name) and not self._hints.partners(name):
                _make_distinct(rows, index, column)
        return Result(columns, rows)

    def _value(self, column: Column, key: int, is_plain: bool, nullable: bool = True) -> Any:
        chance = self._random.random()
        if column.kind == "ARRAY":
            return self._array(column, key, is_plain)
        if nullable and not is_plain and chance < 0.1:
            return None
        if column.kind == "STRUCT":
            return [self._value(member, key, is_plain) for member in column.members]
        pool = self._pool(column)
        if pool.is_key and not (pool.wanted and chance > 0.6) and (is_plain or chance > 0.3):
            return pool.usual[key % len(pool.usual)]
        if pool.wanted and chance > (0.15 if is_plain else 0.75):
            return self._random.choice(pool.wanted)
        if is_plain:
            return self._random.choice(pool.usual)
        if not self._turns.get(column):  # Each edge value has its turn before any has a second.
            self._turns[column] = self._random.sample(pool.edges, len(pool.edges))
        return self._turns[column].pop()

    def _array(self, column: Column, key: int, is_plain: bool) -> list[Any]:
        element = column.members[0]._replace(name=column.name)
        # In a list of keys and values, a query expects each key that it asks for at most once.
        keyed = [m for m in element.members[:4] if m.kind == "STRING" and self._pool(m).wanted]
        if keyed and (keyed[0].name or "").lower() in ("key", "name", "type", "k"):
            names = self._pool(keyed[0]).wanted[:_MOST_ITEMS]
            names = [name for name in names if self._random.random() < (0.95 if is_plain else 0.6)]
            return [
                [name if m is keyed[0] else self._value(m, key, is_plain) for m in element.members]
                for name in names
            ]
        size = self._random.choice((1, 2, 3) if is_plain else (0, 0, 1, 2, 3, 4, 5))
        keys = (self._random.randrange(_KEYS) for _ in range(size))
        return [self._value(element, key, is_plain, nullable=False) for key in keys]

    def _pool(self, column: Column) -> _Pool:
        if column not in self._pools:
            name = column.name or ""
            hints, partners = self._hints.of(name), self._hints.partners(name)
            real = [value for other in partners for value in self._given.get(other, ())]
            usual, edges = self._ordinary(column.kind, hints, name)
            is_key = bool(partners or re.search(r"(?i)(^|_)id$", name))
            wanted = _fitting(column, self._wanted(column.kind, hints))
            usual = _fitting(column, real)[:_KEYS] or _fitting(column, usual)
            compared = _fitting(column, (hint.text for hint in hints if hint.use in _COMPARED))
            beside = (_next_to(value, column.kind, n) for value in compared[:4] for n in (-1, 1))
            edges = _fitting(column, [*edges, *compared[:8], *filter(None, beside)])
            self._pools[column] = _Pool(wanted, usual, edges, is_key and column.kind != "BOOL")
        return self._pools[column]

    def _ordinary(
        self, kind: str, hints: list[Hint], name: str
    ) -> tuple[Sequence[Any], Sequence[Any]]:
        """Give usual and edge values, in the form in which the SQL reads the column."""
        times, uses = self._moments, {hint.use: hint.text for hint in reversed(hints)}
        if kind in DAYS:
            return times[:_RECENT], times
        if "epoch" in uses and kind in (*_NUMBERS, "STRING"):
            seconds = [t.replace(tzinfo=dt.timezone.utc).timestamp() for t in times]
            counts = [round(second * _PER_SECOND[uses["epoch"]]) for second in seconds]
            return [count + step for count in counts[:_RECENT] for step in (0, 7, 60)], counts
        if kind in ("STRING", "INT64") and ("format" in uses or name.lower() == "_table_suffix"):
            form = uses.get("format", "%Y%m%d")
            for element, portable in _STRFTIME.items():
                form = re.sub(element, portable, form)
            with suppress(ValueError):
                texts = _fitting(Column(None, kind), [time.strftime(form) for time in times])
                if texts:
                    return texts[:_RECENT], texts
        if kind in ("STRING", "JSON") and "json" in uses:
            paths = [hint.text for hint in hints if hint.use == "json"]
            documents = [self._document(paths, leaf) for leaf in JSON_LEAVES]
            return documents[:4], [*documents, "{}"]
        if kind == "STRING" and uses.get("cast") in (*EDGES, *DAYS):
            usual, edges = self._ordinary(uses["cast"], [], name)
            typed = Column(None, uses["cast"])
            texts = CASTABLE.get(typed.kind) or _fitting(typed, edges)
            return _fitting(typed, usual), [*texts, *NOT_CASTABLE]
        counted = range(1, _KEYS + 1) if kind in (*_NUMBERS, "STRING") else EDGES[kind]
        return counted, EDGES[kind]

    def _wanted(self, kind: str, hints: list[Hint]) -> Iterator[Any]:
        for use, text in hints:
            if use == "value":
                yield text
            elif use in ("above", "below"):
                steps = (1, 3, 20) if use == "above" else (-1, -3, -20)
                typed = _fitting(Column(None, kind), [text])
                yield from filter(None, (_next_to(v, kind, step) for v in typed for step in steps))
            elif kind == "STRING" and use == "like":
                yield from (text.replace("_", "x").replace("%", fill) for fill in ("", "ab"))
            elif kind == "STRING" and use == "part":
                yield from (f"a{text}b{text}{text}c", f"{text}x{text}", f"one{text}two")
            elif kind == "STRING" and use == "regex":
                yield from self._matches(text)

    def _matches(self, pattern: str) -> Iterator[str]:
        short = re.sub(r"(?<![\\(\[])[*+]\??", "{1,4}", pattern)
        with suppress(Exception):  # RE2 has forms that Python and rstr do not.
            one, two = (Xeger(self._random).xeger(short) for _ in range(2))
            yield from (text for text in (one, two, f"{one} {two}") if text.isprintable())

    def _document(self, paths: list[str], leaf: Any) -> str:
        document: Any = None
        for path in sorted(paths, key=len):
            steps = re.findall(r"""\[(\d+)]|\[?['"]([^'"]*)['"]]?|\.([^.\['"]+)""", path)
            document = _with(document, [int(n) if n else a or b for n, a, b in steps], leaf)
        return json.dumps(document, ensure_ascii=False)


def _next_to(value: Any, kind: str, step: int) -> str | None:
    with suppress(OverflowError):
        if kind in DAYS:
            return str(dt.datetime.fromisoformat(value) + dt.timedelta(step))
    return str(Decimal(str(value)) + step) if kind in _NUMBERS else None


def _make_distinct(rows: list[list[Any]], index: int, column: Column) -> None:
    """A tie would leave the order open, and a wrong order unseen. One NULL stays."""
    seen: set[Any] = set()
    step = dt.timedelta(days=1) if column.kind == "DATE" else dt.timedelta(minutes=7)
    for row in rows if column.kind in ("INT64", *DAYS) else ():
        while (value := row[index]) in seen:
            value = rows[0][index] if value is None else value
            earlier = (
                value + 1 if column.kind == "INT64" else dt.datetime.fromisoformat(value) - step
            )
            row[index] = plain(earlier, column)
        seen.add(value)


def _with(document: Any, path: list[int | str], leaf: Any) -> Any:
    if not path:
        return leaf
    step, *rest = path
    if isinstance(step, int):
        items = document if isinstance(document, list) else []
        return [
            _with(items[n] if n < len(items) else None, rest, leaf) for n in range(min(step, 9) + 2)
        ]
    fields = document if isinstance(document, dict) else {}
    return {**fields, step: _with(fields.get(step), rest, leaf)}


def _fitting(column: Column, values: Any) -> list[Any]:
    found = []
    for value in values:
        with suppress(ValueError):
            found.append(plain(value, column))
    return list(dict.fromkeys(found))
