"""What the query itself shows of a number: where it comes from, and how many decimals it has."""

import re
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation

from migrator.sql.calls import Call
from migrator.sql.inference import case_results
from migrator.sql.nodes import Node
from migrator.sql.selects import Select, branches, star_of

ROUNDING = ("ROUND", "TRUNC", "FLOOR", "CEIL", "CEILING")
CASTS = ("CAST", "SAFE_CAST")
# How many CTEs and operators a question is followed through.
DEEPEST = 12

_PICKS_ANY = frozenset("COALESCE IFNULL GREATEST LEAST".split())
_PICKS_FIRST = frozenset(
    "ABS ANY_VALUE FIRST_VALUE LAST_VALUE MAX MAX_BY MIN MIN_BY NTH_VALUE NULLIF".split()
)


def choices(node: Node) -> list[Node]:
    """Give the operands of which an expression yields one, sign aside."""
    if isinstance(node, Call):
        function = node.function
        if function in ("LAG", "LEAD"):
            return node.args[::2]
        if function in _PICKS_FIRST:
            return node.args[:1]
        return node.args[1:] if function == "IF" else node.args * (function in _PICKS_ANY)
    if node.kind in ("parentheses", "alias", "negative", "window"):
        return [node.left]
    return case_results(node) if node.kind == "case" else []


def origins(node: Node) -> Iterator[Node]:
    """Give the expressions whose value a node may have, looking through this query's CTEs."""
    waiting, seen = [node], {node}
    while waiting:
        node = waiting.pop()
        inner = _definitions(node) if node.kind == "column" else choices(node)
        if not inner and node.kind != "null":
            yield node
        waiting += [value for value in inner if value not in seen]
        seen.update(inner)


def _definitions(column: Node) -> list[Node]:
    scope = column.query.scope
    reference = scope.reference(column)
    if reference is None or reference.fields or reference.source is None:
        return []
    if array := reference.source.array:
        literal = array.call("ARRAY_LITERAL")
        return literal.args if literal and reference.whole and not literal.spread else []
    return _column_in(reference.source.node, column.name.lower())


def _column_in(table: Node, name: str) -> list[Node]:
    query = table.query.scope.cte(table) if table.kind == "table" and table.placed else table
    sides = branches(query) if query else []
    if not sides or not isinstance(first := sides[0], Select):
        return []
    names = [item.name.lower() for item in first.items]
    if name in names:
        return column_of_union(sides, names.index(name))
    is_copy = len(sides) == len(first.sources) == 1 and any(i.words == ["*"] for i in first.items)
    return _column_in(first.sources[0].node, name) if is_copy else []


def column_of_union(sides: list[Node], position: int) -> list[Node]:
    """Give the item at one position of each SELECT, or nothing if a star or Jinja hides one."""
    items = []
    for side in sides:
        if not isinstance(side, Select) or len(side.items) <= position:
            return []
        if sides[1:] and (not side.listed or any(map(star_of, side.items[: position + 1]))):
            return []
        items.append(side.items[position])
    return items


def literal_value(node: Node) -> Decimal | None:
    """Give the number that a number literal, or a string literal that holds one, stands for."""
    text = node.words[0] if node.kind == "number" else node.string
    try:
        value = Decimal(int(text, 16) if text and text[:2] == "0X" else text or "")
    except (InvalidOperation, ValueError):
        return None
    return value if value.is_finite() and abs(value.adjusted()) < 400 else None


def shows(node: Node, pattern: re.Pattern[str]) -> bool:
    """Say whether a value may come from a string literal that matches a pattern."""
    return any(pattern.match(origin.string or "") for origin in origins(node))


def written_value(node: Node) -> Decimal | None:
    """Give the number in a literal, be it typed or cast."""
    call = node.call(*CASTS, "NUMERIC_LITERAL", "DECIMAL_LITERAL")
    return literal_value(call.args[0].bare if call else node)


def magnitude(node: Node) -> int | None:
    """Give the power of ten of the largest literal that a value may come from."""
    values = filter(None, map(written_value, origins(node)))
    return max((value.adjusted() for value in values), default=None)


def decimals(node: Node, depth: int = 0) -> int | None:
    """Give the most decimal places that a number can have, if the query shows it."""
    most = 0
    for origin in origins(node):
        found = _decimals(origin, depth + 1) if depth < DEEPEST else None
        if found is None:
            return None
        most = max(most, found)
    return most


def _decimals(node: Node, depth: int) -> int | None:
    if node.kind in ("number", "string"):
        value = literal_value(node)
        return None if value is None else len(f"{value:f}".partition(".")[2].rstrip("0"))
    if (call := node.call(*ROUNDING)) and call.args:
        digits = call.args[1].integer if call.args[1:] else 0
        return None if digits is None else max(digits, 0)
    type_ = node.type
    if type_.only("INT64"):
        return 0
    if type_.size and type_.only("NUMERIC", "BIGNUMERIC"):
        return (*type_.size, 0)[1]
    if call := node.call(*CASTS, "NUMERIC_LITERAL", "DECIMAL_LITERAL"):
        return decimals(call.args[0], depth)
    if node.kind not in ("+", "-", "*") and not node.call("SUM"):
        return None
    parts = [decimals(operand, depth) for operand in node.operands]
    known = [part for part in parts if part is not None]
    # Floats pick up stray digits in arithmetic, unless they are whole.
    if len(known) < len(parts) or (any(known) and type_.may("FLOAT64")):
        return None
    return sum(known) if node.kind == "*" else max(known, default=0)
