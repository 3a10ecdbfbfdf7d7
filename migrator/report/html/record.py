"""The page's data. It is also how a later run learns what earlier ones did.

A file has its original text and its edits, from which the browser makes the diff. A finding is
`[kind, line, column]`, and a kind is `[rule, level, message, advice]`. An open finding adds its
row in the converted file, the quoted line, its column of unknown type and, unless its file is a
model, the models that it hits first.
"""

from migrator.changes.findings import Finding
from migrator.changes.layout import is_sql
from migrator.changes.lock import Open
from migrator.changes.patch import Edit, apply
from migrator.changes.plan import FilePlan, Plan
from migrator.report.blockage import Blockage
from migrator.report.causes import (
    GET_A_CATALOG,
    NOT_RUN,
    NULL_FOR_ERROR,
    standing,
    verdict,
)
from migrator.report.contents import final_text, is_edited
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
        "verdict": verdict(plan),
        "files": files,
        "kinds": list(writer.kinds),
        "graph": plan.graph,
        "reach": [[*place, models] for place, models in plan.reach.items()],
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
        if file.changes or file.earlier or file.rewrites or file.open or file.accepted:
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
        hits = self.blockage.first_hit(finding)
        more = (item.row, finding.source, finding.untyped)
        return self._finding(finding) + more + (() if hits == [finding.path] else (hits,))

    def _content(self, file: FilePlan) -> dict[str, object]:
        """Give a file's text and edits or, as `absent`, why the page does not hold them."""
        if file.changes and file.after is None:
            return {"absent": "removed"}
        if file.path.lower().endswith(".csv"):
            return {"absent": "data"}
        edits = file.edits
        if file.changes and not file.original:
            edits = [Edit(0, 0, final_text(file), "")]
        if not (file.original or edits):
            return {"absent": "unread"}
        if self._may_hold_a_secret(file.path, file.original, apply(file.original, edits)):
            return {"absent": "secret"}
        return {"text": file.original, "edits": edits, "edited": is_edited(file)}

    def _may_hold_a_secret(self, path: str, original: str, converted: str) -> bool:
        """The page holds lines that no diff shows, so SQL is searched as strictly as other code."""
        kind = "" if is_sql(path) else path
        return path in self.secrets.by_path or any(
            self.secrets.shown_by(kind, text) for text in {original, converted}
        )
