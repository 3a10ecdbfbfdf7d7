"""QUALIFY, in the forms on which all of the vendor's pages agree."""

from migrator.sql.nodes import Node
from migrator.sql.rule import Answer, Change, review, rewrite, rule
from migrator.sql.rules.queries.aliases import (
    aliased,
    is_correlated,
    meant,
    shadows_column,
    spelled_out,
)
from migrator.sql.rules.queries.wording import (
    between,
    columns_in,
    in_block,
    in_place,
    margin,
    on_orders,
    own_nodes,
    quoted,
    space_before,
    up_to,
)
from migrator.sql.selects import Select, star_of
from migrator.sql.signatures import VOLATILE
from migrator.sql.spans import Gap, Span
from migrator.sql.uses import is_aggregate

_DISPUTED = (
    "One of the vendor's pages says that QUALIFY takes only the alias of a window function in the "
    "select list; two allow this form. It could not be moved there, as {}."
)


@rule(
    "qualify",
    on="select",
    needs="QUALIFY",
    why="The Lakehouse's QUALIFY page demands a window function that the select list names, so "
    "any other is computed in a subquery and filtered outside it.",
    advice="If the Lakehouse refuses it, name the window in a subquery and filter on that.",
    source="sql-qualify.md",
    examples=on_orders(
        """SELECT id, buyer FROM orders
QUALIFY ROW_NUMBER() OVER (PARTITION BY buyer ORDER BY id DESC) = 1""",
        """SELECT DISTINCT o.status FROM orders AS o
QUALIFY RANK() OVER w <= 2 AND qty > 1
WINDOW w AS (PARTITION BY buyer ORDER BY id)
ORDER BY o.status DESC LIMIT 2""",
        """SELECT buyer, -id AS id, FROM orders
QUALIFY ROW_NUMBER() OVER (PARTITION BY buyer ORDER BY id) = 1 AND id < 0 ORDER BY qty, 1""",
        """SELECT a.id, a.buyer FROM orders AS a JOIN orders AS b ON a.qty = b.id
QUALIFY ROW_NUMBER() OVER (PARTITION BY buyer ORDER BY id) = 1""",
        "SELECT buyer FROM orders GROUP BY 1 QUALIFY RANK() OVER (ORDER BY SUM(qty) DESC) = 1",
        "SELECT id, RANK() OVER (ORDER BY qty DESC) AS qty FROM orders QUALIFY qty = 1",
        "SELECT id, RANK() OVER w AS r FROM orders QUALIFY r = 1 WINDOW w AS (ORDER BY qty)",
    ),
)
def qualify(select: Select) -> Answer:
    condition = select.condition("QUALIFY")
    if condition is None or not condition.placed:
        return None
    windows = [node for node in own_nodes(condition) if node.kind == "window"]
    clause = select.clauses.get("QUALIFY")
    if not windows and not any(_hides_column(select, c) for c in columns_in(condition)):
        named = select.clauses.get("WINDOW")
        if not clause or not named or named.first < clause.first:
            return None
        return rewrite((clause.to(named), f"{named}{space_before(named)}{clause}"), at=clause)
    if obstacle := _obstacle(select, condition):
        return review(_DISPUTED.format(obstacle), at=clause or condition)
    return rewrite(*_Subquery(select, condition, windows).changes(), at=clause)


def _hides_column(select: Select, column: Node) -> bool:
    item = aliased(column)
    return item is not None and shadows_column(select, item) is True


def _obstacle(select: Select, condition: Node) -> str:
    if not select.placed or "FROM" not in select.clauses:
        return "the select list is not in this text"
    clauses = select.clauses
    edges = [select.query.span(clause.first) for clause in (clauses["FROM"], clauses["QUALIFY"])]
    if any(in_block(edge, select) for edge in (select.query.span(select.first), *edges)):
        return "Jinja decides whether the clause is there"
    if any(condition.last < hole <= select.last for hole in select.query.unplaced):
        return "a Jinja tag follows it"
    if in_block(select.query.span(condition.last), select):
        return "Jinja decides where the condition ends"
    if set(select.modifiers) - {"DISTINCT"} or is_correlated(select):
        return "this subquery is a value or reads the query around it"
    items = filter(None, map(aliased, columns_in(condition)))
    if any(not VOLATILE.isdisjoint(item.words) for item in items):
        return "it names a random value"
    if _jinja_ends_list(select) and any(key.integer for key in select.group):
        return "Jinja writes a select list that is grouped by position"
    return ""


def _jinja_ends_list(select: Select) -> bool:
    last, word_from = select.items[-1] if select.items else None, select.clauses["FROM"]
    if last is None or not last.placed:
        return True
    rest = Gap(select.query, select.query.span(last.last).start, word_from.start)
    return last.kind == "tag" or in_block(rest, select) or rest.words[1:] not in ([], [","])


class _Subquery:
    """Wraps a SELECT, with hidden columns for what its QUALIFY and ORDER BY need."""

    def __init__(self, select: Select, condition: Node, windows: list[Node]) -> None:
        self.select = select
        self.query = select.query
        self.condition = condition
        self.windows = windows
        self.hidden: dict[str, Span] = {}
        self.inner: list[Change] = []

    def changes(self) -> list[Change]:
        select, query = self.select, self.query
        test = self._test()
        for key in select.order:
            self._order_by(key.value)
        word = query.span(select.first)
        head = query.span(select.first, select.first + len(select.modifiers))
        line = f"\n{margin(word)}" if "\n" in select.text else ""
        text = f"{head} * except ({', '.join(self.hidden)}) from ({line}{word}{self._body(head)}"
        clause, named = select.clauses["QUALIFY"], select.clauses.get("WINDOW")
        end = self.condition.end
        if named and named.first > clause.first:
            space, end = space_before(clause), named.end
            text += f" {named}" if space == " " else f"{named}{space}"
        return [(Gap(query, word.start, end), f"{text}) where {test}"), *self.inner]

    def _body(self, head: Span) -> str:
        """Give all from the word SELECT to QUALIFY, with the hidden columns in the list."""
        select, query = self.select, self.query
        clause, word_from = select.clauses["QUALIFY"], select.clauses["FROM"]
        lead = space_before(select.items[-1]) if select.items and select.items[-1].placed else " "
        columns = ",".join(f"{lead}{value} as {name}" for name, value in self.hidden.items())
        if _jinja_ends_list(select):
            return f"{columns},{up_to(head.end, clause)}"
        last = query.span(word_from.first - 1)
        # A comment after the last item stays with that item.
        cut = last.end + len(between(last, word_from).text.rstrip())
        if cut > last.end:
            columns = str(Gap(query, last.end, cut)) + "\n" * (lead == " ") + columns
        columns = f"{columns}," if last.words == [","] else f",{columns}"
        return f"{Gap(query, head.end, last.end)}{columns}{up_to(cut, clause)}"

    def _hide(self, value: Node, stem: str) -> str:
        # A star may bring columns of any name along, so the stems are ones that nobody would use.
        name = self.query.fresh(stem)
        while name in self.hidden:
            name = self.query.fresh(f"{stem}_{len(self.hidden) + 1}")
        self.hidden[name] = value
        for column in columns_in(value):
            item = aliased(column) or meant(self.select, column)
            if item and item.bare.words != column.words:
                self.inner.append(spelled_out(column, item))
        return name

    def _is_output(self, column: Node) -> bool:
        if column.first != column.last:
            return False
        name = column.name.lower()
        return any(item.placed and item.name.lower() == name for item in self.select.items)

    def _test(self) -> str:
        """Hide the windows alone where the rest of the condition can be read from outside."""
        condition, windows = self.condition, self.windows
        rest = [n for n in own_nodes(condition) if not any(w.holds(n) for w in windows)]
        columns = [c for c in columns_in(condition) if c in rest]
        needs_inside = any(n.kind in ("subquery", "select", "tag") or is_aggregate(n) for n in rest)
        needs_inside = needs_inside or in_block(condition, self.select)
        if not windows or needs_inside or not all(map(self._is_output, columns)):
            return self._hide(condition, "qualify_test")
        text, at = "", condition.start
        for window in sorted(windows, key=lambda node: node.first):
            stem = "qualify_row" if window.words[0] == "ROW_NUMBER" else "qualify_value"
            text += f"{Gap(self.query, at, window.start) if at < window.start else ''}"
            text += self._hide(window, stem)
            at = window.end
        return text + f"{Gap(self.query, at, condition.end) if at < condition.end else ''}"

    def _order_by(self, key: Node) -> None:
        """Make a sort key readable from outside the subquery."""
        if key.integer is not None:
            return
        items = [item for item in self.select.items if item.placed and not star_of(item)]
        columns = columns_in(key)
        if not any(map(is_aggregate, own_nodes(key))) and all(map(self._is_output, columns)):
            return
        same = next((item for item in items if item.name and item.bare.words == key.words), None)
        if same:
            self.inner.append((key, quoted(same.name)))
        elif "DISTINCT" not in self.select.modifiers:
            self.inner.append(in_place(key, self._hide(key, "qualify_key")))
