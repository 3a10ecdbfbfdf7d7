"""The open findings as SARIF 2.1.0, for code scanning."""

import json
from os import fsencode
from urllib.parse import quote

from migrator.changes.findings import MANUAL
from migrator.changes.lock import Open
from migrator.changes.plan import Plan
from migrator.version import __version__

SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"


def sarif_report(plan: Plan, written: bool) -> str:
    """Lines are those of the files on disk, so `written` says whether the plan was carried out."""
    results = []
    advice: dict[str, str] = {}
    for file in plan.files:
        for item in (*file.open, *file.accepted):
            advice.setdefault(item.finding.rule, item.finding.advice)
            result = _result(item, item.row if written or not file.changes else item.finding.line)
            if item in file.accepted:
                result["suppressions"] = [{"kind": "external"}]
            results.append(result)
    rules = [
        {"id": rule, "help": {"text": f"{text} See `bq2lh explain {rule}`.".strip()}}
        for rule, text in sorted(advice.items())
    ]
    run = {
        "tool": {"driver": {"name": "bq2lh", "version": __version__, "rules": rules}},
        "originalUriBaseIds": {"PROJECT": {"uri": plan.root.as_uri().rstrip("/") + "/"}},
        "results": results,
    }
    return json.dumps({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n"


def _result(item: Open, line: int) -> dict[str, object]:
    finding = item.finding
    text = f"{finding.message} {finding.advice}".strip()
    location = {
        "artifactLocation": {"uri": quote(fsencode(finding.path)), "uriBaseId": "PROJECT"},
        "region": {"startLine": line},
    }
    return {
        "ruleId": finding.rule,
        "level": "error" if finding.level == MANUAL else "warning",
        # In a SARIF message, square brackets would start a link.
        "message": {"text": text.replace("[", "\\[").replace("]", "\\]")},
        "locations": [{"physicalLocation": location}],
    }
