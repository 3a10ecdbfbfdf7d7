"""Window functions and named windows."""

from collections.abc import Iterator

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.rule import SAME, Answer, Outcome, rewrite, rule
from migrator.sql.rules.queries.collecting import ignores_nulls
from migrator.sql.rules.queries.wording import on_orders
from migrator.sql.selects import Select
from migrator.sql.spans import Span
from migrator.sql.tokens import is_hole

_SPEC_STARTS = frozenset({"PARTITION", "ORDER", "ROWS", "RANGE", ")"})


@rule(
    "ignore-nulls",
    on="FIRST_VALUE LAST_VALUE NTH_VALUE",
    why="The Lakehouse skips NULLs for a last argument `true`, and documents no IGNORE NULLS.",
    source="sql_functions/window_functions/first_value.md",
    examples=on_orders(
        """SELECT id, LAST_VALUE(status IGNORE NULLS) OVER w AS a,
  FIRST_VALUE(qty RESPECT NULLS) OVER w AS b, NTH_VALUE(qty, 2 IGNORE NULLS) OVER w AS c
FROM orders WINDOW w AS (ORDER BY id DESC)"""
    ),
)
def ignore_nulls(call: Call) -> Answer:
    if not call.nulls:
        return SAME
    return f"{call.head}({', '.join(map(str, call.args))}{', true' * ignores_nulls(call)})"


def _definitions(select: Select | None) -> dict[str, int]:
    """Map each window's name to the token after its AS."""
    clause = select.clauses.get("WINDOW") if select else None
    if clause is None:
        return {}
    tokens = clause.query.tokens
    level = tokens.level(clause.first, clause.last)
    return {tokens.words[i - 1]: i + 1 for i in level if tokens.words[i] == "AS"}


def _parts(select: Select, at: int) -> list[Span]:
    """List the clauses that a window's name or brackets stand for, inherited ones first."""
    tokens, defined = select.query.tokens, _definitions(select)
    parts: list[Span] = []
    while True:
        if tokens.words[at] == "(":
            closing, at = tokens.partner[at], at + 1
            first = at + (tokens.words[at] in defined)
            parts[:0] = [Span(select.query, first, closing - 1)] if first < closing else []
        if tokens.words[at] not in defined:
            return parts
        at = defined.pop(tokens.words[at])


@rule(
    "window-definition",
    on="window",
    needs="WINDOW ROW_NUMBER",
    why="On the Lakehouse a window cannot build on a named one, and row_number needs an ORDER BY.",
    source="sql_functions/window_functions/window_clause.md",
    examples=on_orders(
        """SELECT id, SUM(qty) OVER (w ORDER BY id) AS a, SUM(id) OVER (v ROWS 1 PRECEDING) AS b
FROM orders WINDOW w AS (PARTITION BY buyer), v AS (w ORDER BY id)""",
        "SELECT buyer, ROW_NUMBER() OVER (PARTITION BY buyer) AS a FROM orders",
        "SELECT ROW_NUMBER() OVER () AS a FROM orders",
    ),
)
def window_definition(window: Node) -> Answer:
    call, select = window.operands[0] if window.operands else None, window.select
    if not isinstance(call, Call) or select is None:
        return None
    tokens, at = window.query.tokens, call.last + 2
    inherits = tokens.words[at] == "(" and tokens.words[at + 1] not in _SPEC_STARTS
    numbers = call.function == "ROW_NUMBER" and not tokens.find(("ORDER",), at + 1, window.last)
    if not inherits and not numbers:
        return None
    parts = _parts(select, at)
    words = [tokens.words[i] for part in parts for i in tokens.level(part.first, part.last)]
    # A tag may well bring the ORDER BY along.
    has_order = "ORDER" in words or any(map(is_hole, words))
    unordered = numbers and not has_order and (tokens.words[at] == "(" or bool(parts))
    if not unordered and not (inherits and tokens.words[at + 1] in _definitions(select)):
        return None
    # Any order will do, and a partition key is the surest constant.
    key = (
        words[2]
        if len(words) > 2 and words[3:4] in ([], [","]) and words[2].isidentifier()
        else "1"
    )
    clauses = [*map(str, parts), *[f"order by {key.lower()}"] * unordered]
    return rewrite((Span(window.query, at, window.last), f"({' '.join(clauses)})"))


@rule(
    "window-clause",
    on="select",
    needs="WINDOW",
    why="The Lakehouse's WINDOW clause comes before QUALIFY, and each window stands alone.",
    source="query-syntax.md",
    examples=on_orders(
        """SELECT id, RANK() OVER v AS place FROM orders
QUALIFY place = 1
WINDOW w AS (PARTITION BY buyer), v AS (w ORDER BY id)"""
    ),
)
def window_clause(select: Select) -> Iterator[Outcome]:
    if not select.tree.args.get("windows"):
        return
    tokens, defined = select.query.tokens, _definitions(select)
    for at in defined.values():
        if tokens.words[at + (tokens.words[at] == "(")] in defined:
            span = Span(select.query, at, tokens.partner.get(at, at))
            yield rewrite((span, f"({' '.join(map(str, _parts(select, at)))})"), at=span)
