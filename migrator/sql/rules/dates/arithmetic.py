"""Adding to dates and times and subtracting from them, by function and by operator."""

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.rule import Answer, review, rewrite, rule
from migrator.sql.rules.dates.clocks import PAGES, zone_free
from migrator.sql.rules.dates.coercion import (
    TEMPORAL,
    ZONE_FREE,
    comparable,
    is_text,
    kinds_of,
    named_kind,
)
from migrator.sql.rules.dates.parts import CLOCK_PARTS, DAY_COUNTS, MONTHS
from migrator.sql.rules.dates.time_text import on_epoch, time_of
from migrator.sql.rules.numbers.origins import CASTS, choices
from migrator.sql.type_names import write_type
from migrator.sql.types import DAYS, of
from migrator.sql.uses import COMPARISONS

_STAYS_DATE = "If this is a DATE, the result stays one, where BigQuery made it a DATETIME."
_READ_ONLY_THE_DAY = frozenset(
    "DATE DATE_DIFF DATETIME_DIFF TIMESTAMP_DIFF EXTRACT FORMAT_DATE LAST_DAY".split()
)


def _unit_of(interval: Node) -> str | None:
    call = interval.call("INTERVAL")
    return call.args[1].word if call and call.args else None


def type_is_lost(node: Node) -> bool:
    """Say whether a result's place treats a DATE and its midnight alike."""
    parent = node.parent
    while parent and parent.kind == "parentheses":
        parent = parent.parent
    if isinstance(parent, Call):
        casts = parent.type_name is not None and parent.written_type.only(*TEMPORAL)
        return casts or parent.function in _READ_ONLY_THE_DAY
    return parent is not None and parent.kind in COMPARISONS


def _needs_datetime(result: Node, interval: Node) -> bool:
    return not (_is_whole_days(interval) and type_is_lost(result))


def _is_whole_days(interval: Node) -> bool:
    call = interval.call("INTERVAL")
    if call is None:
        return False
    unit = call.query.span(call.last)
    texts = [text for tag in unit.tags for text in call.query.world.renderings(tag)] or unit.words
    return all(text.upper().rpartition(" ")[2] in {*MONTHS, *DAY_COUNTS} for text in texts)


def _operand(node: Node, kind: str) -> str:
    """Give the value a type where it has none of its own, or the sum would be no date."""
    if node.bare.kind == "null":
        return f"cast(null as {write_type(of(kind))})"
    texts = node.query.world.renderings(node.tag) if node.tag else ()
    sometimes_text = any(text[:1] in "'\"" for text in texts) and not is_text(node)
    return f"date({node})" if sometimes_text and kind == "DATE" else f"{node}"


@rule(
    "date-add",
    on=" ".join(f"{kind}_{verb}" for kind in sorted(TEMPORAL) for verb in ("ADD", "SUB")),
    why="`date_add` takes only days there, and `timestampadd` changes the type. Adding an interval "
    "keeps the type and clamps to the end of the month, as BigQuery does.",
    source="INTERVAL.md",
    examples=[
        "SELECT DATE_ADD(d, INTERVAL 1 MONTH) AS a, DATE_SUB(d, INTERVAL n - 1 WEEK) AS b, "
        "DATE_ADD('2024-02-29', INTERVAL -n YEAR) AS c, DATETIME_ADD(d, INTERVAL 1 QUARTER) AS e "
        "FROM (SELECT DATE '2024-01-31' AS d, 3 AS n UNION ALL SELECT NULL, NULL)",
        "SELECT TIMESTAMP_SUB(TIMESTAMP '2024-03-01 00:00:00', INTERVAL 1 MILLISECOND) AS a, "
        "DATETIME_ADD(DATETIME '2024-01-31 23:00:00', INTERVAL 90 MINUTE) AS b, "
        "CAST(TIME_ADD(TIME '23:30:00', INTERVAL 45 MINUTE) AS STRING) AS c, "
        "SAFE.DATE_ADD(DATE '9999-12-31', INTERVAL 1 DAY) AS d",
    ],
)
def date_add(call: Call) -> Answer:
    value, interval = call.args
    kind = named_kind(call)
    change = f"{'+' if call.function.endswith('ADD') else '-'} {interval}"
    if kind == "TIME":
        return time_of(f"{on_epoch(f'{value}')} {change}")
    plain = f"{_operand(value, kind)} {change}"
    if call.safe:
        plain = f"if(year({plain}) between 1 and 9999, {plain}, null)"
    if kind == "DATE" or not _needs_datetime(call, interval):
        return plain
    kinds = kinds_of(value)
    if kinds == {"DATE"}:
        return f"{zone_free(f'{value}')} {change}"
    if "DATE" in kinds and _unit_of(interval) not in CLOCK_PARTS:
        return review(_STAYS_DATE, plain, untyped=value)
    return plain


@rule(
    "date-operator",
    on="+ -",
    why="A number cannot be added to a date there, and a date plus an interval stays a date, "
    "where BigQuery makes it a DATETIME.",
    source=PAGES + "date_add.md",
    examples=[
        "SELECT d + 1 AS a, d - n * 2 AS b, n + d - 7 AS c, '2024-02-28' + 2 AS e, "
        "d + INTERVAL 1 MONTH AS f, d - INTERVAL n HOUR AS g, d + INTERVAL 1 DAY > d AS h "
        "FROM (SELECT DATE '2024-01-31' AS d, CAST(3 AS INT64) AS n UNION ALL SELECT NULL, 1)",
    ],
)
def date_operator(node: Node) -> Answer:
    left, right = node.left, node.right
    if not (left.placed and right.placed) or not node.type.may(*TEMPORAL):
        return None
    if right.type.kind == "INTERVAL":
        return _plus_interval(node, left, right)
    if left.type.kind == "INTERVAL":
        return _plus_interval(node, right, left)
    if node.type.kind == "DATE" or (comparable(node) == ZONE_FREE and right.type.kind == "INT64"):
        return _plus_days(node, left, right)
    if node.kind == "-" and _is_day(left) and right.type.may("INT64") and not _is_span(node):
        message = "This is taken for a number of days. If it is a date, write `datediff` instead."
        return review(message, (right, f"interval {right} day"), untyped=right)
    if _is_used_as_day(node) and left.type.may("DATE") and right.type.may("INT64"):
        message = "This is taken for a date and a number of days, in that order."
        return review(message, (right, f"interval {right} day"), untyped=left)
    if _is_named_as_date(left) and (right.type.kind == "INT64" or "day" in right.name.lower()):
        message = "By its name, this is taken for a date, and the other value for a number of days."
        return review(message, (right, f"interval {right} day"), untyped=left)
    return None


def _is_used_as_day(node: Node) -> bool:
    """Say whether a sum is made into a date or time, or stands in for one."""
    while node.parent and node.parent.kind == "parentheses":
        node = node.parent
    parent = node.parent
    if parent is None:
        return False
    if call := parent.call(*DAYS, *CASTS):
        return call.args == [node] and call.type.kind in DAYS
    peers = choices(parent)
    return node in peers and any(peer.type.kind in DAYS for peer in peers)


def _is_named_as_date(node: Node) -> bool:
    return f"_{node.name.lower()}".endswith("_date") and node.type.may("DATE")


def _is_day(node: Node) -> bool:
    return node.type.kind in ("DATE", "STRING")


def _is_span(difference: Node) -> bool:
    """Say whether a difference is compared with an interval, and so is one."""
    parent = difference.parent
    return parent is not None and any(side.type.kind == "INTERVAL" for side in parent.operands)


def _plus_days(node: Node, left: Node, right: Node) -> Answer:
    if node.kind == "-" or _is_day(left) or right.type.kind == "INT64":
        return rewrite((right, f"interval {right} day"))
    if _is_day(right) or left.type.kind == "INT64":
        return f"{right} + interval {left} day"
    message = "This is taken for a date plus a number of days, in that order."
    return review(message, (right, f"interval {right} day"), untyped=left)


def _plus_interval(node: Node, value: Node, interval: Node) -> Answer:
    kinds = kinds_of(value)
    if "DATE" not in kinds or not _needs_datetime(node, interval):
        return None
    if kinds == {"DATE"}:
        return rewrite((value, zone_free(f"{value}")))
    return review(_STAYS_DATE, untyped=value)
