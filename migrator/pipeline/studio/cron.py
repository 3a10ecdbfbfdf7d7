"""Writes an Airflow schedule in the few cron forms that cz-cli saves without loss."""

import re
from itertools import pairwise

_PRESETS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@quarterly": "0 0 1 */3 *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_WEEKDAYS = "SUN MON TUE WED THU FRI SAT".split()
_MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split()
_NUMBERS = {name: n for n, name in [*enumerate(_WEEKDAYS), *enumerate(_MONTHS, 1)]}
_BOUNDS = ((0, 59), (0, 23), (1, 31), (1, 12), (0, 7))
_PART = re.compile(r"(?:[*?]|(\d+)(?:-(\d+))?)(?:/([1-9]\d*))?")
_MINUTE_STEPS = (1, 2, 3, 5, 10, 15, 20, 30)
_LONGEST_HOUR_STEP = 12


class NoCronError(Exception):
    """The message says what Studio's form cannot hold."""


def studio_cron(schedule: str) -> str:
    """Give `second minute hour day month weekday year` for a preset or five Unix fields."""
    fields = _PRESETS.get(schedule.strip().lower(), schedule).upper().split()
    if len(fields) != len(_BOUNDS):
        raise NoCronError("it is no cron expression of five fields")
    minutes, hours, days, months, weekdays = map(_values, fields, _BOUNDS)
    if len(months) < len(_MONTHS):
        raise NoCronError("cz-cli drops the month")
    return f"0 {_times(minutes, hours)} {_dates(days, weekdays, fields)} *"


def _values(field: str, bounds: tuple[int, int]) -> list[int]:
    low, high = bounds
    found: set[int] = set()
    for part in re.sub("[A-Z]{3}", lambda name: str(_NUMBERS.get(name[0])), field).split(","):
        match = _PART.fullmatch(part)
        if not match:
            raise NoCronError(f"cz-cli does not take {field}")
        first = int(match[1] or low)
        last = int(match[2] or (high if match[3] or not match[1] else first))
        last = high if (last, high) == (0, 7) and first else last  # FRI-SUN
        if not low <= first <= last <= high:
            raise NoCronError(f"{field} is out of range")
        found.update(range(first, last + 1, int(match[3] or 1)))
    return sorted(found)


def _step(values: list[int]) -> int:
    """Give the distance between evenly spaced values, and 0 for any others."""
    steps = {after - before for before, after in pairwise(values)}
    return steps.pop() if len(steps) == 1 else 0


def _times(minutes: list[int], hours: list[int]) -> str:
    span = "*" if len(hours) == 24 else f"{hours[0]}-{hours[-1]}"
    if len(minutes) == 1:
        if len(hours) == 1:
            return f"{minutes[0]} {hours[0]}"
        if not 0 < _step(hours) <= _LONGEST_HOUR_STEP:
            raise NoCronError("its hours are not evenly spaced, at most 12 apart")
        return f"{minutes[0]} {span}" + (f"/{_step(hours)}" if span != "*" else "")
    step = _step(minutes)
    if step not in _MINUTE_STEPS or len(minutes) * step != 60:
        raise NoCronError("its minutes are not 1, 2, 3, 5, 10, 15, 20 or 30 apart all hour")
    if len(hours) > 1 and _step(hours) != 1:
        raise NoCronError("it runs several times an hour, but skips hours")
    return f"{minutes[0] or '*'}/{step} {span}"


def _dates(days: list[int], weekdays: list[int], fields: list[str]) -> str:
    names = list(dict.fromkeys(_WEEKDAYS[day % 7] for day in weekdays))
    every_day, every_weekday = len(days) == 31, len(names) == len(_WEEKDAYS)
    # Where both are given, cron runs on the days that match either.
    either = not any(field.startswith(("*", "?")) for field in (fields[2], fields[4]))
    if (every_day and every_weekday) or (either and (every_day or every_weekday)):
        return "* * ?"
    if every_weekday:
        return f"{','.join(map(str, days))} * ?"
    if every_day:
        return f"? * {','.join(names)}"
    raise NoCronError("it names both days of the month and days of the week")
