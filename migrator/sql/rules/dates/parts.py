"""Date parts, and the first day of the period that each one names."""

import re

from migrator.sql.rule import Outcome, manual

MICROS = {
    "MICROSECOND": 1,
    "MILLISECOND": 1_000,
    "SECOND": 1_000_000,
    "MINUTE": 60_000_000,
    "HOUR": 3_600_000_000,
    "DAY": 86_400_000_000,
}
CLOCK_PARTS = frozenset(MICROS) - {"DAY"}
MONTHS = {"MONTH": 1, "QUARTER": 3, "YEAR": 12}
DAY_COUNTS = {"DAY": 1, "WEEK": 7}
WEEKDAYS = "SUNDAY MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY".split()
_WEEK = re.compile(rf"WEEK\(({'|'.join(WEEKDAYS)})\)")


def week_start(part: str) -> str | None:
    """Give the weekday on which a part's weeks begin, or None if it is no week."""
    if match := _WEEK.fullmatch(part):
        return match[1]
    return {"WEEK": "SUNDAY", "ISOWEEK": "MONDAY"}.get(part)


def is_calendar(part: str) -> bool:
    """Say whether a part is longer than a day."""
    return part in MONTHS or part == "ISOYEAR" or week_start(part) is not None


def next_week(day: str, weekday: str) -> str:
    return f"next_day({day}, '{weekday[:3]}')"


def first_day(day: str, part: str) -> str:
    """Give the DATE on which a day's calendar period begins."""
    weekday = week_start(part)
    if weekday == "MONDAY":
        return f"trunc({day}, 'WEEK')"
    if weekday:
        return f"date_sub({next_week(day, weekday)}, 7)"
    if part == "ISOYEAR":
        return f"trunc(make_date(yearofweek({day}), 1, 4), 'WEEK')"
    return f"trunc({day}, '{part}')"


def months_apart(later: str, earlier: str, part: str = "MONTH") -> str:
    """Count the months or quarters that begin between two days."""
    return f"timestampdiff({part.lower()}, {first_day(earlier, part)}, {first_day(later, part)})"


def week_number(value: str, weekday: str) -> str:
    """Number a value's week; the days before the year's first such weekday are in week 0."""
    shift = WEEKDAYS.index(weekday)
    if shift == 0:
        return f"(dayofyear({value}) + 7 - dayofweek({value})) div 7"
    into_week = f"weekday({value})" if shift == 1 else f"pmod(dayofweek({value}) - {shift + 1}, 7)"
    return f"(dayofyear({value}) + 6 - {into_week}) div 7"


def unknown_part(part: str | None) -> Outcome:
    if part:
        return manual(f"{part} is not a date part that this function takes.", "Correct the call.")
    return manual(
        "Jinja decides the date part, and each part needs different SQL.",
        "Write a Jinja `if` with a branch for each part in use, and convert again.",
    )
