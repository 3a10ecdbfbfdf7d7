"""Turns one Soda check into dbt tests. Their SQL is still BigQuery's."""

import re
from dataclasses import dataclass, field
from typing import Any

from migrator.pipeline.soda.conditions import Validity, take_validity
from migrator.pipeline.soda.reading import Check, Scan, bigquery_type
from migrator.pipeline.soda.thresholds import NoTestError, Zone, count_config, read_zones
from migrator.sql.type_names import read_type, write_type

_METRIC = re.compile(r"(\w+)\s*(?:\(([^()]*)\))?\s*((?:[<>=!]|(?:not )?between).*)?")
_REFERENCE = re.compile(r"values in \(?(.+?)\)? must (not )?exist in ([^\s(]+)[ (]+([^)]+)\)?")
_FRESHNESS = re.compile(r"freshness(?:\s*\(\s*(\w+)\s*\)| using (\w+))\s*(?:<=?\s*(\S+))?")
_AGE = re.compile(r"(?:(\d+)d)?(?:(\d+)h)?(?:(\d+)m?)?")
_COLUMN = re.compile(r"\w+|`[^`]+`")
_AGGREGATES = {
    **{name: name + "({})" for name in "min max avg sum variance var_pop var_samp".split()},
    **{name: name + "({})" for name in "stddev stddev_pop stddev_samp".split()},
    **{f"{name}_length": name + "(length({}))" for name in ("min", "max", "avg")},
}
_SCHEMA_KEYS = {
    "when required column missing": ("required", list),
    "when forbidden column present": ("forbidden", list),
    "when wrong column type": ("types", dict),
    "when wrong column index": ("positions", dict),
}
# They shape Soda Cloud's pages, and have no part in the outcome.
_DISPLAY = (
    "name",
    "identity",
    "attributes",
    "samples limit",
    "samples columns",
    "collect failed rows",
)
SINGULAR = "singular"


@dataclass
class Test:
    kind: str  # A generic test's name, or SINGULAR with the argument `query`.
    arguments: dict[str, Any] = field(default_factory=dict)
    column: str = ""
    config: dict[str, Any] = field(default_factory=dict)


def translate(check: Check, scan: Scan) -> list[Test]:
    """Raises NoTestError. `to` is the other table's name as Soda has it."""
    options = {key: value for key, value in check.options.items() if key not in _DISPLAY}
    filters = [str(options.pop("filter"))] if "filter" in options else []
    if check.partition:
        if not (partition := scan.filters.get((check.table.lower(), check.partition))):
            raise NoTestError(f"No file defines the filter [{check.partition}].")
        filters.append(partition)
    tests = _tests(check, scan, options)
    if options:
        raise NoTestError(f"`{next(iter(options))}` has no dbt counterpart.")
    where = " and ".join(f"({text.strip()})" if len(filters) > 1 else text for text in filters)
    for test in tests:
        # Soda filters neither a query of one's own nor a look at the columns.
        if where and test.kind not in (SINGULAR, "soda_schema"):
            test.config["where"] = where.strip()
    return tests


def _tests(check: Check, scan: Scan, options: dict[str, Any]) -> list[Test]:
    if check.line == "schema":
        return _schema(options)
    if check.line == "failed rows":
        return [_failed_rows(options)]
    if match := _REFERENCE.fullmatch(check.line):
        return [_reference(match)]
    if match := _FRESHNESS.fullmatch(check.line):
        return _freshness(match[1] or match[2], match[3], options)
    if not (match := _METRIC.fullmatch(check.line)):
        raise NoTestError(f"`{check.line}` has no dbt counterpart.")
    zones = read_zones(match[3] or "", options)
    if not zones:
        raise NoTestError("The check has no threshold: it only records a number.")
    name, columns = match[1], _columns(match[2]) if match[2] else []
    if f"{name} expression" in options:
        return _measure(str(options.pop(f"{name} expression")).strip(), zones)
    if f"{name} query" in options:
        query = str(options.pop(f"{name} query")).strip().removesuffix(";")
        rows = (
            f"select measured\nfrom (\n    select (\n{query}\n    ) as measured\n) metrics\nwhere "
        )
        return [
            Test(SINGULAR, {"query": rows + zone.of("measured")}, config=_severity(level))
            for level, zone in zones.items()
        ]
    if name == "row_count" and not columns:
        return _measure("count(*)", zones)
    if name == "duplicate_count" and columns:
        if len(columns) == 1:
            return [Test("unique", {}, columns[0], count_config(zones))]
        return [Test("soda_duplicates", {"columns": columns}, "", count_config(zones))]
    if len(columns) != 1:
        raise NoTestError(f"`{check.line}` has no dbt counterpart.")
    for key, value in scan.columns.get((check.table.lower(), columns[0].lower()), {}).items():
        options.setdefault(key, value)
    values = options.get("valid values")
    return _of_column(name, take_validity(columns[0], options), values, zones)


def _of_column(name: str, rules: Validity, values: Any, zones: dict[str, Zone]) -> list[Test]:
    column, config = rules.column, count_config(zones)
    if name in _AGGREGATES:
        counted = column if rules.is_plain else f"case when {rules.is_valid} then {column} end"
        return _measure(_AGGREGATES[name].format(counted), zones, column)
    what, _, form = name.partition("_")
    if what not in ("missing", "invalid", "valid") or form not in ("count", "percent"):
        raise NoTestError(f"The metric {name} has no dbt counterpart.")
    condition = getattr(rules, f"is_{what}")
    if form == "percent":
        share = f"100.0 * count(case when {condition} then 1 end) / nullif(count(*), 0)"
        return _measure(f"coalesce(round({share}, 2), 0)", zones, column)
    if what == "missing" and not rules.missing:
        return [Test("not_null", {}, column, config)]
    only_values = what == "invalid" and len([*rules.missing, *rules.valid, *rules.invalid]) == 1
    # `accepted_values` counts distinct values, and does not escape them.
    if only_values and values and set(config) <= {"severity"} and all(map(_is_word, values)):
        return [Test("accepted_values", {"values": values}, column, config)]
    return [Test("soda_rows", {"condition": condition}, column, config)]


def _is_word(value: Any) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"[\w .-]*", value))


def _columns(text: str) -> list[str]:
    columns = [column.strip().replace('"', "`") for column in text.split(",")]
    if not all(map(_COLUMN.fullmatch, columns)):
        raise NoTestError(f"`{text}` is not a list of plain columns.")
    return columns


def _severity(level: str) -> dict[str, str]:
    return {"severity": "warn"} if level == "warn" else {}


def _measure(metric: str, zones: dict[str, Zone], column: str = "") -> list[Test]:
    return [
        Test(
            "soda_metric",
            {"metric": metric, "fails_when": zone.of("measured")},
            column,
            _severity(level),
        )
        for level, zone in zones.items()
    ]


def _failed_rows(options: dict[str, Any]) -> Test:
    config = count_config(read_zones("", options))
    if "fail query" in options:
        query = str(options.pop("fail query")).strip().removesuffix(";")
        return Test(SINGULAR, {"query": query}, config=config)
    if "fail condition" not in options:
        raise NoTestError("The check has neither a `fail query` nor a `fail condition`.")
    return Test("soda_rows", {"condition": str(options.pop("fail condition")).strip()}, "", config)


def _reference(match: re.Match[str]) -> Test:
    columns, fields = _columns(match[1]), _columns(match[4])
    if len(columns) != len(fields):
        raise NoTestError("The two tables' lists of columns differ in length.")
    if len(columns) == 1 and not match[2]:
        return Test("relationships", {"to": match[3], "field": fields[0]}, columns[0])
    arguments: dict[str, Any] = {"columns": columns, "to": match[3], "fields": fields}
    return Test("soda_reference", arguments | ({"forbidden": True} if match[2] else {}))


def _freshness(column: str, inline: str | None, options: dict[str, Any]) -> list[Test]:
    ages = {"fail": inline} if inline else {}
    for level in ("fail", "warn"):
        if level in options:
            ages[level] = re.sub(r"^when\s*>=?\s*", "", str(options.pop(level)))
    tests = []
    for level, age in ages.items():
        if not (parts := _AGE.fullmatch(age)):
            raise NoTestError(f"The threshold `{age}` is not a fixed age.")
        days, hours, minutes = (int(part or 0) for part in parts.groups())
        arguments = {"minutes": (days * 24 + hours) * 60 + minutes}
        tests.append(Test("soda_freshness", arguments, column, _severity(level)))
    if not tests:
        raise NoTestError("The check has no threshold.")
    return tests


def _schema(options: dict[str, Any]) -> list[Test]:
    tests = []
    for level in [level for level in ("fail", "warn") if isinstance(options.get(level), dict)]:
        arguments = {}
        for key, value in options.pop(level).items():
            name, shape = _SCHEMA_KEYS.get(key, ("", tuple))
            if not isinstance(value, shape):
                raise NoTestError(f"`{key}` has no dbt counterpart in this form.")
            arguments[name] = value
        if "types" in arguments:
            arguments["types"] = {c: family(str(t)) for c, t in arguments["types"].items()}
        tests.append(Test("soda_schema", arguments, config=_severity(level)))
    if not tests:
        raise NoTestError("The check says neither when to fail nor when to warn.")
    return tests


def family(soda_type: str) -> str:
    """Give the Lakehouse's type without its size or members, as the schema test compares it."""
    kind = bigquery_type(soda_type)
    written = kind.lower() if kind in ("ARRAY", "STRUCT") else write_type(read_type(kind))
    if not written:
        raise NoTestError(f"The Lakehouse has no type for {soda_type}.")
    return written.partition("(")[0]
