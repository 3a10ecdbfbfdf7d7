"""`report.json`."""

import json
from typing import Any

from migrator.changes.findings import Finding
from migrator.changes.plan import FilePlan, Plan
from migrator.report.causes import NULL_FOR_ERROR, totals
from migrator.version import __version__

FORMAT = 1
_dump = json.JSONEncoder().encode


def json_report(plan: Plan, **more: object) -> str:
    report = {
        "version": FORMAT,
        "bq2lh": __version__,
        "summary": totals(plan, this_run=True),
        "files": [_file(file) for file in plan.files],
        "findings": [as_json(finding) for finding in plan.findings],
        "accepted": [as_json(item.finding) for file in plan.files for item in file.accepted],
        "next_steps": plan.next_steps,
        "notes": [*plan.notices, NULL_FOR_ERROR],
        "tables": plan.tables,
        **more,
    }
    return "{\n" + ",\n".join(f' "{key}": {_value(report[key])}' for key in report) + "\n}\n"


def as_json(finding: Finding) -> dict[str, Any]:
    record = finding._asdict()
    if not finding.untyped:
        del record["untyped"]
    return record


def _file(file: FilePlan) -> dict[str, object]:
    record = {"path": file.path, "status": file.status, "changed": file.changes}
    return {**record, "pending": True} if file.pending else record


def _value(value: object) -> str:
    """One item a line: it can be searched, and unlike `indent` keeps the encoder in C."""
    if isinstance(value, list) and value:
        return "[\n  " + ",\n  ".join(map(_dump, value)) + "\n ]"
    return _dump(value)
