"""Puts the summaries of shards together."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from migrator.batch.results import Result
from migrator.batch.sources import Shard, after_login
from migrator.batch.summary import FORMAT, Summary
from migrator.errors import CannotRunError

_PATTERN = "summary-*-of-*.json"


def merged(places: Sequence[Path], out: Path) -> Summary:
    """Read summary files, or folders that hold some, and give one whose paths start from `out`."""
    parts: dict[Shard, list[Result]] = {}
    for file in dict.fromkeys(file.resolve() for place in places for file in _files(place)):
        shard, results = _read(file)
        first = next(iter(parts), shard)
        if (shard.count, shard.listing) != (first.count, first.listing):
            raise CannotRunError(f"{file} is a shard of another list, or of another number.")
        if shard in parts:
            raise CannotRunError(
                f"Shard {shard.index}/{shard.count} is given twice, last as {file}."
            )
        for result in results:
            if result.copy:
                result.copy = Path(os.path.relpath(file.parent / result.copy, out)).as_posix()
        parts[shard] = results
    count, given = next(iter(parts)).count, {shard.index for shard in parts}
    missing = (f"{index}/{count}" for index in range(1, count + 1) if index not in given)
    return Summary((result for part in parts.values() for result in part), missing=missing)


def _files(place: Path) -> Iterator[Path]:
    found = [place] if place.is_file() else [*place.glob(_PATTERN), *place.glob(f"*/{_PATTERN}")]
    if not found:
        raise CannotRunError(f"{after_login(str(place))} holds no shard's summary ({_PATTERN}).")
    yield from sorted(found)


def _read(file: Path) -> tuple[Shard, list[Result]]:
    try:
        document = json.loads(file.read_bytes())
        if document["version"] > FORMAT:
            raise CannotRunError(f"{file} comes from a newer bq2lh. Upgrade and run again.")
        shard = Shard(*(document["shard"][key] for key in ("index", "count", "listing")))
        return shard, [Result.read(record) for record in document["repositories"]]
    except (ValueError, LookupError, TypeError):
        raise CannotRunError(f"{file} is not the summary of a shard.") from None
