"""EXTRACT."""

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.rule import SAME, Answer, rewrite, rule
from migrator.sql.rules.dates.clocks import PAGES, wall_clock, zone_free, zone_of
from migrator.sql.rules.dates.coercion import TEMPORAL
from migrator.sql.rules.dates.intervals import interval_part
from migrator.sql.rules.dates.parts import (
    CLOCK_PARTS,
    MICROS,
    unknown_part,
    week_number,
    week_start,
)
from migrator.sql.rules.dates.time_text import on_epoch, time_of

_SAME_PARTS = frozenset("YEAR QUARTER MONTH DAY DAYOFYEAR HOUR MINUTE SECOND".split())
_FORMS = {
    "DAYOFWEEK": "dayofweek({})",
    "ISOWEEK": "weekofyear({})",
    "ISOYEAR": "yearofweek({})",
    "MILLISECOND": "int(date_format({}, 'SSS'))",
    "MICROSECOND": "int(date_format({}, 'SSSSSS'))",
    "DATE": "date({})",
    "DATETIME": zone_free("{}"),
    "TIME": time_of("{}"),
}


@rule(
    "extract-part",
    on="EXTRACT",
    why="`extract` has fewer parts there, takes no time zone, and its WEEK is the ISO week. "
    "`dayofweek` counts Sunday as 1, as BigQuery does.",
    source=PAGES + "extract.md",
    examples=[
        "SELECT EXTRACT(DAYOFWEEK FROM d) AS a, EXTRACT(WEEK FROM d) AS b, "
        "EXTRACT(WEEK(MONDAY) FROM d) AS c, EXTRACT(WEEK(THURSDAY) FROM d) AS e, "
        "EXTRACT(ISOWEEK FROM d) AS f, EXTRACT(ISOYEAR FROM d) AS g, "
        "EXTRACT(DAYOFYEAR FROM d) AS h, EXTRACT(DAY FROM d - DATE '2023-01-01') AS i "
        "FROM (SELECT DATE '2021-01-03' AS d UNION ALL SELECT '2024-12-30' UNION ALL SELECT NULL)",
        "SELECT EXTRACT(HOUR FROM ts) AS a, EXTRACT(DAY FROM ts AT TIME ZONE 'Asia/Tokyo') AS b, "
        "EXTRACT(DATE FROM ts) AS c, EXTRACT(DATETIME FROM ts AT TIME ZONE '-03:30') AS d, "
        "EXTRACT(MILLISECOND FROM ts) AS e, EXTRACT(MICROSECOND FROM TIME(ts)) AS f, "
        "EXTRACT(HOUR FROM ts - TIMESTAMP '2023-12-01') AS g "
        "FROM (SELECT TIMESTAMP '2023-12-31 23:59:59.012345' AS ts)",
    ],
)
def extract_part(call: Call) -> Answer:
    first, value, *zone = call.args
    part = first.word or ""
    if _is_interval(value, part):
        return interval_part(part, value.bare) if part else unknown_part(part)
    if part in CLOCK_PARTS and value.type.kind == "TIME":
        wall = on_epoch(f"{value}")
    else:
        wall = wall_clock(value, zone_of(zone))
    if part in _SAME_PARTS:
        if wall == f"{value}" and not zone:
            return SAME
        return f"extract({first} from {wall})" if zone else rewrite((value, wall))
    if part in _FORMS:
        return _FORMS[part].replace("{}", wall)
    weekday = week_start(part)
    return week_number(wall, weekday) if weekday else unknown_part(part)


def _is_interval(value: Node, part: str) -> bool:
    """An untyped difference is taken for one between dates, if the part is one that it has."""
    bare = value.bare
    if bare.kind == "-" and part in MICROS and bare.right.type.may(*TEMPORAL):
        return True
    return value.type.kind == "INTERVAL"
