"""TIME values, which the Lakehouse has no type for: they are text, as BigQuery prints them.

That text sorts and compares as the times do.
"""

import re

from migrator.sql.nodes import Node

_TIME = re.compile(r"(\d\d?):(\d\d?):(\d\d?)(?:\.(\d{1,6}))?")
# BigQuery prints no, three or six digits of a second.
_SPARE_ZEROS = r"(\.000)?000$"


def time_literal(text: Node) -> str:
    match = None if text.tags else _TIME.fullmatch(text.string or "")
    if match is None:
        return time_of(on_epoch(f"{text}"))
    spelt = ":".join(field.zfill(2) for field in match.groups()[:3])
    spelt = re.sub(_SPARE_ZEROS, "", f"{spelt}.{match[4] or '':0<6}")
    return f"{text}" if spelt == match[0] else f"'{spelt}'"


def time_of(wall: str, whole_seconds: bool = False, lead: str = "") -> str:
    """Give a wall clock's time of day, after what the pattern `lead` prints."""
    if whole_seconds:
        return f"date_format({wall}, '{lead}HH:mm:ss')"
    return f"regexp_replace(date_format({wall}, '{lead}HH:mm:ss.SSSSSS'), r'{_SPARE_ZEROS}', '')"


def on_epoch(time: str) -> str:
    """Give the wall clock that shows a time on 1970-01-01."""
    return f"to_timestamp_ntz(concat('1970-01-01 ', {time}))"
