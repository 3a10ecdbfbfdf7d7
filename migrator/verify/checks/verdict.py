"""Holds a converted table against the original's, and allows for what BigQuery leaves open."""

from collections.abc import Callable, Iterable
from itertools import zip_longest
from typing import Any

from migrator.report.causes import count
from migrator.verify.checks.rows import examples, unmatched
from migrator.verify.engines.compare import column_difference
from migrator.verify.engines.result import Result
from migrator.verify.results import DIFFERENT, SKIPPED, Check

_OPEN = "ties, row order or chance"


def judge(
    check: Check, expected: Result, actual: Result, others: Callable[[], Iterable[Result]]
) -> bool:
    """Fill in a check. Tell whether the rows are exactly the same."""
    if reason := column_difference(expected, actual):
        reason = _misnamed(expected, actual) or f"{reason[0].upper()}{reason[1:]}."
        check.result, check.reason = DIFFERENT, reason
        return False
    rows = unmatched(expected, actual)
    if rows:
        runs = [expected]
        for run in others():
            if not unmatched(run, actual):
                check.remark(f"On BigQuery too, the result depends on {_OPEN}.")
                break
            runs.append(run)
        else:
            _judge_settled_part(check, runs, actual)
    return rows.exact


def _misnamed(expected: Result, actual: Result) -> str | None:
    """Name the first column that is out of place, since a model may have hundreds."""
    names = ([(column.name or "").lower() for column in r.columns] for r in (expected, actual))
    pairs = enumerate(zip_longest(*names, fillvalue="nothing"), 1)
    return next((f"Column {n}: expected {a}, got {b}." for n, (a, b) in pairs if a != b), None)


def settled_columns(runs: list[Result]) -> list[int]:
    """Give the columns that, taken together, are the same in every run."""
    every = list(range(len(runs[0].columns)))
    if _agree(runs, every):
        return every
    settled: list[int] = []
    for index in every:
        settled += [index] if _agree(runs, [*settled, index]) else []
    return settled


def _agree(runs: list[Result], indexes: list[int]) -> bool:
    first = runs[0].picked(indexes)
    return not any(unmatched(first, run.picked(indexes)) for run in runs[1:])


def _judge_settled_part(check: Check, runs: list[Result], actual: Result) -> None:
    every = range(len(actual.columns))
    loose = set(every).difference(settled_columns(runs))
    # What an unordered aggregate holds can still be compared, though its order cannot.
    orderless = [_orderless(result, loose) for result in (*runs, actual)]
    settled = settled_columns(orderless[:-1])
    if not settled:
        check.result, check.reason = (
            SKIPPED,
            f"On BigQuery itself, every column depends on {_OPEN}.",
        )
        return
    expected = orderless[0].picked(settled)
    if rows := unmatched(expected, orderless[-1].picked(settled)):
        check.examples, names = examples(expected.columns, rows)
        check.columns = [column.name or "" for column in expected.columns]
        check.result, total = DIFFERENT, len(expected.rows)
        if total == len(actual.rows):
            check.reason = (
                f"{len(rows.expected):,} of {count(total, 'row')} differ in {', '.join(names)}."
            )
        else:
            check.reason = f"Expected {count(total, 'row')}, got {len(actual.rows):,}."
    elif left_out := [actual.columns[n].name or "" for n in every if n not in settled]:
        check.remark(f"Not compared, as on BigQuery they depend on {_OPEN}: {', '.join(left_out)}.")
    else:
        check.remark("The order within an unordered aggregate was not compared.")


def _orderless(result: Result, indexes: set[int]) -> Result:
    def sort(value: Any, kind: str) -> Any:
        if value is None or kind not in ("ARRAY", "STRING", "VARCHAR"):
            return value
        return sorted(value, key=_sort_key) if kind == "ARRAY" else "".join(sorted(value))

    rows = [
        [sort(v, result.columns[n].kind) if n in indexes else v for n, v in enumerate(row)]
        for row in result.rows
    ]
    return Result(result.columns, rows)


def _sort_key(value: Any) -> str:
    """Give one order to both engines' spellings of a number."""
    if isinstance(value, list):
        return str(list(map(_sort_key, value)))
    try:
        return f"{float(value):.9e}{value if isinstance(value, int) else ''}"
    except (TypeError, ValueError):
        return str(value)
