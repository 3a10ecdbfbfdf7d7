"""Integers that are 64-bit on BigQuery and only 32-bit on the Lakehouse."""

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.rule import Answer, rewrite, rule
from migrator.sql.rules.numbers.origins import DEEPEST, literal_value, origins

_LIMIT = 2**31
# What a count of days or characters, or a model's column made of one, is taken to stay under.
_USUAL = 45_000
_PARTS = {"YEAR": 9999, "ISOYEAR": 9999, "DAYOFYEAR": 366, "MILLISECOND": 999}
_NARROW = frozenset(
    """ARRAY_LENGTH ASCII BIT_COUNT BYTE_LENGTH CHARACTER_LENGTH CHAR_LENGTH DATE_DIFF INSTR LENGTH
    OCTET_LENGTH RANGE_BUCKET REGEXP_INSTR STRPOS UNICODE UNIX_DATE""".split()
)
_OPERATORS = ("+", "-", "*")


def widened(node: Node) -> str:
    """Write an integer as a bigint."""
    return f"{_digits(node)}L" if node.kind == "number" else f"bigint({node.bare})"


def _digits(literal: Node) -> int:
    return int(literal_value(literal) or 0)


@rule(
    "hex-literal",
    on="number",
    why="The Lakehouse has no hexadecimal integers.",
    examples=["SELECT 0xFF AS a, -0x10 AS b, 0x7FFFFFFF + 1 AS c, 0x7FFFFFFFFFFFFFFF AS d"],
)
def hex_literal(node: Node) -> Answer:
    return str(_digits(node)) if node.words[0].startswith("0X") else None


@rule(
    "lowest-int",
    on="number",
    needs=str(_LIMIT),
    why="With its sign this literal is 32-bit there, and overflows without an error.",
    source="INT.md",
    examples=["SELECT -2147483648 - 1 AS a, ABS(-2147483648) AS b"],
)
def lowest_int(node: Node) -> Answer:
    return widened(node) if node.parent and node.parent.integer == -_LIMIT else None


@rule(
    "integer-overflow",
    on=" ".join(_OPERATORS),
    why="Small literals and some functions' results are 32-bit there, and overflow without an "
    "error. L makes a literal a bigint.",
    source="INT.md",
    examples=[
        "SELECT 1000 * 60 * 60 * 24 * 365 AS a, 2147483647 + 1 AS b, LENGTH('abc') * 1000000000 "
        "AS c, n * n AS d, -n - n AS e FROM (SELECT 2000000000 AS n)",
        "SELECT (n | 1) * 2 AS a, [3][OFFSET(0)] * n AS b, (SELECT 3) * n AS c, "
        "STRUCT(3 AS x).x * n AS d FROM (SELECT 2000000000 AS n)",
    ],
)
def integer_overflow(node: Node) -> Answer:
    reach = _reach(node, 0)
    if reach is None or reach < _LIMIT:
        return None
    narrow = next((side for side in (node.right, node.left) if side.kind == "number"), node.right)
    return rewrite((narrow, widened(narrow)))


def _reach(node: Node, depth: int) -> int | None:
    """Give how large the result of an operator can be, if both operands are 32-bit."""
    right = _bound(node.right, depth)
    left = None if right is None else _bound(node.left, depth)
    if left is None or right is None:
        return None
    return left * right if node.kind == "*" else left + right


def _bound(node: Node, depth: int) -> int | None:
    most = 0
    for origin in origins(node):
        found = _own_bound(origin, depth + 1) if depth < DEEPEST else None
        if found is None or found >= _LIMIT:
            return None  # It is wide already, or its own rule widens it.
        most = max(most, found)
    return most


def _own_bound(node: Node, depth: int) -> int | None:
    if node.kind in _OPERATORS:
        return _reach(node, depth)
    if node.kind in ("&", "|", "^"):
        left, right = _bound(node.left, depth), _bound(node.right, depth)
        return None if left is None or right is None else left | right
    if node.kind == "number":
        return _digits(node) if node.type.only("INT64") else None
    if isinstance(node, Call):
        if node.function == "EXTRACT" and node.type.only("INT64"):
            part = node.args[0].word or ""
            return 999_999 if part == "MICROSECOND" else _PARTS.get(part, 59)
        if node.function in ("MOD", "DIV") and node.args:
            return _bound(node.args[0], depth)
        return _USUAL if node.function in _NARROW else None
    if node.kind == "tag":
        texts = node.query.world.renderings(node.tag) if node.tag else ()
        return max(map(int, texts)) if texts and all(t.isdecimal() for t in texts) else None
    is_stored = node.kind in ("column", "field", "subscript", "subquery")
    return _USUAL if is_stored and node.type.kind == "INT64" else None
