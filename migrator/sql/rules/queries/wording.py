"""Small pieces of text and structure that the query rules share."""

import re
from collections.abc import Iterable, Iterator

from sqlglot import exp

from migrator.sql.nodes import Node
from migrator.sql.query import Query
from migrator.sql.rules.arrays.names import columns
from migrator.sql.selects import Select, Source
from migrator.sql.spans import Gap, Span
from migrator.sql.tokens import RESERVED

# Ordinary names on BigQuery that the Lakehouse's grammar uses as operators or join words.
KEYWORDS = frozenset("ANTI CURRENT_USER DIV ILIKE LOCALTIMESTAMP MINUS REGEXP RLIKE SEMI".split())
_PLAIN_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)

ORDERS = """WITH orders AS (
  SELECT 1 AS id, 'ann' AS buyer, 'paid' AS status, 3 AS qty UNION ALL
  SELECT 2, 'ann', NULL, 1 UNION ALL
  SELECT 3, 'ann', 'paid', NULL UNION ALL
  SELECT 4, 'bo', 'Paid', 5 UNION ALL
  SELECT 5, 'bo', 'open', 2 UNION ALL
  SELECT 6, 'cy', NULL, NULL)
"""


def on_orders(*queries: str) -> list[str]:
    """Make examples over a small table with NULLs, repeats and an all-NULL group."""
    return [ORDERS + query for query in queries]


def quoted(name: str) -> str:
    is_keyword = name.upper() in RESERVED or name.upper() in KEYWORDS
    return name if _PLAIN_NAME.fullmatch(name) and not is_keyword else f"`{name}`"


def margin(span: Span) -> str:
    """Give the indentation of the line on which a span begins."""
    source = span.query.source
    line = source[source.rfind("\n", 0, span.start) + 1 : span.start]
    return line[: len(line) - len(line.lstrip())]


def space_before(span: Span) -> str:
    """Give a line break and margin if the span begins its line, else a space."""
    indent = margin(span)
    return f"\n{indent}" if span.query.source.endswith(f"\n{indent}", 0, span.start) else " "


def as_written(span: Span) -> Span:
    """Give a span that is quoted as it stands, never in parentheses."""
    return Span(span.query, span.first, span.last)


def between(before: Span, after: Span) -> Gap:
    return Gap(before.query, before.end, after.start)


def up_to(start: int, span: Span) -> Gap:
    """Give the source from an offset to a span, less a space that would end up before `)`."""
    is_spaced = space_before(span) == " " and span.query.source[span.start - 1] == " "
    return Gap(span.query, start, span.start - is_spaced)


def in_block(span: Span, within: Span) -> bool:
    """Say whether a Jinja block that does not hold all of `within` touches a span."""
    return any(
        block.start < span.end and span.start < block.end
        for block in span.query.variant.blocks
        if not (block.start <= within.start and within.end <= block.end)
    )


def own_nodes(node: Node) -> Iterator[Node]:
    """Give the nodes of an expression, leaving out what its subqueries hold."""
    select = node.tree.find_ancestor(exp.Select)
    return (inner for inner in node.walk() if inner.tree.find_ancestor(exp.Select) is select)


def columns_in(node: Node) -> list[Node]:
    select = node.select
    return [column for column in columns(node) if column.select is select]


def conjuncts(condition: Node) -> list[Node]:
    found = []
    while condition.kind == "AND":
        found.append(condition.right)
        condition = condition.left
    return [condition, *reversed(found)]


def selects_in(query: Query) -> Iterator[Select]:
    for statement in query.statements:
        for tree in statement.body.tree.find_all(exp.Select) if statement.body else ():
            yield query.select(tree)


def enclosed(select: Node) -> Node:
    """Give a query with any parentheses around it."""
    while (parent := select.parent) and parent.kind == "subquery":
        select = parent
    return select


def readers_of(select: Select) -> list[Source]:
    """List the FROM items that are this SELECT, as a subquery or by the name of its CTE."""
    whole, cte = enclosed(select), select.query.scope.cte
    return [
        source
        for reader in selects_in(select.query)
        for source in reader.sources
        if source.node is whole
        or (
            source.node.kind == "table"
            and source.node.placed
            and cte(source.node) in (whole, select)
        )
    ]


def in_place(node: Node, text: str) -> tuple[Span, str]:
    """Replace a node together with the token before it, so that others can still quote it."""
    before = node.query.span(node.first - 1)
    return before.to(node), f"{Gap(node.query, before.start, node.start)}{text}"


def bracketed(query: Query, closing: int) -> Gap:
    """Give all that a pair of brackets holds, Jinja blocks at the edges included."""
    tokens = query.tokens
    return Gap(query, tokens.ends[tokens.partner[closing]], tokens.starts[closing])


def copied(inside: Span, entries: Iterable[tuple[Span, str]]) -> str:
    """Copy a list, and any Jinja that writes it, with other text for each entry."""
    source, text, at = inside.query.source, "", inside.start
    for entry, new in entries:
        text, at = text + source[at : entry.start] + new, entry.end
    return text + source[at : inside.end]
