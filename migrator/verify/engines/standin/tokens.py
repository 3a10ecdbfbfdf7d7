"""Lakehouse SQL as a tree of tokens, nested by its brackets."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

TOKEN = re.compile(
    r"""((?:\s|--[^\n]*|/\*.*?\*/)*)(r'[^']*'|r"[^"]*"|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|"""
    r"`[^`]*`|\w+|::|\|>|\S|\Z)",
    re.DOTALL | re.IGNORECASE,
)
CLAUSES = "select|from|join|on|where|group|having|window|qualify|order|limit|union"
ENDS = f"{CLAUSES}|left|right|full|inner|cross|natural|lateral|using|except|intersect|matched"


@dataclass
class Token:
    """A word, literal or operator; or an opening bracket with everything up to its partner."""

    lead: str  # the space and comments before it
    text: str
    inner: list["Token"] = field(default_factory=list)
    close: str = ""

    @property
    def word(self) -> str:
        if quote := re.match(r"[rR]?['\"]|`", self.text):
            return "``" if quote[0] == "`" else "''"
        return {"(": "()", "[": "[]"}.get(self.text, self.text.lower())

    @property
    def holds_query(self) -> bool:
        return any(token.word == "select" or token.holds_query for token in self.inner)


def parse(sql: str) -> list[Token]:
    stack = [Token("", "root")]
    for lead, text in TOKEN.findall(sql):
        if stack[-1].text + text in ("()", "[]"):
            stack.pop().close = lead + text
        else:
            stack[-1].inner.append(token := Token(lead, text))
            stack += [token] if text in ("(", "[") else []
    return stack[0].inner


def render(tokens: list[Token]) -> str:
    return "".join(t.lead + t.text + render(t.inner) + t.close for t in tokens)


def words(tokens: list[Token]) -> list[str]:
    return [token.word for token in tokens]


def split(tokens: list[Token], word: str = ",") -> list[list[Token]]:
    cuts = [-1, *(i for i, token in enumerate(tokens) if token.word == word), len(tokens)]
    return [tokens[start + 1 : end] for start, end in pairwise(cuts)]


def second_literals(tokens: list[Token], owner: str) -> Iterator[tuple[str, Token]]:
    """Find each literal second argument or right side of RLIKE, with its function's name."""
    if (args := split(tokens))[1:] and words(args[1]) == ["''"]:
        yield owner, args[1][0]
    for before, token in pairwise(tokens):
        if before.word in ("rlike", "regexp") and token.word == "''":
            yield "rlike", token


def levels(tokens: list[Token], owner: str = "") -> Iterator[tuple[list[Token], str]]:
    """Give each bracket level, innermost first, with its owner: the word before the bracket."""
    for before, token in zip(["", *words(tokens)], tokens, strict=False):
        yield from levels(token.inner, before) if token.inner else ()
    yield tokens, owner
