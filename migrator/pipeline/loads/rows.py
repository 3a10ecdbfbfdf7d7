"""Reads a loaded CSV as the DAG did, and writes it as dbt reads a seed."""

import codecs
import csv
import io
import re
import sys
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from migrator.pipeline.loads.load import Load, NoSeedError

# What pandas reads as missing, and so writes as an empty field.
_PANDAS_NULLS = frozenset(
    "#N/A|#N/A N/A|#NA|-1.#IND|-1.#QNAN|-NaN|-nan|1.#IND|1.#QNAN|<NA>|N/A|NA|NULL|NaN|None|n/a|nan"
    "|null".split("|")
)
_ANOTHER_FILE = "Mend the file, undo the conversion and run it again."


class Rows(NamedTuple):
    names: list[str]
    columns: list[Sequence[str]]
    short: list[int]  # The lines whose last fields were missing.


def read_rows(data: bytes, load: Load) -> Rows:
    reader = csv.reader(
        io.StringIO(_decoded(data, load.encoding), newline=""),
        delimiter=load.delimiter,
        quotechar=load.quote or None,
        quoting=csv.QUOTE_MINIMAL if load.quote else csv.QUOTE_NONE,
        strict=True,
    )
    try:  # Most values repeat, and interning them halves the memory.
        records = [
            (reader.line_num, [*map(sys.intern, record)])
            for record in reader
            if _holds_data(record)
        ]
    except csv.Error as error:
        message = f"Line {reader.line_num} of {load.file} is malformed: {error}."
        raise NoSeedError(message, _ANOTHER_FILE) from None
    names, records = _header(records, load)
    short = [line for line, record in records if len(record) < len(names)]
    for line, record in records:
        if len(record) > len(names):
            message = f"Line {line} of {load.file} has {len(record)} fields, not {len(names)}."
            raise NoSeedError(message, _ANOTHER_FILE)
        record += [""] * (len(names) - len(record))
    columns: list[Sequence[str]] = list(zip(*(record for _, record in records), strict=True))
    if load.through_pandas:
        columns = [["" if value in _PANDAS_NULLS else value for value in c] for c in columns]
    return Rows(names, columns or [()] * len(names), short)


def _holds_data(record: list[str]) -> bool:
    return len(record) > 1 or bool(record and record[0].strip())


def looks_like_utf8(data: bytes, encoding: str) -> bool:
    """Text in a one-byte encoding is hardly ever valid UTF-8 as well, unless it is ASCII."""
    if is_utf8(data, encoding):
        return False
    return "\ufffd" not in data.decode(errors="replace")


def is_utf8(data: bytes, encoding: str) -> bool:
    return data.isascii() or codecs.lookup(encoding).name.startswith("utf-8")


def _decoded(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff").removeprefix("\xef\xbb\xbf")
    except LookupError:
        raise NoSeedError(f"The encoding {encoding} is not known.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        message = f"The DAG reads the file as {encoding}, which its line {line} is not."
        raise NoSeedError(message, _ANOTHER_FILE) from None


def _header(
    records: list[tuple[int, list[str]]], load: Load
) -> tuple[list[str], list[tuple[int, list[str]]]]:
    if load.schema:
        return list(load.schema), records[load.skipped_rows or 0 :]
    count = 1 if load.skipped_rows is None else load.skipped_rows
    header = records[count - 1][1] if 0 < count <= len(records) else []
    # BigQuery puts an underscore for what a column's name cannot hold.
    names = [re.sub(r"\W|^(?=\d)", "_", name.strip()) for name in header]
    is_data = any(re.fullmatch(r"[-+\d.]*", name.strip()) for name in header)
    if not names or is_data or len({name.lower() for name in names}) < len(names):
        message = f"{load.file} has no header that names each column once, and the DAG no schema."
        raise NoSeedError(message, _ANOTHER_FILE)
    if len(names) == 1 and (other := re.search(r"[,;|\t]", header[0])):
        message = f"The DAG splits {load.file} at {load.delimiter!r}, but it uses {other[0]!r}."
        raise NoSeedError(message, _ANOTHER_FILE)
    return names, records[count:]


def seed_bytes(names: Sequence[str], columns: Iterable[Sequence[str]]) -> bytes:
    """UTF-8, commas and plain line ends, with a header and no short row."""
    text = io.StringIO(newline="")
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(names)
    writer.writerows(zip(*columns, strict=True))
    return text.getvalue().encode()
