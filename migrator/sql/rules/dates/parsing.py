"""PARSE_DATE and its kin.

BigQuery's parser is lenient where the Lakehouse's is strict or undocumented, so the text is first
brought into one plain form.
"""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from migrator.sql.calls import Call
from migrator.sql.literals import quote
from migrator.sql.nodes import Node
from migrator.sql.rule import Answer, Outcome, manual, rule
from migrator.sql.rules.dates.clocks import PAGES, Zone, instant, zone_of
from migrator.sql.rules.dates.elements import (
    by_format,
    is_element,
    literal_pattern,
    split_format,
)
from migrator.sql.rules.dates.time_text import time_of
from migrator.sql.rules.numbers.origins import CASTS, origins

_NUMBER = r"\d\d?"
# For each element: the field that it gives, and the text that it takes.
_ELEMENTS = {
    "%Y": ("year", r"\d{1,4}"),
    "%y": ("short year", _NUMBER),
    "%Q": ("quarter", "[1-4]"),
    "%m": ("month", _NUMBER),
    **dict.fromkeys(("%b", "%B"), ("month name", "[A-Za-z]{3,9}")),
    **dict.fromkeys(("%d", "%e"), ("day", _NUMBER)),
    "%j": ("day of year", r"\d{1,3}"),
    **dict.fromkeys(("%a", "%A"), ("", "[A-Za-z]+")),
    **dict.fromkeys(("%H", "%k"), ("hour", _NUMBER)),
    **dict.fromkeys(("%I", "%l"), ("clock hour", _NUMBER)),
    "%M": ("minute", _NUMBER),
    "%S": ("second", _NUMBER),
    **{f"%E{n}S": ("fraction", r"\d\d?(?:\.\d+)?") for n in "*123456789"},
    **dict.fromkeys(("%p", "%P"), ("half", "[AaPp][Mm]")),
    **dict.fromkeys(("%z", "%Ez"), ("offset", r"(?:[Zz]|[-+]\d\d?(?::?\d\d)?)")),
    "%Z": ("zone", r"[\w/:+-]+"),
}
_LETTERS = {"%Y": "yyyy", "%m": "M", "%d": "d", "%H": "H", "%M": "m", "%S": "s"}
_FULL_WIDTH = {"%Y": r"\d{4}", "%j": r"\d{3}"}
_MONTH_NAMES = "janfebmaraprmayjunjulaugsepoctnovdec"
_PARSERS = {"DATE": "to_date", "TIMESTAMP": "to_timestamp"}


class Reading(NamedTuple):
    """Text that the Lakehouse can parse, and how."""

    text: str
    pattern: str | None  # None for ISO 8601, which a cast reads.
    zone: Zone | None = None  # Named in the text itself.
    has_offset: bool = False


def parsed(text: Node, pieces: list[str], kind: str, zone: Zone, safe: bool) -> str | Outcome:
    """Read text with the elements and characters of a BigQuery format."""
    if pieces == ["%s"] and kind == "TIMESTAMP":
        return f"timestamp_seconds(cast({text} as bigint))"
    elements = [piece for piece in pieces if is_element(piece)]
    if unknown := [element for element in elements if element not in _ELEMENTS]:
        return manual(f"The format element {unknown[0]} cannot be parsed there.")
    plain = _is_plain(pieces, elements) and not _shows_short_field(text, pieces)
    reading = _direct(text, pieces) if plain else _rearranged(text, pieces, safe)
    if isinstance(reading, Outcome):
        return reading
    pattern = reading.pattern
    arguments = reading.text + (f", {quote(pattern, _mark(pattern))}" if pattern else "")
    value = f"{_PARSERS.get(kind, 'to_timestamp_ntz')}({arguments})"
    if kind == "TIME":
        return time_of(value, whole_seconds=pattern is not None)
    if kind != "TIMESTAMP":
        return value
    if reading.has_offset:
        return value
    return instant(value, reading.zone or zone, text.query)


def _mark(pattern: str) -> str:
    return '"' if "'" in pattern else "'"


def _is_plain(pieces: list[str], elements: list[str]) -> bool:
    """Say whether a pattern alone reads what BigQuery reads."""
    if not elements or not set(elements) <= _LETTERS.keys() or len(set(elements)) < len(elements):
        return False
    # In `%Y%m`, a month of one digit is common.
    return pieces[-2:] != ["%Y", "%m"] and not any(map(str.isdigit, pieces))


def _packed(pieces: list[str]) -> set[str]:
    """Give the elements that touch another."""
    return {p for pair in pairwise(pieces) if all(map(is_element, pair)) for p in pair}


def _shows_short_field(text: Node, pieces: list[str]) -> bool:
    """Say whether the query shows text that BigQuery reads, and a pattern alone would not."""
    packed = _packed(pieces)
    widths = {piece: r"\d\d" if piece in packed else _NUMBER for piece in _LETTERS}
    widths |= {"%Y": r"\d{4}" if "%Y" in packed else r"(\d\d){1,2}", " ": r"\s+"}
    full = "".join(widths.get(piece) or _escaped(piece) for piece in pieces)
    for origin in origins(text):
        is_joined = packed and (origin.kind == "||" or origin.call("CONCAT"))
        if is_joined and (origin.right.call(*CASTS) or origin.right.type.kind == "INT64"):
            return True
        value = (origin.string or "").strip()
        if value and not re.fullmatch(full, value) and re.match(_regex(pieces, []), value):
            return True
    return False


def _direct(text: Node, pieces: list[str]) -> Reading:
    form = "".join("%%" if piece == "%" else piece for piece in pieces)
    pieces = split_format(" ".join(form.split()))
    packed = _packed(pieces)
    pattern, literal = "", ""
    for piece in pieces:
        if is_element(piece):
            letters = (
                _LETTERS[piece].ljust(2, _LETTERS[piece][0]) if piece in packed else _LETTERS[piece]
            )
            pattern, literal = pattern + literal_pattern(literal) + letters, ""
        else:
            literal += piece
    pattern += literal_pattern(literal)
    return Reading(_with_full_year(_tidied(text, " " in pieces), text, pieces), pattern)


def _tidied(text: Node, has_spaces: bool) -> str:
    """Drop the white space that BigQuery passes over."""
    cast = text.call("CAST", "SAFE_CAST")
    if text.bare.kind == "string":
        value = text.string or ""
        is_tidy = value == " ".join(value.split())
    else:
        is_tidy = cast is not None and not cast.args[0].type.may("STRING")
    if is_tidy:
        return f"{text}"
    return (
        rf"trim(regexp_replace({text}, r'\s+', ' '))"
        if has_spaces
        else rf"btrim({text}, ' \t\r\n')"
    )


def _with_full_year(tidy: str, text: Node, pieces: list[str]) -> str:
    """`%Y` reads the 24 of `1/5/24` as the year 24, and `yyyy` needs four digits."""
    if "%Y" not in pieces or re.search(r"\d{4}", text.string or ""):
        return tidy
    at = pieces.index("%Y")
    if any(map(is_element, [*pieces[:at][-1:], *pieces[at + 1 :][:1]])):
        return tidy
    if at == 0:
        return rf"regexp_replace({tidy}, r'^(\d\d)\b', '00$1')"
    before = "".join(r"\d+" if is_element(p) else _escaped(p) for p in pieces[: at - 1])
    mark = pieces[at - 1]
    found = quote(rf"^({before}){_escaped(mark)}(\d\d)\b")
    return f"regexp_replace({tidy}, {found}, {quote(f'$1{mark}00$2')})"


def _escaped(char: str) -> str:
    return "\\" + char if char in r"\.^$*+?()[]{}|" else char


def _regex(pieces: list[str], wanted: list[str], whole: bool = True) -> str:
    """Write a format as a regular expression, with a group for each wanted field."""
    regex = r"^\s*"
    for piece, after in zip(pieces, [*pieces[1:], ""], strict=True):
        if not is_element(piece):
            spaces = "" if regex.endswith(r"\s*") else r"\s*"
            regex += spaces if piece.isspace() else _escaped(piece)
            continue
        field, taken = _ELEMENTS[piece]
        if is_element(after) and _ELEMENTS[after][1].startswith(r"\d") and taken.startswith(r"\d"):
            taken = _FULL_WIDTH.get(piece, r"\d\d")
        regex += " ?" * (piece in ("%e", "%k", "%l") and not regex.endswith(r"\s*"))
        regex += f"({taken})" if field in wanted else taken
        if field in wanted and not whole:
            return regex
    return regex + r"\s*$"


def _rearranged(text: Node, pieces: list[str], safe: bool) -> Reading | Outcome:
    """Pick out the fields, and write them from the year down."""
    fields = [field for piece in pieces if is_element(piece) and (field := _ELEMENTS[piece][0])]
    is_iso = not {"fraction", "offset"}.isdisjoint(fields)
    has_half = {"half", "clock hour"} <= set(fields)
    if len(set(fields)) < len(fields) or (is_iso and (has_half or "day of year" in fields)):
        return manual("No pattern there reads this combination of format elements.")

    def picked(field: str) -> str:
        return f"regexp_extract({text}, {quote(_regex(pieces, [field], whole=False))}, 1)"

    head = [_year(fields, picked)]
    month = _month(fields, picked)
    head += ["'-'", f"string({month})"] if month else []
    slots = _slots(fields, is_iso, has_half)
    used = [field for field in fields if any(field == slot.field for slot in slots)]
    rest = "".join(
        slot.before + (f"${used.index(slot.field) + 1}" if slot.field in used else slot.default)
        for slot in slots
    )
    # Text that does not fit must not be left as it is, where it might parse by chance.
    regex = _regex(pieces, used) + "|^.*" * safe
    tail = f"regexp_replace({text}, {quote(regex)}, '{rest}')"
    head.append(f"upper({tail})" if has_half or "offset" in fields else tail)
    pattern = "yyyy" + "-M" * bool(month)
    pattern += "".join(slot.before + slot.letters for slot in slots)
    zone = Zone(f"nullif({picked('zone')}, '')") if "zone" in fields else None
    return Reading(
        f"concat({', '.join(head)})", None if is_iso else pattern, zone, "offset" in fields
    )


def _year(fields: list[str], picked: Callable[[str], str]) -> str:
    if "short year" in fields:
        # 69 to 99 are 1969 to 1999, and 00 to 68 are 2000 to 2068.
        return f"string(1969 + pmod(int({picked('short year')}) - 69, 100))"
    return f"lpad(nullif({picked('year')}, ''), 4, '0')" if "year" in fields else "'1970'"


def _month(fields: list[str], picked: Callable[[str], str]) -> str | None:
    """Work out a month that is not written as its number."""
    if "month name" in fields:
        return f"(instr('{_MONTH_NAMES}', lower(left({picked('month name')}, 3))) + 2) div 3"
    return f"3 * int({picked('quarter')}) - 2" if "quarter" in fields else None


class Slot(NamedTuple):
    before: str
    field: str
    letters: str
    default: str = "0"


def _slots(fields: list[str], is_iso: bool, has_half: bool) -> list[Slot]:
    """Lay out the fields that follow the year and any month name."""
    slots = [Slot("-", "month", "M", "1"), Slot("-", "day", "d", "1")]
    if "month name" in fields or "quarter" in fields:
        del slots[0]
    if "day of year" in fields:
        slots = [Slot("-", "day of year", "D")]
    # With no AM or PM, BigQuery reads 12 o'clock as midnight.
    hour = Slot(" ", "clock hour", "h") if "clock hour" in fields else Slot(" ", "hour", "H")
    clock = [
        hour,
        Slot(":", "minute", "m"),
        Slot(":", "fraction" if "fraction" in fields else "second", "s"),
    ]
    while clock and not is_iso and clock[-1].field not in fields:
        clock.pop()
    if "clock hour" in fields and not is_iso:
        clock.append(Slot(" ", "half", "a", "AM"))
    return [*slots, *clock, *[Slot("", "offset", "")] * ("offset" in fields)]


@rule(
    "parse-date",
    on="PARSE_DATE PARSE_DATETIME PARSE_TIMESTAMP PARSE_TIME",
    why="The Lakehouse has Java's pattern letters, and no two-digit years: they are expanded "
    "first, 00 to 68 into the 2000s and 69 to 99 into the 1900s. White space and month names are "
    "evened out too.",
    advice="Pick the fields out with `regexp_extract`, and build the value from them.",
    source=PAGES + "datetime_patterns.md",
    examples=[
        "SELECT PARSE_TIMESTAMP('%m/%d/%y %H:%M', s) AS a, "
        "PARSE_DATETIME('%m/%d/%y %H:%M', s) AS b "
        "FROM UNNEST(['12/1/10 8:26', '1/2/99 0:5', ' 1/1/68  23:59 ', '1/1/69 1:00', "
        "'2/3/4 5:6']) AS s",
        "SELECT SAFE.PARSE_DATE('%m/%d/%Y', s) AS a, SAFE.PARSE_DATE('%d/%m/%y', s) AS b, "
        "SAFE.PARSE_DATE('%Y%m%d', s) AS c, SAFE.PARSE_DATE('%Y%m', s) AS d FROM UNNEST(['1/2/99', "
        "' 02/29/2024\\r', '2/29/2023', '20240229', '20241', '24-1-5', '', 'n/a']) AS s",
        "SELECT PARSE_DATE('%Y%m%d', '2024011') AS a, PARSE_DATE('%Y%m%d', CONCAT('202401', n)) b, "
        "PARSE_DATETIME('%Y-%m-%d %H', '987-01-0110') AS c, "
        "PARSE_DATE(IF(n > 9, '%d/%m/%Y', '%m/%d/%Y'), '1/2/2024') AS d FROM UNNEST([5, 15]) AS n",
        "SELECT PARSE_DATE('%d %b %Y', s) AS a, PARSE_DATE('%e %B %Y', s) AS b "
        "FROM UNNEST(['05 Jan 2024', '29  FEBRUARY 2024', '1dec1999']) AS s",
        "SELECT PARSE_TIMESTAMP('%Y-%m-%dT%H:%M:%E*S%Ez', '2024-02-29T23:00:01.25-05:30') AS a, "
        "PARSE_TIMESTAMP('%Y-%m-%d %H:%M', '2024-7-1 8:00', 'Europe/Berlin') AS b, "
        "PARSE_TIMESTAMP('%m/%d/%Y %I:%M %p', '1/5/2024 12:05 am') AS c, "
        "PARSE_DATE('%Y-Q%Q', '2024-Q3') AS g, "
        "PARSE_TIMESTAMP('%s', '1700000000') AS d, PARSE_DATE('%Y-%j', '2024-60') AS e, "
        "CAST(PARSE_TIME('%H.%M', '9.05') AS STRING) AS f",
    ],
)
def parse_date(call: Call) -> Answer:
    form, text, *zone = call.args
    kind = call.function.removeprefix("PARSE_")
    return by_format(
        form, lambda each: parsed(text, split_format(each), kind, zone_of(zone), call.safe)
    )
