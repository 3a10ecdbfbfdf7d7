"""Prepares tokens for sqlglot's parser, so that its tree keeps every spelling and position.

sqlglot renames, merges and reorders the functions that it knows, and places few of its nodes. So it
is told of none: each call, cast, literal and dotted name reaches it as an anonymous token whose
`start` and `end` are indexes of our own tokens. Words that shape no tree (DESC, a join's side, a
cast's type) are left out, and read from the tokens by whoever needs them.
"""

from collections.abc import Callable, Mapping

from sqlglot.tokenizer_core import Token
from sqlglot.tokenizer_core import TokenType as T

from migrator.sql.parsing.holes import ROLES, roles_for
from migrator.sql.tokens import (
    JOIN_WORDS,
    RESERVED,
    Tokens,
    is_hole,
    is_name,
    is_number,
    is_string,
)
from migrator.template.variants import HOLE

# Feeds what begins at a token, and says where to go on.
Handler = Callable[["Feed", int], int]

MOST_PREFIXES = 10
PHANTOM = -1  # The position of a token that is not in the text.
PLAIN = {
    "AS": T.ALIAS,
    **{word: T[word] for word in "AND BETWEEN ELSE ON OR OVER QUALIFY THEN".split()},
    **{word: T[word] for word in ["LIMIT", "USING", "WHEN", "WHERE", "WINDOW"]},
    **dict.fromkeys(("=", "<", "<=", ">=", "<>", "!="), T.EQ),
    "+": T.PLUS,
    "-": T.DASH,
    "/": T.SLASH,
    "||": T.SLASH,
    "~": T.TILDE,
    "%": T.SLASH,
    "&": T.AMP,
    "^": T.AMP,
    "|": T.AMP,
    "<<": T.AMP,
}
VALUE_ENDS = frozenset({T.VAR, T.NUMBER, T.R_PAREN, T.R_BRACKET, T.END})
_CALLABLE = frozenset(
    "IF LEFT RIGHT EXISTS UNNEST GROUPING ROLLUP CUBE COLLATE RANGE ARRAY STRUCT".split()
)
_LEFT_OUT = frozenset({"ASC", "DESC", "DISTINCT", "RECURSIVE"}) | JOIN_WORDS
_PREFIXES = frozenset({"NOT", "-", "+", "~"})
_OPAQUE = frozenset({"ML", "AI", "VECTOR_SEARCH", "GAP_FILL", "APPENDS", "CHANGES"})
# What a loop or an untaken branch may leave with nothing after it, or nothing before it.
_WANT_VALUE = frozenset({T.AND, T.OR, T.PLUS, T.DASH, T.SLASH, T.WHERE, T.WHEN})
NO_VALUE = frozenset({"", ")", ",", "AND", "OR", "AS", "FROM", "GROUP", "ORDER", "UNION", "THEN"})


class Feed:
    """Turns a range of tokens into the list that the parser reads."""

    def __init__(
        self,
        tokens: Tokens,
        handlers: Mapping[str, Handler],
        roles: dict[int, int],
        lenient: bool,
        dml: bool,
    ) -> None:
        self.tokens = tokens
        self.words = tokens.words
        self.handlers = handlers
        self.roles = roles  # For a hole's index, which of its possible roles to try.
        self.lenient = lenient
        self.dml = dml
        self.out: list[Token] = []
        self.holes: dict[int, int] = {}  # For a hole's index, how many roles it has.
        self.unplaced: list[int] = []  # Holes that stand for something other than a value.
        # What to do on reaching a token: the types to emit there, and where to go on.
        self.planned: dict[int, tuple[tuple[T, ...], int]] = {}
        self.literal_type = T.NUMBER
        self.open_cases = 0
        self.has_starred_value = False  # A `f(x).*`, which is fed as a division.

    def run(self, index: int, stop: int) -> None:
        words, out, planned = self.words, self.out, self.planned
        while index < stop:
            word = words[index]
            if index in planned:
                types, after = planned.pop(index)
                self.emit(index, *types)
                index = after
            elif handler := self.handlers.get(word):
                index = handler(self, index)
            elif (type_ := PLAIN.get(word)) is not None:
                out.append(Token(type_, word, index, 0, index, index))
                index += 1
                if words[index] in _PREFIXES:
                    self.limit_prefixes(index)
                if self.lenient and type_ in _WANT_VALUE:
                    self.mend_dangling(index)
            else:
                index = self.operand(index)

    def emit(self, index: int, *types: T) -> None:
        for type_ in types:
            place = PHANTOM if type_ in (T.VAR, T.NUMBER) else index
            self.out.append(Token(type_, "x", index, 0, place, place))

    def after_value(self) -> bool:
        return bool(self.out) and self.out[-1].token_type in VALUE_ENDS

    def leaf(self, type_: T, first: int, last: int) -> int:
        text = self.words[first] if self.dml and first == last and type_ is T.VAR else "x"
        self.out.append(Token(type_, text, first, 0, first, last))
        return last + 1

    def call(self, first: int, opening: int, last: int | None = None) -> int:
        closing = self.tokens.partner[opening]
        self.out.append(Token(T.VAR, "f", first, 0, first, last or closing))
        self.emit(opening, T.L_PAREN)
        self.planned.setdefault(closing, ((T.R_PAREN,), closing + 1))
        return opening + 1

    def bare_call(self, first: int, last: int) -> int:
        self.out.append(Token(T.VAR, "f", first, 0, first, last))
        self.emit(first, T.L_PAREN, T.R_PAREN)
        return last + 1

    def limit_prefixes(self, index: int) -> None:
        """The compiled parser recurses on each, with no check of its own on the stack."""
        if _PREFIXES.issuperset(self.words[index : index + MOST_PREFIXES]):
            raise self.tokens.error(f"Over {MOST_PREFIXES} signs or NOTs stand in a row.", index)

    def mend_dangling(self, index: int) -> None:
        if self.words[index] in NO_VALUE:
            self.emit(index, T.NUMBER)

    def operand(self, index: int) -> int:
        words = self.words
        word, after = words[index], words[index + 1]
        if not word.isidentifier():
            if is_string(word) or is_number(word):
                return self.literal(index)
            if not is_name(word):
                raise self.tokens.error(f"`{word}` is not expected here.", index)
        if word in RESERVED and not (after == "(" and word in _CALLABLE):
            if word not in _LEFT_OUT and not (self.dml and word in ("BY", "DEFAULT")):
                raise self.tokens.error(f"{word} is not expected here.", index)
            return self.leaf(T.VAR, index, index) if word in ("BY", "DEFAULT") else index + 1
        if after == "=>":
            return index + 2
        if word[0] == HOLE and after != "." and is_hole(word):
            return self._hole(index)
        return self.name(index)

    def name(self, first: int) -> int:
        words, last = self.words, first
        while words[last + 1] == "." and is_name(words[last + 2]):
            last += 2
        if words[last + 1] == "(":
            if words[first] in _OPAQUE:  # Their arguments have a grammar of their own.
                return self.bare_call(first, self.tokens.partner[last + 1])
            return self.call(first, last + 1)
        if words[last + 1] == "." and words[last + 2] == "*":
            return self.all_columns(first, last + 2)
        return self.leaf(T.VAR, first, last)

    def _hole(self, index: int) -> int:
        before = [token.token_type for token in self.out[-2:]]
        roles = roles_for(self.words, index, before, self.after_value())
        self.holes[index] = len(roles)
        role = roles[min(self.roles.get(index, 0), len(roles) - 1)]
        if role == "value":
            return self.name(index)
        self.unplaced += [] if role == "query" else [index]
        for type_ in ROLES[role]:
            if type_ is None:
                self.leaf(T.VAR, index, index)
            else:
                self.emit(index, type_)
        return index + 1

    def literal(self, first: int) -> int:
        last = first
        while is_string(self.words[first]) and is_string(self.words[last + 1]):
            if self.literal_type is T.VAR:
                break
            last += 1
        return self.leaf(self.literal_type, first, last)

    def all_columns(self, first: int, last: int) -> int:
        """Feed `t.* EXCEPT (..) REPLACE (..)` as a call whose arguments are the replacements."""
        words = self.words
        if words[last + 1] == "EXCEPT" and words[last + 2] == "(":
            last = self.tokens.partner[last + 2]
        if words[last + 1] == "REPLACE" and words[last + 2] == "(":
            self.emit(self.call(first, last + 2) - 1, T.L_PAREN)
            closing = self.tokens.partner[last + 2]
            self.planned[closing] = ((T.R_PAREN, T.R_PAREN), closing + 1)
            return last + 3
        return self.bare_call(first, last)


def skipping(count: int, *types: T) -> Handler:
    def handler(feed: Feed, index: int) -> int:
        feed.emit(index, *types)
        return index + count

    return handler
