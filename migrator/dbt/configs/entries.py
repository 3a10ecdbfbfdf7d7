"""One way to read and edit configs, whether they are written in YAML or in `config()`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from migrator.changes.findings import Level, Rule
from migrator.changes.patch import Patch
from migrator.sql.context import Context

Convert = Callable[[Patch], None]


class Text(Protocol):
    """A string in a config's value: the value itself, a list's item, or a branch of an `if`."""

    @property
    def value(self) -> str: ...

    @property
    def offset(self) -> int: ...

    @property
    def can_be_list(self) -> bool:
        """Whether several strings, or none, may take its place."""

    def convert(self, convert: Convert) -> None:
        """Run a converter on it, and take over its edits and notes."""

    def become(self, rule: Rule, strings: Sequence[str]) -> None: ...


class Entry(Protocol):
    @property
    def key(self) -> str:
        """With no `+`, and `_` for `-`."""

    @property
    def offset(self) -> int: ...

    @property
    def value(self) -> Any:
        """The plain value. Jinja code that is not a constant is given as `{{ code }}`."""

    def texts(self) -> list[Text]: ...

    def rename(self, rule: Rule, key: str) -> None: ...

    def set(self, rule: Rule, value: str | list[str]) -> None: ...


@dataclass
class Block:
    """The configs that are written together: one `config()` call, or one YAML mapping."""

    patch: Patch
    context: Context
    entries: list[Entry]
    # Takes all that go at once. None where a macro gets the configs, and may need each of them.
    remove: Callable[[Rule, Sequence[Entry]], None] | None

    def __post_init__(self) -> None:
        self.going: list[tuple[Rule, Entry]] = []

    def get(self, key: str) -> Entry | None:
        return next((entry for entry in self.entries if entry.key == key), None)

    def note(self, rule: Rule, entry: Entry, level: Level, message: str = "") -> None:
        self.patch.note(rule, entry.offset, level, message)

    def drop(self, rule: Rule, entry: Entry, level: Level, message: str = "") -> None:
        self.going.append((rule, entry))
        self.note(rule, entry, level, message)

    def finish(self) -> None:
        if self.going and self.remove:
            self.remove(self.going[0][0], [entry for _, entry in self.going])


def converted(patch: Patch, text: str, offset: int, convert: Convert) -> str:
    """Convert a text that will be written anew, and put its notes at an offset."""
    inner = Patch(text)
    convert(inner)
    result = inner.result()
    patch.notes += [note._replace(offset=offset) for note in inner.notes]
    return result
