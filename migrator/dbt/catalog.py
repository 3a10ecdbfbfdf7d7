"""Column types from dbt's `catalog.json`, or from an export of `INFORMATION_SCHEMA.COLUMNS`."""

import csv
import fnmatch
import io
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from migrator.dbt.resources import Columns
from migrator.errors import CannotRunError, UnreadableError

_NEEDED = ("table_name", "column_name", "data_type")
# BigQuery's own catalog holds none of these; the Lakehouse's and other warehouses' do.
_FOREIGN_TYPE = re.compile(
    r"(?i)(bigint|int|double|decimal|varchar|timestamp_[ln]tz|number|text)\b"
)


class Table(NamedTuple):
    project: str
    dataset: str
    name: str
    columns: Columns


@dataclass
class Catalog:
    by_id: dict[str, Columns] = field(default_factory=dict)  # By dbt's unique id.
    by_name: dict[str, list[Table]] = field(default_factory=dict)  # In lower case.

    def add(self, table: Table) -> None:
        self.by_name.setdefault(table.name.lower(), []).append(table)

    def find(self, name: str, dataset: str = "*", project: str = "") -> Columns | None:
        """Give a table's columns, unless several tables that disagree fit. `*` is a wildcard."""
        keys = fnmatch.filter(self.by_name, name.lower()) if "*" in name else [name.lower()]
        found = [
            table
            for key in keys
            for table in self.by_name.get(key, [])
            if not table.dataset or fnmatch.fnmatchcase(table.dataset.lower(), dataset.lower())
        ]
        found = [table for table in found if table.project == project] or found
        found = [
            table for table in found if (table.dataset, table.name) == (dataset, name)
        ] or found
        agree = found and all(table.columns == found[0].columns for table in found)
        return found[0].columns if agree else None

    def is_lower_case(self) -> bool:
        """Tell whether types are spelled as the Lakehouse spells them, and BigQuery never does."""
        return any(t.islower() for columns in self.by_id.values() for t in columns.types.values())


def read_catalog_file(path: Path) -> Catalog:
    """Read the catalog that the user named, or raise CannotRunError."""
    try:
        catalog = read_catalog(path.read_bytes())
    except OSError as error:
        raise CannotRunError(f"The catalog {path} cannot be read: {error.strerror}.") from None
    except UnreadableError as error:
        raise CannotRunError(f"{path}: {error}") from None
    if catalog is None:
        raise CannotRunError(
            f"The catalog {path} describes the Lakehouse or another warehouse, not BigQuery."
        )
    return catalog


def read_catalog(data: bytes) -> Catalog | None:
    """Read any form of catalog. Give None for one that another adapter wrote."""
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
        listed = sorted(node["columns"].values(), key=lambda column: column.get("index", 0))
        # A nested field is listed beside its parent, whose type spells it out.
        types = {column["name"]: column["type"] for column in listed if "." not in column["name"]}
        if any(map(_FOREIGN_TYPE.match, types.values())):
            return None
        if types:
            about = node.get("metadata", {})
            catalog.by_id[unique_id] = columns = Columns(types, complete=True)
            name = about.get("name") or unique_id.rpartition(".")[2]
            catalog.add(
                Table(about.get("database") or "", about.get("schema") or "", name, columns)
            )
    return catalog


def _from_rows(rows: Iterable[Mapping[str, Any]]) -> Catalog:
    tables: dict[tuple[str, str, str], list[tuple[float, str, str]]] = {}
    for number, written in enumerate(rows, 1):
        row = {_heading(key): str(value or "").strip() for key, value in written.items()}
        if not any(row.values()):
            continue
        if missing := [name for name in _NEEDED if not row.get(name)]:
            raise UnreadableError(f"Row {number} of this catalog has no {' or '.join(missing)}.")
        if "." in row.get("field_path", "") or row.get("is_hidden", "").upper() == "YES":
            continue
        table = (row.get("table_catalog", ""), row.get("table_schema", ""), row["table_name"])
        position = float(row.get("ordinal_position") or 0)
        tables.setdefault(table, []).append((position, row["column_name"], row["data_type"]))
    if not tables:
        raise UnreadableError("This catalog lists no columns.")
    catalog = Catalog()
    for table, columns in tables.items():
        catalog.add(Table(*table, _in_order(columns)))
    return catalog


def _heading(written: str) -> str:
    return written.strip().lower().replace(" ", "_")


def _in_order(columns: list[tuple[float, str, str]]) -> Columns:
    """Without positions that count from 1, an export may be shuffled or filtered."""
    columns.sort(key=lambda column: column[0])
    complete = all(column[0] == number for number, column in enumerate(columns, 1))
    return Columns({name: type_name for _, name, type_name in columns}, complete)
