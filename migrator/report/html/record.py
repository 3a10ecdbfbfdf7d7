"""The page's data. It is also how a later run learns what earlier ones did.

A file has its original text and its edits, from which the browser makes the diff. A finding is
`[kind, line, column]`; an open one adds its row in the converted file, the quoted line, its
column of unknown type and the models that it hits first. A kind is `[rule, level, message,
advice]`.
"""

from dataclasses import replace
from typing import Any

from migrator.changes.files import decode
from migrator.changes.findings import Finding
from migrator.changes.lock import Open
from migrator.changes.patch import Edit, apply
from migrator.changes.plan import FilePlan, Plan
from migrator.errors import UnreadableError
from migrator.report.causes import (
    GET_A_CATALOG,
    NOT_RUN,
    NULL_FOR_ERROR,
    Blockage,
    standing,
)
from migrator.version import __version__

RECORD = "migration"
FORMAT = 1


def record_of(plan: Plan) -> dict[str, object]:
    writer = _Writer(plan)
    files = [writer.file(file) for file in plan.files]
    return {
        "version": FORMAT,
        "bq2lh": __version__,
        "name": plan.root.name,
        "files": files,
        "kinds": list(writer.kinds),
        "graph": plan.graph,
        "steps": plan.next_steps,
        "notices": plan.notices,
        "notes": [NULL_FOR_ERROR, NOT_RUN],
        "catalog": GET_A_CATALOG,
        "tables": plan.tables,
    }


class _Writer:
    def __init__(self, plan: Plan) -> None:
        self.secrets = plan.secrets
        self.blockage = Blockage(plan)
        self.kinds: dict[tuple[str, str, str, str], int] = {}

    def file(self, file: FilePlan) -> dict[str, object]:
        record: dict[str, object] = {"path": file.path, "status": standing(file)}
        if file.changes or file.earlier or file.open or file.accepted:
            record["rewrites"] = [self._finding(finding) for finding in file.rewrites]
            record["open"] = [self._open(item) for item in file.open]
            record["accepted"] = [self._open(item) for item in file.accepted]
            record |= self._content(file)
        return record

    def _finding(self, finding: Finding) -> tuple[int, int, int]:
        kind = (finding.rule, finding.level, finding.message, finding.advice)
        return self.kinds.setdefault(kind, len(self.kinds)), finding.line, finding.column

    def _open(self, item: Open) -> tuple[object, ...]:
        finding = item.finding
        more = (item.row, finding.source, finding.untyped, self.blockage.first_hit(finding))
        return self._finding(finding) + more

    def _content(self, file: FilePlan) -> dict[str, object]:
        """Give a file's text and edits or, as `absent`, why the page does not hold them."""
        if file.changes and file.after is None:
            return {"absent": "removed"}
        if file.path.lower().endswith(".csv"):
            return {"absent": "data"}
        edits = file.edits
        if file.changes and not file.original:
            edits = [Edit(0, 0, _text(file.after), "")]
        if not (file.original or edits):
            return {"absent": "unread"}
        converted = apply(file.original, edits)
        if any(self.secrets.shown_by(file.path, text) for text in {file.original, converted}):
            return {"absent": "secret"}
        edited = not file.changes and _lines(converted) != _lines(_text(file.after))
        return {"text": file.original, "edits": edits, "edited": edited}


def with_earlier_runs(plan: Plan, record: Any) -> Plan:
    """Fill in what this run did not work out again. Open findings always come from this run.

    Raises LookupError, TypeError or ValueError if the record is not one that this release reads.
    """
    if record["version"] != FORMAT:
        raise ValueError(record["version"])
    known = {file["path"]: file for file in record["files"]}
    files = [_restored(file, known.get(file.path, {}), record["kinds"]) for file in plan.files]
    if plan.graph:
        return replace(plan, files=files)
    there = {file.path for file in files if file.after is not None}
    graph = {
        path: [other for other in inputs if other in record["graph"]]
        for path, inputs in record["graph"].items()
        if path in there or path not in known
    }
    reach = {
        (file.path, line): models
        for file in files
        if file.open and _lines(apply(file.original, file.edits)) == _lines(_text(file.after))
        for _, line, *_, models in known.get(file.path, {}).get("open", ())
    }
    return replace(plan, files=files, graph=graph, reach=reach, tables=record["tables"])


def _restored(file: FilePlan, known: dict[str, Any], kinds: list[Any]) -> FilePlan:
    if file.changes or file.pending or "rewrites" not in known:
        return file
    if known.get("edits") and not file.earlier:  # That page was of a conversion never carried out.
        return file
    rewrites = [
        Finding(kinds[kind][0], kinds[kind][1], file.path, line, column, *kinds[kind][2:])
        for kind, line, column in known["rewrites"]
    ]
    if file.original or "text" not in known:
        return replace(file, rewrites=rewrites)
    edits = [Edit(*edit) for edit in known["edits"]]
    return replace(file, rewrites=rewrites, original=known["text"], edits=edits)


def _text(data: bytes | None) -> str:
    try:
        return decode(data or b"")
    except UnreadableError:
        return ""


def _lines(text: str) -> str:
    """A checkout may change line ends, which is no edit."""
    return text.replace("\r\n", "\n")
