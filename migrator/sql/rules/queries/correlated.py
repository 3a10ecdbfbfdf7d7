"""Subqueries that read the row of the query around them."""

from migrator.sql.nodes import Node
from migrator.sql.rule import Answer, review, rewrite, rule
from migrator.sql.rules.arrays.row_source import reads_arrays
from migrator.sql.rules.queries.aliases import outer_columns
from migrator.sql.rules.queries.wording import conjuncts, on_orders, own_nodes
from migrator.sql.selects import Select, star_of
from migrator.sql.spans import Gap
from migrator.sql.uses import is_aggregate


@rule(
    "correlated-subquery",
    on="select",
    needs="WHERE",
    why="The Lakehouse documents correlated subqueries only with equality tests and no LIMIT.",
    advice="If the Lakehouse refuses it, join the subquery's table and aggregate, or use a window.",
    source="SQL_SELECT_Considerations.md",
    examples=on_orders(
        """SELECT id, (SELECT b.qty FROM orders AS b WHERE b.buyer = a.buyer
  ORDER BY b.id DESC LIMIT 1) AS latest FROM orders AS a""",
        "SELECT id, (SELECT COUNT(*) FROM orders AS b WHERE b.id < a.id) AS n FROM orders AS a",
        "SELECT id FROM orders AS a WHERE EXISTS (SELECT 1 FROM orders WHERE qty = a.id)",
    ),
)
def correlated_subquery(select: Select) -> Answer:
    where = select.condition("WHERE")
    if not where or not select.placed or not any(select.outer()) or reads_arrays(select):
        return None
    outer = outer_columns(select)
    if not outer:
        return None
    equalities = [test for test in conjuncts(where.bare) if _is_equality(test.bare, outer)]
    doubtful = [column for column in outer if not any(test.holds(column) for test in equalities)]
    first = _first_row(select)
    changes = [first] if first else []
    if doubtful:
        message = "This subquery reads the outer row other than in an equality test."
        return review(message, *changes, at=doubtful[0])
    if select.limit and not first:
        return review("This correlated subquery has a LIMIT.", at=select.clauses["LIMIT"])
    return rewrite(*changes) if changes else None


def _is_equality(test: Node, outer: list[Node]) -> bool:
    """Say whether a test compares outer with inner for equality, or reads only the outer row."""
    return test.kind == "=" or all(n in outer for n in test.walk() if n.kind == "column")


def _first_row(select: Select) -> tuple[Gap, str] | None:
    """Turn a single value's `ORDER BY .. LIMIT 1` into an aggregate."""
    parent, limit, clauses = select.parent, select.limit, select.clauses
    if not limit or limit.integer != 1 or not parent or parent.kind != "subquery":
        return None
    if select.query.tokens.words[parent.first - 1] == "IN" or select.modifiers or select.group:
        return None
    item = select.items[0]
    if star_of(item) or any(n.kind == "window" or is_aggregate(n) for n in own_nodes(item)):
        return None
    names = (item.name.upper() if item.kind == "alias" else "", "1")
    if "QUALIFY" in clauses or any(key.value.words[0] in names for key in select.order):
        return None
    order = f" within group ({clauses['ORDER']})" if select.order else ""
    rest = Gap(select.query, item.end, clauses["WHERE"].end)
    return Gap(select.query, item.start, select.end), f"first_value({item.bare}){order}{rest}"
