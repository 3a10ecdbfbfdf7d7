"""FORMAT_DATE and its kin, and STRING of a timestamp."""

import re
from itertools import groupby, pairwise

from migrator.sql.calls import Call
from migrator.sql.literals import quote
from migrator.sql.nodes import Node
from migrator.sql.rule import Answer, Outcome, manual, rule
from migrator.sql.rules.dates.clocks import PAGES, UTC, Zone, in_zone, wall_clock, zone_of
from migrator.sql.rules.dates.coercion import kinds_of, named_kind
from migrator.sql.rules.dates.elements import (
    by_format,
    is_element,
    literal_pattern,
    split_format,
)
from migrator.sql.rules.dates.parts import week_number
from migrator.sql.rules.dates.time_text import on_epoch, time_of
from migrator.sql.rules.numbers.origins import origins

_LETTERS = dict(
    pair.split("=")
    for pair in """%Y=yyyy %y=yy %m=MM %d=dd %j=DDD %Q=Q %B=MMMM %b=MMM %A=EEEE %a=EEE %H=HH %I=hh
    %M=mm %S=ss %p=a %-m=M %-d=d %-e=d %-j=D %-H=H %-k=H %-I=h %-l=h %-M=m %-S=s""".split()
)
# Elements with no pattern letter. @ stands for the wall clock.
_COMPUTED = {
    "%e": "lpad(date_format(@, 'd'), 2, ' ')",
    "%k": "lpad(date_format(@, 'H'), 2, ' ')",
    "%l": "lpad(date_format(@, 'h'), 2, ' ')",
    "%P": "lower(date_format(@, 'a'))",
    "%-Y": "string(year(@))",
    "%C": "left(date_format(@, 'yyyy'), 2)",
    "%G": "string(yearofweek(@))",
    "%g": "right(string(yearofweek(@)), 2)",
    "%V": "lpad(string(weekofyear(@)), 2, '0')",
    "%U": f"lpad(string({week_number('@', 'SUNDAY')}), 2, '0')",
    "%W": f"lpad(string({week_number('@', 'MONDAY')}), 2, '0')",
    "%J": "lpad(string(7 * weekofyear(@) + weekday(@) - 6), 3, '0')",
    "%u": "string(dayofweek_iso(@))",
    "%w": "string(dayofweek(@) - 1)",
    "%s": "string(timestampdiff(second, timestamp_ntz '1970-01-01', "
    "cast(date_trunc('SECOND', @) as timestamp_ntz)))",
    "%E*S": r"regexp_replace(date_format(@, 'ss.SSSSSS'), r'\.?0+$', '')",
    **{f"%^{name}": f"upper(date_format(@, '{_LETTERS['%' + name]}'))" for name in "aAbB"},
    # Not BigQuery's: these stand for the lower-case names of CAST ... FORMAT.
    **{f"%,{name}": f"lower(date_format(@, '{_LETTERS['%' + name]}'))" for name in "aAbB"},
}
_FRACTION = re.compile(r"%E([1-9])([Sf])")
# FORMAT_DATE prints these as they are written, if it is given a DATE.
_CLOCK_ELEMENT = re.compile(r"%(?:%|[HIklMSpPrRTXzZ]|E[*\d]S|Ez)")
_EARLY_YEAR = re.compile(r"0\d{3}-")
_STEPS_BACK = 4
_AT_UTC = {"%Z": "UTC", "%z": "+0000", "%Ez": "+00:00"}


def formatted(value: Node, pieces: list[str], zone: Zone, is_time: bool) -> str | Outcome:
    """Print a date or time with the elements and characters of a BigQuery format."""
    wall = on_epoch(f"{value}") if is_time else wall_clock(value, zone)
    if zone is UTC and not _AT_UTC.keys().isdisjoint(pieces) and "TIMESTAMP" in kinds_of(value):
        pieces = [char for piece in pieces for char in _AT_UTC.get(piece, [piece])]
    computed = dict(_COMPUTED)
    if zone is not UTC:
        computed |= _zone_elements(value, wall)
    unknown = [p for p in pieces if is_element(p) and p not in computed and not _letters(p)]
    if unknown:
        return manual(f"The format element {unknown[0]} has no counterpart there.")
    texts = []
    for run in _runs(pieces, computed):
        if run[0] in computed:
            texts.append(computed[run[0]].replace("@", wall))
        elif any(map(is_element, run)) or run == pieces:
            texts.append(f"date_format({wall}, {_pattern(run)})")
        else:
            texts.append(quote("".join(run)))
    if len(texts) > 1:
        return f"concat({', '.join(texts)})"
    return texts[0] if texts else f"left(string({wall}), 0)"


def _runs(pieces: list[str], computed: dict[str, str]) -> list[list[str]]:
    """Group what one pattern can print. Two elements with the same letter would merge in it."""
    runs: list[list[str]] = []
    for before, piece in pairwise(["", *pieces]):
        merges = (_letters(before) or "<")[-1] == (_letters(piece) or ">")[0]
        if not runs or merges or before in computed or piece in computed:
            runs.append([])
        runs[-1].append(piece)
    return runs


def _letters(element: str) -> str | None:
    if match := _FRACTION.fullmatch(element):
        return ("ss." if match[2] == "S" else "") + "S" * int(match[1])
    return _LETTERS.get(element)


def _pattern(run: list[str]) -> str:
    pattern = ""
    for elements, group in groupby(run, is_element):
        pieces = list(group)
        letters = (_letters(piece) or "" for piece in pieces)
        pattern += "".join(letters) if elements else literal_pattern("".join(pieces))
    return quote(pattern, '"' if "'" in pattern else "'")


def _zone_elements(value: Node, wall: str) -> dict[str, str]:
    """Give the elements that need the instant, as a wall clock has lost its zone."""
    at_utc = in_zone(f"{value}", UTC, value.query)
    minutes = f"timestampdiff(minute, {at_utc}, {wall})"

    def offset(between: str) -> str:
        size = f"format_string('%02d{between}%02d', abs({minutes}) div 60, abs({minutes}) % 60)"
        return f"concat(case when {minutes} < 0 then '-' when {minutes} >= 0 then '+' end, {size})"

    seconds = f"string(unix_timestamp(date_trunc('SECOND', {value})))"
    hours = rf"regexp_replace({offset('')}, r'^\+0000$|^([-+])0?(\d+)00$', '$1$2')"
    return {"%z": offset(""), "%Ez": offset(":"), "%Z": f"concat('UTC', {hours})", "%s": seconds}


@rule(
    "format-date",
    on="FORMAT_DATE FORMAT_DATETIME FORMAT_TIMESTAMP FORMAT_TIME",
    why="`date_format` takes the value first, has Java's pattern letters and takes no time zone.",
    advice="Build the text with `concat` from `date_format` and the date part functions.",
    source=PAGES + "datetime_patterns.md",
    examples=[
        "SELECT FORMAT_DATE('%F %T %Y%y', d) AS a, "
        "FORMAT_DATE('%A %a %B %b %e, %y', d) AS b, "
        "FORMAT_DATE('%G-W%V-%u %g %w', d) AS c, FORMAT_DATE('%U %W %j %C', d) AS e, "
        'FORMAT_DATE("Q%Q of \'%y [%D] 100%%", d) AS f '
        "FROM (SELECT DATE '2021-01-03' AS d UNION ALL SELECT '2024-12-30' UNION ALL SELECT NULL)",
        "SELECT FORMAT_TIMESTAMP('%Y-%m-%dT%H:%M:%E*SZ', ts) AS a, "
        "FORMAT_TIMESTAMP('%c %Z %z', ts) AS b, FORMAT_TIMESTAMP('%r %E3S %s', ts) AS c, "
        "FORMAT_TIMESTAMP('%F %R%Ez %Z %s', ts, 'America/St_Johns') AS d, "
        "FORMAT_DATETIME('%d.%m.%Y %X', DATETIME(ts)) AS e, FORMAT_TIME('%I:%M %p', TIME(ts)) AS f "
        "FROM (SELECT TIMESTAMP '2024-03-01 00:05:10.25' AS ts "
        "UNION ALL SELECT '2023-07-31 20:00:00' UNION ALL SELECT NULL)",
        "SELECT FORMAT_DATE(IF(d > '2000-01-01', '%m', '%Y/%m'), d + 1) AS a, "
        "FORMAT_DATE(CASE d WHEN '2024-05-06' THEN '%d' END, d) AS b "
        "FROM UNNEST([DATE '0001-01-01', '2024-05-06', NULL]) AS d",
    ],
)
def format_date(call: Call) -> Answer:
    form, value, *zone = call.args
    kind = named_kind(call)

    def write(text: str) -> str | Outcome:
        if kind == "DATE" and _CLOCK_ELEMENT.search(text) and kinds_of(value) == {"DATE"}:
            text = _CLOCK_ELEMENT.sub(lambda match: "%" * (match[0] != "%%") + match[0], text)
        if "%Y" in text and _shows_early_year(value):
            text = re.sub("(%%)|%Y", lambda match: match[1] or "%-Y", text)
        return formatted(value, split_format(text), zone_of(zone), kind == "TIME")

    return by_format(form, write)


def _shows_early_year(value: Node, depth: int = 0) -> bool:
    """Find a date such as the placeholder 0001-01-01, whose year `%Y` does not pad."""
    return depth < _STEPS_BACK and any(
        _EARLY_YEAR.match(origin.string or "")
        or any(_shows_early_year(first, depth + 1) for first in origin.operands[:1])
        for origin in origins(value)
    )


@rule(
    "timestamp-string",
    on="STRING",
    why="BigQuery prints a timestamp in UTC, or in the given zone, with its offset.",
    source=PAGES + "date_format.md",
    examples=[
        "SELECT STRING(ts) AS a, STRING(ts, 'Asia/Kolkata') AS b, STRING(ts, 'America/Denver') AS c"
        " FROM (SELECT TIMESTAMP '2024-03-01 00:05:10.25' AS ts UNION ALL SELECT NULL)",
    ],
)
def timestamp_string(call: Call) -> Answer:
    value, *rest = call.args
    if not rest and not value.type.only("TIMESTAMP"):
        return None
    zone = zone_of(rest)
    wall = in_zone(f"{value}", zone, call.query)
    offset = "'+00'"
    if zone is not UTC:
        offset = f"regexp_replace({_zone_elements(value, wall)['%Ez']}, ':00$', '')"
    return f"concat({time_of(wall, lead='yyyy-MM-dd ')}, {offset})"
