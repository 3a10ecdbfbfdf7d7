"""Verifies one dbt project."""

from collections.abc import Callable, Iterator

from migrator.changes.findings import CONVERTED
from migrator.verify.checks.models import ModelChecks
from migrator.verify.checks.tests import TESTS, check_test
from migrator.verify.conversion import Conversion
from migrator.verify.emit import UnitTests
from migrator.verify.inputs.supply import Supply
from migrator.verify.pair import Pair
from migrator.verify.request import Request
from migrator.verify.results import DIFFERENT, Check, Verification
from migrator.verify.sides.side import Node

_MOST_WARNINGS = 3


class ProjectRun:
    def __init__(
        self, pair: Pair, conversion: Conversion, supply: Supply, unit_tests: UnitTests | None
    ) -> None:
        self._pair, self._conversion, self._supply = pair, conversion, supply
        emit = unit_tests.add if unit_tests else lambda *_: None
        self._models = ModelChecks(pair, conversion, supply, emit)

    def run(self, request: Request, found: Verification, progress: Callable[[str], None]) -> None:
        pair = self._pair
        chosen = pair.converted.selected(request.select, request.exclude)
        tests = [
            n
            for key, n in pair.converted.nodes.items()
            if key in chosen and n.resource_type in TESTS
        ]
        selected = pair.original.selected(request.select, request.exclude)
        nodes = pair.original.in_order(
            selected | {p.unique_id for t in tests for p in pair.converted.parents(t)}
        )
        for side in (pair.original, pair.converted):
            found.notices += [
                f"An on-run-start hook cannot run here: {why}" for why in side.start()
            ]
        found.seeds += self._checked(nodes, ("seed",), selected, progress)
        progress("Working out the inputs")
        found.inputs += self._supply.provide(nodes)
        found.models += self._checked(nodes, ("model", "snapshot"), selected, progress)
        for number, test in enumerate(tests, 1):
            progress(f"Test {number} of {len(tests)}")
            found.tests.append(self._with_rules(check_test(pair, self._conversion, test), test))

    def _checked(
        self,
        nodes: list[Node],
        kinds: tuple[str, ...],
        selected: set[str],
        progress: Callable[[str], None],
    ) -> Iterator[Check]:
        wanted = [node for node in nodes if node.resource_type in kinds]
        for number, node in enumerate(wanted, 1):
            progress(f"{kinds[0].capitalize()} {number} of {len(wanted)}")
            check = self._models.run(node, compare=node.unique_id in selected)
            if node.unique_id in selected:
                yield self._with_rules(check, node)

    def _with_rules(self, check: Check, node: Node) -> Check:
        if check.result == DIFFERENT:
            findings = self._conversion.findings(self._pair.files_of(node))
            check.rules = list(dict.fromkeys(finding.rule for finding in findings))
            flagged = [f"{f.rule} ({f.path}:{f.line})" for f in findings if f.level != CONVERTED]
            if flagged:
                check.remark(f"The report warns of {', '.join(flagged[:_MOST_WARNINGS])}.")
        return check
