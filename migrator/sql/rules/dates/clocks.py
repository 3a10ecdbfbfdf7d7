"""Going between instants and wall clocks, whatever the session's time zone is.

A wall clock here is SQL from which `year`, `date` or `date_format` read what BigQuery would read.
"""

import re
from typing import NamedTuple

from migrator.sql.nodes import Node
from migrator.sql.query import Query
from migrator.sql.rules.dates.coercion import kinds_of

PAGES = "sql_functions/scalar_functions/datetime_functions/"
_OFFSET = re.compile(r"(?:UTC)?([-+])(\d\d?)(?::?(\d\d))?")
_UTC_NAMES = frozenset({"UTC", "Z", "GMT", "ETC/UTC", "ETC/GMT"})
_NAMES_ZONE = "':.*[-+A-Za-z]'"


class Zone(NamedTuple):
    sql: str
    minutes: int | None = None  # East of UTC, if fixed.


UTC = Zone("'UTC'", 0)


def minutes_east(name: str) -> int | None:
    if match := _OFFSET.fullmatch(name.upper()):
        return int(match[1] + "1") * (60 * int(match[2]) + int(match[3] or 0))
    return 0 if name.upper() in _UTC_NAMES else None


def zone_of(arguments: list[Node]) -> Zone:
    """Read a call's optional last argument."""
    if not arguments:
        return UTC
    node = arguments[0]
    minutes = None if node.tags else minutes_east(node.string or "")
    return UTC if minutes == 0 else Zone(f"{node}", minutes)


def _moved(value: str, minutes: int) -> str:
    """Add an offset by arithmetic, since the Lakehouse documents only zones with names."""
    if not minutes:
        return value
    size = f"{abs(minutes)} minute" if minutes % 60 else f"{abs(minutes) // 60} hour"
    return f"{value} {'+' if minutes > 0 else '-'} interval {size}"


def in_zone(timestamp: str, zone: Zone, query: Query) -> str:
    """Give the wall clock that an instant shows in a zone."""
    if zone.minutes is not None:
        at_utc = timestamp if query.utc else f"convert_timezone('UTC', {timestamp})"
        return _moved(at_utc, zone.minutes)
    if query.utc:
        return f"from_utc_timestamp({timestamp}, {zone.sql})"
    return f"convert_timezone({zone.sql}, {timestamp})"


def instant(wall: str, zone: Zone, query: Query) -> str:
    """Give the instant at which a zone's clocks show `wall`, which is of type timestamp."""
    if zone.minutes is not None:
        at_utc = wall if query.utc else f"convert_timezone('UTC', current_timezone(), {wall})"
        return _moved(at_utc, -zone.minutes)
    if query.utc:
        return f"to_utc_timestamp({wall}, {zone.sql})"
    return f"convert_timezone({zone.sql}, current_timezone(), {wall})"


def is_timestamp(value: str) -> str:
    """Test at run time for a TIMESTAMP, under either name that the Lakehouse has for the type."""
    return f"typeof({value}) in ('timestamp', 'timestamp_ltz')"


def wall_clock(node: Node, zone: Zone = UTC) -> str:
    """Give a date or time's wall clock. Only a TIMESTAMP can come with a zone."""
    query = node.query
    if zone is not UTC:
        return in_zone(f"{node}", zone, query)
    if query.utc or "TIMESTAMP" not in (kinds := kinds_of(node)):
        return f"{node}"
    converted = in_zone(f"{node}", UTC, query)
    return converted if len(kinds) == 1 else f"if({is_timestamp(f'{node}')}, {converted}, {node})"


def calendar_day(node: Node) -> str:
    """Give the DATE of a value that, unless it is known to be a TIMESTAMP, has no zone."""
    kinds = kinds_of(node)
    if kinds == {"DATE"}:
        return f"{node}"
    return f"date({wall_clock(node) if len(kinds) == 1 else node})"


def zone_free(wall: str) -> str:
    return f"cast({wall} as timestamp_ntz)"


def as_timestamp(node: Node) -> str:
    """Give BigQuery's TIMESTAMP for text or any date type, in a session that may not be on UTC."""
    kinds, plain = node.type.kinds, f"timestamp({node})"
    tests = [is_timestamp(f"{node}")] if "TIMESTAMP" in kinds else []
    if "STRING" in kinds and not _lacks_zone(node):
        text = f"{node}" if len(kinds) == 1 else f"string({node})"
        tests.append(f"{text} rlike {_NAMES_ZONE}")
    if not tests:
        return instant(plain, UTC, node.query)
    # What has no zone of its own was read in the session's, and is moved by that zone's offset.
    return f"from_utc_timestamp({plain}, if({' or '.join(tests)}, 'UTC', current_timezone()))"


def _lacks_zone(node: Node) -> bool:
    """Say whether text with Jinja in it visibly ends in a time of day."""
    last = node.pieces[-1:] if node.kind == "string" else []
    return any(isinstance(p, str) and re.search(r"[ T]\d+:\d+:[\d.]+$", p) for p in last)
