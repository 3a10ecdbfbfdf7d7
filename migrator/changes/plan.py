"""What a run would do, file by file. Every output is made from this."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from migrator.changes.findings import CONVERTED, MANUAL, REVIEW, Finding
from migrator.changes.lock import Open
from migrator.changes.patch import Edit
from migrator.changes.secrets import Secrets

Status = Literal["unchanged", "converted", "review", "manual"]


@dataclass
class FilePlan:
    path: str
    before: bytes | None = field(default=None, repr=False)  # On disk now; None if it is not there.
    after: bytes | None = field(default=None, repr=False)  # None if it is not to be there.
    original: str = field(default="", repr=False)  # The BigQuery text that `edits` apply to.
    edits: list[Edit] = field(default_factory=list, repr=False)
    rewrites: list[Finding] = field(default_factory=list)  # The findings of level `converted`.
    open: list[Open] = field(default_factory=list)
    accepted: list[Open] = field(default_factory=list)
    pending: bool = False  # Left for a later run.
    earlier: bool = False  # An earlier run changed it.

    @property
    def changes(self) -> bool:
        return self.before != self.after

    @property
    def findings(self) -> list[Finding]:
        found = [*self.rewrites, *(item.finding for item in self.open)]
        return sorted(found, key=lambda finding: (finding.line, finding.column))

    @property
    def status(self) -> Status:
        levels = {item.finding.level for item in self.open}
        if levels:
            return MANUAL if MANUAL in levels else REVIEW
        return CONVERTED if self.changes else "unchanged"


@dataclass
class Plan:
    root: Path
    files: list[FilePlan]  # Sorted by path. Their contents may hold secrets: ask `secrets`.
    lock: FilePlan
    secrets: Secrets = field(default_factory=Secrets, repr=False)
    next_steps: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)  # About this run rather than about a line.
    graph: dict[str, list[str]] = field(default_factory=dict)
    reach: dict[tuple[str, int], list[str]] = field(default_factory=dict)
    tables: dict[str, list[list[str]]] = field(default_factory=dict)
    # What the journal keeps for later runs, by hash: each tracked original, and the catalog.
    keepsakes: dict[str, bytes] = field(default_factory=dict, repr=False)

    @property
    def changes(self) -> list[FilePlan]:
        """The files that would change, the lock apart."""
        return [file for file in self.files if file.changes]

    @property
    def converted_earlier(self) -> int:
        return sum(file.earlier for file in self.files)

    @property
    def writes(self) -> list[FilePlan]:
        """All that is to be written. The lock leads, so no converted file is ever without it."""
        return [file for file in (self.lock, *self.files) if file.changes]

    @property
    def findings(self) -> list[Finding]:
        return [finding for file in self.files for finding in file.findings]

    @property
    def open_findings(self) -> list[Finding]:
        return [item.finding for file in self.files for item in file.open]

    def needs_a_person(self, strict: bool = False) -> bool:
        return any(strict or finding.level == MANUAL for finding in self.open_findings)
