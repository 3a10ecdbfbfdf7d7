"""Reads what earlier runs did from their page, so that a later report is no poorer."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from migrator.changes.findings import Finding
from migrator.changes.patch import Edit
from migrator.changes.plan import FilePlan, Plan
from migrator.report.html.record import FORMAT, RECORD
from migrator.report.html.shell import data_in


def with_earlier_runs(plan: Plan, pages: set[Path]) -> Plan:
    """Add what the newest readable page knows. Statuses and open findings stay this run's."""
    for page in sorted(filter(Path.is_file, pages), key=lambda page: -page.stat().st_mtime):
        with suppress(OSError, AttributeError, LookupError, TypeError, ValueError):
            record: Any = data_in(page.read_bytes().decode(), RECORD)
            if record["version"] == FORMAT:
                return _merged(plan, record)
    return plan


def _merged(plan: Plan, record: dict[str, Any]) -> Plan:
    known = {file["path"]: file for file in record["files"]}
    files = [_restored(file, known.get(file.path, {}), record["kinds"]) for file in plan.files]
    if plan.graph:  # The rewriters ran, so the rest is up to date.
        return replace(plan, files=files)
    gone = known.keys() - {file.path for file in files}
    graph = {path: inputs for path, inputs in record["graph"].items() if path not in gone}
    reach = {(path, line): models for path, line, models in record["reach"]}
    return replace(plan, files=files, graph=graph, reach=reach, tables=record["tables"])


def _restored(file: FilePlan, known: dict[str, Any], kinds: list[Any]) -> FilePlan:
    if file.changes or file.pending or "rewrites" not in known:
        return file
    if known.get("edits") and not file.earlier:  # The page was of a run that wrote nothing.
        return file
    rewrites = [
        Finding(kinds[kind][0], kinds[kind][1], file.path, line, column, *kinds[kind][2:])
        for kind, line, column in known["rewrites"]
    ]
    if file.original or "text" not in known:
        return replace(file, rewrites=rewrites)
    edits = [Edit(*edit) for edit in known["edits"]]
    return replace(file, rewrites=rewrites, original=known["text"], edits=edits)
