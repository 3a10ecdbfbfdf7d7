"""Feeds the words that make up clauses and tables."""

from sqlglot.tokenizer_core import Token
from sqlglot.tokenizer_core import TokenType as T

from migrator.sql.parsing.feed import Feed, Handler
from migrator.sql.tokens import (
    JOIN_WORDS,
    RESERVED,
    SET_OPERATORS,
    is_name,
)

DML = {word: T[word] for word in ("MERGE", "INTO", "UPDATE", "SET", "DELETE", "INSERT", "VALUES")}
_AFTER_TABLE = (
    frozenset("AS , ; JOIN ON USING WHERE GROUP HAVING QUALIFY WINDOW ORDER LIMIT".split())
    | JOIN_WORDS
    | SET_OPERATORS
)


def _pivot(feed: Feed, index: int) -> int:
    """Feed `PIVOT (a FOR b IN (c))` as a join to the table function `f((a), b, (c))`."""
    opening = index + (3 if feed.words[index + 2] == "NULLS" else 1)
    word_for = feed.words[opening] == "(" and feed.tokens.find(("FOR",), opening + 1)
    word_in = word_for and feed.tokens.find(("IN",), word_for)
    if not (word_for and word_in):
        return feed.operand(index)
    feed.emit(index, T.CROSS, T.JOIN)
    feed.call(index, opening)
    feed.emit(opening, T.L_PAREN)
    feed.planned[word_for] = ((T.R_PAREN, T.COMMA), word_for + 1)
    feed.planned[word_in] = ((T.COMMA,), word_in + 1)
    closing = feed.tokens.partner[opening]
    feed.run(opening + 1, word_in + 1)
    feed.literal_type = T.VAR  # A literal may be an alias in this list.
    feed.run(word_in + 1, closing)
    feed.literal_type = T.NUMBER
    return closing


def _select(feed: Feed, index: int) -> int:
    feed.emit(index, T.SELECT)
    index += 1 + (feed.words[index + 1] in ("ALL", "DISTINCT"))
    return index + 2 * (feed.words[index] == "AS")


def _table(feed: Feed, index: int) -> int:
    """Feed FROM or JOIN, and a table's name if it holds hyphens or a wildcard."""
    # As a cross join, a join with no ON does not send the parser looking for a nested one.
    feed.emit(index, *((T.FROM,) if feed.words[index] == "FROM" else (T.CROSS, T.JOIN)))
    first = last = index + 1
    words = feed.words
    while is_name(words[first]) and feed.tokens.touching(last + 1):
        if words[last + 1] in ("(", ")", ",", ";"):
            break
        last += 1
    odd = "-" in words[first:last] or (last > first and words[last] == "*")
    return feed.leaf(T.VAR, first, last) if odd else first


def _by(feed: Feed, index: int) -> int:
    if feed.words[index + 1] != "BY":
        raise feed.tokens.error(f"{feed.words[index]} is not followed by BY.", index)
    feed.emit(index, T[f"{feed.words[index]}_BY"])
    if feed.lenient:
        feed.mend_dangling(index + 2)
    return index + 2


def _set_operator(feed: Feed, index: int) -> int:
    words = feed.words
    if feed.lenient and not feed.after_value():
        feed.emit(index, T.SELECT, T.NUMBER)
    feed.emit(index, T.UNION, T.ALL)
    index += 1 + (words[index + 1] in ("ALL", "DISTINCT"))
    while words[index] in ("STRICT", "CORRESPONDING", "BY", "NAME", "ON"):
        listed = words[index] in ("BY", "ON") and words[index + 1] == "("
        index = feed.tokens.partner[index + 1] + 1 if listed else index + 1
    if feed.lenient and words[index] in ("", ")", "ORDER", *SET_OPERATORS):
        feed.emit(index, T.SELECT, T.NUMBER)
    return index


def _with(feed: Feed, index: int) -> int:
    words = feed.words
    if words[index + 1] != "OFFSET" or not feed.after_value():
        feed.emit(index, T.WITH)
        return index + 1
    index += 2 + (words[index + 2] == "AS")
    return index + (is_name(words[index]) and words[index] not in RESERVED)


def _having(feed: Feed, index: int) -> int:
    feed.emit(index, T.HAVING)
    opening = feed.tokens.back(("(", "SELECT"), index)
    if feed.words[index + 1] in ("MAX", "MIN") and feed.words[opening] == "(":
        feed.out.append(Token(T.VAR, feed.words[index + 1], index, 0, index, index))
        return index + 2
    return index + 1


def _offset(feed: Feed, index: int) -> int:
    if feed.words[index - 2] != "LIMIT":
        return feed.operand(index)
    feed.emit(index, T.PLUS)
    return index + 1


def _grouping(feed: Feed, index: int) -> int:
    sets = feed.words[index + 1] == "SETS" and feed.words[index + 2] == "("
    return feed.call(index, index + 2) if sets else feed.operand(index)


def _sample(feed: Feed, index: int) -> int:
    return feed.tokens.partner.get(index + 2, index) + 1


def _time_travel(feed: Feed, index: int) -> int:
    """Feed `FOR SYSTEM_TIME AS OF x` as a join to the table function `f(x)`."""
    words = feed.words
    if words[index + 2 : index + 4] != ["AS", "OF"]:
        raise feed.tokens.error("FOR is not expected here.", index)
    level = list(feed.tokens.level(index + 4))
    stop = next((i for i in level if words[i] in _AFTER_TABLE), None)
    stop = stop or feed.tokens.partner.get(level[-1], level[-1]) + 1
    feed.emit(index, T.CROSS, T.JOIN)
    feed.out.append(Token(T.VAR, "f", index, 0, index, stop - 1))
    feed.emit(index, T.L_PAREN)
    feed.run(index + 4, stop)
    feed.emit(index, T.R_PAREN)
    return stop


def _dml_word(feed: Feed, index: int) -> int:
    word = feed.words[index]
    if not feed.dml:
        return feed.operand(index)
    feed.out.append(Token(DML[word], word, index, 0, index, index))
    return index + 1


HANDLERS: dict[str, Handler] = {
    "FOR": _time_travel,
    "GROUPING": _grouping,
    "HAVING": _having,
    "OFFSET": _offset,
    "SELECT": _select,
    "TABLESAMPLE": _sample,
    "WITH": _with,
    **dict.fromkeys(("FROM", "JOIN"), _table),
    **dict.fromkeys(("PIVOT", "UNPIVOT"), _pivot),
    **dict.fromkeys(("GROUP", "ORDER", "PARTITION"), _by),
    **dict.fromkeys(SET_OPERATORS, _set_operator),
    **dict.fromkeys(DML, _dml_word),
}
