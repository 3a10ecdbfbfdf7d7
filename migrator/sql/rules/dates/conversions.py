"""Making a DATE, DATETIME, TIMESTAMP or TIME: by function, by cast, and from the clock."""

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.rule import SAME, Answer, Change, renamed, rewrite, rule
from migrator.sql.rules.dates.clocks import (
    PAGES,
    UTC,
    as_timestamp,
    in_zone,
    instant,
    wall_clock,
    zone_free,
    zone_of,
)
from migrator.sql.rules.dates.coercion import TEMPORAL
from migrator.sql.rules.dates.literals import STAMP, reads_alike, typed
from migrator.sql.rules.dates.time_text import on_epoch, time_of
from migrator.sql.rules.dates.truncation import truncated_day
from migrator.sql.rules.numbers.origins import origins

_DAY = r"\d{4}-\d\d?-\d\d?"
_TIME = r"\d+:\d+:\d+(\.\d{1,6})?"
# What BigQuery casts. The Lakehouse also takes `2024`, `2024-01`, outer spaces and the like.
_ACCEPTED = {
    "DATETIME": rf"{_DAY}([ T]{_TIME})?",
    "TIMESTAMP": rf"{_DAY}([ T]{_TIME}(Z| [A-Z].*|[-+].+)?)?",
    "TIME": _TIME,
}


@rule(
    "current-date-time",
    on="CURRENT_DATE CURRENT_DATETIME CURRENT_TIME",
    why="The clock is read in the session's zone there, and takes no zone of its own.",
    source=PAGES + "current_date.md",
    examples=[
        "SELECT CURRENT_DATE('Asia/Tokyo') = DATE(CURRENT_TIMESTAMP(), 'Asia/Tokyo') AS a, "
        "CURRENT_DATETIME() = DATETIME(CURRENT_TIMESTAMP) AS b, "
        "CURRENT_TIME('-08') = TIME(CURRENT_TIMESTAMP(), '-08') AS c, "
        "CURRENT_DATE = DATE(CURRENT_TIMESTAMP()) AS d",
    ],
)
def current_date_time(call: Call) -> Answer:
    zone = zone_of(call.args)
    wall = in_zone("current_timestamp()", zone, call.query)
    if call.function == "CURRENT_TIME":
        return time_of(wall)
    local = zone is UTC and call.query.utc
    if call.function == "CURRENT_DATETIME":
        return "localtimestamp()" if local else zone_free(wall)
    if not local:
        return f"date({wall})"
    return "current_date()" if call.args else SAME


@rule(
    "date-function",
    on="DATE",
    why="`date` takes one argument there, and reads a timestamp in the session's zone.",
    source=PAGES + "date.md",
    examples=[
        "SELECT DATE(ts) AS a, DATE(ts, 'America/Los_Angeles') AS b, DATE(ts, '+05:30') AS c, "
        "DATE(2024, 2, 29) AS d, DATE(s) AS e, DATE('2024-02-29') AS f FROM (SELECT "
        "TIMESTAMP '2023-12-31 20:00:00' AS ts, '2024-01-05 23:00:00-08' AS s)",
    ],
)
def date_function(call: Call) -> Answer:
    value, *rest = call.args
    if len(rest) == 2:
        return rewrite(renamed(call, "make_date"))
    if rest:
        return f"date({wall_clock(value, zone_of(rest))})"
    if day := truncated_day(value):
        return day
    if call.safe and value.type.may("STRING"):
        stamp = _checked_cast(value, "TIMESTAMP")
        return f"date({in_zone(stamp, UTC, call.query)})"
    if value.type.kind == "STRING" and _may_name_zone(value):
        stamp = f"timestamp({value})" if call.query.utc else _text_as_timestamp(value)
        return f"date({in_zone(stamp, UTC, call.query)})"
    wall = wall_clock(value)
    return SAME if wall == f"{value}" else rewrite((value, wall))


def _may_name_zone(text: Node) -> bool:
    if text.bare.kind == "string":
        match = STAMP.fullmatch(text.string or "")
        return bool(match and match[3])
    cut = ("LEFT", "SUBSTR", "SUBSTRING", "FORMAT_DATE")
    return not all(source.tag or source.call(*cut) for source in origins(text))


def _text_as_timestamp(text: Node) -> str:
    return typed(text, "TIMESTAMP") if text.kind == "string" else as_timestamp(text)


@rule(
    "datetime-function",
    on="DATETIME",
    why="DATETIME is timestamp_ntz there, which has no function to build it from parts or a zone.",
    source="data-types-timestamp-ntz.md",
    examples=[
        "SELECT DATETIME(ts) AS a, DATETIME(ts, 'Europe/Paris') AS b, DATETIME(DATE(ts)) AS c, "
        "DATETIME(DATE(ts), TIME(ts)) AS d, DATETIME(2024, 2, 29, 1, 2, 3) AS e, "
        "DATETIME(2024, n, 1, n, 0, 0) AS f, DATETIME('2024-02-29T10:00:00') AS g "
        "FROM (SELECT TIMESTAMP '2024-06-30 23:30:00.25' AS ts, 7 AS n "
        "UNION ALL SELECT NULL, NULL)",
    ],
)
def datetime_function(call: Call) -> Answer:
    value, *rest = call.args
    if len(rest) == 5:
        return _from_fields(call.args, "timestamp_ntz '{:04}-{:02}-{:02} {:02}:{:02}:{:02}'") or (
            f"to_timestamp_ntz({_joined(call.args, '%04d-%d-%d %d:%d:%d')})"
        )
    if rest and (rest[0].type.kind == "TIME" or value.type.kind == "DATE"):
        return _at_time(value, rest[0])
    if rest and rest[0].type.may("TIME") and value.type.may("DATE"):
        in_its_zone = zone_free(wall_clock(value, zone_of(rest)))
        return f"if(typeof({value}) = 'date', {_at_time(value, rest[0])}, {in_its_zone})"
    if call.safe and not rest and value.type.may("STRING"):
        return _checked_cast(value, "DATETIME")
    if value.kind == "string" and not rest:
        return typed(value, "DATETIME")
    return zone_free(wall_clock(value, zone_of(rest)))


def _at_time(day: Node, time: Node) -> str:
    return f"to_timestamp_ntz(concat(string({day}), ' ', {time}))"


def _from_fields(fields: list[Node], form: str) -> str | None:
    numbers = [field.integer for field in fields]
    return None if None in numbers else form.format(*numbers)


def _joined(fields: list[Node], form: str) -> str:
    """Give text that does not parse if any field is NULL."""
    return f"format_string('{form}', {', '.join(map(str, fields))})"


@rule(
    "timestamp-function",
    on="TIMESTAMP",
    why="`timestamp` takes no zone there, and reads a date or text in the session's zone.",
    source=PAGES + "to_utc_timestamp.md",
    examples=[
        "SELECT TIMESTAMP(dt) AS a, TIMESTAMP(dt, 'America/New_York') AS b, "
        "TIMESTAMP(DATE(dt), '+08') AS c, TIMESTAMP(s) AS d, "
        "TIMESTAMP('2024-07-01 12:00:00', 'Europe/London') AS e, TIMESTAMP('2024-07-01') AS f "
        "FROM (SELECT DATETIME '2024-11-03 01:30:00' AS dt, '2024-02-29 10:00:00 UTC' AS s "
        "UNION ALL SELECT '2024-03-10 02:30:00', '2024-02-29')",
    ],
)
def timestamp_function(call: Call) -> Answer:
    value, *zone = call.args
    if not zone:
        return _own_cast(value, "TIMESTAMP", call.safe) or SAME
    wall = f"timestamp({value})"
    if call.safe and value.type.may("STRING"):
        wall = f"timestamp({_checked_cast(value, 'DATETIME')})"
    return instant(wall, zone_of(zone), call.query)


def _to_timestamp(value: Node) -> str | None:
    """Give the conversion, or None where the Lakehouse's own is BigQuery's."""
    if value.kind == "string":
        return None if reads_alike(value, "TIMESTAMP") else typed(value, "TIMESTAMP")
    return None if value.query.utc or value.type.only("TIMESTAMP") else as_timestamp(value)


@rule(
    "time-function",
    on="TIME",
    why="There is no TIME type, so a time is text as BigQuery prints it, which sorts the same.",
    source="data-type.md",
    examples=[
        "SELECT CAST(TIME(9, 5, 0) AS STRING) AS a, CAST(TIME(n, 0, n) AS STRING) AS b, "
        "CAST(TIME(ts) AS STRING) AS c, CAST(TIME(ts, 'Asia/Kolkata') AS STRING) AS d "
        "FROM (SELECT 7 AS n, TIMESTAMP '2024-01-01 20:00:10.5' AS ts "
        "UNION ALL SELECT NULL, '2024-01-01 00:00:00')",
    ],
)
def time_function(call: Call) -> Answer:
    value, *rest = call.args
    if len(rest) == 2:
        built = time_of(on_epoch(_joined(call.args, "%d:%d:%d")), whole_seconds=True)
        return _from_fields(call.args, "'{:02}:{:02}:{:02}'") or built
    return time_of(wall_clock(value, zone_of(rest))) if rest else _to_time(value)


def _to_time(value: Node) -> str:
    if value.kind == "string":
        return typed(value, "TIME")
    if not value.type.kinds:
        return "cast(null as string)"
    if value.type.kind == "TIME":
        return f"{value}"
    if value.type.only("STRING", "TIME"):
        return time_of(on_epoch(f"{value}"))
    if not value.type.may("STRING", "TIME"):
        return time_of(wall_clock(value))
    as_text = on_epoch(f"string({value})")
    return time_of(f"coalesce({as_text}, {zone_free(wall_clock(value))})")


@rule(
    "cast-to-date-time",
    on="CAST SAFE_CAST",
    why="DATETIME is timestamp_ntz there and TIME is text. Casts use the session's zone, not UTC, "
    "and take text that SAFE_CAST would turn into NULL.",
    source="datatype-conversion.md",
    examples=[
        "SELECT CAST(ts AS DATE) AS a, CAST(ts AS DATETIME) AS b, "
        "CAST(CAST(ts AS TIME) AS STRING) AS c, CAST(DATE(ts) AS TIMESTAMP) AS d, "
        "CAST('2024-02-29 10:00:00 Asia/Tokyo' AS TIMESTAMP) AS e, CAST(NULL AS DATETIME) AS f "
        "FROM (SELECT TIMESTAMP '2023-12-31 20:00:00' AS ts)",
        "SELECT SAFE_CAST(s AS DATE) AS a, SAFE_CAST(s AS DATETIME) AS b, "
        "SAFE_CAST(s AS TIMESTAMP) AS c, CAST(SAFE_CAST(s AS TIME) AS STRING) AS d, "
        "SAFE.DATE(s) AS e, SAFE.DATETIME(s) AS f, SAFE.TIMESTAMP(s) AS g "
        "FROM UNNEST(['2024-1-5', '2024-02-30', '2024', '2024-01', ' 2024-01-05', '9:5:0', '', "
        "'2024-01-05 10:00', '2024-01-05T10:00:00.5', '2024-01-05 10:00:00 UTC', '10:00']) AS s",
    ],
)
def cast_to_date_time(call: Call) -> Answer:
    kind, type_name = call.written_type.kind, call.type_name
    if kind not in TEMPORAL or type_name is None or len(call.args) > 1:
        return None
    value, safe = call.args[0], call.function == "SAFE_CAST"
    changes: list[Change] = [renamed(call, "try_cast")] if safe else []
    if text := _own_cast(value, kind, safe):
        # A macro such as dbt.type_timestamp() stays, as the project may rely on overriding it.
        keeps_tag = type_name.tags and kind in ("DATE", "TIMESTAMP")
        return rewrite(*changes, (value, text)) if keeps_tag else text
    if kind != "TIMESTAMP" and (wall := wall_clock(value)) != f"{value}":
        changes.append((value, wall))
    if kind == "DATETIME":
        changes.append((type_name, "timestamp_ntz"))
    return rewrite(*changes) if changes else SAME


def _own_cast(value: Node, kind: str, safe: bool) -> str | None:
    """Give what takes the place of a cast, where one will not do."""
    if safe and value.type.may("STRING"):
        return _checked_cast(value, kind)
    if kind == "TIME":
        return _to_time(value)
    if kind == "TIMESTAMP":
        return _to_timestamp(value)
    return truncated_day(value) if kind == "DATE" else None


def _checked_cast(value: Node, kind: str) -> str:
    """Cast text only if it has a form that BigQuery takes."""
    is_text = value.type.kind == "STRING"
    if kind == "DATE" and is_text:
        return f"to_date({value}, 'yyyy-M-d')"
    if kind == "DATE":
        parsed = f"to_date(string({value}), 'yyyy-M-d')"
        return f"if(typeof({value}) like 'timestamp%', date({wall_clock(value)}), {parsed})"
    if kind == "TIME":
        cast = _to_time(value)
    elif kind == "TIMESTAMP" and not value.query.utc:
        cast = as_timestamp(value)
    else:
        cast = zone_free(wall_clock(value)) if kind == "DATETIME" else f"timestamp({value})"
    text = f"{value}" if is_text else f"string({value})"
    day = f"({_DAY} )?" if kind == "TIME" and not is_text else ""
    return f"if({text} rlike r'^{day}{_ACCEPTED[kind]}$', {cast}, null)"
