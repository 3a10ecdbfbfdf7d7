"""INTERVAL values. The Lakehouse has one type for months and another for days and less."""

from decimal import Decimal

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.rule import SAME, Answer, manual, review, rewrite, rule
from migrator.sql.rules.dates.clocks import PAGES, zone_free
from migrator.sql.rules.dates.coercion import TEMPORAL, kinds_of
from migrator.sql.rules.dates.parts import MICROS, MONTHS
from migrator.sql.rules.dates.time_text import on_epoch
from migrator.sql.uses import COMPARISONS

_FIELDS = "YEAR MONTH DAY HOUR MINUTE SECOND".split()
_AS_VALUE = (
    "An interval is kept as a value here. The Lakehouse prints it differently, and carries hours "
    "over into days."
)
_AS_NUMBER = "Keep a number instead, such as `datediff(a, b)` or `timestampdiff(second, b, a)`."
_MIXED = "One interval cannot hold both months and days there."
_ONE_BY_ONE = "Add the months and the rest to the date one after the other."


def _is_spent(interval: Node) -> bool:
    """Say whether an interval ends up in a date or a comparison, and so is never seen."""
    node, parent = interval, interval.parent
    while parent and parent.kind in ("parentheses", "negative", "*", "/", "case"):
        node, parent = parent, parent.parent
    if parent is None or not parent.placed:
        return True  # A fragment, whose use is out of sight.
    if isinstance(parent, Call):
        if parent.function in ("IF", "COALESCE", "IFNULL"):
            return _is_spent(parent)
        return parent.function.startswith(("DATE", "TIME", "GENERATE_", "EXTRACT"))
    if parent.kind in ("+", "-"):
        other = parent.left if node is parent.right else parent.right
        return other.type.kind != "INTERVAL" or _is_spent(parent)
    return parent.kind in COMPARISONS


def _as_used(node: Node, *changes: str) -> Answer:
    if not _is_spent(node):
        return review(_AS_VALUE, *changes, advice=_AS_NUMBER)
    return rewrite(*changes) if changes else SAME


@rule(
    "interval-value",
    on="INTERVAL",
    why="Intervals add to dates as on BigQuery, but fewer spellings are documented.",
    source="INTERVAL.md",
    examples=[
        "SELECT dt + INTERVAL '1 2:30' DAY TO MINUTE AS a, "
        "dt - INTERVAL '-2:30:1.5' HOUR TO SECOND AS b, dt + INTERVAL '1-2' YEAR TO MONTH AS c, "
        "dt + INTERVAL '2' QUARTER AS d FROM (SELECT DATETIME '2024-01-31 10:00:00' AS dt)",
    ],
)
def interval_value(call: Call) -> Answer:
    if not call.args or call.args[0].kind != "string":
        return _as_used(call)
    text, unit = call.args[0].string, call.args[1].word or ""
    first, _, last = unit.partition("TO")
    if unit == "QUARTER" and text:
        return _as_used(call, f"interval {text} quarter")
    if not last or unit == "YEARTOMONTH":
        return _as_used(call)
    if first in MONTHS:
        return manual(_MIXED, _ONE_BY_ONE)
    if text is None:
        return manual("Jinja writes this interval.", "Give it one unit, such as seconds.")
    micros = _micros(text, _FIELDS[_FIELDS.index(first) : _FIELDS.index(last) + 1])
    unit = next(unit for unit in reversed(MICROS) if micros % MICROS[unit] == 0)
    return _as_used(call, f"interval {micros // MICROS[unit]} {unit.lower()}")


def _micros(text: str, fields: list[str]) -> int:
    """Add up text such as `1 -2:30`, where a sign holds until the next space."""
    amounts = [
        Decimal(number.lstrip("+-")) * (-1 if word.startswith("-") else 1)
        for word in text.split()
        for number in word.split(":")
    ]
    return int(sum(amount * MICROS[field] for amount, field in zip(amounts, fields, strict=True)))


@rule(
    "cast-to-interval",
    on="CAST SAFE_CAST",
    why="Text cannot be cast to an interval there.",
    advice="Pick the number out of the text, and write `interval n second` or another unit.",
    source="datatype-conversion.md",
    examples=["SELECT CAST('1:30:00' AS INTERVAL) AS i"],
)
def cast_to_interval(call: Call) -> Answer:
    return manual() if call.written_type.kind == "INTERVAL" else None


@rule(
    "make-interval",
    on="MAKE_INTERVAL",
    why="There is one function for months and another for days and less.",
    source=PAGES + "make_dt_interval.md",
    examples=[
        "SELECT dt + MAKE_INTERVAL(1, 1) AS a, dt - MAKE_INTERVAL(hour => 5, minute => 30) AS b, "
        "dt + MAKE_INTERVAL(0, 1, 2, 3) AS c FROM (SELECT DATETIME '2024-01-31 10:00:00' AS dt)",
    ],
)
def make_interval(call: Call) -> Answer:
    given = {**dict(zip(_FIELDS, call.args, strict=False)), **call.named}
    amounts = [f"{given[f]}" if f in given and given[f].integer != 0 else "0" for f in _FIELDS]
    months = f"make_ym_interval({', '.join(amounts[:2])})"
    rest = f"make_dt_interval({', '.join(amounts[2:])})"
    if set(amounts[:2]) == {"0"}:
        return _as_used(call, rest)
    if set(amounts[2:]) == {"0"}:
        return _as_used(call, months)
    parent = call.parent
    if parent and parent.kind in ("+", "-") and parent.left.type.only(*TEMPORAL):
        return rewrite((call.query.span(call.first, call.last), f"{months} {parent.kind} {rest}"))
    return manual(_MIXED, _ONE_BY_ONE)


@rule(
    "date-minus-date",
    on="-",
    why="Subtracting dates or times gives an interval on both, but the operands must be of one "
    "type there.",
    source="INTERVAL.md",
    examples=[
        "SELECT TIME '10:00:00' - TIME '08:30:00' > INTERVAL 1 HOUR AS a, "
        "DATETIME '2024-03-01 12:00:00' - DATE '2024-02-28' > INTERVAL 2 DAY AS b",
    ],
)
def date_minus_date(node: Node) -> Answer:
    if not node.placed or node.type.kind != "INTERVAL" or node.left.type.kind == "INTERVAL":
        return None
    kinds = [kinds_of(side) for side in node.operands]
    if {"TIME"} in kinds:
        return _as_used(node, " - ".join(on_epoch(f"{side}") for side in node.operands))
    if {"DATE"} in kinds and {"DATETIME"} in kinds:
        return _as_used(node, " - ".join(zone_free(f"{side}") for side in node.operands))
    return _as_used(node)


def interval_part(part: str, interval: Node) -> Answer:
    """Give EXTRACT of a difference. Between timestamps and times, BigQuery counts no days."""
    if interval.kind != "-" or interval.left.type.kind == "INTERVAL":
        return manual("EXTRACT does not take an interval there.", _AS_NUMBER)
    later, earlier = interval.operands
    kinds = kinds_of(later) & kinds_of(earlier) or kinds_of(later) | kinds_of(earlier)
    ends = f"{earlier}, {later}"
    if kinds == {"TIME"}:
        ends = f"{on_epoch(f'{earlier}')}, {on_epoch(f'{later}')}"
    has_days = kinds.isdisjoint({"TIMESTAMP", "TIME"})
    is_sure = has_days or kinds.isdisjoint({"DATE", "DATETIME"})
    if part not in MICROS or (part == "DAY" and is_sure and not has_days):
        return f"0 * timestampdiff(day, {ends})"
    text = f"timestampdiff({part.lower()}, {ends})"
    cycle = {"HOUR": 24 * has_days, "MINUTE": 60, "SECOND": 60, "MILLISECOND": 1000, "DAY": 0}
    text += f" % {size}" if (size := cycle.get(part, 1_000_000)) else ""
    if earlier.type.may("INT64") and part == "DAY":
        message = "This is taken for the days between two dates. For other types it differs."
        return review(message, text, untyped=earlier)
    if is_sure or part not in ("DAY", "HOUR"):
        return text
    message = "BigQuery splits off whole days between DATETIMEs, but not between TIMESTAMPs."
    return review(message, text, untyped=later)
