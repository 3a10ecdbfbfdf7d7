"""`bq2lh.lock`: what was converted, with what, and what is still open.

One JSON object a line, sorted, with an empty line between files, so that git merges it.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any, NamedTuple

from migrator.changes.findings import Finding
from migrator.changes.layout import LOCK_FILE
from migrator.errors import CannotRunError

FORMAT = 1
_FLAGS = ("generated", "pending", "stale", "unreadable", "used")
_dump = json.JSONEncoder().encode


def digest(data: bytes) -> str:
    """Hash a file. Line ends do not count, because git changes them on checkout."""
    return sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]


class Open(NamedTuple):
    """A `review` or `manual` finding, and where it stands in the converted file."""

    finding: Finding
    row: int
    mark: str  # The hash of that line, by which it is found again after an edit.


@dataclass(frozen=True)
class Entry:
    before: str = ""
    after: str = ""
    origin: str = ""  # The file's name when it was converted, if it has been renamed since.
    generated: bool = False
    pending: bool = False  # Not converted yet.
    stale: bool = False  # Converted with other inputs than the lock's.
    unreadable: bool = False  # To be converted once it has been mended.
    used: bool = False  # Unchanged, but read by a rule, so other files may depend on it.
    findings: tuple[Open, ...] = ()
    traces: tuple[str, ...] = ()  # By which its converted text is known wherever it goes.

    @property
    def changed(self) -> bool:
        return not self.pending and self.before != self.after


@dataclass(frozen=True)
class Inputs:
    """All that decides a conversion, apart from the files."""

    version: str
    settings: dict[str, object]
    catalog: str = ""
    dynamic_tables: bool = False
    dataform_folder: str = "dbt"


@dataclass
class Lock:
    inputs: Inputs
    entries: dict[str, Entry] = field(default_factory=dict)
    next_steps: list[str] = field(default_factory=list)

    def dump(self) -> bytes:
        head = [{"bq2lh_lock": FORMAT}, {"inputs": vars(self.inputs)}]
        advice: dict[str, str] = {}
        blocks = [[*head, *({"step": step} for step in self.next_steps)]]
        blocks += [
            list(_records(path, self.entries[path], advice)) for path in sorted(self.entries)
        ]
        blocks += [[{"advice": key, "text": text}] for key, text in sorted(_flip(advice).items())]
        return ("\n\n".join("\n".join(map(_dump, block)) for block in blocks) + "\n").encode()


def _flip(mapping: dict[str, str]) -> dict[str, str]:
    return {value: key for key, value in mapping.items()}


def _records(path: str, entry: Entry, advice: dict[str, str]) -> Iterator[dict[str, Any]]:
    after = "" if entry.after == entry.before else entry.after
    record = {"file": path, "before": entry.before, "after": after, "origin": entry.origin}
    flags = {flag: getattr(entry, flag) for flag in _FLAGS}
    yield _filled({**record, **flags, "traces": " ".join(entry.traces)})
    for finding, row, mark in entry.findings:
        if finding.advice not in advice:
            advice[finding.advice] = digest(_dump(finding.advice).encode())[:8]
        fields = {**finding._asdict(), "path": "", "advice": advice[finding.advice]}
        yield _filled({"in": path, **fields, "row": row, "mark": mark})


def _filled(record: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in record.items() if value}


def parse_lock(data: bytes) -> Lock:
    try:
        lines = [line for line in data.decode("utf-8-sig").split("\n") if line.strip()]
        if any(line.startswith("<<<<<<<") for line in lines):
            raise CannotRunError(f"{LOCK_FILE} holds a merge conflict. Resolve it and run again.")
        records = json.loads(f"[{','.join(lines)}]")
        if records[0]["bq2lh_lock"] > FORMAT:
            raise CannotRunError(f"{LOCK_FILE} comes from a newer bq2lh. Upgrade and run again.")
        return _lock(records)
    except (ValueError, LookupError, TypeError, RecursionError):
        raise CannotRunError(
            f"{LOCK_FILE} is damaged. Restore it from version control: without it, "
            "converted files would be converted a second time."
        ) from None


def _lock(records: list[dict[str, Any]]) -> Lock:
    advice = {record["advice"]: record["text"] for record in records if "text" in record}
    findings: dict[str, list[Open]] = {}
    for record in records:
        if "in" in record:
            findings.setdefault(record["in"], []).append(_open(record, advice))
    inputs = [record["inputs"] for record in records if "inputs" in record][0]  # noqa: RUF015
    return Lock(
        Inputs(**inputs),
        {r["file"]: _entry(r, findings.get(r["file"], [])) for r in records if "file" in r},
        [record["step"] for record in records if "step" in record],
    )


def _entry(record: dict[str, Any], findings: list[Open]) -> Entry:
    before = record.get("before", "")
    flags = {flag: True for flag in _FLAGS if record.get(flag)}
    after, origin = record.get("after", before), record.get("origin", "")
    traces = tuple(str(record.get("traces", "")).split())
    return Entry(before, after, origin, findings=tuple(findings), traces=traces, **flags)


def _open(record: dict[str, Any], advice: dict[str, str]) -> Open:
    finding = Finding(
        record["rule"],
        record["level"],
        record["in"],
        record["line"],
        record["column"],
        record.get("message", ""),
        advice.get(record["advice"], ""),
        record.get("source", ""),
        record.get("untyped", ""),
    )
    return Open(finding, record["row"], record.get("mark", ""))
