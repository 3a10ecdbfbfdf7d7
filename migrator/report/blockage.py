"""Which models wait for the work that `manual` findings leave."""

from collections.abc import Iterable

from migrator.changes.diff import changes
from migrator.changes.findings import MANUAL, Finding
from migrator.changes.plan import Plan
from migrator.report.contents import is_edited


class Blockage:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.readers: dict[str, list[str]] = {}
        for path, inputs in plan.graph.items():
            for other in inputs:
                self.readers.setdefault(other, []).append(path)
        # The reach knows the original's lines, and findings in an edited file have moved from them.
        reached = {path for path, _ in plan.reach}
        self.moves = {
            file.path: list(changes(file.original.encode().splitlines(), file.after.splitlines()))
            for file in plan.files
            if file.path in reached and file.after and is_edited(file)
        }

    def first_hit(self, finding: Finding) -> list[str]:
        """Give the model that holds a finding, or those that use the macro or source that does."""
        if finding.path in self.plan.graph:
            return [finding.path]
        above = [move for move in self.moves.get(finding.path, ()) if move.new_end < finding.line]
        line = finding.line + (above[-1].old_end - above[-1].new_end if above else 0)
        return self.plan.reach.get((finding.path, line), [])

    def models(self, findings: Iterable[Finding]) -> set[str]:
        """Give the models that the `manual` findings hit, and all that lie downstream of them."""
        hit = (path for f in findings if f.level == MANUAL for path in self.first_hit(f))
        found = {path for path in hit if path in self.plan.graph}
        waiting = list(found)
        while waiting:
            fresh = set(self.readers.get(waiting.pop(), ())) - found
            found |= fresh
            waiting += fresh
        return found
