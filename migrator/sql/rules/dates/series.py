"""GENERATE_DATE_ARRAY and GENERATE_TIMESTAMP_ARRAY."""

import re
from datetime import date

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.rule import Answer, Outcome, manual, review, rewrite, rule
from migrator.sql.rules.dates.parts import MONTHS, months_apart, unknown_part
from migrator.sql.rules.numbers.origins import origins
from migrator.sql.selects import Select

_DAY = re.compile(r"(\d{4})-(\d\d?)-(\d\d?)")
_SHORTEST_MONTH = 28
_DRIFTS = (
    "If the start is after the 28th, dates may differ: once a short month has lowered the day, "
    "BigQuery keeps it lowered, and `sequence` does not."
)


@rule(
    "date-array",
    on="GENERATE_DATE_ARRAY GENERATE_TIMESTAMP_ARRAY",
    why="`sequence` is documented for numbers and timestamps only, and does not give an empty "
    "array when the end comes before the start.",
    source="sql_functions/scalar_functions/nested_functions/sequence.md",
    examples=[
        "SELECT GENERATE_DATE_ARRAY('2024-02-27', '2024-03-01') AS a, "
        "GENERATE_DATE_ARRAY(d, e, INTERVAL 3 WEEK) AS b, "
        "GENERATE_DATE_ARRAY(e, d, INTERVAL -n DAY) AS c, "
        "GENERATE_DATE_ARRAY(d, e, INTERVAL 1 MONTH) AS f, "
        "GENERATE_DATE_ARRAY('2023-01-15', e, INTERVAL 2 QUARTER) AS g, "
        "GENERATE_TIMESTAMP_ARRAY(TIMESTAMP(d), '2024-02-01', INTERVAL 10 HOUR) AS h "
        "FROM (SELECT DATE '2024-01-31' AS d, DATE '2024-04-29' AS e, 30 AS n "
        "UNION ALL SELECT '2024-03-01', '2024-01-01', 1 UNION ALL SELECT NULL, NULL, 1)",
    ],
)
def date_array(call: Call) -> Answer:
    start, end, *given = call.args
    interval = given[0].call("INTERVAL") if given else None
    if given and not (interval and interval.args):
        return manual("Jinja decides the step.", "Write the step as `INTERVAL {{ n }} DAY`.")
    count, unit = (interval.args[0], interval.args[1].word) if interval else (None, "DAY")
    if unit is None:
        return unknown_part(unit)
    drifts = unit in MONTHS and not all(map(_is_early_in_month, origins(start)))
    if call.spread:
        return _with_bounds_from_jinja(call, count, unit)
    if not drifts:
        return _series(call, f"{start}", f"{end}", count, unit)
    if count is None or "SELECT" in call.words:  # A subquery cannot stand beside a lambda.
        return review(_DRIFTS, _series(call, f"{start}", f"{end}", count, unit))
    return _by_months(call, f"{start}", f"{end}", count, MONTHS[unit])


def _series(call: Call, start: str, end: str, count: Node | None, unit: str) -> str:
    step = f"interval {count or 1} {unit.lower()}"
    series = f"sequence({start}, {end}, {step})"
    if call.function == "GENERATE_DATE_ARRAY":
        series = f"cast(sequence(timestamp({start}), timestamp({end}), {step}) as array<date>)"
    first, last = map(_fixed_day, call.args[:2])
    forwards = count is None or (count.integer or 0) > 0
    if first and last and first < last and forwards and not call.spread:
        return series
    return f"if({_by_direction(count, f'{start} > {end}', f'{start} < {end}')}, array(), {series})"


def _with_bounds_from_jinja(call: Call, count: Node | None, unit: str) -> Outcome:
    """Leave the bounds where Jinja writes them, as the two elements of an array."""
    name = call.query.fresh("bounds")
    start, end = f"{name}[0]", f"{name}[1]"
    if count and unit in MONTHS:
        series = _by_months(call, start, end, count, MONTHS[unit])
    else:
        series = _series(call, start, end, count, unit)
    tail = call.query.span(call.args[2].first - 1 if count else call.last, call.last)
    return rewrite((call.head, "transform(array(array"), (tail, f")), {name} -> {series})[0]"))


def _by_direction(count: Node | None, forwards: str, backwards: str) -> str:
    size = count.integer if count else 1
    if size is None:
        return f"if({count} > 0, {forwards}, {backwards})"
    return forwards if size > 0 else backwards


def _fixed_day(node: Node) -> date | None:
    literal = node.call("DATE_LITERAL", "DATE")
    text = literal.args[0] if literal and len(literal.args) == 1 else node
    match = None if text.tags else _DAY.fullmatch(text.string or "")
    return date(*map(int, match.groups())) if match else None


def _is_early_in_month(node: Node) -> bool:
    if node.kind == "subquery" and isinstance(select := node.left, Select):
        return all(map(_is_early_in_month, origins(select.items[0])))
    if shift := node.call("DATE_ADD", "DATE_SUB"):
        by_months = shift.args[1].words[-1] in MONTHS
        return by_months and all(map(_is_early_in_month, origins(shift.args[0])))
    if trunc := node.call("DATE_TRUNC"):
        return trunc.args[1].word in MONTHS
    if (built := node.call("DATE")) and len(built.args) == 3:
        return 0 < (built.args[2].integer or 0) <= _SHORTEST_MONTH
    day = _fixed_day(node)
    return day is not None and day.day <= _SHORTEST_MONTH


def _by_months(call: Call, start: str, end: str, count: Node, months: int) -> str:
    """BigQuery steps from each date to the next, so a short month lowers every later day."""
    i, j, day = map(call.query.fresh, ("i", "j", "dt"))
    size = f"({count} * {months})" if count.integer is None else str(count.integer * months)
    times, per = ("", "") if size == "1" else (f" * {size}", f" div {size}")
    days = f"transform(sequence(0, {i}), {j} -> day(add_months({start}, {j}{times})))"
    each = f"date_add(trunc(add_months({start}, {i}{times}), 'MONTH'), array_min({days}) - 1)"
    steps = f"sequence(0, int({months_apart(end, start)}{per}))"
    inside = _by_direction(
        count, f"{day} between {start} and {end}", f"{day} between {end} and {start}"
    )
    return f"filter(transform({steps}, {i} -> {each}), {day} -> {inside})"
