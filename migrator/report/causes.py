"""Counts and groups a plan's findings, the same way for every report."""

from collections import Counter
from dataclasses import dataclass

from migrator.changes.findings import MANUAL, Finding, Level
from migrator.changes.plan import Plan

NULL_FOR_ERROR = (
    "Where BigQuery raises an error (a failed cast, a division by zero, an index out of range), "
    "the Lakehouse gives NULL. A model that relied on such an error to stop bad data needs a test."
)
NOT_RUN = "Nothing was run on BigQuery or on a Lakehouse to make this report."


@dataclass
class Cause:
    """The open findings that one rule gave at one level."""

    rule: str
    level: Level
    findings: list[Finding]

    @property
    def files(self) -> int:
        return len({finding.path for finding in self.findings})


def causes(findings: list[Finding]) -> list[Cause]:
    """Put what needs a person first, then what reaches the most files."""
    groups: dict[tuple[str, Level], list[Finding]] = {}
    for finding in findings:
        groups.setdefault((finding.rule, finding.level), []).append(finding)
    found = [Cause(rule, level, group) for (rule, level), group in groups.items()]
    return sorted(found, key=lambda cause: (cause.level != MANUAL, -cause.files, cause.rule))


def untyped_columns(findings: list[Finding]) -> list[tuple[str, list[Finding]]]:
    """Group the findings that a catalog would settle by column, the commonest first."""
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.untyped:
            groups.setdefault(finding.untyped, []).append(finding)
    return sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))


def totals(plan: Plan) -> dict[str, int]:
    """Count files by status; a pending file is counted as that alone."""
    counts = Counter("pending" if file.pending else file.status for file in plan.files)
    return {key: counts[key] for key in ("converted", "review", "manual", "unchanged", "pending")}


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
