"""Names that BigQuery reads as a select alias and the Lakehouse as a column."""

from collections.abc import Iterator

from sqlglot import exp

from migrator.sql.derived import visible
from migrator.sql.nodes import Node
from migrator.sql.rule import Change, Outcome, rewrite, rule
from migrator.sql.rules.queries.wording import as_written, columns_in, in_block, on_orders
from migrator.sql.selects import Select, excepted, star_of
from migrator.sql.spans import Name
from migrator.sql.uses import is_aggregate

_KEY_ENDS = frozenset(", ) ASC DESC ORDER NULLS".split())


def aliased(column: Node) -> Node | None:
    """Give the select item that a name stands for, if it is an alias there."""
    select, name = column.select, column.parts[0].lower()
    if select is None or not any(
        i.kind == "alias" and i.name.lower() == name for i in select.items
    ):
        return None
    reference = column.query.scope.reference(column)
    return reference.item if reference else None


def shadows_column(select: Select, item: Node) -> bool | None:
    """Say whether an alias is also the name of some other column. None if that is not known."""
    name, value = item.name.lower(), item.bare
    if value.kind == "column" and value.name.lower() == name and len(value.parts) == 1:
        return False
    for other in select.items:
        star = star_of(other)
        if star and name in excepted(star):
            return True
    if any(column.name.lower() == name for column in columns_in(item)):
        return True
    scope = select.query.scope
    found = [c for source in visible(select) if (c := scope.of_source(source).column(name))]
    return any(column.sure for column in found) or (None if found else False)


def outer_columns(select: Select) -> list[Node]:
    """List the columns of a subquery that surely belong to a query around it."""
    outer = [source for around in select.outer() for source in around.sources]
    if not outer:
        return []
    own, names = {source.name for source in select.sources}, {source.name for source in outer}
    found = []
    for column in (node for node in select.walk() if node.kind == "column" and node.placed):
        parts = column.parts
        if len(parts) > 1 and parts[0].lower() in own:
            continue
        reference = select.query.scope.reference(column)
        is_qualified = len(parts) > 1 and parts[0].lower() in names
        if is_qualified or (reference and reference.source in outer):
            found.append(column)
    return found


def is_correlated(select: Select) -> bool:
    return bool(outer_columns(select))


def position_of(select: Select, item: Node) -> int | None:
    """Give an item's place in the select list, unless a star or Jinja may move it."""
    index = select.items.index(item)
    before = select.items[:index]
    if any(star_of(other) or other.kind == "tag" or not other.placed for other in before):
        return None
    head = select.query.span(select.first, item.last)
    unplaced = any(select.first < hole < item.first for hole in select.query.unplaced)
    loops = in_block(head, select) and select.query.is_list(head)
    return None if unplaced or loops else index + 1


def _same_column(select: Select, item: Node) -> bool:
    """Say whether an item only names a column of the one table after itself."""
    value = item.bare
    if value.kind != "column" or value.name.lower() != item.name.lower():
        return False
    return len(value.parts) == 1 or (len(value.parts) == 2 and _is_sole(select, value))


def _is_sole(select: Select, column: Node) -> bool:
    """Say whether only the table that qualifies a column can have a column of that name."""
    name, sources = column.name.lower(), visible(select)
    others = [source for source in sources if source.name != column.parts[0].lower()]
    if any(name in source.using and source.join in ("INNER", "LEFT") for source in sources[1:]):
        return sources[0] not in others and len(sources) == 2
    scope = select.query.scope
    return len(others) < len(sources) and not any(scope.of_source(s).column(name) for s in others)


def meant(select: Select, column: Node) -> Node | None:
    """Give the item that a name means on BigQuery, if it may mean something else there."""
    name = column.parts[0].lower()
    item = next((i for i in select.items if i.placed and i.name.lower() == name), None)
    if item is None or item.bare.words == column.words or _same_column(select, item):
        return None
    if item.kind == "alias":
        return item if aliased(column) and shadows_column(select, item) is not False else None
    # `t.a` has the alias `a`, which settles what is otherwise ambiguous between two tables.
    is_qualified = item.kind == "column" and any(
        source.name == item.parts[0].lower() for source in select.sources
    )
    joined = is_qualified and len(item.parts) == 2 and column.first == column.last
    return item if joined and not select.sources[-1].array else None


@rule(
    "alias-before-column",
    on="select",
    needs="GROUP HAVING",
    why="In GROUP BY and HAVING, BigQuery prefers a select alias to a column of the same name, and "
    "the Lakehouse prefers the column.",
    source="sql-parmaters.md",
    examples=on_orders(
        "SELECT LOWER(status) AS status, COUNT(*) AS n FROM orders GROUP BY status",
        "SELECT buyer, SUM(qty) AS qty FROM orders GROUP BY buyer HAVING qty > 4",
        "SELECT id + 1 AS id FROM orders GROUP BY id HAVING id > 4 AND SUM(id) > 5",
        "SELECT a.buyer FROM orders AS a JOIN orders AS b ON a.id = b.qty GROUP BY buyer",
        "SELECT UPPER(status) AS status, COUNT(*) AS n FROM orders GROUP BY ROLLUP (status)",
    ),
)
def alias_before_column(select: Select) -> Iterator[Outcome]:
    having = select.condition("HAVING")
    if not select.placed or not (having or select.group):
        return
    for key in select.group:
        for column in columns_in(key) if key.placed else ():
            is_key = column is key or isinstance(column.tree.parent, exp.Tuple)
            is_key = is_key or bool(key.call("ROLLUP", "CUBE", "GROUPING_SETS"))
            if is_key and column.first == column.last and (item := meant(select, column)):
                yield rewrite((column, _group_key(select, item, column is key)), at=column)
    for column in columns_in(having) if having and having.placed else ():
        if item := meant(select, column):
            yield rewrite(spelled_out(column, item), at=column)


def _value(item: Node) -> Node:
    return item.left if item.kind == "alias" else item


def spelled_out(column: Node, item: Node) -> Change:
    """Give the change that puts an item's value where a name begins with its alias."""
    value, words = _value(item), column.query.tokens.words
    is_alone = words[column.first - 1] in ("BY", ",", "(") and words[column.first + 1] in _KEY_ENDS
    is_atom = value.kind in ("column", "parentheses", "case", "window") or is_aggregate(value)
    text = str(as_written(value)) if is_alone or is_atom else f"({as_written(value)})"
    return Name(column.query, column.first, column.first), text


def _group_key(select: Select, item: Node, is_plain: bool) -> str:
    value = _value(item)
    position = position_of(select, item) if value.kind != "column" else None
    if position and (is_plain or value.integer is not None):
        return str(position)
    return str(value) if value.integer is None else f"cast({value} as bigint)"
