"""What rewriters read from and write to: a tree of files, and the changes wanted in it."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from migrator.changes.findings import CONVERTED, MANUAL, UNREADABLE, Note, Rule
from migrator.changes.patch import Edit, Patch
from migrator.errors import CannotRunError, UnreadableError


class Files(Protocol):
    """The files under PATH as they were on BigQuery. Paths are relative, with `/`. Picklable."""

    @property
    def paths(self) -> Sequence[str]:
        """Every file, sorted, but for version control's and virtual environments'."""

    def data(self, path: str) -> bytes:
        """Give a file's bytes, or raise UnreadableError."""

    def text(self, path: str) -> str:
        """Give a file's text with no BOM and its own line ends, or raise UnreadableError."""


@dataclass
class Draft:
    """The changes of one run, before the lock decides which of them apply."""

    files: Files
    # Files for which this is false are context only: costly rewriters pass over them.
    wanted: Callable[[str], bool] = lambda path: True
    progress: Callable[[str], None] = lambda stage: None
    patches: dict[str, Patch] = field(default_factory=dict)
    created: dict[str, str | bytes] = field(default_factory=dict)
    secrets: dict[str, set[str]] = field(default_factory=dict)  # By path. They reach no output.
    next_steps: list[str] = field(default_factory=list)
    graph: dict[str, list[str]] = field(default_factory=dict)  # A model's path: its inputs' paths.
    # For a `manual` note in a macro or in YAML, by path and line: the models that depend on it.
    reach: dict[tuple[str, int], list[str]] = field(default_factory=dict)
    # Further tables for the report, by title. The first row is the header.
    tables: dict[str, list[list[str]]] = field(default_factory=dict)

    def patch(self, path: str) -> Patch:
        """Give the one patch that all rewriters share for a file."""
        if path not in self.patches:
            self.patches[path] = Patch(self.files.text(path))
        return self.patches[path]

    def text_or_empty(self, path: str) -> str:
        """Give a file's original text, or none if it is unreadable: its rewriter reports that."""
        try:
            return self.files.text(path)
        except UnreadableError:
            return ""

    def size(self, path: str) -> int:
        try:
            return len(self.files.data(path))
        except UnreadableError:
            return 0

    def take(self, path: str, edits: list[Edit], notes: list[Note]) -> None:
        """Add what was worked out for a file elsewhere."""
        with self.guard(path):
            patch = self.patch(path)
            patch.edits += edits
            patch.notes += notes

    def create(self, path: str, content: str | bytes, rule: Rule, message: str = "") -> Patch:
        """Add a file. The patch that comes back takes further notes on it."""
        self.created[path] = content
        patch = self.patches[path] = Patch(content if isinstance(content, str) else "")
        patch.note(rule, 0, CONVERTED, message)
        return patch

    @contextmanager
    def guard(self, path: str) -> Iterator[None]:
        """Turn a file that cannot be understood into a finding, and leave it as it is."""
        try:
            yield
        except CannotRunError:
            raise
        except Exception as error:
            if not isinstance(error, UnreadableError):
                if os.environ.get("BQ2LH_DEBUG"):
                    raise
                error = UnreadableError(f"bq2lh failed on this file ({type(error).__name__}).")
            try:
                patch = self.patch(path)
            except UnreadableError:
                patch = self.patches[path] = Patch("")
            patch.edits.clear()
            patch.notes.clear()
            patch.note(UNREADABLE, error.offset, MANUAL, error.message)
