"""The rows of a subquery over UNNEST, and the variables by which lambdas read them."""

from typing import TYPE_CHECKING

from migrator.lazy import lazy
from migrator.sql import uses
from migrator.sql.calls import Call, Key
from migrator.sql.nodes import Node
from migrator.sql.rules.arrays.literals import field_value, named_struct
from migrator.sql.rules.arrays.names import (
    ELEMENT,
    FIELD,
    OFFSET,
    OUTER,
    Use,
    element_name,
    is_correlated,
    local_name,
    offset_name,
    paired_with,
    uses_in,
)
from migrator.sql.rules.arrays.rows import (
    NoLambdaError,
    Rows,
    with_blocks,
)
from migrator.sql.rules.arrays.shapes import EMPTY, or_empty
from migrator.sql.selects import Select, Source, branches
from migrator.sql.spans import Name
from migrator.template.variants import HOLE

if TYPE_CHECKING:
    from migrator.sql.rules.arrays.comprehension import Lambdas


def reads_arrays(query: Node) -> bool:
    """Say whether a query reads an UNNEST, and no table."""
    selects = branches(query)
    if not all(isinstance(select, Select) and select.placed for select in selects):
        return False
    sources = [source for s in selects if isinstance(s, Select) for source in s.sources]
    return bool(sources) and all(
        source.array or (source.node.kind == "subquery" and reads_arrays(source.node))
        for source in sources
    )


def _fits_lambdas(select: Select) -> bool:
    first = select.sources[0]
    if select.tree.args.get("with_") or {"QUALIFY", "WINDOW"} & select.clauses.keys():
        return False
    if len(select.group) > 1 or any(s.join in ("RIGHT", "FULL") for s in select.sources):
        return False
    if any(source.using and paired_with(source) is not first for source in select.sources):
        return False
    if any(select.first < hole <= select.last for hole in select.query.unplaced):
        return False
    misfits = [node for node in select.walk() if _is_misfit(node)]
    # A subquery in the array is safer in a FROM, but a correlated one has no other form.
    return not misfits or (all(map(first.node.holds, misfits)) and is_correlated(select))


def _is_misfit(node: Node) -> bool:
    """Say whether a node cannot stand in a lambda. A function from Jinja may be an aggregate."""
    if isinstance(node, Call):
        return HOLE in node.function and "." not in node.function
    return node.kind == "window" or (node.kind == "select" and not reads_arrays(node))


class RowSource:
    """A subquery's FROM and WHERE as an array, with its names respelled for the lambdas."""

    def __init__(self, select: Select, lambdas: "Lambdas") -> None:
        if not _fits_lambdas(select):
            raise NoLambdaError
        self.select = select
        self.lambdas = lambdas
        self.first = select.sources[0]
        self.where = select.condition("WHERE")
        self.aggregates = [
            node
            for node in select.walk()
            if isinstance(node, Call) and node.select is select and uses.aggregates(node)
        ]
        self.uses = uses_in(select)
        self.name = local_name(self.first, "rec") if self.is_packed else element_name(self.first)
        self._respell()

    def is_position(self, keys: list[Key]) -> bool:
        """Say whether sort keys ask for the array's own order, or its reverse."""
        offsets = [use.node for use in self.uses if use.role == OFFSET]
        return bool(keys) and len(self.select.sources) == 1 and keys[0].value in offsets

    @lazy
    def _orders(self) -> list[list[Key]]:
        return [keys for keys in (self.select.order, *(c.order for c in self.aggregates)) if keys]

    @lazy
    def offsets(self) -> list[Node]:
        """The uses of an offset that the array's order does not answer."""
        answered = [keys[0].value for keys in self._orders if self.is_position(keys)]
        return [use.node for use in self.uses if use.role == OFFSET and use.node not in answered]

    @lazy
    def is_packed(self) -> bool:
        """Whether a row is a struct of several elements and offsets."""
        if len(self.select.sources) > 1:
            return True
        if all(self.where and self.where.holds(node) for node in self.offsets):
            return False
        moves = any(not self.is_position(keys) or keys[0].descending for keys in self._orders)
        return bool(self.where or moves or self.select.group)

    def _offset_variable(self, source: Source) -> str:
        offset = source.offset
        is_read = any(use.source is source and use.node in self.offsets for use in self.uses)
        is_paired = source is self.first and any(other.using for other in self.select.sources)
        if offset is None or not (is_read or is_paired):
            return ""
        is_default = offset_name(source) == "offset"
        return local_name(source, "pos") if is_default else f"{offset.query.span(offset.last)}"

    def _spelling(self, use: Use) -> str:
        """Write the first word of a name as the lambda around it must."""
        source = use.source
        text = self._offset_variable(source) if use.role == OFFSET else element_name(source)
        text += f".{use.head}" if use.role == FIELD else ""
        in_from = self.is_packed and self.select.clauses["FROM"].holds(use.node)
        return f"{self.name}.{text}" if self.is_packed and not in_from else text

    def _respell(self) -> None:
        for use in self.uses:
            if not use.sure:
                self._doubt(use.node, use.source, use.role)
            is_alias = use.role == ELEMENT and not self.is_packed and use.source.alias
            is_dropped = use.role == OFFSET and use.node not in self.offsets
            if use.role != OUTER and not is_alias and not is_dropped:
                self.lambdas.changes.append((use.head, self._spelling(use)))
        tags = [node for node in self.select.walk() if node.tag and not self.first.node.holds(node)]
        for tag in tags if not self.first.alias or self.is_packed else ():
            self._respell_tag(tag)

    def _respell_tag(self, tag: Node) -> None:
        """Jinja may write a field's name, where no alias could be put before it."""
        parent = tag.parent
        is_left = parent and parent.kind in uses.COMPARISONS and parent.left is tag
        if tag is self.where or (self.is_packed and tag in self.values):
            raise NoLambdaError
        if (tag in self.values or is_left) and not self.is_packed:
            self._doubt(tag, self.first, FIELD)
            name = Name(tag.query, tag.first, tag.last)
            self.lambdas.changes.append((name, f"{self.name}.{name}"))

    def _doubt(self, node: Node, source: Source, role: str) -> None:
        array = source.array or source.node
        meaning = f"a field of {array.text}" if role == FIELD else "a column of the outer query"
        doubt = f"{node.query.span(node.first).text} was taken for {meaning}."
        self.lambdas.doubts += [doubt] * (doubt not in self.lambdas.doubts)
        self.lambdas.untyped = array

    @lazy
    def values(self) -> list[Node]:
        return [field_value(item) for item in self.select.items]

    def text(self, node: Node) -> str:
        """Write a value so that equal texts are equal values."""
        use = next((use for use in self.uses if use.node is node.bare), None)
        if use and use.role == ELEMENT and not use.dotted and not self.is_packed:
            return self.name
        return f"{node}"

    def _source_rows(self, source: Source, total: bool) -> Rows:
        if source.array is None:
            text = self.lambdas.array(source.node, total, structs=True)
        else:
            text = or_empty(source.array) if total else f"{source.array}"
        return Rows(text, element_name(source), self._offset_variable(source))

    def _joined(self, sources: list[Source], total: bool) -> str:
        """Write every combination of some sources' elements, as structs."""
        source, *later = sources
        rows = self._source_rows(source, total)
        test = f"{source.on}" if source.on and source.on.words != ["TRUE"] else ""
        if source.using:
            position = local_name(source, "pos")
            test = f"{position} = {self._offset_variable(self.first)}"
            rows = rows._replace(offset=position).where(test)
        elif test and rows.offset and source.join != "LEFT":
            rest = self._joined(later, total=True) if later else f"array({self._record()})"
            return f"flatten({rows.values(f'if({test}, {rest}, {EMPTY})')})"
        elif rows.offset and source.join == "LEFT":
            raise NoLambdaError
        elif test:
            rows = rows.where(test)
        if source.join == "LEFT":
            rows = rows.having(f"if(size({rows.text}) > 0, {rows.text}, array(null))")
        if later:
            return f"flatten({rows.values(self._joined(later, total=True))})"
        return rows.values(self._record())

    def _record(self) -> str:
        sources = self.select.sources
        names = [name for s in sources for name in (element_name(s), self._offset_variable(s))]
        return named_struct((f"'{name}'", name) for name in names if name)

    def unfiltered(self, total: bool) -> Rows:
        if self.is_packed:
            return Rows(self._joined(self.select.sources, total), self.name)
        return self._source_rows(self.first, total)

    def rows(self, total: bool) -> Rows:
        """Give the rows after FROM and WHERE."""
        rows = self.unfiltered(total)
        return rows.where(with_blocks(self.where)) if self.where else rows
