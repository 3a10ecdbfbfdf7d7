"""How tightly a piece of Lakehouse SQL binds, and so where it needs parentheses."""

import re
from functools import lru_cache
from typing import NamedTuple

from migrator.sql.tokens import RESERVED, Tokens

LOOSEST, COMPARISON, SIGN, ATOM = 0, 4, 11, 13
OPERATORS = {
    "OR": 1,
    "AND": 2,
    "NOT": 3,
    **dict.fromkeys("= < > <= >= <> != IS IN LIKE ILIKE RLIKE BETWEEN".split(), COMPARISON),
    "|": 5,
    "^": 6,
    "&": 7,
    **dict.fromkeys(("<<", ">>"), 8),
    **dict.fromkeys(("+", "-", "||"), 9),
    **dict.fromkeys(("*", "/", "%", "DIV"), 10),
    "~": SIGN,
    "negative": SIGN,
}
OPERAND = "OPERAND__"
_TYPE_BRACKETS = re.compile(r"\b(array|struct|map)<[^()]*>|\{%.*?%\}|\{\{.*?\}\}", re.IGNORECASE)
_VALUE_WORDS = frozenset({")", "]", "END", "NULL", "TRUE", "FALSE"})


class Shape(NamedTuple):
    binding: int  # Of the whole text.
    demands: tuple[int, ...]  # Of each OPERAND's place in it.


def demand(words: list[str], first: int, last: int) -> int:
    """Say how tightly what stands from one word to another must bind, among its neighbours."""
    before, after = words[first - 1] if first else "", words[last + 1]
    left = OPERATORS.get(before, LOOSEST)
    if before == "INTERVAL":
        left = SIGN
    elif before in ("+", "-") and not _ends_value(words[first - 2] if first > 1 else ""):
        left = SIGN + 1
    elif before in ("NOT", "FROM") and words[first - 2] in ("IS", "DISTINCT"):
        left = COMPARISON + 1
    elif left >= COMPARISON:
        left += 1
    right = ATOM if after in (".", "[") else OPERATORS.get(after, LOOSEST)
    return max(left, COMPARISON + 1 if right == COMPARISON or after == "NOT" else right)


def _ends_value(word: str) -> bool:
    return word in _VALUE_WORDS or not (word in RESERVED or word in OPERATORS or word in ",([->")


@lru_cache(maxsize=4096)
def shape(text: str) -> Shape:
    """Read a rewrite in which OPERAND stands for each operand."""
    words = Tokens(_TYPE_BRACKETS.sub("x", text)).words
    binding, depth = ATOM, 0
    for index, word in enumerate(words):
        depth += (word in ("(", "[", "CASE")) - (word in (")", "]", "END"))
        if depth == 0 and word in OPERATORS and not (word == "DIV" and words[index + 1] == "("):
            is_sign = word in "+-" and not _ends_value(words[index - 1] if index else "")
            binding = min(binding, SIGN if is_sign else OPERATORS[word])
    places = [index for index, word in enumerate(words) if OPERAND in word]
    demands = [
        demand(words, i, i) if words[i] == OPERAND else LOOSEST
        for i in places
        for _ in range(words[i].count(OPERAND))
    ]
    return Shape(binding, tuple(demands))
