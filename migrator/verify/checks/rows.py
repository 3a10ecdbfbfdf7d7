"""Compares two tables' rows, in any order."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from migrator.verify.engines.compare import FLOAT_TOLERANCE
from migrator.verify.engines.result import Column, Result
from migrator.verify.results import Example

NEAR_ZERO = 1e-11  # What is left when floats that should cancel do not.
MOST_EXAMPLES = 3
_MOST_CANDIDATES = 500

Key = tuple[Any, ...]


class Unmatched(NamedTuple):
    """The rows that only one side has."""

    expected: list[list[Any]]
    actual: list[list[Any]]
    exact: bool  # Whether all rows matched with no tolerance.

    def __bool__(self) -> bool:
        return bool(self.expected or self.actual)


def unmatched(expected: Result, actual: Result) -> Unmatched:
    """Both must have the same columns."""
    columns = expected.columns
    sides = [[(_key_of(columns, row), row) for row in side.rows] for side in (expected, actual)]
    missing, surplus = _without(sides[0], sides[1]), _without(sides[1], sides[0])
    exact = not missing and not surplus
    groups: dict[Hashable, list[tuple[Key, list[Any]]]] = defaultdict(list)
    for key, row in sorted(surplus, key=lambda pair: _floats(pair[0])):
        groups[_without_floats(key)].append((key, row))
    left = []
    for key, row in sorted(missing, key=lambda pair: _floats(pair[0])):
        group = groups[_without_floats(key)]
        close = (n for n, other in enumerate(group[:_MOST_CANDIDATES]) if _close(key, other[0]))
        if (index := next(close, None)) is None:
            left.append(row)
        else:
            del group[index]
    return Unmatched(left, [row for group in groups.values() for _, row in group], exact)


def examples(columns: list[Column], rows: Unmatched) -> tuple[list[Example], list[str]]:
    """Set the first rows beside those most like them, and name the columns that differ."""
    surplus, found, names = rows.actual[:_MOST_CANDIDATES], [], []
    for row in rows.expected[:MOST_EXAMPLES]:
        other = min(surplus, key=lambda other: len(differing(columns, row, other)), default=None)
        if other is not None:
            surplus.remove(other)
            names += [columns[index].name or "" for index in differing(columns, row, other)]
        found.append(Example(row, other))
    found += [Example(None, row) for row in surplus[: MOST_EXAMPLES - len(found)]]
    return found, list(dict.fromkeys(names))


def differing(columns: list[Column], expected: list[Any], actual: list[Any]) -> list[int]:
    pairs = zip(_key_of(columns, expected), _key_of(columns, actual), strict=True)
    return [index for index, (one, other) in enumerate(pairs) if not _close(one, other)]


def _without(
    rows: list[tuple[Key, list[Any]]], others: list[tuple[Key, list[Any]]]
) -> list[tuple[Key, list[Any]]]:
    counts, left = Counter(key for key, _ in others), []
    for key, row in rows:
        counts[key] -= 1
        if counts[key] < 0:
            left.append((key, row))
    return left


def _key_of(columns: Sequence[Column], row: Sequence[Any]) -> Key:
    return tuple(map(_key, columns, row))


def _key(column: Column, value: Any) -> Hashable:
    if column.kind == "ARRAY":  # BigQuery returns a NULL array as an empty one.
        return tuple(_key(column.members[0], item) for item in value or ())
    if value is None:
        return None
    match column.kind:
        case "STRUCT":
            return _key_of(column.members, value)
        case "FLOAT64":
            return float(value) if math.isfinite(float(value)) else str(float(value))
        case "NUMERIC" | "BIGNUMERIC":
            return Decimal(value)
        case "JSON":
            return _json_key(value)
    return value if isinstance(value, Hashable) else str(value)


def _json_key(text: str) -> str:
    try:
        return json.dumps(json.loads(text, parse_int=float), sort_keys=True)
    except ValueError:
        return text


def _without_floats(key: Any) -> Hashable:
    if isinstance(key, tuple):
        return tuple(map(_without_floats, key))
    return 0.0 if isinstance(key, float) else key


def _floats(key: Any) -> list[float]:
    if isinstance(key, tuple):
        return [number for part in key for number in _floats(part)]
    return [key] if isinstance(key, float) else []


def _close(one: Any, other: Any) -> bool:
    if isinstance(one, tuple) and isinstance(other, tuple):
        return len(one) == len(other) and all(map(_close, one, other))
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=FLOAT_TOLERANCE, abs_tol=NEAR_ZERO)
    return bool(one == other)
