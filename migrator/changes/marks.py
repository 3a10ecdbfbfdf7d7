"""Follows open findings into the converted file, through later edits, until they are accepted."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate

from migrator.changes.findings import Finding
from migrator.changes.lock import Open, digest
from migrator.changes.patch import LONGEST_QUOTE, Edit
from migrator.changes.selection import matches
from migrator.settings import Acceptance

_COMMENT = re.compile(
    r"(?:--|\{#-?|#|/\*|//)[ \t]*bq2lh:[ \t]*accept(?P<file>-file)?[ \t]+"
    r"(?P<rules>\w+(?:-\w+)*(?:[ \t]*,[ \t]*\w+(?:-\w+)*)*)[^\n]*?(?:#\}|\*/|$)",
    re.IGNORECASE,
)


def mark_of(line: str) -> str:
    """Hash a line, apart from its spacing and from a comment that accepts a finding."""
    return digest("".join(_COMMENT.sub("", line).split()).encode())[:8]


def place(findings: Sequence[Finding], before: str, after: str, edits: list[Edit]) -> list[Open]:
    """Find the line of the converted text that each finding's place has moved to."""
    if not findings:
        return []
    starts = [0, *accumulate(len(line) + 1 for line in before.split("\n"))]
    lines = after.split("\n")
    ends = [edit.end for edit in edits]
    grown = (edit.text.count("\n") - before.count("\n", edit.start, edit.end) for edit in edits)
    shifts = [0, *accumulate(grown)]
    placed = []
    for finding in findings:
        offset = starts[finding.line - 1] + finding.column - 1
        index = bisect_right(ends, offset)
        row = finding.line + shifts[index]
        if index < len(edits) and edits[index].start < offset:
            row -= before.count("\n", edits[index].start, offset)
            written = [
                line.strip() for line in lines[row - 1 : row + edits[index].text.count("\n")]
            ]
            row += written.index(finding.source.strip()) if finding.source.strip() in written else 0
        row = min(row, len(lines))
        placed.append(Open(finding, row, mark_of(lines[row - 1])))
    return placed


def still_there(opens: Sequence[Open], path: str, text: str) -> list[Open]:
    """Keep the findings whose line survives in an edited text, and move them to it."""
    lines = text.split("\n")
    rows: dict[str, list[int]] = {}
    for row, line in enumerate(lines if opens else (), 1):
        rows.setdefault(mark_of(line), []).append(row)
    moved: dict[int, int] = {}
    kept = []
    for finding, was, mark in opens:
        if was not in moved and rows.get(mark):
            moved[was] = min((abs(row - was), row) for row in rows[mark])[1]
            rows[mark].remove(moved[was])
        if was in moved:
            row = moved[was]
            source = lines[row - 1][:LONGEST_QUOTE].rstrip() if finding.source else ""
            column = min(finding.column, max(len(lines[row - 1].rstrip()), 1))
            here = finding._replace(path=path, line=row, column=column, source=source)
            kept.append(Open(here, row, mark))
    return kept


def accepted(opens: Iterable[Open], data: bytes, listed: Sequence[Acceptance]) -> set[Open]:
    """Give the findings that the settings, or a comment in the converted file, accept."""
    commented = _commented(data.decode(errors="replace")) if b"bq2lh:" in data.lower() else set()
    return {
        item
        for item in opens
        if not commented.isdisjoint({(item.finding.rule, item.row), (item.finding.rule, 0)})
        or any(_covers(acceptance, item.finding) for acceptance in listed)
    }


def _commented(text: str) -> set[tuple[str, int]]:
    """Give each rule that a comment accepts, with its line, or with 0 for the whole file."""
    found = set()
    for row, line in enumerate(text.split("\n"), 1):
        if comment := _COMMENT.search(line):
            stands_alone = not _COMMENT.sub("", line).strip("\ufeff \t\r")
            meant = 0 if comment["file"] else row + stands_alone
            found |= {(rule.strip().lower(), meant) for rule in comment["rules"].split(",")}
    return found


def _covers(acceptance: Acceptance, finding: Finding) -> bool:
    return (
        acceptance.rule == finding.rule
        and (not acceptance.path or matches(acceptance.path, finding.path))
        and (acceptance.contains in finding.source or acceptance.contains in finding.message)
    )
