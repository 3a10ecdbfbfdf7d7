"""Literals such as 1.5, which are FLOAT64 on BigQuery and DECIMAL on the Lakehouse."""

import re
from functools import lru_cache

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.rule import Answer, review, rewrite, rule
from migrator.sql.rules.numbers.origins import ROUNDING, choices, column_of_union
from migrator.sql.selects import Select, branches
from migrator.sql.type_names import write_type

_FRACTION = re.compile(r"\d*\.\d*")
_WHOLE = re.compile(r"(\d+)\.0*")
_EXACT_NAMES = frozenset({"NUMERIC", "DECIMAL", "BIGNUMERIC", "BIGDECIMAL"})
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
    if not _FRACTION.fullmatch(word) or _is_declared_exact(node):
        return None
    double = f"{word}0D" if word[-1] == "." else f"{word}D"
    value, peers = _meeting(node)
    open_types = [p for p in peers if not (p.type.literal or p.type.only("INT64"))]
    if any(not peer.type.may("INT64") for peer in open_types):
        return None  # Beside a float it becomes one, and beside a NUMERIC BigQuery made it one.
    if not open_types:
        return double if peers or _is_kept(value) else None
    quotient = _quotient(value)
    if quotient is None:
        return None
    if whole := _WHOLE.fullmatch(word):
        return whole[1]  # Integers divide to a double, so this is right beside any type.
    if value is not quotient and quotient.operands[1:] and quotient.right.kind != "number":
        return None  # A wide divisor gives the quotient digits enough.
    message = "If the other operand is a NUMERIC, the result is now a double."
    return review(message, double, untyped=open_types[0])


def _is_declared_exact(node: Node) -> bool:
    """Say whether a literal stands in an array or struct whose written type has a NUMERIC."""
    parent = node.parent
    while parent and (
        parent.kind in ("tuple", "negative") or parent.call("ARRAY_LITERAL", "STRUCT")
    ):
        if isinstance(parent, Call) and parent.type_name:
            return not _EXACT_NAMES.isdisjoint(parent.type_name.words)
        parent = parent.parent
    return False


def _meeting(node: Node) -> tuple[Node, list[Node]]:
    """Give the expression in which a literal meets other values, and those values."""
    parent = node.parent
    while parent and parent.kind in ("parentheses", "negative", "alias"):
        node, parent = parent, parent.parent
    if isinstance(parent, Select):
        return node, _union_peers(node, parent)
    if parent is None:
        return node, []
    combines = parent.kind in _OPERATORS or parent.call(*_COMBINING)
    members = parent.operands if combines else choices(parent)
    return (parent, [m for m in members if m is not node]) if node in members else (node, [])


def _union_peers(item: Node, select: Select) -> list[Node]:
    top: Node = select
    while top.parent and top.parent.kind in ("union", "subquery"):
        top = top.parent
    if top.kind == "select" or item not in select.items:
        return []
    return _one_of_each_type(top, select.items.index(item))


@lru_cache(maxsize=32)
def _one_of_each_type(union: Node, position: int) -> list[Node]:
    """Remembered, since a table written as a union asks this once for each row."""
    return list({item.type: item for item in column_of_union(branches(union), position)}.values())


def _is_kept(value: Node) -> bool:
    """Say whether a literal that stands alone is stored, or computed with in its own type."""
    parent = value.parent
    if parent is None:
        return False
    if value.bare.kind not in ("number", "negative"):
        return True
    if isinstance(parent, Select):
        return value in parent.items and parent.placed
    if parent.kind == "tuple":
        return bool(parent.parent and parent.parent.call("ARRAY_LITERAL"))
    return isinstance(parent, Call) and parent.function in _TYPE_KEEPING


def _quotient(value: Node) -> Node | None:
    """Give the division or average that a value is, or goes into."""
    node: Node | None = value
    while node and node.kind != "/" and not node.call("SAFE_DIVIDE", "AVG"):
        if node is not value and node.kind not in ("*", "+", "-", "parentheses"):
            return None
        node = node.parent
    return node and node.bare


@rule(
    "nullif-type",
    on="NULLIF",
    why="nullif keeps its first argument's type there. BigQuery gives the type common to both.",
    examples=["SELECT NULLIF(7, 0.0) AS a, NULLIF(7, NUMERIC '7') AS b, NULLIF(7, 0) AS c"],
)
def nullif_type(call: Call) -> Answer:
    if len(call.args) != 2 or call.args[1].integer is not None or call.args[1].kind == "string":
        return None
    value = call.args[0]
    if value.type.kind != "INT64" or call.type.kind not in ("FLOAT64", "NUMERIC"):
        return None
    return rewrite((value, f"cast({value} as {write_type(call.type)})"))
