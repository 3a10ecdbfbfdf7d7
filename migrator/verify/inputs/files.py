"""Reads CSV and Parquet files as tables with BigQuery's types."""

import csv
import datetime as dt
import io
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import parquet

from migrator.changes.files import LARGEST_DATA, MEGABYTE
from migrator.dbt.seed_data import inferred_type
from migrator.dbt.seeds.short_years import short_year_format
from migrator.errors import CannotRunError
from migrator.sql.type_names import read_type
from migrator.sql.types import DAYS
from migrator.verify.engines.result import Column, QueryError, Result
from migrator.verify.inputs.values import column_of, plain

SUFFIXES = (".csv", ".parquet")
MOST_ROWS = 200_000
_ARROW_KINDS = {
    "INT64": pa.types.is_integer,
    "FLOAT64": pa.types.is_floating,
    "NUMERIC": pa.types.is_decimal,
    "BOOL": pa.types.is_boolean,
    "BYTES": pa.types.is_binary,
    "DATE": pa.types.is_date,
    "TIME": pa.types.is_time,
}


class DataFolder:
    """A file is named after its table: `orders.csv`, `shop.orders.csv` or `shop/orders.csv`."""

    def __init__(self, folder: Path | None) -> None:
        if folder and not folder.is_dir():
            raise CannotRunError(f"{folder} is not a folder.")
        self._files: dict[str, Path] = {}
        self.used: set[Path] = set()
        for path in sorted([*folder.glob("*"), *folder.glob("*/*")]) if folder else ():
            if folder and path.suffix.lower() in SUFFIXES and not path.name.startswith("."):
                key = ".".join(path.relative_to(folder).with_suffix("").parts).lower()
                if self._files.setdefault(key, path) != path:
                    raise CannotRunError(f"{path} and {self._files[key]} name the same table.")
        if folder and not self._files:
            raise CannotRunError(f"{folder} holds no .csv or .parquet file.")

    @property
    def unused(self) -> list[Path]:
        return [path for path in self._files.values() if path not in self.used]

    def read(self, names: Sequence[str], types: Mapping[str, str]) -> Result | None:
        """Give the rows of the first of these names that has a file."""
        path = next(filter(None, (self._files.get(name.lower()) for name in names)), None)
        if path is None:
            return None
        self.used.add(path)
        try:
            if path.stat().st_size > LARGEST_DATA:
                raise QueryError(f"{path.name} is over the limit of {LARGEST_DATA // MEGABYTE} MB.")
            return (read_csv if path.suffix.lower() == ".csv" else read_parquet)(path, types)
        except QueryError as error:
            raise CannotRunError(str(error)) from None


def read_csv(path: Path, types: Mapping[str, str], delimiter: str = "") -> Result:
    """An empty field is NULL, as are those that a short row lacks."""
    try:
        text = path.read_bytes().decode("utf-8-sig")
        heading = text.partition("\n")[0].partition("\r")[0]
        delimiter = delimiter or max(",;\t|", key=heading.count)
        lines = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        header, *rows = [line for line in lines if line] or [[]]
    except UnicodeDecodeError:
        raise QueryError(f"{path.name} is not UTF-8. Save it as UTF-8.") from None
    except csv.Error as error:
        raise QueryError(f"{path.name} is malformed: {error}.") from None
    _check(path, header := [name.strip() for name in header], len(rows))
    if long := next((n for n, row in enumerate(rows, 1) if any(row[len(header) :])), None):
        raise QueryError(f"Row {long} of {path.name} has more fields than the header.")
    lowered = {name.lower(): type_ for name, type_ in types.items()}
    columns, cells = [], []
    for name, *values in list(zip_longest(header, *rows, fillvalue=""))[: len(header)]:
        column, typed = _csv_column(name, values, lowered.get(name.lower(), ""))
        columns.append(column)
        cells.append(_converted(path, column, typed))
    return Result(columns, [list(row) for row in zip(*cells, strict=True)])


def _csv_column(name: str, values: list[str], type_: str) -> tuple[Column, list[Any]]:
    present = [value for value in dict.fromkeys(values) if value]
    declared = column_of(name, read_type(type_)) if type_ else None
    form = short_year_format(present) if not declared or declared.kind in DAYS else None
    if form and (declared or "%H" in form):
        moments = {value: dt.datetime.strptime(value, form) for value in present}
        return declared or Column(name, "TIMESTAMP"), list(map(moments.get, values))
    column = declared or Column(name, _inferred_kind(present))
    return column, [value or None for value in values]


def _inferred_kind(values: list[str]) -> str:
    """As BigQuery detects a file's types: a date with a time is a TIMESTAMP."""
    likely = inferred_type(values).replace("DATETIME", "TIMESTAMP") if values else "STRING"
    for kind in (likely, "TIMESTAMP") if values else ():
        try:
            if kind != "STRING" and [plain(value, Column(None, kind)) for value in values]:
                return kind
        except ValueError:
            continue
    return "STRING"


def read_parquet(path: Path, types: Mapping[str, str]) -> Result:
    try:
        file = parquet.ParquetFile(path)
        _check(path, file.schema_arrow.names, file.metadata.num_rows)
        table = file.read()
    except (pa.ArrowException, OSError) as error:
        raise QueryError(f"{path.name} cannot be read as Parquet: {error}") from None
    lowered = {name.lower(): read_type(type_) for name, type_ in types.items() if type_}
    columns = [
        column_of(field.name, lowered[field.name.lower()])
        if field.name.lower() in lowered
        else _arrow_column(field.name, field.type)
        for field in table.schema
    ]
    cells = [_converted(path, c, table[n].to_pylist()) for n, c in enumerate(columns)]
    return Result(columns, [list(row) for row in zip(*cells, strict=True)])


def _arrow_column(name: str | None, type_: pa.DataType) -> Column:
    if pa.types.is_list(type_) or pa.types.is_large_list(type_):
        return Column(name, "ARRAY", (_arrow_column(None, type_.value_type),))
    if pa.types.is_struct(type_):
        return Column(name, "STRUCT", tuple(_arrow_column(f.name, f.type) for f in type_))
    if pa.types.is_timestamp(type_):
        return Column(name, "TIMESTAMP" if type_.tz else "DATETIME")
    return Column(
        name, next((kind for kind, fits in _ARROW_KINDS.items() if fits(type_)), "STRING")
    )


def _check(path: Path, names: list[str], rows: int) -> None:
    counts = Counter(name.lower() for name in names)
    if not names or "" in counts or max(counts.values()) > 1:
        raise QueryError(f"{path.name} needs a header that gives each column a name of its own.")
    if rows > MOST_ROWS:
        raise QueryError(f"{path.name} is over the limit of {MOST_ROWS:,} rows. Give a sample.")


def _converted(path: Path, column: Column, values: list[Any]) -> list[Any]:
    found = []
    for number, value in enumerate(values, 1):
        try:
            found.append(plain(value, column))
        except ValueError:
            message = f"In row {number} of {path.name}, {column.name} is not of type {column.type}."
            raise QueryError(message) from None
    return found
