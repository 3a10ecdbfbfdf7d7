"""Rules, and what they say about a place in a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final, Literal, NamedTuple

Level = Literal["converted", "review", "manual"]
CONVERTED: Final = "converted"
REVIEW: Final = "review"
MANUAL: Final = "manual"
LEVELS: Final[tuple[Level, ...]] = (CONVERTED, REVIEW, MANUAL)


@dataclass(frozen=True)
class Rule:
    """What `bq2lh rules`, `bq2lh explain` and the rule reference know of a rule.

    A rule that is a module's constant is found by the catalogue; nothing registers it.
    """

    name: str
    why: str
    advice: str = ""
    source: str = ""  # The vendor's page, as a path under `references/`.
    examples: Sequence[str] = ()  # BigQuery queries, which the tests run on both engines.


class Note(NamedTuple):
    """A finding that does not know its file yet."""

    rule: str
    level: Level
    offset: int
    message: str
    advice: str
    untyped: str = ""  # The column whose unknown type is the cause, which a catalog would settle.


class Finding(NamedTuple):
    """One thing done to, or left in, a file. Line and column count from 1 in the original."""

    rule: str
    level: Level
    path: str
    line: int
    column: int
    message: str
    advice: str
    source: str = ""  # The line's text.
    untyped: str = ""


UNREADABLE = Rule(
    "unreadable-file",
    why="A file that cannot be read or parsed is left as it is.",
    advice="Mend what the message names and convert again, or migrate the file by hand.",
)
