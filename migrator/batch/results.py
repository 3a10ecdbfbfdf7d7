"""What became of one repository, small enough to keep for thousands of them."""

from dataclasses import dataclass, field, fields
from typing import Any

from migrator.changes.findings import CONVERTED, MANUAL, REVIEW

FAILED = "failed"
STATUSES = (FAILED, MANUAL, REVIEW, CONVERTED)  # The most work first.


@dataclass(frozen=True)
class Cause:
    """The open findings that one rule gave at one level."""

    rule: str
    level: str
    findings: int
    files: int
    message: str  # The commonest.
    advice: str


@dataclass
class Result:
    source: str
    status: str
    error: str = ""
    copy: str = ""  # Relative to the summary.
    files: dict[str, int] = field(default_factory=dict)  # How many have each status.
    causes: list[Cause] = field(default_factory=list)
    branch: str = ""
    commit: str = ""
    uncommitted: str = ""  # Why a git repository that changed has no commit.
    pushed: bool = False
    notes: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, record: dict[str, Any]) -> "Result":
        result = cls(**_known(cls, record))
        if result.status not in STATUSES:
            raise ValueError(result.status)
        result.causes = [Cause(**_known(Cause, cause)) for cause in record["causes"]]
        return result

    def findings(self, level: str) -> int:
        return sum(cause.findings for cause in self.causes if cause.level == level)

    @property
    def remarks(self) -> list[str]:
        return [text for text in (self.error, self.uncommitted, *self.notes) if text]

    @property
    def rank(self) -> tuple[int, int, int, str]:
        work = (-self.findings(MANUAL), -self.findings(REVIEW))
        return (STATUSES.index(self.status), *work, self.source)


def _known(kind: type[Cause | Result], record: dict[str, Any]) -> dict[str, Any]:
    """A later release may add keys."""
    return {each.name: record[each.name] for each in fields(kind) if each.name in record}
