"""Expressions as the rules see them: sqlglot's structure, with the source's spelling and place."""

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, cast

from sqlglot import exp

from migrator.lazy import lazy
from migrator.sql.literals import spelling_of, unescape
from migrator.sql.spans import Gap, Span, first_token, last_token
from migrator.sql.tokens import COMMENT, is_hole, is_number, is_string
from migrator.sql.types import Type
from migrator.template.tags import Tag
from migrator.template.variants import HOLE

if TYPE_CHECKING:
    from migrator.sql.calls import Call
    from migrator.sql.query import Query
    from migrator.sql.selects import Select

KINDS: dict[type[exp.Expr], str] = {
    exp.Anonymous: "call",
    exp.Alias: "alias",
    exp.Between: "BETWEEN",
    exp.BitwiseNot: "~",
    exp.Bracket: "subscript",
    exp.Case: "case",
    exp.Column: "column",
    exp.Dot: "field",
    exp.Neg: "negative",
    exp.Not: "NOT",
    exp.Paren: "parentheses",
    exp.Select: "select",
    exp.Subquery: "subquery",
    exp.Table: "table",
    exp.Tuple: "tuple",
    exp.Union: "union",
    exp.Window: "window",
}
BINARY = frozenset({exp.Add, exp.Sub, exp.Div, exp.EQ, exp.And, exp.Or, exp.BitwiseAnd})
_NODES = frozenset({*KINDS, *BINARY, exp.Literal})
_LEAVES = {"NULL": "null", "TRUE": "boolean", "FALSE": "boolean", "ALL": "all", "(": "tuple"}


class Node(Span):
    """An expression, a table or a query.

    `kind` is one of KINDS' values; "string", "bytes", "number", "null", "boolean" or "tag" for
    a leaf; or a binary operator as written: "+", "||", "<>", "AND", "IN", "LIKE", "IS".
    """

    def __init__(self, query: "Query", tree: exp.Expr) -> None:
        self.query = query
        self.tree = tree

    @lazy
    def first(self) -> int:
        return first_token(self.tree, self.query.tokens)

    @lazy
    def last(self) -> int:
        return last_token(self.tree, self.query.tokens)

    @lazy
    def kind(self) -> str:
        if type(self.tree) not in BINARY:
            return KINDS.get(type(self.tree), "other")
        words, index = self.query.tokens.words, self._operator_index
        if words[index] == ">" == words[index + 1]:
            return ">>"
        return words[index + (words[index] == "NOT")]

    @lazy
    def _operator_index(self) -> int:
        tokens, args = self.query.tokens, self.tree.args
        before = last_token(args["this"], tokens)
        if before >= 0:
            return before + 1
        return max(first_token(args.get("expression") or args["low"], tokens) - 1, -1)

    @lazy
    def placed(self) -> bool:
        """False where a fragment's frame stands in for part of it."""
        return 0 <= self.first <= self.last

    @property
    def type(self) -> Type:
        return self.query.type_of(self)

    @lazy
    def parent(self) -> "Node | None":
        tree = self.tree.parent
        while tree is not None and type(tree) not in _NODES:
            tree = tree.parent
        return None if tree is None else self.query.node(tree)

    @lazy
    def select(self) -> "Select | None":
        """The nearest SELECT around it."""
        tree = self.tree.find_ancestor(exp.Select)
        return None if tree is None else self.query.select(tree)

    @lazy
    def operands(self) -> "list[Node]":
        """Its parts in source order. A CASE's are: any subject, WHEN and THEN in turn, any ELSE."""
        tree, args = self.tree, self.tree.args
        if isinstance(tree, exp.Case):
            pairs = [part for when in args["ifs"] for part in (when.this, when.args["true"])]
            parts = [args.get("this"), *pairs, args.get("default")]
        elif type(tree) in BINARY:
            return [self.query.node(args["this"]), self.query.node(args["expression"])]
        elif isinstance(tree, (exp.Literal, exp.Column, exp.Select)):
            parts = []
        else:
            parts = [args.get(key) for key in ("this", "expression", "low", "high")]
            parts += tree.expressions
        parts = [part for part in parts if isinstance(part, exp.Expr)]
        return [self.query.node(part) for part in parts if not isinstance(part, exp.Identifier)]

    @property
    def left(self) -> "Node":
        return self.operands[0]

    @property
    def right(self) -> "Node":
        return self.operands[-1]

    @property
    def operator(self) -> Span:
        """The words between its first two operands, such as `IS NOT DISTINCT FROM`."""
        first, after = self._operator_index, self.operands[1].first
        return Span(self.query, first, after - 1 if after >= 0 else first)

    @property
    def bare(self) -> "Node":
        """Itself without parentheses or an alias."""
        node = self
        while node.kind in ("parentheses", "alias"):
            node = node.left
        return node

    @lazy
    def parts(self) -> list[str]:
        """The dotted name of a column or table, unquoted. A tag shows as its source."""
        tokens, tree = self.query.tokens, self.tree
        if isinstance(tree, (exp.Dot, exp.Alias)):
            return [self.query.span(self.last).text.strip("`")]
        start, text = self.start, self.query.source
        masked = tokens.text[start - tokens.base : self.end - tokens.base]
        if masked.isascii() and masked.replace(".", "_").isidentifier():
            return masked.split(".")
        if self.first < self.last and len(masked.split(maxsplit=1)) > 1:
            masked = COMMENT.sub(lambda comment: " " * len(comment[0]), masked)
        parts = []
        for piece in masked.split("."):
            spaces = len(piece) - len(piece.lstrip())
            parts.append(text[start + spaces : start + len(piece.rstrip())].strip("`"))
            start += len(piece) + 1
        return parts

    @property
    def name(self) -> str:
        """The name that a select list or STRUCT would give it; "" if none."""
        return self.parts[-1] if self.kind in ("column", "field", "alias", "table") else ""

    @property
    def tag(self) -> Tag | None:
        """The Jinja expression that it consists of, if it is one."""
        tags = self.tags if 0 <= self.first == self.last and is_hole(self.words[0]) else []
        return tags[0] if len(tags) == 1 else None

    @property
    def pieces(self) -> list[str | Span]:
        """A string or bytes literal's value: text, and spans for the Jinja in it."""
        tokens = self.query.tokens
        pieces: list[str | Span] = []
        for index in range(self.first, self.last + 1):
            spelling = spelling_of(tokens.spelling(index))
            end = tokens.ends[index] - len(spelling.mark)
            at = end - len(spelling.body)
            for start, stop in [*self.query.jinja_in(at, end), (end, end)]:
                text = unescape(self.query.source[at:start], spelling.raw)
                pieces += [text, Gap(self.query, start, stop)] if start < stop else [text]
                at = stop
        return [piece for piece in pieces if piece != ""]

    @property
    def string(self) -> str | None:
        """The value of a string literal; None for anything else, or if Jinja decides it."""
        node = self.bare
        if node.kind == "tag":
            rendered = self.query.rendering(node) or ""
            is_literal = is_string(rendered) and rendered.lstrip("rR")[:1] in "'\""
            spelling = spelling_of(rendered) if is_literal else None
            return spelling and unescape(spelling.body, spelling.raw)
        if node.kind != "string":
            return None
        values = [p if isinstance(p, str) else self.query.rendering(p) for p in node.pieces]
        return None if None in values else "".join(filter(None, values))

    @property
    def word(self) -> str | None:
        """A date part or the like in upper case, `WEEK(MONDAY)` too; None if Jinja decides it."""
        word = self.query.rendering(self) if self.kind == "tag" else "".join(self.words)
        return None if word is None or HOLE in word else "".join(word.upper().split())

    @property
    def integer(self) -> int | None:
        """The value of an integer literal, signed or not."""
        node = self.bare
        if node.kind == "negative":
            value = node.left.integer
            return None if value is None else -value
        word = node.words[0] if node.kind == "number" else ""
        return int(word) if word.isdecimal() else None

    def walk(self) -> "Iterator[Node]":
        """Give it and every node in it, subqueries' too."""
        for tree in self.tree.dfs():
            if type(tree) in _NODES:
                yield self.query.node(tree)

    def call(self, *names: str) -> "Call | None":
        """Give it as a call of one of these functions, if it is one, parentheses aside."""
        node = cast("Call", self.bare)
        return node if node.kind == "call" and node.function in names else None

    def __str__(self) -> str:
        self.query.operands[self.start, self.end] = self
        return super().__str__()


class Leaf(Node):
    """A literal, a column or a tag."""

    def __init__(self, query: "Query", tree: exp.Expr) -> None:
        self.query = query
        self.tree = tree
        place = (tree if type(tree) is exp.Literal else tree.args["this"]).meta
        self.first = first = place.get("start", -1)
        self.last = last = place.get("end", -1)
        self.placed = first >= 0
        self.kind = _leaf_kind(query.tokens.words[first], first == last)


@lru_cache(maxsize=8192)
def _leaf_kind(word: str, alone: bool) -> str:
    if is_string(word):
        return "bytes" if spelling_of(word).is_bytes else "string"
    if alone and is_hole(word):
        return "tag"
    return "number" if is_number(word) else _LEAVES.get(word, "column" if word else "null")
