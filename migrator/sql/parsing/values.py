"""Feeds the words and signs that make up expressions."""

from sqlglot.tokenizer_core import Token
from sqlglot.tokenizer_core import TokenType as T

from migrator.sql.parsing.feed import NO_VALUE, Feed, Handler, skipping
from migrator.sql.tokens import (
    CLOCKS,
    DEEPEST_BRACKET,
    SET_OPERATORS,
    TYPED_LITERALS,
    UNITS,
    is_hole,
    is_string,
)

_LIST_ENDS = frozenset({"", ")", "SELECT", "FROM", "ORDER", "LIMIT", "WHERE"}) | SET_OPERATORS
_OPERATOR_ENDS = frozenset("+ - * / ( || .".split())


def _typed_literal(feed: Feed, index: int) -> int:
    if is_string(feed.words[index + 1]) and not feed.after_value():
        feed.out.append(Token(T.VAR, "f", index, 0, index, index + 1))
        feed.emit(index, T.L_PAREN)
        feed.leaf(T.NUMBER, index + 1, index + 1)
        feed.emit(index, T.R_PAREN)
        return index + 2
    return feed.operand(index)


def _clock(feed: Feed, index: int) -> int:
    if feed.words[index + 1] in ("(", ".") or feed.words[index - 1] == "AS":
        return feed.name(index)
    return feed.bare_call(index, index)


def _asterisk(feed: Feed, index: int) -> int:
    if feed.after_value():
        feed.emit(index, T.SLASH)
        return index + 1
    return feed.all_columns(index, index)


def _dot(feed: Feed, index: int) -> int:
    if feed.words[index + 1] == "*":
        # Before a dot and a call, sqlglot turns every column into a bare name.
        feed.emit(index, T.SLASH)
        feed.has_starred_value = True
        return feed.all_columns(index + 1, index + 1)
    feed.emit(index, T.DOT)
    return feed.leaf(T.VAR, index + 1, index + 1)


def _comma(feed: Feed, index: int) -> int:
    if feed.after_value() and feed.words[index + 1] not in _LIST_ENDS:
        feed.emit(index, T.COMMA)
    return index + 1


def _open(feed: Feed, index: int) -> int:
    if feed.words[index + 1] == ")" and feed.words[index - 1] not in ("OVER", "AS"):
        return feed.leaf(T.NUMBER, index, index + 1)
    feed.emit(index, T.L_PAREN)
    return index + 1


def _close(feed: Feed, index: int) -> int:
    feed.emit(index, T.R_PAREN if feed.words[index] == ")" else T.R_BRACKET)
    return index + 1


def _square(feed: Feed, index: int) -> int:
    if not feed.after_value():
        return feed.call(index, index)
    feed.emit(index, T.L_BRACKET)
    return index + 1


def _greater(feed: Feed, index: int) -> int:
    shift = feed.words[index + 1] == ">"
    feed.emit(index, T.AMP if shift else T.EQ)
    return index + 1 + shift


def _constructor(feed: Feed, index: int) -> int:
    """Feed `ARRAY<T>[..]`, `STRUCT<..>(..)` and `RANGE<T> '..'` as calls."""
    words, opening, depth = feed.words, index + 1, 0
    while words[opening] == "<" or (depth and words[opening]):
        depth += (words[opening] == "<") - (words[opening] == ">")
        opening += 1
    if words[opening] in ("(", "["):
        return feed.call(index, opening)
    if words[index] != "RANGE":
        raise feed.tokens.error(f"{words[index]} is not expected here.", index)
    return feed.bare_call(index, opening) if opening > index + 1 else _frame(feed, index)


def _frame(feed: Feed, index: int) -> int:
    return max(feed.tokens.partner.get(i, i) for i in feed.tokens.level(index)) + 1


def _cast(feed: Feed, index: int) -> int:
    if feed.words[index + 1] != "(":
        return feed.operand(index)
    closing = feed.tokens.partner[index + 1]
    word_as = feed.tokens.find(("AS",), index + 2)
    if word_as is None:
        raise feed.tokens.error("This cast has no AS.", index)
    feed.planned[word_as] = ((), closing)
    if pattern := feed.tokens.find(("FORMAT",), word_as + 2):
        feed.planned[word_as] = ((T.COMMA,), pattern + 1)
    return feed.call(index, index + 1)


def _extract(feed: Feed, index: int) -> int:
    if feed.words[index + 1] == "(" and (word := feed.tokens.find(("FROM",), index + 2)):
        feed.planned[word] = ((T.COMMA,), word + 1)
        return feed.call(index, index + 1)
    raise feed.tokens.error("This EXTRACT has no FROM.", index)


def _interval(feed: Feed, index: int) -> int:
    """Feed `INTERVAL n unit` as a call of two arguments."""
    words = feed.words
    unit = _unit(feed, index)
    if unit is None:
        if is_hole(words[index + 1]):  # One tag gives both.
            return feed.bare_call(index, index + 1)
        raise feed.tokens.error("This INTERVAL has no unit.", index)
    last = unit + 2 if words[unit + 1] == "TO" else unit
    feed.out.append(Token(T.VAR, "f", index, 0, index, last))
    feed.emit(index, T.L_PAREN)
    feed.run(index + 1, unit)
    feed.emit(unit, T.COMMA)
    feed.leaf(T.VAR, unit, last)
    feed.emit(unit, T.R_PAREN)
    return last + 1


def _unit(feed: Feed, interval: int) -> int | None:
    words, cases = feed.words, 0
    for index in feed.tokens.level(interval + 1):
        word = words[index]
        cases += (word == "CASE") - (word == "END")
        if cases <= 0 and word in NO_VALUE:
            break
        follows_value = index > interval + 1 and words[index - 1] not in _OPERATOR_ENDS
        if follows_value and not cases and (word in UNITS or is_hole(word)):
            return index
    return None


def _comparison(feed: Feed, index: int) -> int:
    """Feed IS, IN and LIKE in all their forms as one binary operator."""
    words = feed.words
    feed.emit(index, T.EQ)
    index += 1 + (words[index] == "IS" and words[index + 1] == "NOT")
    if words[index] == "DISTINCT":
        return index + 2
    return index + (words[index] in ("ANY", "SOME", "ALL"))


def _not(feed: Feed, index: int) -> int:
    feed.limit_prefixes(index)
    if feed.words[index + 1] not in ("IN", "LIKE", "BETWEEN"):
        feed.emit(index, T.NOT)
    return index + 1


def _case(feed: Feed, index: int) -> int:
    opens = feed.words[index] == "CASE"
    feed.open_cases += 1 if opens else -1
    if feed.open_cases > DEEPEST_BRACKET:
        raise feed.tokens.error(f"CASE nests over {DEEPEST_BRACKET} deep.", index)
    feed.out.append(Token(T.CASE if opens else T.END, feed.words[index], index, 0, index, index))
    return index + 1


HANDLERS: dict[str, Handler] = {
    ",": _comma,
    "(": _open,
    "[": _square,
    "*": _asterisk,
    ".": _dot,
    ">": _greater,
    "AT": skipping(3, T.COMMA),
    "EXTRACT": _extract,
    "INTERVAL": _interval,
    "NOT": _not,
    "ROWS": _frame,
    **dict.fromkeys((")", "]"), _close),
    **dict.fromkeys(("CASE", "END"), _case),
    **dict.fromkeys(("CAST", "SAFE_CAST"), _cast),
    **dict.fromkeys(("IS", "IN", "LIKE"), _comparison),
    **dict.fromkeys(("ARRAY", "STRUCT", "RANGE"), _constructor),
    **dict.fromkeys(("IGNORE", "RESPECT", "NULLS"), skipping(2)),
    **dict.fromkeys(("NULL", "TRUE", "FALSE", "ALL"), Feed.literal),
    **dict.fromkeys(TYPED_LITERALS, _typed_literal),
    **dict.fromkeys(CLOCKS, _clock),
}
