"""The beginning and end of a period: *_TRUNC, LAST_DAY and *_BUCKET."""

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.rule import SAME, Answer, manual, review, rewrite, rule
from migrator.sql.rules.dates.arithmetic import type_is_lost
from migrator.sql.rules.dates.clocks import (
    PAGES,
    UTC,
    Zone,
    calendar_day,
    in_zone,
    instant,
    wall_clock,
    zone_free,
    zone_of,
)
from migrator.sql.rules.dates.coercion import named_kind, shared_kinds
from migrator.sql.rules.dates.parts import (
    CLOCK_PARTS,
    DAY_COUNTS,
    MICROS,
    MONTHS,
    first_day,
    is_calendar,
    months_apart,
    next_week,
    unknown_part,
    week_start,
)
from migrator.sql.rules.dates.time_text import on_epoch, time_of
from migrator.sql.types import Kinds

_ORIGINS = {
    "DATE": "date '1950-01-01'",
    "DATETIME": "timestamp_ntz '1950-01-01 00:00:00'",
    "TIMESTAMP": "timestamp '1950-01-01 00:00:00Z'",
}
_UNTYPED = (
    "This is written for a {}. For a {}, the result would be off by the reader's offset from UTC."
)


@rule(
    "date-trunc",
    on="DATE_TRUNC DATETIME_TRUNC TIMESTAMP_TRUNC TIME_TRUNC",
    why="`date_trunc` takes the part first, always gives a timestamp in the session's zone, and "
    "starts weeks on Monday. BigQuery keeps the type and starts them on Sunday.",
    source=PAGES + "date_trunc.md",
    examples=[
        "SELECT DATE_TRUNC(d, DAY) AS a, DATE_TRUNC(d, WEEK) AS b, DATE_TRUNC(d, ISOWEEK) AS c, "
        "DATE_TRUNC(d, WEEK(SATURDAY)) AS e, DATE_TRUNC(d, QUARTER) AS f, "
        "DATE_TRUNC(d, ISOYEAR) AS g, DATETIME_TRUNC(d, MONTH) AS h "
        "FROM (SELECT DATE '2021-01-03' AS d UNION ALL SELECT '2024-12-30' UNION ALL SELECT NULL)",
        "SELECT TIMESTAMP_TRUNC(ts, DAY) AS a, DATE_TRUNC(ts, WEEK) AS b, "
        "TIMESTAMP_TRUNC(ts, DAY, 'America/New_York') AS c, "
        "TIMESTAMP_TRUNC(ts, HOUR, 'America/New_York') AS d, "
        "TIMESTAMP_TRUNC(ts, HOUR, '+05:30') AS e, DATETIME_TRUNC(DATETIME(ts), MINUTE) AS f, "
        "CAST(TIME_TRUNC(TIME(ts), HOUR) AS STRING) AS g FROM (SELECT "
        "TIMESTAMP '2024-11-03 06:15:45.5' AS ts UNION ALL SELECT '2023-12-31 23:59:59')",
    ],
)
def date_trunc(call: Call) -> Answer:
    value, part, named = call.args[0], call.args[1].word or "", named_kind(call)
    if part not in MICROS and not is_calendar(part):
        return unknown_part(part)
    if named == "TIME":
        start = _start(on_epoch(f"{value}"), part)
        return time_of(start, whole_seconds=MICROS[part] >= MICROS["SECOND"])
    if call.args[2:]:
        text = _of_timestamp(value, part, zone_of(call.args[2:]))
        return rewrite(text)._replace(spent=tuple(call.args[2].tags) * _is_zone_free(part))
    kinds = shared_kinds(call)
    if named != "DATE" or part in CLOCK_PARTS:
        kinds = frozenset("DATETIME" if kind == "DATE" else kind for kind in kinds)
    if len(kinds) == 1:
        return _of_kind(value, part, *kinds)
    return _of_untyped(call, part, kinds)


def _of_untyped(call: Call, part: str, kinds: Kinds) -> Answer:
    value, named, utc = call.args[0], named_kind(call), call.query.utc
    usual = named if named in kinds else "TIMESTAMP" if "TIMESTAMP" in kinds else "DATETIME"
    if type_is_lost(call) or (usual == "TIMESTAMP" and not utc):
        text = _of_kind(value, part, usual)
    else:
        # The second argument is never used: it widens the result to its own type.
        narrowest = "DATE" if "DATE" in kinds else "DATETIME"
        text = f"coalesce({_of_kind(value, part, narrowest)}, {value})"
    if utc or "TIMESTAMP" not in kinds:
        return text
    other = "DATETIME" if usual == "TIMESTAMP" else "TIMESTAMP"
    return review(_UNTYPED.format(usual, other), text, untyped=value)


def _is_zone_free(part: str) -> bool:
    return part in CLOCK_PARTS and part != "HOUR"


def _of_kind(value: Node, part: str, kind: str) -> str:
    if kind == "TIMESTAMP":
        return _of_timestamp(value, part, UTC)
    if kind == "DATETIME":
        return zone_free(_start(f"{value}", part))
    return calendar_day(value) if part == "DAY" else first_day(calendar_day(value), part)


def truncated_day(node: Node) -> str | None:
    """Give the UTC date of a truncation, which is the same whatever type was truncated."""
    call = node.call("DATE_TRUNC", "DATETIME_TRUNC", "TIMESTAMP_TRUNC")
    if call is None or len(call.args) != 2 or call.args[1].tags:
        return None
    kinds, part = shared_kinds(call), call.args[1].word or ""
    if len(kinds) == 1 and (call.query.utc or kinds != {"TIMESTAMP"}):
        return None
    day = f"date({wall_clock(call.args[0])})"
    return first_day(day, part) if is_calendar(part) else day


def _start(wall: str, part: str) -> str:
    """Give the timestamp at which a wall clock's period begins."""
    weekday = week_start(part)
    if part == "ISOYEAR" or weekday not in (None, "MONDAY"):
        return f"timestamp({first_day(f'date({wall})', part)})"
    return f"date_trunc('{'WEEK' if weekday else part}', {wall})"


def _of_timestamp(value: Node, part: str, zone: Zone) -> str:
    query = value.query
    if _is_zone_free(part):
        return _start(f"{value}", part)
    wall = in_zone(f"{value}", zone, query)
    if part == "HOUR" and zone.minutes is None:
        # A wall clock names two instants in the hour when summer time ends, so step back instead.
        return f"date_trunc('MINUTE', {value}) - interval (minute({wall})) minute"
    return instant(_start(wall, part), zone, query)


@rule(
    "last-day",
    on="LAST_DAY",
    why="`last_day` knows only months there.",
    source=PAGES + "last_day.md",
    examples=[
        "SELECT LAST_DAY(d) AS a, LAST_DAY(d, MONTH) AS b, LAST_DAY(d, QUARTER) AS c, "
        "LAST_DAY(d, YEAR) AS e, LAST_DAY(d, WEEK) AS f, LAST_DAY(d, ISOWEEK) AS g, "
        "LAST_DAY(DATETIME(d), ISOYEAR) AS h "
        "FROM (SELECT DATE '2021-01-03' AS d UNION ALL SELECT '2024-02-10' UNION ALL SELECT NULL)",
    ],
)
def last_day(call: Call) -> Answer:
    if len(call.args) == 1:
        return SAME
    value, part = call.args[0], call.args[1].word or ""
    if not is_calendar(part):
        return unknown_part(part)
    if part == "MONTH":
        return f"last_day({value})"
    if part == "YEAR":
        return f"make_date(year({value}), 12, 31)"
    if part == "ISOYEAR":
        return f"date_sub(trunc(make_date(yearofweek({value}) + 1, 1, 4), 'WEEK'), 1)"
    day = calendar_day(value)
    if weekday := week_start(part):
        return f"date_sub({next_week(day, weekday)}, 1)"
    return f"last_day(add_months({first_day(day, part)}, 2))"


@rule(
    "date-bucket",
    on="DATE_BUCKET DATETIME_BUCKET TIMESTAMP_BUCKET",
    why="BigQuery's buckets count from 1950-01-01, or from a given origin.",
    advice="Subtract from the value its distance to the origin, modulo the bucket's width.",
    source=PAGES + "to_start_of_interval.md",
    examples=[
        "SELECT DATE_BUCKET(d, INTERVAL 2 WEEK) AS a, DATE_BUCKET(d, INTERVAL 5 MONTH) AS b, "
        "DATE_BUCKET(d, INTERVAL 3 DAY, DATE '2024-06-01') AS c, "
        "TIMESTAMP_BUCKET(TIMESTAMP(d), INTERVAL 7 HOUR) AS e, "
        "DATETIME_BUCKET(DATETIME(d), INTERVAL 25 MINUTE, '2024-01-01 00:07:00') AS f "
        "FROM (SELECT DATE '2024-01-31' AS d UNION ALL SELECT '1949-12-30')",
    ],
)
def date_bucket(call: Call) -> Answer:
    value, width, *given = call.args
    interval, kinds = width.call("INTERVAL"), shared_kinds(call)
    if not interval or not interval.args or interval.args[0].kind == "string":
        return manual("The bucket's width is not a number and a unit.")
    count, unit = interval.args[0], interval.args[1].word or ""
    kind = next(iter(kinds)) if len(kinds) == 1 else named_kind(call)
    origin = f"{given[0]}" if given else _ORIGINS[kind]
    if unit in MONTHS and kind != "TIMESTAMP" and not given:
        months = f"pmod({months_apart(f'date({value})', origin)}, {_times(count, MONTHS[unit])})"
        start = f"add_months(trunc(date({value}), 'MONTH'), -{months})"
        return start if kind == "DATE" else zone_free(start)
    if unit in DAY_COUNTS and kind == "DATE":
        days = f"pmod(datediff({value}, {origin}), {_times(count, DAY_COUNTS[unit])})"
        return f"{value} - interval {days} day"
    size = MICROS.get(unit) or DAY_COUNTS.get(unit, 0) * MICROS["DAY"]
    if not size:
        return manual("Buckets of months from an origin of their own are not converted.")
    micros = f"pmod(timestampdiff(microsecond, {origin}, {value}), {_times(count, size)})"
    return f"{value} - interval {micros} microsecond"


def _times(count: Node, factor: int) -> str:
    if count.integer is not None:
        return str(count.integer * factor)
    return f"{count}" if factor == 1 else f"{count} * {factor}L"
