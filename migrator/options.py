"""What one run of `convert` was asked for."""

from dataclasses import dataclass, field
from pathlib import Path

from migrator.settings import Settings


@dataclass(frozen=True)
class Options:
    settings: Settings = field(default_factory=Settings)
    catalog: Path | None = None
    dynamic_tables: bool = False
    jobs: int = 1
