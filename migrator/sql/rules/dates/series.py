"""GENERATE_DATE_ARRAY and GENERATE_TIMESTAMP_ARRAY."""

import re
from datetime import date

from migrator.sql.nodes import Call, Node
from migrator.sql.rule import Answer, manual, rule
from migrator.sql.rules.dates.parts import MONTHS, months_apart, unknown_part

_DAY = re.compile(r"(\d{4})-(\d\d?)-(\d\d?)")
_SHORTEST_MONTH = 28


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
    step = given[0].call("INTERVAL") if given else None
    if given and not (step and step.args):
        return manual("Jinja decides the step.", "Write the step as `INTERVAL {{ n }} DAY`.")
    count, unit = (step.args[0], step.args[1].word) if step else (None, "DAY")
    if unit is None:
        return unknown_part(unit)
    if unit in MONTHS and count:
        return _by_months(start, end, count, MONTHS[unit])
    # The interval is rebuilt, as a unit from Jinja may have been taken for one of its values.
    interval = f"interval {count or 1} {unit.lower()}"
    if call.function == "GENERATE_DATE_ARRAY":
        name = call.query.fresh("t")
        stamps = f"sequence(timestamp({start}), timestamp({end}), {interval})"
        series = f"transform({stamps}, {name} -> date({name}))"
    else:
        series = f"sequence({start}, {end}, {interval})"
    first, last = _fixed_day(start), _fixed_day(end)
    if first and last and first < last and (count is None or (count.integer or 0) > 0):
        return series
    return f"if({_by_direction(count, f'{start} > {end}', f'{start} < {end}')}, array(), {series})"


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
    if trunc := node.call("DATE_TRUNC"):
        return trunc.args[1].word in MONTHS
    if (built := node.call("DATE")) and len(built.args) == 3:
        return 0 < (built.args[2].integer or 0) <= _SHORTEST_MONTH
    day = _fixed_day(node)
    return day is not None and day.day <= _SHORTEST_MONTH


def _by_months(start: Node, end: Node, count: Node, months: int) -> str:
    i, j, day = map(start.query.fresh, ("i", "j", "dt"))
    size = f"({count} * {months})" if count.integer is None else str(count.integer * months)
    times, per = ("", "") if size == "1" else (f" * {size}", f" div {size}")
    each = f"add_months({start}, {i}{times})"
    if not _is_early_in_month(start):
        # BigQuery steps from each date to the next, so a short month lowers every later day.
        days = f"transform(sequence(0, {i}), {j} -> day(add_months({start}, {j}{times})))"
        each = f"date_add(trunc({each}, 'MONTH'), array_min({days}) - 1)"
    steps = f"sequence(0, int({months_apart(f'{end}', f'{start}')}{per}))"
    inside = _by_direction(
        count, f"{day} between {start} and {end}", f"{day} between {end} and {start}"
    )
    return f"filter(transform({steps}, {i} -> {each}), {day} -> {inside})"
