"""Runs of tokens, and which run each node of sqlglot's tree covers."""

from typing import TYPE_CHECKING

from sqlglot import exp

from migrator.changes.patch import keep
from migrator.lazy import lazy
from migrator.sql.tokens import Tokens
from migrator.template.tags import Tag

if TYPE_CHECKING:
    from migrator.sql.query import Query

_PLACED = frozenset({exp.Literal, exp.Identifier, exp.Anonymous})
_BRACKETED = frozenset({exp.Paren, exp.Tuple, exp.Subquery})
_CLOSED = frozenset({exp.Case, exp.Bracket, exp.Window})
# The words that open a node, before its leftmost operand.
_OPENINGS: dict[type[exp.Expr], tuple[str, ...]] = {
    **dict.fromkeys(_BRACKETED, ("(",)),
    **dict.fromkeys((exp.Not, exp.Neg, exp.BitwiseNot), ("NOT", "-", "~")),
    exp.Case: ("CASE",),
    exp.Select: ("SELECT",),
}


class Span:
    """A run of tokens. In an f-string it stands for its source text, with its own rewrites."""

    def __init__(self, query: "Query", first: int, last: int) -> None:
        self.query = query
        self.first = first
        self.last = last

    @lazy
    def start(self) -> int:
        return self.query.tokens.starts[self.first]

    @lazy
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
        self.start = start
        self.end = end


class Inner(Span):
    """Tokens to replace so that whatever other rules put around them still goes around."""


class Name(Inner):
    """A name to respell, which other rules still see."""


def first_token(tree: exp.Expr, tokens: Tokens) -> int:
    """Find where a node begins. Negative for one that a fragment's frame made up."""
    openings = []
    while (kind := type(tree)) not in _PLACED:
        if kind in _OPENINGS:
            openings.append(_OPENINGS[kind])
        args = tree.args
        inner = args.get("this") or (args.get("ifs") or args.get("expressions") or [None])[0]
        if not isinstance(inner, exp.Expr):
            return -1
        tree = inner
    index: int = tree.meta.get("start", -1)
    while openings and index >= 0:
        index = tokens.back(openings.pop(), index)
    return index


def last_token(tree: exp.Expr, tokens: Tokens) -> int:
    """Find where a node ends. Negative for one that a fragment's frame made up."""
    while (kind := type(tree)) not in _PLACED:
        if kind in _BRACKETED:
            return tokens.partner.get(first_token(tree, tokens), -1)
        if kind is exp.Select:
            return tokens.clauses.get(first_token(tree, tokens), [0])[-1] - 1
        if kind in _CLOSED:
            return _closing(tree, tokens)
        args = tree.args
        inner = args.get("high") or args.get("expression") or args.get("this")
        inner = args["alias"] if kind is exp.Alias else inner
        if not isinstance(inner, exp.Expr):
            return -1
        tree = inner
    index: int = tree.meta.get("end", -1)
    return index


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
