"""The tables that a query defines: a SELECT's result, a union, an UNNEST, a PIVOT."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from migrator.lazy import deep, lazy
from migrator.sql import uses
from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.relations import Column, Relation
from migrator.sql.selects import Select, Source, excepted, replacements, star_of
from migrator.sql.type_names import read_type
from migrator.sql.types import INT64, Type, common, either, struct_of

if TYPE_CHECKING:
    pass

PARAMETERS = frozenset({"event_params", "item_params", "user_properties"})
_PARAMETER = """STRUCT<key STRING, value STRUCT<string_value STRING, int_value INT64,
    float_value FLOAT64, double_value FLOAT64, set_timestamp_micros INT64>>"""


def element_type(source: Source) -> Type:
    """Type what an UNNEST gives. The parameters in Google Analytics' export are known by name."""
    assert source.array
    element = source.array.type.element
    if element.fields or not element.may("STRUCT"):
        return element
    is_parameter = source.array.name.lower() in PARAMETERS and "KEY" in source.select.words
    return read_type(_PARAMETER) if is_parameter else element


def row_type(relation: Relation) -> Type:
    names = relation.names()
    if names is None:
        return Type(frozenset({"STRUCT"}))
    columns = [(name, relation.column(name.lower())) for name in names]
    return struct_of((name, column.type() if column else Type()) for name, column in columns)


def any_of(columns: list[Column]) -> Type:
    """Type a name that one of several tables has. A use elsewhere shows which one it is."""
    types = [column.type() for column in columns]
    return either([t for t in types if t.kinds != Type().kinds] or types[:1])


def visible(select: Select, node: Node | None = None) -> list[Source]:
    """List the sources that a node can read. A PIVOT hides the one before it."""
    found: list[Source] = []
    for source in select.sources:
        if source.node.kind == "table" and source.node is not node:
            found.append(source)
            continue
        if node and source.node.placed and source.node.holds(node):
            break
        found[len(found) - bool(source.node.call("PIVOT", "UNPIVOT")) :] = [source]
    return found


def column_of(item: Node) -> Column:
    value = item.bare
    reference = value.query.scope.reference(value) if value.kind == "column" else None
    stored = reference.column.stored if reference and not reference.fields else None
    return Column(lambda: value.type._replace(literal=False), stored=stored)


class Selected(Relation):
    def __init__(self, select: Select) -> None:
        self.select = select
        self.scope = select.query.scope
        self._columns: dict[str, Column | None] = {}

    def starred(self, item: Node) -> list[Relation]:
        """Give the tables or structs that a star expands."""
        if item.kind == "field":
            return [_Fields(lambda: item.left.type)]
        sources = visible(self.select)
        assert isinstance(item, Call)
        path = [word.strip("`").lower() for word in item.head.words[:-2:2]]
        if not path:
            return [self.scope.of_source(source) for source in sources]
        found = next(self.scope.candidates(sources, path), None)
        if found and found.whole and found.source and not found.fields and not found.source.array:
            return [self.scope.of_source(found.source)]
        named = [source for source in sources if [source.name] == path and not source.array]
        if named:
            return [self.scope.of_source(named[0])]
        struct = found or self.scope.resolve(item, path)  # It may be an outer query's.
        return [_Fields(lambda: struct.type)] if struct else [Relation()]

    def column(self, name: str) -> Column | None:
        if name not in self._columns:
            self._columns[name] = self._find(name)
        return self._columns[name]

    @deep
    def _find(self, name: str) -> Column | None:
        select, stars = self.select, self.select.stars
        if name in select.positions:
            return column_of(select.item(select.positions[name]))
        for value in (v for item in stars if (s := star_of(item)) for v in replacements(s)):
            if value.name.lower() == name:
                return column_of(value)
        found = [
            column
            for item in stars
            if (star := star_of(item)) and name not in excepted(star)
            for relation in self.starred(item)
            if (column := relation.column(name))
        ]
        if sure := next((column for column in found if column.sure), None):
            return sure
        found += [] if self.select.listed else self._from_tags(name)
        return Column(partial(any_of, found), sure=False) if found[1:] else next(iter(found), None)

    def _from_tags(self, name: str) -> list[Column]:
        """Look in the part of the list that Jinja writes."""
        sources, world = self.select.sources, self.select.query.world
        if not self.select.placed and len(sources) == 1 and sources[0].node.tag:
            relations = [self.scope.of_source(sources[0])]
        else:
            tags = [item.tag for item in self.select.items]
            relations = [world.relation(tag) or Relation() for tag in tags if tag] or [Relation()]
        return [column for relation in relations if (column := relation.column(name))]

    def names(self) -> list[str] | None:
        return self._names

    @lazy
    @deep
    def _names(self) -> list[str] | None:
        self._names = None  # An answer for models that refer to each other.
        if not self.select.listed:
            return None
        names: list[str] = []
        for position, own in enumerate(self.select.item_names):
            if own is not None:
                names.append(own)
                continue
            item = self.select.item(position)
            star = star_of(item)
            assert star
            expanded = self.star_names(item)
            if expanded is None:
                return None
            names += [name for name in expanded if name.lower() not in excepted(star)]
        return None if any("{" in name for name in names) else names

    def star_names(self, item: Node) -> list[str] | None:
        """List what a star stands for, before its EXCEPT."""
        relations = self.starred(item)
        sources = visible(self.select) if item.words[0] == "*" else []
        names: list[str] = []
        for index, relation in enumerate(relations):
            more = relation.names()
            if more is None:
                return None
            shared = sources[index].using if sources else []
            rest = [name for name in names + more if name.lower() not in shared]
            names = [*shared, *rest]
        return names


class Combined(Relation):
    """The sides of a set operation, whose columns pair up by position."""

    def __init__(self, sides: list[Relation], node: Node) -> None:
        self.sides = sides
        self.node = node

    def names(self) -> list[str] | None:
        return self.sides[0].names()

    def column(self, name: str) -> Column | None:
        first = self.sides[0].column(name)
        if first is None:
            return None
        return Column(lambda: common(self._types(name))._replace(literal=False), first.sure)

    def _types(self, name: str) -> Iterator[Type]:
        names = [known.lower() for known in self.names() or ()]
        by_name = not {"NAME", "CORRESPONDING"}.isdisjoint(self._operator_words())
        position = names.index(name) if name in names and not by_name else None
        for side in self.sides:
            yield _type_in(side, name, position)

    def _operator_words(self) -> list[str]:
        node = self.node
        while node.kind != "union":
            node = node.left
        return node.operator.words[:5] if node.left.placed and node.right.placed else []


def _type_in(side: Relation, name: str, position: int | None) -> Type:
    if position is not None and isinstance(side, Selected) and side.select.listed:
        before = side.select.item_names[: position + 1]
        if len(before) > position and None not in before:
            return side.select.item(position).type
    if position is not None and len(names := side.names() or []) > position:
        name = names[position].lower()
    column = side.column(name)
    return column.type() if column else Type()


class _Fields(Relation):
    """A struct, seen as a table."""

    def __init__(self, type_: "partial[Type] | uses.Lazy") -> None:
        self.element = type_

    def column(self, name: str) -> Column | None:
        type_ = self.element()
        if not type_.may("STRUCT"):
            return None
        if type_.fields is None:
            return Column(lambda: type_.field(name), sure=False)
        present = any(key.lower() == name for key, _ in type_.fields)
        return Column(lambda: type_.field(name)) if present else None

    def names(self) -> list[str] | None:
        fields = self.element().fields
        return None if fields is None else [name for name, _ in fields]


class Elements(_Fields):
    """An UNNEST: a struct's fields come into scope, and so does the offset."""

    def __init__(self, source: Source) -> None:
        offset = source.offset
        super().__init__(lambda: element_type(source))
        self.alias = source.name
        self.offset = offset.words[-1].strip("`").lower() if offset else None

    def column(self, name: str) -> Column | None:
        if name == self.offset:
            return Column(lambda: INT64)
        if name == self.alias and not self.element().only("STRUCT"):
            return Column(self.element, sure=not self.element().may("STRUCT"))
        return super().column(name)

    def names(self) -> list[str] | None:
        names = super().names() if self.element().may("STRUCT") else [self.alias]
        return names and names + ([self.offset] if self.offset else [])


class Reshaped(Relation):
    """A PIVOT or UNPIVOT. Columns that it does not name pass through."""

    def __init__(self, source: Source) -> None:
        self.source = source

    def column(self, name: str) -> Column | None:
        call, sources = self.source.node, self.source.select.sources
        assert isinstance(call, Call)
        scope = call.query.scope
        before = scope.of_source(sources[sources.index(self.source) - 1])
        if name.upper() not in call.words and (column := before.column(name)):
            return column
        values, key, listed = call.operands
        if call.function == "PIVOT":
            aggregates = [v for v in values.operands if name.startswith(v.name.lower())]
            return Column(lambda: either(v.type for v in aggregates or values.operands), False)
        if name == key.name.lower():
            labels = [entry.words[-1] for entry in listed.operands if entry.kind == "alias"]
            kind = "INT64" if labels and labels[0].isdecimal() else "STRING"
            return Column(lambda: Type(frozenset({kind})))
        if values.bare.kind == "column" and name == values.bare.name.lower():
            return Column(lambda: common(entry.type for entry in listed.operands))
        return Column(Type, sure=False)
