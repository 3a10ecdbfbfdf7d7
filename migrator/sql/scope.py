"""Which column a name refers to."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from sqlglot import exp

from migrator.sql import uses
from migrator.sql.calls import Call
from migrator.sql.derived import (
    Combined,
    Elements,
    Reshaped,
    Selected,
    any_of,
    column_of,
    row_type,
    visible,
)
from migrator.sql.nodes import Node
from migrator.sql.relations import Column, Relation, Stored
from migrator.sql.selects import Select, Source, branches
from migrator.sql.types import Type

if TYPE_CHECKING:
    from migrator.sql.query import Query

# The clauses in which a select list's alias comes before a column of the same name.
_SEE_ALIASES = frozenset({"group", "having", "order", "qualify"})
GROUPINGS = ("ROLLUP", "CUBE", "GROUPING_SETS")


class Reference(NamedTuple):
    """What a dotted name stands for: a column, then fields of it."""

    column: Column
    fields: list[str]
    source: Source | None = None  # None if it is not known, or if `item` is set.
    item: Node | None = None  # The select item whose alias it names.
    whole: bool = False  # It names the source itself: an UNNEST's element, or a table's row.

    @property
    def type(self) -> Type:
        type_ = self.column.type()
        for name in self.fields:
            type_ = type_.field(name)
        return type_


class Scope:
    def __init__(self, query: "Query") -> None:
        self.query = query
        self._relations: dict[object, Relation] = {}
        self._references: dict[Node, Reference | None] = {}

    def reference(self, node: Node) -> Reference | None:
        """Resolve a "column" node, or the path in `FROM t, t.items`."""
        if node not in self._references:
            self._references[node] = None  # An answer for a name that depends on itself.
            self._references[node] = self.resolve(node, node.parts)
        return self._references[node]

    def of_query(self, node: Node) -> Relation:
        """Give the result of a "select", "union" or "subquery" node."""
        if node not in self._relations:
            sides = [Selected(s) if isinstance(s, Select) else Relation() for s in branches(node)]
            self._relations[node] = sides[0] if len(sides) == 1 else Combined(sides, node)
        return self._relations[node]

    def of_source(self, source: Source) -> Relation:
        if source not in self._relations:
            self._relations[source] = self._read(source)
        return self._relations[source]

    def star_names(self, item: Node) -> list[str] | None:
        """List what the star in a select item stands for, before its EXCEPT."""
        assert item.select
        return Selected(item.select).star_names(item)

    def cte(self, table: Node) -> Node | None:
        """Give the query that a table's name refers to, if a WITH defines it."""
        if table.first != table.last:
            return None
        name = self.query.world.name_of(table.tag) if table.tag else table.text.strip("`")
        if table.tag and table.tag.name in ("ref", "source", "this"):
            return None
        name, tree = name.lower(), table.tree
        within: exp.Expr | None = None
        while tree.parent is not None:
            within, tree = tree if isinstance(tree, exp.CTE) else within, tree.parent
            clause = tree.args.get("with_")
            for cte in clause.expressions if clause else ():
                if cte is within:
                    break
                index = cte.args["alias"].this.meta.get("start", -1)
                if index >= 0 and self.query.span(index).text.strip("`").lower() == name:
                    return self.query.node(cte.this)
        return None

    def _read(self, source: Source) -> Relation:
        node = source.node
        if source.array:
            return Elements(source)
        if node.kind == "subquery":
            return self.of_query(node)
        if isinstance(node, Call):
            return Reshaped(source) if node.function in ("PIVOT", "UNPIVOT") else Relation()
        if not node.placed:
            return Relation()
        if cte := self.cte(node):
            return self.of_query(cte)
        tag, world = node.tag, self.query.world
        found = world.relation(tag) if tag else world.table(node.parts)
        label = tag.code if tag else ".".join(node.parts)
        narrow = partial(uses.narrowed, [self.query])
        return found or self._relations.setdefault(label, Stored(label, narrow))

    def resolve(self, node: Node, parts: list[str]) -> Reference | None:
        """Resolve a dotted name as if it stood where a node does."""
        select, names = node.select, [part.lower() for part in parts]
        if select is None:
            return None
        if alias := self._alias(node, select, names):
            return alias
        doubtful: list[Reference] = []
        for scope in chain([select], select.outer()):
            for reference in self.candidates(visible(scope, node), names):
                if reference.column.sure:
                    return reference
                doubtful.append(reference)
            if len(names) == 1 and doubtful:
                break
        if len(doubtful) > 1:
            types = partial(any_of, [reference.column for reference in doubtful])
            return Reference(Column(types, sure=False), names[1:])
        return doubtful[0] if doubtful else None

    def _alias(self, node: Node, select: Select, names: list[str]) -> Reference | None:
        tree, in_call, is_key = node.tree, False, True
        while tree.parent is not select.tree and tree.parent is not None:
            tree = tree.parent
            call = self.query.node(tree) if isinstance(tree, exp.Anonymous) else None
            if isinstance(call, Call):
                in_call = in_call or uses.aggregates(call)
                is_key = is_key and call.function in GROUPINGS
            else:
                is_key = is_key and isinstance(tree, (exp.Group, exp.Tuple, exp.Paren))
        # Only a whole key of GROUP BY can be an alias.
        if tree.arg_key not in _SEE_ALIASES or (tree.arg_key == "group" and not is_key):
            return None
        item = select.item(select.positions[names[0]]) if names[0] in select.positions else None
        if item is None or item.kind != "alias":
            return None
        is_table = names[1:] and any(source.name == names[0] for source in select.sources)
        # Aggregates do not nest, so there the name can only be a column's.
        if is_table or (in_call and any(map(uses.is_aggregate, item.walk()))):
            return None
        return Reference(column_of(item), names[1:], item=item)

    def candidates(self, sources: list[Source], names: list[str]) -> Iterator[Reference]:
        for source in sources:
            if source.name == names[0]:
                relation = self.of_source(source)
                if isinstance(relation, Elements):
                    yield Reference(Column(relation.element), names[1:], source, whole=True)
                elif len(names) > 1 and (column := relation.column(names[1])):
                    yield Reference(column._replace(sure=True), names[2:], source)
        for source in sources:
            if column := self.of_source(source).column(names[0]):
                yield Reference(column, names[1:], source)
        for source in sources:
            if source.name == names[0] and len(names) == 1:
                row = partial(row_type, self.of_source(source))
                yield Reference(Column(row), [], source, whole=True)
