"""Finds the dates that JavaScript works out from the clock, and the Jinja that gives them."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta, timezone
from functools import cache

# Other years, weekdays and hours; the first and last days of months; a leap day.
TRIAL_TIMES = [
    datetime(*parts, tzinfo=timezone.utc)
    for parts in [(2023, 1, 1, 0), (2024, 2, 29, 23), (2025, 12, 31, 5), (2022, 7, 16, 17)]
]
DATE = re.compile(r"(?<!\d)((?:19|20)\d\d(?:[-_/]?\d\d){0,2})(?!\d)")


def today() -> datetime:
    return datetime.now(timezone.utc).replace(hour=12, minute=0, second=0, microsecond=0)


def date_spans(
    texts: Sequence[str], times: Sequence[datetime]
) -> list[tuple[int, int, str]] | None:
    """Given one text as it is at several times, give the spans in the first that need Jinja.

    Give None if the texts differ in more than dates that a formula explains.
    """
    split = [DATE.split(text) for text in texts]
    if any(parts[::2] != split[0][::2] for parts in split):
        return None
    spans = []
    columns = zip(*(parts[1::2] for parts in split), strict=True)
    for match, dates in zip(DATE.finditer(texts[0]), columns, strict=True):
        if len(set(dates)) > 1:
            if not (code := _formula(dates, tuple(times))):
                return None
            spans.append((*match.span(), code))
    return spans


@cache
def _formula(dates: tuple[str, ...], times: tuple[datetime, ...]) -> str | None:
    fields = iter(["%m", "%d"])
    form = "%Y" + re.sub(r"\d\d", lambda _: next(fields), dates[0][4:])
    try:
        first = datetime.strptime(dates[0], form).replace(tzinfo=timezone.utc)
    except ValueError:
        return None
    for months, days in _candidates(first, times[0], form):
        if dates == tuple(_shifted(time, months, days).strftime(form) for time in times):
            month = "" if months is None else f", month={months}"
            return f"run_date('{form}'{month}{f', days={days}' if days else ''})"
    return None


def _candidates(day: datetime, now: datetime, form: str) -> Iterator[tuple[int | None, int]]:
    years = day.year - now.year
    months = years * 12 + day.month - now.month
    yield None, (day.date() - now.date()).days if "%d" in form else 0
    yield (months if "%m" in form else years * 12), day.day - 1
    yield months + 1, -1


def _shifted(now: datetime, months: int | None, days: int) -> datetime:
    """As macros/run_date.sql: days from today, or from the first of a month counted from this."""
    if months is not None:
        year, month = divmod(now.year * 12 + now.month - 1 + months, 12)
        now = now.replace(year=year, month=month + 1, day=1)
    return now + timedelta(days=days)
