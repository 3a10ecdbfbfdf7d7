"""Writes a SELECT over UNNEST as lambdas."""

from collections.abc import Callable

from migrator.lazy import lazy
from migrator.sql.calls import Call, Key, order_keys
from migrator.sql.nodes import Node
from migrator.sql.rule import Change
from migrator.sql.rules.arrays.literals import field_value
from migrator.sql.rules.arrays.names import (
    ELEMENT,
    FIELD,
    Use,
    element_name,
    is_scalar,
    local_name,
)
from migrator.sql.rules.arrays.reductions import Reduction
from migrator.sql.rules.arrays.row_source import RowSource
from migrator.sql.rules.arrays.rows import (
    NoLambdaError,
    Rows,
    limited,
    sort_key,
    sorted_values,
    with_blocks,
)
from migrator.sql.rules.arrays.select_lists import list_span, row_struct
from migrator.sql.rules.arrays.shapes import inner, is_never_null, is_same
from migrator.sql.selects import Select, star_of
from migrator.sql.spans import Name

_SET_FUNCTIONS = {"UNION": "array_union", "INTERSECT": "array_intersect", "EXCEPT": "array_except"}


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
        if not isinstance(query, Select) or not query.sources:
            raise NoLambdaError
        return Comprehension(query, self, total)

    def array(self, query: Node, total: bool = True, structs: bool = False) -> str:
        """Write a query's rows as an array. With `total` it is never NULL."""
        if isinstance(query, Select) and query.sources:
            return self.of(query, total).array(structs)
        if isinstance(query, Select):
            if structs or query.modifiers or query.clauses.keys() != {"SELECT"}:
                raise NoLambdaError
            return f"array({field_value(query.items[0])})"
        clauses = query.tree.args
        keys = order_keys(query.query, clauses.get("order"))
        sorts_structs = keys and (structs or query.type.may("STRUCT"))
        if clauses.get("with_") or clauses.get("limit") or sorts_structs:
            raise NoLambdaError
        if query.kind == "union":
            text = self._combined(query, structs)
        else:
            text = self.array(query.left, total, structs)
        return sorted_values(text, sort_key(keys[0], "", nullable=True)) if keys else text

    def _combined(self, union: Node, structs: bool) -> str:
        operator, quantifier, *by_name = union.operator.words
        if by_name:
            raise NoLambdaError
        function = "concat" if quantifier == "ALL" else _SET_FUNCTIONS[operator]
        sides = (self.array(side, structs=structs) for side in union.operands)
        return f"{function}({', '.join(sides)})"


class Comprehension(RowSource):
    """Groups, sorts and selects from the rows. With `total`, no rows give an array and not NULL."""

    def __init__(self, select: Select, lambdas: Lambdas, total: bool) -> None:
        super().__init__(select, lambdas)
        self.total = total

    def in_order(self, rows: Rows, keys: list[Key], value: Node | None, text: str) -> str:
        """Write one value of each row, in the order of some keys."""
        if not keys:
            return rows.values(text)
        if self.is_position(keys):
            return f"reverse({rows.values(text)})" if keys[0].descending else rows.values(text)
        nodes = [self._meaning(key.value) for key in keys]
        variable = local_name(self.first, "tie")
        sort_keys = [
            sort_key(key, self._key_text(node), self._may_be_null(node))
            for key, node in zip(keys, nodes, strict=True)
        ]
        if value is not None and is_same(nodes[0], value):
            values = Rows(rows.values(text), sort_keys[0].text)
            return values.sorted_by(sort_keys[:1], variable).text
        return rows.sorted_by(sort_keys, variable).values(text)

    def _may_be_null(self, key: Node) -> bool:
        is_offset = key in self.offsets and not any(s.join == "LEFT" for s in self.select.sources)
        return not is_offset and not is_never_null(key, self.first, self.where)

    def _meaning(self, key: Node) -> Node:
        """Give the select item that an ordinal or alias stands for, or else the key itself."""
        if key.integer is not None:
            return self.values[key.integer - 1]
        reference = key.query.scope.reference(key) if key.kind == "column" else None
        if reference and reference.item and not reference.fields:
            return reference.item.left
        for node in key.walk():
            if node.kind == "column" and (found := key.query.scope.reference(node)) and found.item:
                name = Name(key.query, node.first, node.first)
                self.lambdas.changes.append((name, f"({found.item.left})"))
        return key

    @lazy
    def _group_key(self) -> Node | None:
        group = self.select.group
        if group and (group[0].kind == "all" or group[0].call("ROLLUP", "CUBE", "GROUPING_SETS")):
            raise NoLambdaError
        return self._meaning(group[0]) if group else None

    def _key_text(self, node: Node) -> str:
        if star_of(node):  # What ORDER BY 1 stands for.
            if self.is_packed or not is_scalar(self.first):
                raise NoLambdaError
            return self.name
        key = self._group_key
        return local_name(self.first, "grp") if key and is_same(node, key) else self.text(node)

    def _groups(self, key: Node) -> Rows:
        """Give one row for each group, which is its key, and write the aggregates for it."""
        name = local_name(self.first, "grp")
        having = self.select.condition("HAVING")
        readers = [*self.values, *(k.value for k in self.select.order), *filter(None, [having])]
        for node in (n for reader in readers if not is_same(reader, key) for n in reader.walk()):
            if is_same(node, key) and not any(call.holds(node) for call in self.aggregates):
                self._forget(node)
                self.lambdas.changes.append((inner(node), name))
        self._reduce(lambda total: self.rows(total).where(f"{key} <=> {name}"))
        groups = Rows(f"array_distinct({self.rows(self.total).values(self.text(key))})", name)
        return groups.where(f"{self._meaning(having)}") if having else groups

    def _forget(self, node: Node) -> None:
        """Withdraw the respellings in a node that is written another way."""
        changes = self.lambdas.changes
        changes[:] = [c for c in changes if isinstance(c, str) or not node.holds(c[0])]

    def _reduce(self, rows: Callable[[bool], Rows]) -> None:
        for call in self.aggregates:
            self.lambdas.changes.append((inner(call), Reduction(call, self, rows).operand()))

    @property
    def is_one_row(self) -> bool:
        return bool(self.aggregates) and not self.select.group

    def _row(self, structs: bool = False) -> tuple[Node | None, str]:
        """Give what is selected: its node if it is one value, and its text."""
        select = self.select
        is_struct = "STRUCT" in select.modifiers or (structs and "VALUE" not in select.modifiers)
        if len(select.items) == 1 and (star := star_of(select.items[0])):
            is_whole = star.last == star.head.last and not self.is_packed and not self.first.offset
            is_plain = bool(self.first.array) and is_scalar(self.first)
            if is_whole and len(star.head.words) <= 3 and is_struct != is_plain:
                return None, self.name
        if is_struct:
            text, changes = row_struct(select, self._key_text, self._star_prefix)
            self.lambdas.changes += changes
            return None, text
        if len(select.items) != 1 or star_of(select.items[0]):
            raise NoLambdaError
        value = self.values[0]
        text = self._key_text(value)
        is_as_written = value is select.items[0] and text == f"{value}"
        return value, with_blocks(value) if is_as_written else text

    def _star_prefix(self, star: Call) -> str:
        path = [word.strip("`").lower() for word in star.head.words[:-2:2]]
        source = next((s for s in self.select.sources if [s.name] == path[:1]), None)
        if source and len(path) == 1:
            return f"{self.name}." * self.is_packed + f"{element_name(source)}."
        if path or self.is_packed or self.first.offset:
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
        limit = self.select.limit
        if limit and not limit.integer:
            return f"{self.array()}[0]"
        path = self._selected_path()
        if path is None:
            return f"{self.array(limit=False)}[0]"
        first = f"{self.in_order(self.rows(False), self.select.order, None, self.name)}[0]"
        self._forget(path.node)
        if path.role == FIELD:
            return f"{first}.{path.node}"
        fields = self.select.query.span(path.node.first + 2, path.node.last)
        return f"{first}.{fields}" if path.dotted else first

    def _selected_path(self) -> Use | None:
        """Give the selected name if it can be read from the first row, with no transform."""
        select, value = self.select, self.values[0]
        if self.is_packed or select.group or "STRUCT" in select.modifiers:
            return None
        if any(is_same(key.value, value) for key in select.order[:1]):
            return None
        if any(tag.kind == "block" for tag in list_span(select).tags):
            return None
        return next((u for u in self.uses if u.node is value and u.role in (ELEMENT, FIELD)), None)
