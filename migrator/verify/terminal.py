"""Shows what `verify` found."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from typer import style

from migrator.report.causes import count
from migrator.report.text import plain
from migrator.verify.results import DIFFERENT, FAILED, SAME, SKIPPED, Check, Outcome, Verification

_COLOURS: dict[Outcome, str] = {SAME: "green", DIFFERENT: "red", FAILED: "red", SKIPPED: "yellow"}
_ENGINES = {
    "live": "the Lakehouse",
    "spark-connect": "Spark Connect, standing in for the Lakehouse",
}
_WIDTH = 40
_MOST_COLUMNS = 5


def summary(found: Verification) -> Iterator[str]:
    eventful = [check for check in (*found.seeds, *found.tests) if check.result != SAME]
    shown = [*found.models, *eventful]
    width = min(max((len(check.name) for check in shown), default=0), _WIDTH)
    for check in shown:
        detail = (
            check.reason if check.result != SAME else f"{count(check.rows, 'row')}. {check.reason}"
        )
        label = style(f"{check.result:<9}", fg=_COLOURS[check.result])
        yield f"{label}  {plain(check.name):<{width}}  {plain(detail)}".rstrip()
        yield from _details(check)
    yield ""
    for title, checks in (("Models", found.models), ("Seeds", found.seeds), ("Tests", found.tests)):
        totals = Counter(check.result for check in checks)
        if checks or title == "Models":
            parts = (f"{totals[result]:,} {result}" for result in _COLOURS if totals[result])
            yield style(f"{title}: {', '.join(parts) or 'none'}.", bold=True)
    if failing := sum(
        check.result == SAME and "passes" not in check.reason for check in found.tests
    ):
        yield f"On these inputs, both sides fail or warn alike in {count(failing, 'test')}."
    yield from _inputs(found)
    converted = _ENGINES.get(found.engine, "Spark, standing in for the Lakehouse")
    yield f"The original ran on ZetaSQL, and the converted project on {converted}."
    yield from map(plain, found.notices)


def _inputs(found: Verification) -> Iterator[str]:
    origins = Counter(table.origin for table in found.inputs)
    if origins:
        yield (
            "Inputs: "
            + ", ".join(f"{number:,} {origin}" for origin, number in origins.items())
            + "."
        )
    if guessed := sum(len(table.guessed) for table in found.inputs):
        yield f"The types of {count(guessed, 'column')} were guessed; --catalog has the real ones."


def _details(check: Check) -> Iterator[str]:
    if check.result != DIFFERENT:
        return
    yield plain(f"    {check.path}" + (f": {', '.join(check.rules)}" if check.rules else ""))
    width = min(max(map(len, check.columns), default=0), _WIDTH)
    for example in check.examples:
        sides = [
            ["(no such row)", *[""] * len(check.columns)] if row is None else list(map(_cell, row))
            for row in (example.expected, example.actual)
        ]
        lines = list(zip(check.columns, *sides, strict=False))
        whole = example.expected is None or example.actual is None
        # The columns that differ, then as many of the others as show which row it is.
        picked = sorted(lines, key=lambda line: whole or line[1] == line[2])[:_MOST_COLUMNS]
        yield style(f"      {'':<{width}}  {'original':<{_WIDTH}}  converted", dim=True)
        for name, expected, actual in (line for line in lines if line in picked):
            mark = "*" if expected != actual and not whole else " "
            yield f"    {mark} {plain(name):<{width}}  {_cut(expected):<{_WIDTH}}  {_cut(actual)}"


def _cell(value: Any) -> str:
    return "NULL" if value is None else plain(json.dumps(value, ensure_ascii=False))


def _cut(text: str) -> str:
    return text if len(text) <= _WIDTH else text[: _WIDTH - 3] + "..."
