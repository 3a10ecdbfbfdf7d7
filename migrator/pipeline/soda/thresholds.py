"""Soda's thresholds, as the values for which a check fails or warns."""

import math
import re
from typing import Any, NamedTuple

_NUMBER = r"([-+]?(?:\d+\.?\d*|\.\d+))\s*%?"
_COMPARISON = re.compile(rf"(<=|>=|!=|<>|<|>|=)\s*{_NUMBER}")
_RANGE = re.compile(rf"((?:not )?between)\s*([(\[]?)\s*{_NUMBER}\s+and\s+{_NUMBER}\s*([)\]]?)")
_OPPOSITES = {"<": ">=", ">": "<=", "=": "!=", "between": "not between"}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}


class NoTestError(Exception):
    """The message is a sentence that says why a check has no dbt test."""


class Zone(NamedTuple):
    operator: str
    low: str
    high: str = ""
    without_low: bool = False
    without_high: bool = False

    def of(self, value: str) -> str:
        """Give SQL that is true of a value in the zone."""
        if not self.high:
            return f"{value} {self.operator} {self.low}"
        if not self.without_low and not self.without_high:
            return f"{value} {self.operator} {self.low} and {self.high}"
        above, below = ">" if self.without_low else ">=", "<" if self.without_high else "<="
        inside = f"{value} {above} {self.low} and {value} {below} {self.high}"
        return inside if self.operator == "between" else f"not ({inside})"

    def of_count(self) -> str:
        """Give the same for a whole number, in the form of dbt's `error_if`."""
        if not self.high:
            is_any = (self.operator, float(self.low)) in ((">", 0), ("!=", 0), (">=", 1))
            return ANY if is_any else f"{self.operator} {self.low}"
        low = math.floor(float(self.low)) + 1 if self.without_low else self.low
        high = math.ceil(float(self.high)) - 1 if self.without_high else self.high
        return f"{self.operator} {low} and {high}"


ANY = "!= 0"


def read_zones(inline: str, options: dict[str, Any]) -> dict[str, Zone]:
    """Give the zones by level, `fail` or `warn`. A threshold in the check's line is what passes."""
    zones = {}
    if inline:
        passing = _zone(inline)
        zones["fail"] = passing._replace(operator=_OPPOSITES[passing.operator])
    for level in ("fail", "warn"):
        if level in options:
            zones[level] = _zone(str(options.pop(level)).removeprefix("when").strip())
    return zones


def _zone(text: str) -> Zone:
    if match := _COMPARISON.fullmatch(text):
        return Zone(match[1].replace("<>", "!="), match[2])
    if match := _RANGE.fullmatch(text):
        return Zone(match[1], match[3], match[4], match[2] == "(", match[5] == ")")
    raise NoTestError(f"The threshold `{text}` is not a fixed number or range.")


def count_config(zones: dict[str, Zone]) -> dict[str, str]:
    """Give the configs under which dbt judges a count of rows as Soda did."""
    fails, warns = (zones[level].of_count() if level in zones else "" for level in ("fail", "warn"))
    config = {"error_if": fails} if fails else {"severity": "warn"}
    # dbt would otherwise warn of any row that is too few to fail.
    config["warn_if"] = warns or fails
    return {key: value for key, value in config.items() if value != ANY} if zones else {}
