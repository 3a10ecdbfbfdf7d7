"""Runs a data test or a unit test on the converted side, and holds it against the original's."""

from migrator.report.causes import count
from migrator.verify.checks.failures import blame, brief
from migrator.verify.conversion import Conversion
from migrator.verify.engines.result import QueryError
from migrator.verify.pair import Pair
from migrator.verify.results import DIFFERENT, FAILED, SKIPPED, Check
from migrator.verify.sides.side import Node, Tested

TESTS = ("test", "unit_test")


def check_test(pair: Pair, conversion: Conversion, node: Node) -> Check:
    """`node` is the converted project's. Both sides hold the same rows by now."""
    check = Check(node.name, path=pair.path_of(node))
    original = _original_of(pair, node)
    expected, refusal = None, None
    try:
        expected = pair.original.test(original) if original else None
    except QueryError as error:
        refusal = error
    try:
        pair.build_additions(node)
        actual = pair.converted.test(node)
    except QueryError as error:
        if missing := _missing_input(pair, node):
            check.result, check.reason = SKIPPED, f"It reads {missing}, which could not be built."
        elif refusal:
            check.result, check.reason = SKIPPED, f"It cannot be run here: {brief(error)}"
        else:
            blame(check, error, original or node, pair, conversion)
        return check
    check.reason = f"It {_outcome(actual)}."
    if expected and expected != actual:
        check.result = DIFFERENT
        check.reason = f"It {_outcome(actual)}, and the original {_outcome(expected)}."
    elif actual.status == "fail" and _is_self_contained(pair, node):
        check.result = FAILED
        check.remark("So does the original." if expected else "")
    elif actual.status != "pass":
        check.remark("So does the original, on the same rows." if expected else "")
    if expected is None and check.result != FAILED and actual.status != "pass":
        check.result = SKIPPED
        check.remark("There is no original result to hold it against.")
    return check


def _original_of(pair: Pair, node: Node) -> Node | None:
    """A generic test's id changes with its arguments, and its name may, so go by its place too."""
    if node.unique_id in pair.original.nodes:
        return pair.original.nodes[node.unique_id]
    gone = (n for key, n in pair.original.nodes.items() if key not in pair.converted.nodes)
    new = (n for key, n in pair.converted.nodes.items() if key not in pair.original.nodes)
    before, after = ([n for n in nodes if _place(n) == _place(node)] for nodes in (gone, new))
    if len(before) != len(after):
        return None
    return next(old for old, later in zip(before, after, strict=True) if later is node)


def _place(node: Node) -> tuple[object, ...]:
    kind = getattr(getattr(node, "test_metadata", None), "name", node.name)
    return (
        node.resource_type,
        kind,
        *(getattr(node, key, None) for key in ("file_key_name", "column_name")),
    )


def _missing_input(pair: Pair, node: Node) -> str | None:
    side = pair.converted
    inputs = side.parents(node)
    if node.resource_type == "unit_test":
        inputs = [parent for model in inputs for parent in side.parents(model)]
    return next((p.name for p in inputs if side.name_of(p) not in side.warehouse.tables), None)


def _is_self_contained(pair: Pair, node: Node) -> bool:
    """Tell whether a test brings its own rows, so that it would fail on any warehouse."""
    if node.resource_type == "unit_test":
        return True
    if getattr(node, "test_metadata", None):  # A generic test is about the data, not the logic.
        return False
    keys = pair.converted.graph.ancestors(node.unique_id, None)
    nodes = [pair.original.nodes.get(key) for key in keys]
    if any(other is None or other.resource_type == "source" for other in nodes):
        return False
    return pair.generated.isdisjoint(map(pair.original.name_of, nodes))


def _outcome(tested: Tested) -> str:
    if tested.status == "pass":
        return "passes"
    return f"{tested.status}s with {count(tested.failures, 'failure')}"
