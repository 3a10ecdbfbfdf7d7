"""The functions that the Lakehouse documents."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple


class Function(NamedTuple):
    name: str
    kind: str  # scalar, aggregate, window, table or higher_order
    min_args: int
    max_args: int | None  # None where there is no limit, or none is known.
    in_spark: bool
    page: str  # The vendor's page, as a path under `references/`.

    def takes(self, count: int) -> bool:
        return count >= self.min_args and (self.max_args is None or count <= self.max_args)


@cache
def documented_functions() -> Mapping[str, Function]:
    """Give every documented function by its name in lower case."""
    lines = Path(__file__).with_name("functions.tsv").read_text(encoding="utf-8").splitlines()
    return {
        name: Function(name, kind, int(low or 0), int(high) if high else None, spark == "yes", page)
        for name, kind, low, high, spark, page in (line.split("\t") for line in lines[1:])
    }
