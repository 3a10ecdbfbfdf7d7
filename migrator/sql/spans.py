"""Runs of tokens, and which run each node of sqlglot's tree covers."""

from typing import TYPE_CHECKING

from sqlglot import exp

from migrator.changes.patch import keep
from migrator.sql.tokens import SET_OPERATORS, Tokens
from migrator.template.tags import Tag

if TYPE_CHECKING:
    from migrator.sql.query import Query

_QUERY_ENDS = SET_OPERATORS | {";"}
_BRACKETED = (exp.Paren, exp.Tuple, exp.Subquery)


class Span:
    """A run of tokens. In an f-string it stands for its source text, with its own rewrites."""

    def __init__(self, query: "Query", first: int, last: int) -> None:
        self.query = query
        self._first = first
        self._last = last

    @property
    def first(self) -> int:
        return self._first

    @property
    def last(self) -> int:
        return self._last

    @property
    def start(self) -> int:
        return self.query.tokens.starts[self.first]

    @property
    def end(self) -> int:
        return self.query.tokens.ends[self.last]

    @property
    def text(self) -> str:
        """The source as it stands, Jinja and comments included."""
        return self.query.source[self.start : self.end]

    @property
    def words(self) -> list[str]:
        return self.query.tokens.words[self.first : self.last + 1]

    @property
    def tags(self) -> list[Tag]:
        return self.query.variant.tags(self.start, self.end)

    def to(self, other: "Span") -> "Span":
        return Span(self.query, self.first, other.last)

    def holds(self, other: "Span") -> bool:
        return self.first <= other.first and other.last <= self.last

    def __str__(self) -> str:
        return keep(self.start, self.end)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.text[:60]!r}>"


class Gap(Span):
    """Text that is not a run of tokens: a comment, or a piece of a literal."""

    def __init__(self, query: "Query", start: int, end: int) -> None:
        inside = query.tokens.between(start, end)
        super().__init__(query, inside.start, inside.stop - 1)
        self._start = start
        self._end = end

    @property
    def start(self) -> int:
        return self._start

    @property
    def end(self) -> int:
        return self._end


class Name(Span):
    """A name to respell. Whatever else rules make of the same tokens goes around it."""


def first_token(tree: exp.Expr, tokens: Tokens) -> int:
    """Find where a node begins. Negative for one that a fragment's frame made up."""
    outer = []
    while not isinstance(tree, (exp.Literal, exp.Identifier, exp.Anonymous)):
        outer.append(tree)
        tree = _leftmost(tree)
    index = int(tree.meta.get("start", -1))
    for node in reversed(outer):
        if index >= 0:
            index = _opening(node, index, tokens)
    return index


def _leftmost(tree: exp.Expr) -> exp.Expr:
    if isinstance(tree, exp.Case):
        return tree.args.get("this") or tree.args["ifs"][0].this  # type: ignore[no-any-return]
    if isinstance(tree, (exp.Select, exp.Tuple)):
        return tree.expressions[0] if tree.expressions else exp.Literal()
    return tree.this if isinstance(tree.this, exp.Expr) else exp.Literal()


def _opening(tree: exp.Expr, inner: int, tokens: Tokens) -> int:
    """Go from a node's leftmost operand to the node's own first token."""
    if isinstance(tree, _BRACKETED):
        return tokens.back(("(",), inner)
    if isinstance(tree, exp.Case):
        return tokens.back(("CASE",), inner)
    if isinstance(tree, (exp.Not, exp.Neg, exp.BitwiseNot)):
        return tokens.back(("NOT", "-", "~"), inner)
    if isinstance(tree, exp.Select):
        return tokens.back(("SELECT",), inner)
    return inner


def last_token(tree: exp.Expr, tokens: Tokens) -> int:
    """Find where a node ends. Negative for one that a fragment's frame made up."""
    while True:
        if isinstance(tree, (exp.Literal, exp.Identifier, exp.Anonymous)):
            return int(tree.meta.get("end", -1))
        if isinstance(tree, _BRACKETED):
            return tokens.partner.get(first_token(tree, tokens), -1)
        if isinstance(tree, exp.Select):
            return select_end(first_token(tree, tokens), tokens)
        if isinstance(tree, (exp.Case, exp.Bracket, exp.Window)):
            return _closing(tree, tokens)
        args = tree.args
        inner = args.get("high") or args.get("expression") or args.get("this")
        if isinstance(tree, exp.Alias):
            inner = args["alias"]
        if not isinstance(inner, exp.Expr):
            return -1
        tree = inner


def select_end(first: int, tokens: Tokens) -> int:
    last = first
    for index in tokens.level(first) if first >= 0 else ():
        if tokens.words[index] in _QUERY_ENDS and tokens.words[index - 1] != "*":
            break
        last = tokens.partner.get(index, index)
    return last


def _closing(tree: exp.Expr, tokens: Tokens) -> int:
    if isinstance(tree, exp.Case):
        inner = tree.args.get("default") or tree.args["ifs"][-1].args["true"]
        before = last_token(inner, tokens)
        return (before >= 0 and tokens.find(("END",), before + 1)) or -1
    before = last_token(tree.this, tokens)
    if before < 0:
        return -1
    opening = tokens.find(("[", "OVER"), before + 1) or before
    opening += tokens.words[opening] == "OVER"
    return tokens.partner.get(opening, opening)
