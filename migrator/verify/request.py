"""What one run of `verify` was asked for."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

# A Sunday and a month's last day, at an hour when it is already April at UTC+8.
CLOCK = dt.datetime(2024, 3, 31, 20, 30, 15, tzinfo=dt.timezone.utc)


@dataclass(frozen=True)
class Request:
    original: str | None = None  # A folder or a git ref.
    data: Path | None = None
    catalog: Path | None = None
    select: Sequence[str] = ()
    exclude: Sequence[str] = ()
    target: str | None = None
    variables: Mapping[str, Any] = field(default_factory=dict)
    now: dt.datetime = CLOCK
    seed: int = 0
    emit_tests: bool = False
    live: bool = False
    spark: str | None = None
