"""What the SQL rules may ask of the world around one text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from migrator.settings import Settings
from migrator.sql.world import World


def same_name(parts: Sequence[str]) -> Sequence[str]:
    return parts


@dataclass(frozen=True)
class Context:
    settings: Settings = field(default_factory=Settings)
    # False where the session's time zone is not ours to set, as in views and dynamic tables.
    utc: bool = True
    # Gives the Lakehouse name of a hard-coded `[project.]dataset.table`, part by part.
    table_name: Callable[[Sequence[str]], Sequence[str]] = same_name
    world: World = field(default_factory=World)
