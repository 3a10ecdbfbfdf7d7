"""Function calls as the rules see them, and the constructs that read like one."""

from typing import TYPE_CHECKING, NamedTuple

from sqlglot import exp

from migrator.lazy import lazy
from migrator.sql.nodes import Node
from migrator.sql.spans import Gap, Span
from migrator.sql.tokens import CLOCKS, TYPED_LITERALS, is_hole
from migrator.sql.type_names import read_type, type_at
from migrator.sql.types import UNKNOWN, Type
from migrator.template.variants import HOLE

if TYPE_CHECKING:
    from migrator.sql.query import Query

_WRAPPERS = (exp.Limit, exp.Order, exp.HavingMax)


class Key(NamedTuple):
    """One key of an ORDER BY."""

    value: Node
    descending: bool
    nulls_first: bool
    span: Span  # With its ASC, DESC and NULLS words.


def order_keys(query: "Query", order: exp.Expr | None) -> list[Key]:
    keys, words = [], query.tokens.words
    for ordered in order.expressions if order else ():
        value = query.node(ordered.this)
        last = value.last + (words[value.last + 1] in ("ASC", "DESC"))
        descending = last > value.last and words[last] == "DESC"
        nulls_first = words[last + 2] == "FIRST" if words[last + 1] == "NULLS" else not descending
        last += 2 * (words[last + 1] == "NULLS")
        keys.append(Key(value, descending, nulls_first, Span(query, value.first, last)))
    return keys


class Call(Node):
    """A function call, or a construct that reads like one. Its span leaves out any OVER.

    `function` is the dotted name in upper case, less `SAFE.`. The constructs, with their `args`:
    CAST and SAFE_CAST (value, any format, any zone), EXTRACT (part, value, any zone), INTERVAL
    (amount, unit; none if one tag gives both), DATE_LITERAL and the like (text), ARRAY_LITERAL,
    ARRAY and EXISTS (query), STRUCT, UNNEST, STAR (any replacements, as one tuple), PIVOT and
    UNPIVOT (before FOR, after FOR, after IN), GROUPING_SETS, SYSTEM_TIME (value).
    """

    def __init__(self, query: "Query", tree: exp.Expr) -> None:
        self.query = query
        self.tree = tree
        self.first, self.last = tree.meta["start"], tree.meta["end"]
        self.placed = self.first >= 0
        self.kind = "call"

    @lazy
    def head(self) -> Span:
        """The name, with any `SAFE.`."""
        words, last = self.query.tokens.words, self.first
        while words[last + 1] == "." and last + 2 <= self.last:
            last += 2
        return Span(self.query, self.first, last)

    @property
    def safe(self) -> bool:
        return self.query.tokens.words[self.first : self.first + 2] == ["SAFE", "."]

    @property
    def function(self) -> str:
        name = self._function
        if HOLE in name and is_hole(name):
            return (self.query.rendering(self.head) or name).upper()
        return name

    @lazy
    def _function(self) -> str:
        words = self.query.tokens.words
        name, after = words[self.first], words[self.first + 1]
        if after == ".":
            name = "".join(self.head.words[2 * self.safe :])
        if name[-1:] == "*":
            return "STAR"
        if name == "[" or (name == "ARRAY" and words[self.last] == "]"):
            return "ARRAY_LITERAL"
        if after in ("(", ".") or name in CLOCKS:
            return name
        if name in TYPED_LITERALS or name == "RANGE":
            return f"{name}_LITERAL"
        return {"GROUPING": "GROUPING_SETS", "FOR": "SYSTEM_TIME"}.get(name, name)

    @lazy
    def _modifiers(self) -> tuple[list[exp.Expr], dict[type[exp.Expr], exp.Expr]]:
        trees = list(self.tree.expressions)
        found: dict[type[exp.Expr], exp.Expr] = {}
        while trees and isinstance(trees[-1], _WRAPPERS):
            found[type(trees[-1])] = trees[-1]
            trees[-1] = trees[-1].this
        return trees, found

    @lazy
    def operands(self) -> list[Node]:
        return [self.query.node(tree) for tree in self._modifiers[0]]

    @lazy
    def args(self) -> list[Node]:
        """The positional arguments."""
        words = self.query.tokens.words
        return [node for node in self.operands if words[node.first - 1] != "=>"]

    @property
    def named(self) -> dict[str, Node]:
        """The `name => value` arguments, by their names in upper case."""
        words = self.query.tokens.words
        return {words[n.first - 2]: n for n in self.operands if words[n.first - 1] == "=>"}

    @property
    def inside(self) -> Span:
        """All between its brackets, Jinja blocks at the edges included."""
        tokens = self.query.tokens
        opening = tokens.partner[self.last]
        return Gap(self.query, tokens.ends[opening], tokens.starts[self.last])

    @property
    def spread(self) -> bool:
        """Whether Jinja decides how many arguments it has, so that `args` shows only some."""
        return self.last in self.query.tokens.partner and self.query.is_list(self.inside)

    def _modifier(self, *wanted: str) -> int | None:
        tokens = self.query.tokens
        opening = tokens.partner.get(self.last)
        if opening is None or (self.operands and self.operands[0].kind in ("select", "union")):
            return None
        found = (i for i in tokens.level(opening + 1) if tokens.words[i] in wanted)
        return next((i for i in found if tokens.words[i + 1] != "FROM"), None)

    @property
    def distinct(self) -> bool:
        return self._modifier("DISTINCT") is not None

    @property
    def nulls(self) -> Span | None:
        """Its `IGNORE NULLS` or `RESPECT NULLS`."""
        index = self._modifier("IGNORE", "RESPECT")
        return None if index is None else Span(self.query, index, index + 1)

    @property
    def order(self) -> list[Key]:
        return order_keys(self.query, self._modifiers[1].get(exp.Order))

    @property
    def limit(self) -> Node | None:
        limit = self._modifiers[1].get(exp.Limit)
        return None if limit is None else self.query.node(limit.expression)

    @property
    def having(self) -> tuple[str, Node] | None:
        """Its `HAVING MAX x` or `HAVING MIN x`."""
        having = self._modifiers[1].get(exp.HavingMax)
        if having is None:
            return None
        return "MAX" if having.args["max"] else "MIN", self.query.node(having.expression)

    @property
    def plain(self) -> bool:
        """Whether it has positional arguments and nothing else."""
        extras = self._modifiers[1] or len(self.args) < len(self.operands)
        return not extras and self._modifier("DISTINCT", "IGNORE", "RESPECT") is None

    @property
    def whole(self) -> Node:
        """It with its OVER clause."""
        parent = self.tree.parent
        windowed = isinstance(parent, exp.Window) and parent.this is self.tree
        return self.query.node(parent) if parent and windowed else self

    @property
    def over(self) -> Span | None:
        """Its `OVER (..)` or `OVER name`."""
        whole = self.whole
        return None if whole is self else Span(self.query, self.last + 1, whole.last)

    @lazy
    def type_name(self) -> Span | None:
        """The type written in a cast, or in `ARRAY<..>[..]` or `STRUCT<..>(..)`."""
        tokens = self.query.tokens
        if self.function in ("CAST", "SAFE_CAST"):
            first = (tokens.find(("AS",), self.first + 2) or 0) + 1
            return Span(
                self.query, first, self.args[1].first - 2 if self.args[1:] else self.last - 1
            )
        if tokens.words[self.first + 1] == "<":
            return Span(self.query, self.first, tokens.partner.get(self.last, self.last) - 1)
        return None

    @property
    def written_type(self) -> Type:
        """What `type_name` stands for, even where a tag gives it."""
        span = self.type_name
        if span is None:
            return UNKNOWN
        if span.first == span.last and is_hole(self.query.tokens.words[span.first]):
            return read_type(self.query.rendering(span) or "")
        return self._spelled_type

    @lazy
    def _spelled_type(self) -> Type:
        return type_at(self.query.tokens, self.type_name.first)[0] if self.type_name else UNKNOWN
