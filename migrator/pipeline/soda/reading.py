"""Reads SodaCL files into checks, each with the filter and the column settings that apply to it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from migrator.changes.draft import Draft
from migrator.changes.findings import MANUAL, Rule
from migrator.dbt.yaml_text import Node, read_yaml
from migrator.sql.type_names import read_type

NO_TEST = Rule(
    "soda-check-by-hand",
    why="This part of a Soda scan has no counterpart among dbt's tests, and Soda cannot read the "
    "Lakehouse.",
    advice="Write it as a singular test, a query under tests/ that returns rows only on failure.",
)

_HEADER = re.compile(r"(checks|filter|configurations)(?: for)?(?:\s+([^\s\[]+))?\s*(?:\[(.+)\])?")
_FOR_COLUMN = re.compile(r"(.+) for (\S+)")


@dataclass(eq=False)
class Check:
    path: str
    offset: int
    table: str  # As written, and empty for a query that names its own tables.
    line: str
    options: dict[str, Any]
    partition: str = ""


@dataclass
class Scan:
    """All the Soda files of a repository."""

    checks: list[Check] = field(default_factory=list)
    filters: dict[tuple[str, str], str] = field(default_factory=dict)  # By table and partition.
    columns: dict[tuple[str, str], dict[str, Any]] = field(default_factory=dict)
    datasets: set[str] = field(default_factory=set)  # Of its BigQuery data sources.
    left: set[str] = field(default_factory=set)  # The files that hold something with no dbt test.

    @property
    def dataset(self) -> str:
        """Where a table's bare name is looked up, if there is but one such place."""
        return next(iter(self.datasets)) if len(self.datasets) == 1 else ""

    def stated_types(self, table: str) -> dict[str, str]:
        """Give the column types that `schema` checks demand of a table."""
        return {
            str(column): bigquery_type(str(type_))
            for check in self.checks
            if check.line == "schema" and check.table.rpartition(".")[2].lower() == table.lower()
            for level in check.options.values()
            if isinstance(level, dict) and isinstance(level.get("when wrong column type"), dict)
            for column, type_ in level["when wrong column type"].items()
        }


def read_scan(draft: Draft, paths: Sequence[str]) -> Scan:
    scan = Scan()
    for path in paths:
        scan.left.add(path)
        with draft.guard(path):
            sections = read_yaml(draft.files.text(path)).written()
            unread = [node for node in sections if not _read_section(scan, path, node)]
            for node in unread:
                message = f"`{node.key}` has no dbt counterpart."
                draft.patch(path).note(NO_TEST, node.offset, MANUAL, message)
            if not unread:
                scan.left.remove(path)
    return scan


def _read_section(scan: Scan, path: str, node: Node) -> bool:
    if node.key.startswith("data_source "):
        dataset = (node["connection"]["dataset"] or node["dataset"]).text
        if node["type"].text == "bigquery":
            scan.datasets.add("" if "$" in dataset else dataset)
        return True
    if re.match(r"for each (dataset|table)\b", node.key):
        names = [item.text.removeprefix("include ") for item in node.first("datasets", "tables")]
        if any(re.search(r"[%*\s]", name) for name in names):
            return False
        scan.checks += [check for n in names for check in _checks(path, node["checks"], n, "")]
        return True
    header = _HEADER.fullmatch(node.key.strip())
    if not header:
        return node.key == "soda_cloud"
    table, partition = re.sub(r"[\"`]", "", header[2] or ""), header[3] or ""
    if header[1] == "checks":
        scan.checks += _checks(path, node, table, partition)
        return node.is_list or not node
    if header[1] == "filter":
        scan.filters[table.lower(), partition] = node["where"].text
        return True
    settings = {_FOR_COLUMN.fullmatch(key): value for key, value in node.entries.items()}
    for match, value in settings.items():
        if match:
            scan.columns.setdefault((table.lower(), match[2].lower()), {})[match[1]] = value.data
    return None not in settings


def _checks(path: str, items: Node, table: str, partition: str) -> Iterator[Check]:
    for item in items:
        first = next(iter(item.entries.values()), None)
        line = " ".join((item.text if first is None else first.key).split())
        options = first.data if first is not None and first.is_mapping else {}
        # Options that are indented too little stand beside the check, where Soda refuses them.
        options |= {f"{key} (beside the check)": None for key in list(item.entries)[1:]}
        yield Check(path, item.offset, table, line, options, partition)


def bigquery_type(soda_type: str) -> str:
    """Give BigQuery's name for a type that Soda lets one spell in other ways."""
    name = soda_type.strip().lower()
    return {"character varying": "STRING", "timestamptz": "TIMESTAMP"}.get(name) or (
        read_type(name).kind or ""
    )
