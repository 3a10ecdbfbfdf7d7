"""Works out from compiled SQL which columns each table must have, and of what kinds."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from migrator.errors import UnreadableError
from migrator.sql import uses
from migrator.sql.calls import Call
from migrator.sql.context import Context
from migrator.sql.nodes import Node
from migrator.sql.query import Query, plain_query
from migrator.sql.relations import Column, Relation, Stored
from migrator.sql.selects import Select, Source
from migrator.sql.types import ANY, Type
from migrator.sql.world import World
from migrator.verify.engines.compare import FAMILIES
from migrator.verify.inputs.hints import Hints
from migrator.verify.inputs.shapes import Shape
from migrator.verify.warehouse.tables import Name

_DATE_PARTS = """MICROSECOND MILLISECOND SECOND MINUTE HOUR DAY DAYOFWEEK DAYOFYEAR WEEK ISOWEEK
    MONTH QUARTER YEAR ISOYEAR DATE TIME SUNDAY MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY
    SATURDAY""".split()
_TAKES_A_PART = re.compile(r".*_(TRUNC|DIFF)|EXTRACT|LAST_DAY|WEEK|INTERVAL")
_OF_ITS_KIND = re.compile(r"(?:FORMAT_)?(DATE|DATETIME|TIMESTAMP)(?:_ADD|_SUB|_DIFF|_TRUNC)?")
_ALIKE = ("COALESCE", "IFNULL", "NULLIF", "GREATEST", "LEAST")
_SUMS = ("SUM", "AVG", "ROUND", "SAFE_DIVIDE", "STDDEV", "ABS")


class _Open(Stored):
    """A table that gains the columns that queries ask of it."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape

    def column(self, name: str) -> Column | None:
        found = self.shape.fields.get(name)
        if found is None and self.shape.declared:
            return None
        return Column(lambda: found.known if found else Type(), found is not None, (self, name))

    def names(self) -> list[str] | None:
        return [s.name for s in self.shape.fields.values()] if self.shape.declared else None


class Discovery(World):
    def __init__(
        self,
        name_of: Callable[[Sequence[str]], Name],
        shape_of: Callable[[Name, Sequence[str]], Shape | None],
    ) -> None:
        self._hints = Hints()  # Those of the query that is being read.
        self._read_tables: set[Name] = set()
        self._queries: list[tuple[Name | None, set[Name], Hints]] = []
        self._name_of, self._shape_of = name_of, shape_of
        self._relations: dict[Name, Relation] = {}

    def read(self, models: Sequence[tuple[Name | None, str]]) -> None:
        """Read queries, upstream first. A name that two tables may own waits for the last pass."""
        for last in (False, True):
            for name, sql in models:
                self._hints, self._read_tables = Hints(), set()
                with suppress(UnreadableError, RecursionError):
                    self._read(name, plain_query(sql, Context(world=self)), last)
                self._queries += [(name, self._read_tables, self._hints)] if last else []

    def hints(self, table: Name | None = None) -> Hints:
        """Give what the queries downstream of a table say, or what all do."""
        found, reached = Hints(), {table}
        for name, tables, hints in self._queries:
            if table is None or not reached.isdisjoint(tables):
                found.add(hints)
                reached.add(name)
        return found

    def table(self, parts: Sequence[str]) -> Relation | None:
        name = self._name_of(parts)
        self._read_tables.add(name)
        if name not in self._relations and (shape := self._shape_of(name, parts)):
            self._relations[name] = _Open(shape)
        return self._relations.get(name)

    def _read(self, name: Name | None, query: Query, last: bool) -> None:
        for body in filter(None, (statement.body for statement in query.statements)):
            nodes = list(body.walk())
            for source in (s for node in nodes if isinstance(node, Select) for s in node.sources):
                self._learn_source(source, last)
            for node in nodes:
                if (
                    node.kind == "column"
                    and not _is_date_part(node)
                    and not _is_made_by_unpivot(node)
                ):
                    if shape := self._origin(node, last):
                        _learn_use(shape, node)
                    if last:
                        self._hints.learn(node)
            if name:
                self._relations[name] = query.scope.of_query(body)

    def _learn_source(self, source: Source, last: bool) -> None:
        source.query.scope.of_source(source)
        if source.array and (array := self._origin(source.array, last)):
            array.item()
        for key in source.using:
            self._hints.join(key, key)
            for side in (source, source.select.sources[0]):
                self._within(side, key, last)

    def _origin(self, node: Node, last: bool) -> Shape | None:
        """Give the column or field of a table that an expression stands for."""
        node = node.bare
        if node.kind not in ("column", "table") or node.select is None:
            return None
        reference = node.query.scope.reference(node)
        if reference is None or reference.item:
            return None
        if reference.whole:
            shape = self._element(reference.source, last)
        elif reference.source:
            shape = self._within(reference.source, node.parts[-len(reference.fields) - 1], last)
        else:
            shape = self._in_doubt(node, last)
        for name in node.parts[len(node.parts) - len(reference.fields) :]:
            shape = shape and shape.child(name)
        return shape

    def _in_doubt(self, node: Node, last: bool) -> Shape | None:
        """A subquery over UNNEST is about the element. Else the first table gets the column."""
        assert node.select
        sources = node.select.sources
        if not last and not (len(sources) == 1 and sources[0].array):
            return None
        before = (source for source in sources if not source.node.holds(node))
        return next(filter(None, (self._within(s, node.parts[0], last) for s in before)), None)

    def _within(self, source: Source, name: str, last: bool) -> Shape | None:
        if source.array:
            element = self._element(source, last)
            return element if name.lower() == source.name else element and element.child(name)
        column = source.query.scope.of_source(source).column(name.lower())
        table = column.stored[0] if column and column.stored else None
        if not isinstance(table, _Open) or not column or not column.stored:
            return None
        return table.shape.child(name if name.lower() == column.stored[1] else column.stored[1])

    def _element(self, source: Source | None, last: bool) -> Shape | None:
        array = self._origin(source.array, last) if source and source.array else None
        return array and array.item()


def _is_date_part(node: Node) -> bool:
    parent = node.parent
    if not isinstance(parent, Call) or node.text.upper() not in _DATE_PARTS:
        return False
    is_first = parent.operands[0] is node
    first_is_part = parent.function in ("EXTRACT", "WEEK")
    return bool(_TAKES_A_PART.fullmatch(parent.function)) and is_first == first_is_part


def _is_made_by_unpivot(node: Node) -> bool:
    call = node.parent
    while call and call.kind in ("tuple", "parentheses"):
        node, call = call, call.parent
    return bool(call and call.call("UNPIVOT") and node is not call.operands[-1])


def _learn_use(shape: Shape, node: Node) -> None:
    if shape.declared:
        return
    allowed = uses.allowed(node)
    shape.kinds = shape.kinds & allowed or shape.kinds
    if allowed == {"ARRAY"} or (
        node.parent and node.parent.kind == "subscript" and node.parent.left is node
    ):
        shape.item()
    shape.votes.update(kind for kind in _suggested(node) if kind in FAMILIES)


def _suggested(node: Node) -> Iterator[str | None]:
    """Give the kinds that a value's place makes likely, though it takes others too."""
    parent = node.parent
    if isinstance(parent, Call):
        if parent.function == "CAST" and parent.type.kind != "STRING":
            yield parent.type.kind
        elif parent.function == "SAFE_CAST":
            yield "STRING"
        elif parent.function == "DATE":
            yield "TIMESTAMP"
        elif family := _OF_ITS_KIND.fullmatch(parent.function):
            yield family[1] if parent.function != family[1] else None
        elif parent.function in _SUMS and not re.search("(?i)quantity|count|qty|int", node.name):
            yield "FLOAT64"
    if parent and (parent.kind in uses.COMPARISONS or parent.call(*_ALIKE)):
        for other in parent.operands:
            if other is not node and other.type.kinds != ANY:
                is_day = other.kind == "string" and uses.DATE_OR_TIME.match(other.string or "")
                yield None if is_day else other.type.kind
