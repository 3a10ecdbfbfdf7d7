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
    # Where, in a Dataform project's folder, its dbt project goes. Empty means the folder itself.
    dataform_folder: str = "dbt"
