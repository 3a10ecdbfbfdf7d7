"""Literals such as 1.5, which are FLOAT64 on BigQuery and DECIMAL on the Lakehouse."""

import re

from migrator.sql.nodes import Call, Node
from migrator.sql.rule import Answer, review, rule
from migrator.sql.rules.numbers.origins import CASTS, ROUNDING, choices, column_of_union
from migrator.sql.selects import Select, branches
from migrator.sql.types import NUMBERS
from migrator.sql.uses import COMPARISONS

_FRACTION = re.compile(r"\d*\.\d*")
_WHOLE = re.compile(r"(\d+)\.0*")
_OPERATORS = ("+", "-", "*", "/")
_COMBINING = frozenset(
    "ARRAY_LITERAL GENERATE_ARRAY SAFE_ADD SAFE_DIVIDE SAFE_MULTIPLY SAFE_SUBTRACT".split()
)
# The functions whose result has their argument's type, or is computed in it.
_TYPE_KEEPING = frozenset({"AVG", "SUM", "ARRAY_AGG", "SAFE_NEGATE", "STRUCT", *ROUNDING})


@rule(
    "float-literal",
    on="number",
    why="1.5 is a DECIMAL there, whose quotients keep as few as six decimals. 1.5D is a double.",
    source="DECIMAL.md",
    examples=[
        "SELECT n / 3.0 AS a, 100.0 * n / 7 AS b, 1. / 3 AS c, n / IF(n > 1.5, .3, 7) AS d, "
        "0.1 + 0.2 = 0.3 AS e FROM (SELECT 1 AS n UNION ALL SELECT 2)",
        "SELECT AVG(x) AS a, MIN(1 / x) AS b FROM (SELECT 0.7 AS x UNION ALL SELECT 1.5 "
        "UNION ALL SELECT 0.3)",
    ],
)
def float_literal(node: Node) -> Answer:
    word = node.words[0]
    if not _FRACTION.fullmatch(word):
        return None
    double = f"{word}0D" if word[-1] == "." else f"{word}D"
    value, peers = _meeting(node)
    open_types = [peer for peer in peers if peer.type.kinds and not peer.type.only("INT64")]
    if any(not p.type.may("INT64") for p in open_types):
        return None  # Beside a float it becomes one, and beside a NUMERIC BigQuery made it one.
    if not open_types:
        return double if _type_matters(node, value) else None
    if not _divides(value):
        return None
    if whole := _WHOLE.fullmatch(word):
        return whole[1]  # Integers divide to a double, so this is right beside any type.
    if value.kind == "*":
        return None  # A decimal product has digits enough.
    message = "If the other operand is a NUMERIC, the result is now a double."
    return review(message, double, untyped=open_types[0])


def _meeting(node: Node) -> tuple[Node, list[Node]]:
    """Climb to where a literal first meets values that are not float literals, and give them."""
    while (parent := node.parent) is not None:
        if isinstance(parent, Select):
            return node, _others(_union_peers(node, parent), node)
        combines = parent.kind in _OPERATORS or parent.call(*_COMBINING) is parent
        members = parent.operands if combines else choices(parent)
        if node not in members:
            break
        if peers := _others(members, node):
            return parent, peers
        node = parent
    return node, []


def _others(members: list[Node], node: Node) -> list[Node]:
    return [m for m in members if m is not node and not _is_constant(m)]


def _is_constant(node: Node) -> bool:
    node = node.bare
    if node.kind == "negative" or node.kind in _OPERATORS:
        return node.last - node.first < 20 and all(map(_is_constant, node.operands))
    return node.kind in ("number", "null") or node.type.literal


def _union_peers(item: Node, select: Select) -> list[Node]:
    top: Node = select
    while top.parent and top.parent.kind == "union":
        top = top.parent
    if top is select or item not in select.items:
        return []
    # The first and last sides are enough to show the column's type, however long the union.
    sides = [branches(top.left if top.left.kind != "union" else top)[0], *branches(top.right)]
    return column_of_union(sides, select.items.index(item))


def _type_matters(literal: Node, value: Node) -> bool:
    """Say whether a value that takes its type from a literal is stored, or computed with."""
    parent = value.parent
    if value.kind in _OPERATORS or isinstance(value, Call) or value.kind == "case" or not parent:
        return True
    if isinstance(parent, Call):
        is_cast_to_exact = parent.function in CASTS
        return not is_cast_to_exact and parent.function in _TYPE_KEEPING
    if isinstance(parent, Select):
        return value in parent.items
    if parent.kind == "tuple":
        return not (parent.parent and parent.parent.kind in COMPARISONS)
    return parent.kind in _OPERATORS or (value is not literal and parent.kind not in COMPARISONS)


def _divides(value: Node) -> bool:
    """Say whether a value is a quotient, or a product on its way into one."""
    node: Node | None = value
    while node and node.kind in ("*", "parentheses"):
        node = node.parent
    return bool(node and (node.kind == "/" or node.call("SAFE_DIVIDE"))) and value.type.may(
        *NUMBERS
    )
