"""Column types from dbt's `catalog.json`, or from an export of `INFORMATION_SCHEMA.COLUMNS`."""

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from migrator.errors import CannotRunError, UnreadableError

Types = dict[str, str]

_NEEDED = ("table_name", "column_name", "data_type")
# Names that only the Lakehouse adapter writes into a catalog.
_LAKEHOUSE_TYPE = re.compile(r"(?i)(bigint|int|double|decimal|varchar|timestamp_[ln]tz)\b")


@dataclass
class Catalog:
    by_id: dict[str, Types] = field(default_factory=dict)  # By dbt's unique id.
    # By table name in lower case, then by GCP project and dataset.
    by_name: dict[str, dict[tuple[str, str], Types]] = field(default_factory=dict)

    def add(self, project: str, dataset: str, table: str, types: Types) -> None:
        self.by_name.setdefault(table.lower(), {})[project.lower(), dataset.lower()] = types

    def find(self, table: str, dataset: str = "*", project: str = "") -> Types | None:
        """Give a table's columns, unless several tables that disagree fit. `*` is a wildcard."""
        table, dataset = table.lower(), dataset.lower()
        names = [n for n in self.by_name if fnmatchcase(n, table)] if "*" in table else [table]
        fitting = [
            (place[0], types)
            for name in names
            for place, types in self.by_name.get(name, {}).items()
            if not place[1] or fnmatchcase(place[1], dataset)
        ]
        found = [t for p, t in fitting if p == project.lower()] or [t for _, t in fitting]
        return found[0] if found and all(types == found[0] for types in found) else None


def read_catalog_file(path: Path) -> Catalog:
    """Read the catalog that the user named, or raise CannotRunError."""
    try:
        catalog = read_catalog(path.read_bytes())
    except OSError as error:
        raise CannotRunError(f"The catalog {path} cannot be read: {error.strerror}.") from None
    except UnreadableError as error:
        raise CannotRunError(f"{path}: {error}") from None
    if catalog is None:
        raise CannotRunError(f"The catalog {path} describes the Lakehouse; give BigQuery's.")
    return catalog


def read_catalog(data: bytes) -> Catalog | None:
    """Read any form of catalog. Give None for one that the Lakehouse adapter wrote."""
    try:
        text = data.decode("utf-8-sig").strip()
        if not text.startswith(("{", "[")):
            return _from_rows(_csv_rows(text))
        first, end = json.JSONDecoder().raw_decode(text)
        if isinstance(first, dict) and "nodes" in first:
            return _from_dbt({**first["nodes"], **first.get("sources", {})})
        more = [json.loads(line) for line in text[end:].split("\n") if line.strip()]
        return _from_rows([*first, *more] if isinstance(first, list) else [first, *more])
    except UnicodeDecodeError:
        raise UnreadableError("This catalog is not UTF-8. Save it as UTF-8.") from None
    except (ValueError, csv.Error, RecursionError) as error:
        raise UnreadableError(f"This catalog is malformed: {error}.") from None
    except (AttributeError, KeyError, TypeError):
        message = "This is neither dbt's catalog.json nor a list of columns."
        raise UnreadableError(message) from None


def _csv_rows(text: str) -> Iterable[Mapping[str, Any]]:
    text = re.sub(r"\Asep=.\s+", "", text)  # A spreadsheet's hint.
    header = re.split(r"[\r\n]", text, maxsplit=1)[0]
    lines = io.StringIO(text, newline="")
    rows = csv.DictReader(lines, delimiter=max(",;\t|", key=header.count), skipinitialspace=True)
    for row in rows:
        if None in row:
            raise ValueError(f"line {rows.line_num} has more fields than the header")
        yield row


def _from_dbt(nodes: Mapping[str, Any]) -> Catalog | None:
    catalog = Catalog()
    for unique_id, node in nodes.items():
        columns = sorted(node["columns"].values(), key=lambda column: column.get("index", 0))
        # A nested field is listed beside its parent, whose type spells it out.
        types = {column["name"]: column["type"] for column in columns if "." not in column["name"]}
        if any(_LAKEHOUSE_TYPE.match(name) or name == "string" for name in types.values()):
            return None
        if types:
            about = node["metadata"]
            catalog.by_id[unique_id] = types
            catalog.add(about.get("database") or "", about["schema"], about["name"], types)
    return catalog


def _from_rows(rows: Iterable[Mapping[str, Any]]) -> Catalog:
    tables: dict[tuple[str, str, str], list[tuple[float, str, str]]] = {}
    for written in rows:
        row = {_heading(key): str(value or "").strip() for key, value in written.items()}
        if not any(row.values()):
            continue
        if missing := [name for name in _NEEDED if name not in row]:
            raise UnreadableError(f"This catalog has no {' or '.join(missing)} column.")
        if not row["data_type"]:
            raise UnreadableError(f"This catalog gives no type for {row['column_name']!r}.")
        if "." in row.get("field_path", "") or row.get("is_hidden", "").upper() == "YES":
            continue
        table = (row.get("table_catalog", ""), row.get("table_schema", ""), row["table_name"])
        position = float(row.get("ordinal_position") or 0)
        tables.setdefault(table, []).append((position, row["column_name"], row["data_type"]))
    if not tables:
        raise UnreadableError("This catalog lists no columns.")
    catalog = Catalog()
    for table, columns in tables.items():
        catalog.add(*table, _in_order(columns))
    return catalog


def _heading(written: str) -> str:
    return written.strip().lower().replace(" ", "_")


def _in_order(columns: Sequence[tuple[float, str, str]]) -> Types:
    return {name: type_name for _, name, type_name in sorted(columns, key=lambda c: c[0])}
