"""Writes a SELECT over UNNEST as lambdas."""

from collections.abc import Callable
from functools import cached_property

from migrator.sql import uses
from migrator.sql.nodes import Call, Key, Node
from migrator.sql.rule import Change
from migrator.sql.rules.arrays.elements import element_name, local_name
from migrator.sql.rules.arrays.literals import named_struct
from migrator.sql.rules.arrays.names import (
    ELEMENT,
    FIELD,
    OFFSET,
    OUTER,
    Use,
    is_correlated,
    is_scalar,
    offset_name,
    uses_in,
)
from migrator.sql.rules.arrays.reductions import Reduction
from migrator.sql.rules.arrays.rows import (
    NoLambdaError,
    Rows,
    limited,
    sort_key,
    with_blocks,
)
from migrator.sql.rules.arrays.select_lists import row_struct
from migrator.sql.rules.arrays.shapes import is_never_null, or_empty
from migrator.sql.selects import Select, Source, branches, star_of
from migrator.sql.spans import Name

_SET_FUNCTIONS = {"UNION": "array_union", "INTERSECT": "array_intersect", "EXCEPT": "array_except"}


def reads_arrays(query: Node) -> bool:
    """Say whether a query's rows all come from UNNESTs."""
    return all(
        isinstance(select, Select)
        and select.placed
        and select.sources
        and all(
            s.array or (s.node.kind == "subquery" and reads_arrays(s.node)) for s in select.sources
        )
        for select in branches(query)
    )


class Lambdas:
    """One subquery's conversion: the changes inside it, and the guesses that they rest on."""

    def __init__(self) -> None:
        self.changes: list[Change] = []
        self.doubts: list[str] = []
        self.untyped: Node | None = None
        self.advice = ""

    def of(self, query: Node, total: bool = False) -> "Comprehension":
        while query.kind in ("subquery", "parentheses"):
            query = query.left
        if not isinstance(query, Select):
            raise NoLambdaError
        return Comprehension(query, self, total)

    def array(self, query: Node, total: bool = True, structs: bool = False) -> str:
        """Write a query's rows as an array. With `total` it is never NULL."""
        if any(query.tree.args.get(key) for key in ("order", "limit")) and query.kind != "select":
            raise NoLambdaError
        if query.kind in ("subquery", "parentheses"):
            return self.array(query.left, total, structs)
        if query.kind != "union":
            return self.of(query, total).array(structs)
        words = query.operator.words
        function = "concat" if words[1] == "ALL" else _SET_FUNCTIONS[words[0]]
        if len(words) > 2:
            raise NoLambdaError
        sides = (self.array(side, structs=structs) for side in query.operands)
        return f"{function}({', '.join(sides)})"


class Comprehension:
    def __init__(self, select: Select, lambdas: Lambdas, total: bool) -> None:
        self.select = select
        self.lambdas = lambdas
        self.first = select.sources[0]
        self.where = select.condition("WHERE")
        self.aggregates = [
            node
            for node in select.walk()
            if isinstance(node, Call) and node.select is select and uses.aggregates(node)
        ]
        self.total = total
        self.uses = uses_in(select)
        self._check()
        self.name = local_name(self.first, "rec") if self._is_packed else element_name(self.first)
        self._respell()

    def _check(self) -> None:
        select = self.select
        if select.tree.args.get("with_") or {"QUALIFY", "WINDOW"} & select.clauses.keys():
            raise NoLambdaError
        if len(select.group) > 1 or any(
            s.using or s.join in ("RIGHT", "FULL") for s in select.sources
        ):
            raise NoLambdaError
        for node in select.walk():
            if node is not select and not self.first.node.holds(node):
                if node.kind == "window" or (node.kind == "select" and not reads_arrays(node)):
                    raise NoLambdaError
        inner = [n for n in self.first.node.walk() if n.kind == "select" and not reads_arrays(n)]
        if inner and not is_correlated(select):
            raise NoLambdaError  # A subquery is safer in FROM than in a lambda's array.
        if any(select.first < hole <= select.last for hole in select.query.unplaced):
            raise NoLambdaError

    # Names

    def _is_position(self, keys: list[Key]) -> bool:
        """Say whether sort keys ask for the array's own order, or its reverse."""
        offsets = [use.node for use in self.uses if use.role == OFFSET]
        return bool(keys) and len(self.select.sources) == 1 and keys[0].value in offsets

    @cached_property
    def _orders(self) -> list[list[Key]]:
        return [keys for keys in (self.select.order, *(c.order for c in self.aggregates)) if keys]

    @cached_property
    def _offsets(self) -> list[Node]:
        """The uses of an offset that the array's order does not answer."""
        answered = [keys[0].value for keys in self._orders if self._is_position(keys)]
        return [use.node for use in self.uses if use.role == OFFSET and use.node not in answered]

    @cached_property
    def _is_packed(self) -> bool:
        """Whether a row is a struct of several elements and offsets."""
        if len(self.select.sources) > 1:
            return True
        if all(self.where and self.where.holds(node) for node in self._offsets):
            return False
        moves = any(not self._is_position(keys) or keys[0].descending for keys in self._orders)
        return bool(self.where or moves or self.select.group)

    def _offset_variable(self, source: Source) -> str:
        offset = source.offset
        if offset is None or not any(
            u.source is source and u.node in self._offsets for u in self.uses
        ):
            return ""
        is_default = offset_name(source) == "offset"
        return local_name(source, "pos") if is_default else f"{offset.query.span(offset.last)}"

    def _spelling(self, use: Use) -> str:
        """Write the first word of a name as the lambda around it must."""
        source = use.source
        text = self._offset_variable(source) if use.role == OFFSET else element_name(source)
        text += f".{use.head}" if use.role == FIELD else ""
        in_from = self._is_packed and self.select.clauses["FROM"].holds(use.node)
        return f"{self.name}.{text}" if self._is_packed and not in_from else text

    def _respell(self) -> None:
        for use in self.uses:
            if not use.sure:
                self._doubt(use.node, use.source, use.role)
            is_alias = use.role == ELEMENT and not self._is_packed and use.source.alias
            is_dropped = use.role == OFFSET and use.node not in self._offsets
            if use.role != OUTER and not is_alias and not is_dropped:
                self.lambdas.changes.append((use.head, self._spelling(use)))
        tags = [node for node in self.select.walk() if node.tag and not self.first.node.holds(node)]
        for tag in tags if not self.first.alias or self._is_packed else ():
            self._respell_tag(tag)

    def _respell_tag(self, tag: Node) -> None:
        """Jinja may write a field's name, where no alias could be put before it."""
        parent = tag.parent
        is_left = parent and parent.kind in uses.COMPARISONS and parent.left is tag
        if tag is self.where or (self._is_packed and tag in self._values):
            raise NoLambdaError
        if (tag in self._values or is_left) and not self._is_packed:
            self._doubt(tag, self.first, FIELD)
            name = Name(tag.query, tag.first, tag.last)
            self.lambdas.changes.append((name, f"{self.name}.{name}"))

    def _doubt(self, node: Node, source: Source, role: str) -> None:
        array = source.array or source.node
        meaning = f"a field of {array.text}" if role == FIELD else "a column of the outer query"
        doubt = f"{node.query.span(node.first).text} was taken for {meaning}."
        self.lambdas.doubts += [doubt] * (doubt not in self.lambdas.doubts)
        self.lambdas.untyped = array

    @cached_property
    def _values(self) -> list[Node]:
        return [item.left if item.kind == "alias" else item for item in self.select.items]

    def text(self, node: Node) -> str:
        """Write a value so that equal texts are equal values."""
        use = next((use for use in self.uses if use.node is node.bare), None)
        if use and use.role == ELEMENT and not use.dotted and not self._is_packed:
            return self.name
        return f"{node}"

    # Rows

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
        if source.on and source.on.words != ["TRUE"]:
            if rows.offset:
                raise NoLambdaError
            rows = rows.where(f"{source.on}")
        if source.join == "LEFT":
            if rows.offset:
                raise NoLambdaError
            rows = rows.having(f"if(size({rows.text}) > 0, {rows.text}, array(null))")
        if later:
            return f"flatten({rows.values(self._joined(later, total=True))})"
        names = [
            n for s in self.select.sources for n in (element_name(s), self._offset_variable(s))
        ]
        return rows.values(named_struct((f"'{name}'", name) for name in names if name))

    def unfiltered(self, total: bool) -> Rows:
        if self._is_packed:
            return Rows(self._joined(self.select.sources, total), self.name)
        return self._source_rows(self.first, total)

    def rows(self, total: bool) -> Rows:
        """Give the rows after FROM and WHERE."""
        rows = self.unfiltered(total)
        return rows.where(with_blocks(self.where)) if self.where else rows

    def in_order(self, rows: Rows, keys: list[Key], value: Node | None, text: str) -> str:
        """Write one value of each row, in the order of some keys."""
        if not keys:
            return rows.values(text)
        if self._is_position(keys):
            return f"reverse({rows.values(text)})" if keys[0].descending else rows.values(text)
        nodes = [self._meaning(key.value) for key in keys]
        variable = local_name(self.first, "tie")
        sort_keys = [
            sort_key(key, self._key_text(node), not is_never_null(node, self.first, self.where))
            for key, node in zip(keys, nodes, strict=True)
        ]
        if value is not None and nodes[0].bare.words == value.bare.words:
            values = Rows(rows.values(text), sort_keys[0].text)
            return values.sorted_by(sort_keys[:1], variable).text
        return rows.sorted_by(sort_keys, variable).values(text)

    def _meaning(self, key: Node) -> Node:
        """Give the select item that an ordinal or alias stands for, or else the key itself."""
        if key.integer is not None:
            return self._values[key.integer - 1]
        reference = key.query.scope.reference(key) if key.kind == "column" else None
        if reference and reference.item and not reference.fields:
            return reference.item.left
        for node in key.walk():
            if node.kind == "column" and (found := key.query.scope.reference(node)) and found.item:
                name = Name(key.query, node.first, node.first)
                self.lambdas.changes.append((name, f"({found.item.left})"))
        return key

    # Groups

    @cached_property
    def _group_key(self) -> Node | None:
        group = self.select.group
        if group and (group[0].kind == "all" or group[0].call("ROLLUP", "CUBE", "GROUPING_SETS")):
            raise NoLambdaError
        return self._meaning(group[0]) if group else None

    def _key_text(self, node: Node) -> str:
        key = self._group_key
        return local_name(self.first, "grp") if key and node.words == key.words else self.text(node)

    def _groups(self, key: Node) -> Rows:
        """Give one row for each group, which is its key, and write the aggregates for it."""
        name = local_name(self.first, "grp")
        having = self.select.condition("HAVING")
        readers = [*self._values, *(k.value for k in self.select.order), *filter(None, [having])]
        for node in (
            node for reader in readers if reader.words != key.words for node in reader.walk()
        ):
            if node.words == key.words and not any(call.holds(node) for call in self.aggregates):
                raise NoLambdaError
        self._reduce(lambda total: self.rows(total).where(f"{key} <=> {name}"))
        groups = Rows(f"array_distinct({self.rows(self.total).values(self.text(key))})", name)
        return groups.where(f"{self._meaning(having)}") if having else groups

    def _reduce(self, rows: Callable[[bool], Rows]) -> None:
        for call in self.aggregates:
            self.lambdas.changes.append((call, Reduction(call, self, rows).text()))

    # Results

    @property
    def is_one_row(self) -> bool:
        return bool(self.aggregates) and not self.select.group

    def _row(self, structs: bool = False) -> tuple[Node | None, str]:
        """Give what is selected: its node if it is one value, and its text."""
        select = self.select
        is_struct = "STRUCT" in select.modifiers or (structs and "VALUE" not in select.modifiers)
        if len(select.items) == 1 and (star := star_of(select.items[0])):
            is_whole = star.last == star.head.last and not self._is_packed and not self.first.offset
            if is_whole and len(star.head.words) <= 3 and is_struct != is_scalar_source(self.first):
                return None, self.name
        if is_struct:
            text, changes = row_struct(select, self._key_text, self._star_prefix)
            self.lambdas.changes += changes
            return None, text
        if len(select.items) != 1 or star_of(select.items[0]):
            raise NoLambdaError
        value = self._values[0]
        text = self._key_text(value)
        return value, with_blocks(value) if value is select.items[
            0
        ] and text == f"{value}" else text

    def _star_prefix(self, star: Call) -> str:
        if self._is_packed or self.first.offset or len(star.head.words) > 3:
            raise NoLambdaError
        return f"{self.name}."

    def one_row(self, structs: bool = False) -> str:
        """Write the value of a SELECT that aggregates all its rows."""
        if self.select.condition("HAVING") or (self.select.limit and not self.select.limit.integer):
            raise NoLambdaError
        self._reduce(self.rows)
        return self._row(structs)[1]

    def array(self, structs: bool = False, limit: bool = True) -> str:
        if self.is_one_row:
            return f"array({self.one_row(structs)})"
        key = self._group_key
        rows = self._groups(key) if key else self.rows(self.total)
        text = self.in_order(rows, self.select.order, *self._row(structs))
        text = f"array_distinct({text})" if "DISTINCT" in self.select.modifiers else text
        return limited(text, self.select.limit) if limit else text

    def scalar(self) -> str:
        if self.is_one_row:
            return self.one_row()
        select, limit = self.select, self.select.limit
        takes_first = limit is None or bool(limit.integer)
        value = self._values[0] if "STRUCT" not in select.modifiers else None
        use = next((use for use in self.uses if use.node is value), None)
        is_path = use and use.role in (ELEMENT, FIELD) and not (self._is_packed or select.group)
        if not (use and is_path and takes_first) or self._offsets[:1] and not self.where:
            return f"{self.array(limit=not takes_first)}[0]"
        if any(key.value.words == use.node.words for key in select.order[:1]):
            return f"{self.array(limit=False)}[0]"
        # A path is read from the first row, which is shorter than mapping every row to it.
        first = f"{self.in_order(self.rows(False), select.order, None, self.name)}[0]"
        self.lambdas.changes = [c for c in self.lambdas.changes if not _respells(c, use.node)]
        if use.role == FIELD:
            return f"{first}.{use.node}"
        return (
            f"{first}.{select.query.span(use.node.first + 2, use.node.last)}"
            if use.dotted
            else first
        )


def is_scalar_source(source: Source) -> bool:
    return bool(source.array) and is_scalar(source)


def _respells(change: Change, node: Node) -> bool:
    return not isinstance(change, str) and change[0].first == node.first
