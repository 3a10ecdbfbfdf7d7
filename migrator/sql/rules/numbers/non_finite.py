"""NaN, which equals nothing and sorts first on BigQuery. The Lakehouse's pages are silent on it."""

import re
from collections.abc import Iterator

from sqlglot import exp

from migrator.sql.nodes import Node
from migrator.sql.query import Query
from migrator.sql.rule import Answer, Outcome, review, rule
from migrator.sql.rules.numbers.origins import CASTS, ROUNDING, origins, shows

_NAN = re.compile(r"(?i)\s*[-+]?nan\s*$")
_NOT_FINITE = re.compile(r"(?i)\s*[-+]?(nan|inf|infinity)\s*$")
_MAKERS = """IEEE_DIVIDE CORR 'NAN' "NAN" """
_NEEDS = frozenset(_MAKERS.split())
_STEPS_BACK = 6
_ROWS = "FROM (SELECT IEEE_DIVIDE(n, n) AS x, n FROM UNNEST([0, 2, NULL]) AS n)"


def may_be_nan(node: Node) -> bool:
    """Say whether the query itself shows how a value comes to be NaN."""
    return not _NEEDS.isdisjoint(node.query.tokens.vocabulary) and _arises(node, _NAN)


def may_be_infinite_or_nan(node: Node) -> bool:
    return _arises(node, _NOT_FINITE)


def _arises(node: Node, spelling: re.Pattern[str], depth: int = 0) -> bool:
    return depth < _STEPS_BACK and any(_makes(found, spelling, depth) for found in origins(node))


def _makes(origin: Node, spelling: re.Pattern[str], depth: int) -> bool:
    if call := origin.call("IEEE_DIVIDE", "CORR"):
        return not any(divisor.integer for divisor in call.args[1:])
    if cast := origin.call(*CASTS):
        return cast.written_type.kind == "FLOAT64" and shows(cast.args[0], spelling)
    if origin.kind in ("+", "-", "*", "/") or origin.call("SUM", "AVG", *ROUNDING):
        return any(_arises(operand, spelling, depth + 1) for operand in origin.operands)
    return False


@rule(
    "nan-comparison",
    on="= != <> < <= > >=",
    needs=_MAKERS,
    why="NaN is neither equal to, above nor below anything on BigQuery.",
    source="sql_functions/scalar_functions/math_functions/isnan.md",
    examples=[
        f"SELECT x > 0 AS a, x = x AS b, x != x AS c, n <= x * 2 AS d, x > NULLIF(n, 0) e {_ROWS}",
        "SELECT CAST('NaN' AS FLOAT64) >= 1 AS a",
    ],
)
def nan_comparison(node: Node) -> Answer:
    left, right = node.left, node.right
    tests = [f"isnan({side})" for side in (left, right) if may_be_nan(side)]
    if not tests:
        return None
    test = f"({' or '.join(tests)})" if tests[1:] else tests[0]
    if "number" not in (left.kind, right.kind):
        test += f" and {left} + {right} is not null"
    answer = "true" if node.kind in ("!=", "<>") else "false"
    return f"if({test}, {answer}, {left} {node.kind} {right})"


@rule(
    "nan-order",
    on="text",
    needs=_MAKERS,
    why="This may be NaN, which BigQuery sorts below every number. The Lakehouse may not.",
    advice="Turn it into NULL first, with if(isnan(x), null, x).",
    examples=[f"SELECT MIN(x) AS a {_ROWS}", f"SELECT n {_ROWS} ORDER BY x"],
)
def nan_order(query: Query) -> Iterator[Outcome]:
    for tree in query.trees:
        if isinstance(tree, exp.Ordered):
            values = [query.node(tree.this)]
        elif isinstance(tree, exp.Anonymous) and (call := query.node(tree).call("MIN")):
            values = call.args
        else:
            continue
        yield from (review("", at=value) for value in values if may_be_nan(value))
