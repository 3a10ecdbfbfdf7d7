"""DATE_DIFF and its kin, which follow the type of their operands and not their own name."""

from migrator.sql.calls import Call
from migrator.sql.rule import Answer, review, rule
from migrator.sql.rules.dates.clocks import PAGES, calendar_day, is_timestamp, wall_clock
from migrator.sql.rules.dates.coercion import kinds_of, named_kind, shared_kinds
from migrator.sql.rules.dates.parts import (
    MICROS,
    is_calendar,
    months_apart,
    next_week,
    unknown_part,
    week_start,
)
from migrator.sql.rules.dates.time_text import on_epoch


@rule(
    "date-diff",
    on="DATE_DIFF DATETIME_DIFF TIMESTAMP_DIFF TIME_DIFF",
    why="BigQuery counts the boundaries between two dates, datetimes or times, and the whole units "
    "between two timestamps. `timestampdiff` always counts whole units.",
    source=PAGES + "timestampdiff.md",
    examples=[
        "SELECT DATE_DIFF(a, b, DAY) AS d, DATE_DIFF(a, b, WEEK) AS w, "
        "DATE_DIFF(a, b, ISOWEEK) AS i, DATE_DIFF(a, b, WEEK(FRIDAY)) AS f, "
        "DATE_DIFF(a, b, MONTH) AS m, DATE_DIFF(a, '2023-03-31', QUARTER) AS q, "
        "DATE_DIFF(a, b, YEAR) AS y, DATE_DIFF(a, b, ISOYEAR) AS iy "
        "FROM (SELECT DATE '2023-01-01' AS a, DATE '2022-12-31' AS b "
        "UNION ALL SELECT DATE '2020-02-29', DATE '2024-12-30' UNION ALL SELECT NULL, NULL)",
        "SELECT TIMESTAMP_DIFF(a, b, HOUR) AS h, DATE_DIFF(a, b, DAY) AS d, "
        "DATETIME_DIFF(DATETIME(a), DATETIME(b), HOUR) AS dh, "
        "TIMESTAMP_DIFF(DATETIME(a), DATETIME(b), DAY) AS dd, "
        "TIME_DIFF(TIME(a), TIME(b), MINUTE) AS m FROM (SELECT "
        "TIMESTAMP '2024-01-01 00:10:00' AS a, TIMESTAMP '2023-12-31 23:50:30' AS b)",
    ],
)
def date_diff(call: Call) -> Answer:
    later, earlier, last = call.args
    part = last.word or ""
    if is_calendar(part):
        return _periods(call, part)
    if part not in MICROS:
        return unknown_part(part)
    if named_kind(call) == "TIME":
        return _boundaries(part, on_epoch(f"{later}"), on_epoch(f"{earlier}"))
    kinds = shared_kinds(call)
    elapsed = f"timestampdiff({part.lower()}, {earlier}, {later})"
    if kinds == {"TIMESTAMP"} or part == "MICROSECOND":
        return elapsed
    crossed = _boundaries(part, f"{later}", f"{earlier}")
    if "TIMESTAMP" not in kinds:
        return crossed
    if later.kind == earlier.kind == "column":
        return f"if({is_timestamp(f'{later}')}, {elapsed}, {crossed})"
    if named_kind(call) == "TIMESTAMP":
        message = "This counts whole units. If these are DATETIMEs, BigQuery counted boundaries."
        return review(message, elapsed, untyped=later)
    message = "This counts boundaries. If these are TIMESTAMPs, BigQuery counted whole units."
    return review(message, crossed, untyped=later)


def _boundaries(part: str, later: str, earlier: str) -> str:
    if part == "DAY":
        return f"datediff({later}, {earlier})"
    ends = ", ".join(f"date_trunc('{part}', {end})" for end in (earlier, later))
    return f"timestampdiff({part.lower()}, {ends})"


def _periods(call: Call, part: str) -> str:
    # BigQuery counts these only between dates and datetimes, so an untyped value has no zone.
    ends = call.args[:2]
    if part in ("YEAR", "ISOYEAR"):
        name = "year" if part == "YEAR" else "yearofweek"
        walls = (wall_clock(end) if len(kinds_of(end)) == 1 else end for end in ends)
        return " - ".join(f"{name}({wall})" for wall in walls)
    later, earlier = map(calendar_day, ends)
    if weekday := week_start(part):
        return f"datediff({next_week(later, weekday)}, {next_week(earlier, weekday)}) div 7"
    return months_apart(later, earlier, part)
