"""Set operations that match columns by name."""

from migrator.sql.nodes import Node
from migrator.sql.rule import Answer, Change, manual, rewrite, rule
from migrator.sql.rules.queries.wording import on_orders, quoted
from migrator.sql.selects import Select
from migrator.sql.spans import Span
from migrator.sql.tokens import SET_OPERATORS

_MODES = frozenset({"FULL", "LEFT", "INNER", "OUTER"})
_MATCHING = frozenset({"STRICT", "CORRESPONDING", "BY", "NAME", "ON"})


def _operator(union: Node) -> Span | None:
    """Give all the words of a set operator, if it matches by name."""
    tokens = union.query.tokens
    index = tokens.back(SET_OPERATORS, union.right.first) if union.right.first > 0 else -1
    if index < 0 or tokens.words[index + 2] not in ("BY", "STRICT", "CORRESPONDING"):
        return None
    first, last = index, index + 1
    while tokens.words[first - 1] in _MODES:
        first -= 1
    while tokens.words[last + 1] in _MATCHING:
        last += 1
        if tokens.words[last] in ("BY", "ON") and tokens.words[last + 1] == "(":
            last = tokens.partner[last + 1]
    return Span(union.query, first, last)


def _result(operator: Span, sides: list[list[str] | None]) -> list[str] | None:
    """Name the columns of the result, if they can be known."""
    words = operator.words
    mode = words[0] if words[0] in _MODES else "STRICT"
    if "CORRESPONDING" in words and "STRICT" not in words and mode == "STRICT":
        mode = "INNER"
    listed = (
        [w.strip("`").lower() for w in words[words.index("(") + 1 : -1 : 2]] if "(" in words else []
    )
    if mode == "STRICT" or (mode == "INNER" and listed):
        return listed or sides[0]
    known = [names for names in sides if names is not None]
    if len(known) < len(sides):
        return None
    if mode == "INNER":
        return [name for name in known[0] if all(name in names for names in known)]
    every = list(dict.fromkeys(name for names in known for name in names))
    return listed or (known[0] if mode == "LEFT" else every)


def _body(side: Node, following: Span | None) -> Span:
    """Give a side less the next operator's first words, or the ORDER BY of the whole."""
    last = following.first - 1 if following else side.last
    if isinstance(side, Select) and not following:
        ends = [side.clauses[word].first - 1 for word in ("ORDER", "LIMIT") if word in side.clauses]
        last = min([last, *ends])
    return Span(side.query, side.first, last)


@rule(
    "union-by-name",
    on="union",
    needs="NAME CORRESPONDING",
    why="The Lakehouse matches the sides of a set operation only by position.",
    advice="List the same columns in the same order on each side, or convert again with --catalog.",
    source="set-operations.md",
    examples=on_orders(
        """SELECT id, buyer FROM orders UNION ALL BY NAME SELECT status AS buyer, id FROM orders
UNION ALL BY NAME SELECT 9 AS id, 'di' AS buyer ORDER BY id, buyer LIMIT 5""",
        "SELECT id, buyer FROM orders FULL UNION ALL BY NAME SELECT qty, id FROM orders",
        "SELECT id, buyer FROM orders LEFT OUTER UNION ALL CORRESPONDING (SELECT 1 AS n, 2 AS id)",
        "SELECT * FROM orders EXCEPT DISTINCT CORRESPONDING SELECT 'bo' AS buyer, 1 AS n",
        "SELECT * FROM orders UNION DISTINCT CORRESPONDING BY (qty, id) SELECT * FROM orders",
    ),
)
def union_by_name(union: Node) -> Answer:
    parent, query = union.parent, union.query
    if not _operator(union) or (parent and parent.kind == "union" and _operator(parent)):
        return None
    sides: list[Node] = []
    operators: list[Span] = []
    while union.kind == "union" and (operator := _operator(union)):
        sides, operators, union = [union.right, *sides], [operator, *operators], union.left
    sides.insert(0, union)
    found = (query.scope.of_query(side).names() if side.placed else None for side in sides)
    columns = [names and [name.lower() for name in names] for names in found]
    first, last = sides[0].first, sides[-1].last
    is_looped = any(
        block.name == "for" and query.tokens.starts[first] < block.start < query.tokens.ends[last]
        for block in query.variant.blocks
    )
    result = _result(operators[0], columns)
    if not result or is_looped or not all(side.placed for side in sides):
        return manual("The columns that this matches by name are not known.", at=operators[0])
    changes: list[Change] = []
    for operator in operators:
        verb = query.tokens.find(SET_OPERATORS, operator.first) or operator.first
        changes.append((operator, str(query.span(verb, verb + 1))))
    for side, names, following in zip(sides, columns, [*operators, None], strict=True):
        if names != result:
            items = [f"{'null as ' * (n not in (names or result))}{quoted(n)}" for n in result]
            body = _body(side, following)
            inner = body if side.kind == "subquery" else f"({body})"
            changes.append((body, f"select {', '.join(items)} from {inner}"))
    return rewrite(*changes, at=operators[0])
