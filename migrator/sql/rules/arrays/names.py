"""Which names stand for an UNNEST's element, its offset or one of its fields."""

from collections.abc import Iterator
from typing import NamedTuple

from migrator.sql import uses
from migrator.sql.calls import Call
from migrator.sql.derived import element_type, visible
from migrator.sql.nodes import Node
from migrator.sql.selects import Select, Source
from migrator.sql.spans import Name

ELEMENT, OFFSET, FIELD, OUTER = "element", "offset", "field", "outer"
_TAKE_NO_STRUCT = ("CAST", "SAFE_CAST", "CONCAT", "MIN", "MAX", "GREATEST", "LEAST")
_KEY_AND_VALUE = {"key", "value"}


class Use(NamedTuple):
    """A name, and what it reads of a source. OUTER is a name that was taken not to be a field."""

    node: Node
    source: Source
    role: str
    sure: bool = True

    @property
    def head(self) -> Name:
        return Name(self.node.query, self.node.first, self.node.first)

    @property
    def dotted(self) -> bool:
        return self.node.last > self.node.first


def columns(node: Node) -> Iterator[Node]:
    """Give the column references in a node, the path in `FROM t, t.items` among them."""
    for part in node.walk():
        if part.kind == "column" and part.placed and not _is_unit(part):
            yield part
        elif isinstance(part, Select):
            yield from (s.node for s in part.sources if s.array is s.node)


def uses_in(select: Select) -> list[Use]:
    """List what a SELECT and its subqueries read of its own sources."""
    found = (resolve(node) for node in columns(select))
    return [use for use in found if use and use.source.select is select]


def offset_name(source: Source) -> str:
    offset = source.offset
    return offset.query.span(offset.last).text.strip("`").lower() if offset else ""


def paired_with(source: Source) -> Source | None:
    """Give the earlier UNNEST whose offset a join's USING names, and nothing else."""
    sources, name = source.select.sources, offset_name(source)
    earlier = (other for other in sources[: sources.index(source)] if offset_name(other) == name)
    return next(earlier, None) if source.using == [name] else None


def resolve(node: Node) -> Use | None:
    """Find the source of a name. None if it is a select alias, or an untyped table's column."""
    reference = node.query.scope.reference(node)
    if reference and reference.item:
        return None
    scopes = _scopes(node)
    for depth, sources in enumerate(scopes):
        if use := _named(node, sources) or _declared(node, sources):
            return use
        open_ = [s for s in sources if _may_have(s, node) and not (s.array and is_scalar(s))]
        if not open_:
            continue
        outer = scopes[depth + 1 :]
        if use := next(filter(None, (_named(node, further) for further in outer)), None):
            return use
        arrays = [source for source in open_ if source.array]
        if len(arrays) < len(open_):
            return Use(node, arrays[0], FIELD, sure=False) if arrays else None
        if use := _guess(node, arrays, [source for further in outer for source in further]):
            return use
    return None


def _scopes(node: Node) -> list[list[Source]]:
    select = node.select
    return [visible(scope, node) for scope in (select, *select.outer())] if select else []


def _first_name(node: Node) -> str:
    return node.parts[0].lower()


def _named(node: Node, sources: list[Source]) -> Use | None:
    name = _first_name(node)
    for source in sources:
        if source.name == name and (source.array or node.last > node.first):
            return Use(node, source, ELEMENT)
        if offset_name(source) == name:
            return Use(node, source, OFFSET)
    return None


def _declared(node: Node, sources: list[Source]) -> Use | None:
    for source in sources:
        column = node.query.scope.of_source(source).column(_first_name(node))
        if column and column.sure:
            return Use(node, source, FIELD)
    return None


def _may_have(source: Source, node: Node) -> bool:
    return node.query.scope.of_source(source).column(_first_name(node)) is not None


def _guess(node: Node, arrays: list[Source], outer: list[Source]) -> Use | None:
    """Decide between a field of an untyped element and an outer query's column."""
    source = next((array for array in arrays if not alias_uses(array)), arrays[0])
    select, alone = source.select, len(arrays) == 1
    if not any(_may_have(other, node) for other in outer) or _is_pointless_outside(node, select):
        return Use(node, source, FIELD, alone)
    is_outer = bool(_declared(node, outer)) or is_read_outside(node)
    if named := alias_uses(source):
        doubtful = not is_outer and any(use.last > use.first for use in named)
        return Use(node, source, OUTER, sure=False) if doubtful else None
    loose = {_first_name(column) for column in _loose(select)}
    if len(loose) == 1 or _first_name(node) in _KEY_AND_VALUE <= loose:
        return Use(node, source, FIELD, alone)
    fields = {_first_name(c) for c in _loose(select) if _is_pointless_outside(c, select)}
    where = select.condition("WHERE")
    tested = {_first_name(c) for c in _loose(select) if where and where.holds(c)}
    if _first_name(node) in fields or tested == {_first_name(node)}:
        return Use(node, source, FIELD, alone)
    test = node.parent
    is_wanted = test and test.kind in uses.COMPARISONS and test.left in list(_loose(select))
    is_outer = is_outer or bool(test and is_wanted and test.left is not node)
    return Use(node, source, OUTER if is_outer else FIELD, sure=False)


def _loose(select: Select) -> Iterator[Node]:
    """Give the names in a SELECT that no alias accounts for."""
    for node in columns(select):
        in_from = any(source.node.holds(node) for source in select.sources)
        if not in_from and not any(_named(node, sources) for sources in _scopes(node)):
            reference = node.query.scope.reference(node)
            if not (reference and reference.item):
                yield node


def _is_pointless_outside(node: Node, select: Select) -> bool:
    """Say whether a name stands where nobody would put a value that is the same for all rows."""
    parent = node.parent
    if parent and parent.call("SUM", "AVG", "MIN", "MAX", "STRING_AGG", "ARRAY_AGG"):
        return parent.select is select
    keys = [key.value for key in select.order] + select.group
    return node in keys or [item.bare for item in select.items] == [node]


def is_read_outside(node: Node) -> bool:
    """Say whether a query that flattens nothing reads a column of the same name."""
    for other in node.query.columns(node.words[0]):
        select = other.select
        if select and select.sources and not any(source.array for source in select.sources):
            return True
    return False


def alias_uses(source: Source) -> list[Node]:
    """List the names that begin with a source's alias."""
    if not source.name:
        return []
    found = (node for node in columns(source.select) if _first_name(node) == source.name)
    named = (next(filter(None, (_named(n, s) for s in _scopes(n))), None) for n in found)
    return [use.node for use in named if use and use.source is source]


def is_scalar(source: Source) -> bool:
    """Say whether an UNNEST's elements are surely not structs, by their type or their use."""
    element = element_type(source)
    if not element.may("STRUCT") or element.kind:
        return not element.may("STRUCT")
    nodes = alias_uses(source)
    if not nodes or any(node.last > node.first for node in nodes):
        return False
    assert source.array
    return bool(source.array.call("ARRAY_LITERAL")) or any(map(is_used_as_scalar, nodes))


def is_used_as_scalar(node: Node) -> bool:
    parent = node.parent
    if parent and (parent.kind in (*uses.COMPARISONS, "||") or parent.call(*_TAKE_NO_STRUCT)):
        return True
    return "STRUCT" not in uses.allowed(node)


def is_correlated(node: Node) -> bool:
    """Say whether a value or query reads a column from outside itself."""
    for column in columns(node):
        select = column.select
        if select is None or not node.holds(select):
            return True
        use = resolve(column)
        if use and (use.role == OUTER or not node.holds(use.source.select)):
            return True
        own = [s for sources in _scopes(column) for s in sources if node.holds(s.select)]
        reference = node.query.scope.reference(column)
        if not (use or (reference and reference.item) or any(not s.array for s in own)):
            return True
    return False


def _is_unit(column: Node) -> bool:
    """Say whether a name is the date part of a call, which is parsed as a column is."""
    call = column.parent
    if not isinstance(call, Call) or column not in call.args:
        return False
    name = call.function
    if name in ("WEEK", "EXTRACT"):
        return column is call.args[0]
    position = 2 if name.endswith("_DIFF") else 1
    takes_unit = name.endswith(("_TRUNC", "_DIFF")) or name in ("INTERVAL", "LAST_DAY")
    return takes_unit and call.args.index(column) == position


def element_name(source: Source) -> str:
    """Give the element's alias, or a name that no UNNEST around or beside it has."""
    if source.alias:
        return f"{source.alias}"
    is_parameter = source.array and source.array.name.lower().endswith("params")
    return local_name(source, "param" if is_parameter else "elem")


def local_name(source: Source, word: str) -> str:
    select = source.select
    before = select.sources[: select.sources.index(source)]
    around = [other for outer in select.outer() for other in outer.sources]
    count = sum(bool(other.array) for other in before + around)
    return source.query.fresh(f"{word}{count + 1}" if count else word)
