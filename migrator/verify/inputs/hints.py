"""What the SQL says about the values that a column should have, gathered by column name."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from sqlglot import exp

from migrator.sql import uses
from migrator.sql.calls import Call
from migrator.sql.nodes import Node

_PASSES_ON = """LOWER UPPER TRIM CAST SAFE_CAST COALESCE IFNULL NULLIF DATE TIMESTAMP DATETIME
    MAX MIN ANY_VALUE FIRST_VALUE LAST_VALUE""".split()
_MOST_RENAMED = 3  # The most columns in an expression whose name still speaks for each of them.


class Hint(NamedTuple):
    # "value", "above", "below", "other": how it is compared with the text.
    # "like", "regex", "part": text that it matches or holds.
    # "cast", "format", "json", "epoch": what it is read as. "order": rows are put in its order.
    use: str
    text: str


class Hints:
    def __init__(self) -> None:
        self._hints: dict[str, dict[Hint, None]] = defaultdict(dict)
        self._renamed: dict[str, dict[str, None]] = defaultdict(dict)
        self._joined: dict[str, dict[str, None]] = defaultdict(dict)

    def learn(self, column: Node) -> None:
        name, node = column.name.lower(), column
        while parent := node.parent:
            self._hints[name].update(dict.fromkeys(_hints(node, parent)))
            if parent.kind == "=" and (
                other := _through(parent.right if node is parent.left else parent.left)
            ):
                self.join(name, other.name.lower())
            if parent.kind != "parentheses" and not parent.call(*_PASSES_ON):
                break
            node = parent
        self._learn_name(name, column)
        if _tells_rows_apart(column):
            self._hints[name][Hint("order", "")] = None

    def add(self, other: "Hints") -> None:
        for name, hints in other._hints.items():
            self._hints[name].update(hints)
        for mine, theirs in ((self._renamed, other._renamed), (self._joined, other._joined)):
            for name, names in theirs.items():
                mine[name].update(names)

    def join(self, name: str, other: str) -> None:
        self._joined[name][other] = self._joined[other][name] = None

    def names_of(self, name: str) -> list[str]:
        """Give a column's name, and those that it takes on further down."""
        return _reach([name.lower()], self._renamed)

    def of(self, name: str) -> list[Hint]:
        found = (hint for later in self.names_of(name) for hint in self._hints[later])
        return list(dict.fromkeys(found))

    def partners(self, name: str) -> list[str]:
        """Name the columns that it is joined to, under any of their names."""
        joined = [other for n in self.names_of(name) for other in self._joined[n]]
        group = set(_reach(joined, self._joined))
        earlier = [n for n, later in list(self._renamed.items()) if not group.isdisjoint(later)]
        return sorted({*group, *earlier})

    def _learn_name(self, name: str, node: Node) -> None:
        item: Node | None = node
        while item and item.kind not in ("alias", "select", "case", *uses.COMPARISONS):
            item = item.parent
        if item and item.kind == "alias":
            columns = {inner.name for inner in item.walk() if inner.kind == "column"}
            if len(columns) <= _MOST_RENAMED:
                self._renamed[name][item.name.lower()] = None


def _reach(names: list[str], edges: dict[str, dict[str, None]]) -> list[str]:
    found = list(dict.fromkeys(names))
    for name in found:
        found += [other for other in edges.get(name, ()) if other not in found]
    return found


def _tells_rows_apart(column: Node) -> bool:
    """Say whether it orders an aggregate's input, or a window that gives no ranks."""
    order = column.tree.find_ancestor(exp.Order, exp.Select)
    if not isinstance(order, exp.Order) or (
        column.tree.arg_key == "this" and column.tree.parent is order
    ):
        return False
    owner = order.find_ancestor(exp.Window, exp.Anonymous, exp.Select)
    if owner is None or isinstance(owner, exp.Select):
        return False
    return not re.match(r"(?i)\w*rank|cume_dist", column.query.node(owner).text)


def _through(node: Node) -> Node | None:
    """Give the column that an expression passes on."""
    while (call := node.bare.call(*_PASSES_ON)) and call.args:
        node = call.args[0]
    return node.bare if node.bare.kind == "column" else None


def _hints(node: Node, parent: Node) -> Iterator[Hint]:
    others = [other for other in parent.operands if other is not node]
    if parent.kind in uses.COMPARISONS or parent.call("NULLIF"):
        yield from (Hint(_relation(node, parent), text) for text in _literals(others))
    elif parent.kind == "tuple" and parent.parent and parent.parent.kind == "IN":
        yield from (Hint("value", text) for text in _literals([parent.parent.right]))
    elif parent.kind == "LIKE":
        yield from (Hint("like", text) for text in _literals(others))
    elif parent.kind == "case" and node is parent.left and parent.words[1] != "WHEN":
        yield from (Hint("value", text) for text in _literals(others[:-1:2]))
    elif isinstance(parent, Call):
        yield from _call_hints(parent, [o.string for o in others if o.string is not None])


def _relation(node: Node, parent: Node) -> str:
    """Say how a value must stand to a literal for a comparison to hold."""
    if isinstance(parent, Call) or parent.kind in ("<>", "!=") or "NOT" in parent.operator.words:
        return "other"
    if parent.kind in ("<", ">"):
        return "above" if (parent.kind == ">") == (node is parent.left) else "below"
    return "value"


def _call_hints(call: Call, texts: list[str]) -> Iterator[Hint]:
    function = call.function
    if function in ("CAST", "SAFE_CAST", "DATE", "DATETIME", "TIMESTAMP"):
        if call.type.kind not in (None, "STRING"):
            yield Hint("cast", call.type.kind or "")
    elif "JSON" in function and not function.startswith(("TO_", "JSON_OBJECT", "JSON_ARRAY")):
        is_list = function.endswith("_ARRAY")
        yield from (
            Hint("json", path + "[0]" * is_list)
            for path in texts[:1] or ["$[0]" if is_list else "$.a"]
        )
    elif epoch := re.fullmatch(r"TIMESTAMP_(SECONDS|MILLIS|MICROS)", function):
        yield Hint("epoch", epoch[1])
    elif function.startswith(("PARSE_", "REGEXP_")):
        yield from (Hint("format" if "PARSE_" in function else "regex", text) for text in texts[:1])
    elif not function.startswith(("FORMAT", "CONCAT", "STRING_AGG", "IF", "COALESCE")):
        yield from (Hint("part", text) for text in texts[:1] or [","] * (function == "SPLIT"))


def _literals(nodes: list[Node]) -> Iterator[str]:
    for node in nodes:
        if node.kind == "string" and node.string is not None:
            yield node.string
        elif node.kind == "number" or (node.kind == "negative" and node.left.kind == "number"):
            yield node.text.replace(" ", "")
        elif node.kind in ("tuple", "parentheses") or (isinstance(node, Call) and _wraps(node)):
            yield from _literals(node.operands)


def _wraps(call: Call) -> bool:
    return (
        call.function in (*_PASSES_ON, "UNNEST")
        or call.function.endswith("_LITERAL")
        or call.text[0] == "["
    )
