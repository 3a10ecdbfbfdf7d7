"""Soda's missing and valid values, as BigQuery conditions on a column."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from migrator.pipeline.soda.thresholds import NoTestError


def _literal(value: Any) -> str:
    if isinstance(value, dict | list):
        raise NoTestError(f"`{value}` is not a single value.")
    if not isinstance(value, str):
        return json.dumps(value)
    escaped = json.dumps(value, ensure_ascii=False)[1:-1].replace('\\"', '"')
    return "'" + escaped.replace("'", "\\'") + "'"


def _among(column: str, values: Any) -> str:
    if not isinstance(values, list) or not values:
        raise NoTestError(f"`{values}` is not a list of values.")
    return f"{column} in ({', '.join(map(_literal, values))})"


def _matches(column: str, pattern: Any) -> str:
    pattern = str(pattern)
    is_quoted = pattern.startswith(("'", '"', "r'", 'r"'))  # Soda takes such a one as SQL.
    written = f"r{pattern.removeprefix('r')}" if is_quoted else _literal(pattern)
    return f"regexp_contains({column}, {written})"


def _compared(form: str) -> Callable[[str, Any], str]:
    return lambda column, value: form.format(column, _literal(value))


_MISSING = {"missing values": _among, "missing regex": _matches}
_INVALID = {"invalid values": _among, "invalid regex": _matches}
_VALID = {
    "valid values": _among,
    "valid regex": _matches,
    "valid length": _compared("length({}) = {}"),
    "valid min length": _compared("length({}) >= {}"),
    "valid max length": _compared("length({}) <= {}"),
    "valid min": _compared("{} >= {}"),
    "valid max": _compared("{} <= {}"),
}


class Validity(NamedTuple):
    column: str
    missing: list[str]
    valid: list[str]
    invalid: list[str]

    @property
    def is_plain(self) -> bool:
        return not (self.missing or self.valid or self.invalid)

    @property
    def is_missing(self) -> str:
        return " or ".join([f"{self.column} is null", *self.missing])

    @property
    def is_invalid(self) -> str:
        """A missing value is never invalid."""
        faults = [f"not ({' and '.join(self.valid)})"] if self.valid else []
        if not faults and not self.invalid:
            raise NoTestError("The check does not say which values are valid.")
        invalid = " or ".join([*faults, *self.invalid])
        return f"not ({self.is_missing}) and ({invalid})" if self.missing else invalid

    @property
    def is_valid(self) -> str:
        wanted = self.valid or [f"not ({fault})" for fault in self.invalid]
        return " and ".join([f"not ({self.is_missing})", *wanted])


def take_validity(column: str, options: dict[str, Any]) -> Validity:
    """Take what defines missing and valid values out of a check's options."""
    groups = (
        [write(column, options.pop(key)) for key, write in writers.items() if key in options]
        for writers in (_MISSING, _VALID, _INVALID)
    )
    return Validity(column, *groups)
