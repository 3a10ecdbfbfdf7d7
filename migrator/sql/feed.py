"""Prepares tokens for sqlglot's parser, so that its tree keeps every spelling and position.

sqlglot renames, merges and reorders the functions that it knows, and places few of its nodes. So it
is told of none: each call, cast, literal and dotted name reaches it as an anonymous token whose
`start` and `end` are indexes of our own tokens. Words that shape no tree (DESC, a join's side, a
cast's type) are left out, and read from the tokens by whoever needs them.
"""

from collections.abc import Callable

from sqlglot.tokenizer_core import Token
from sqlglot.tokenizer_core import TokenType as T

from migrator.sql.holes import ROLES, roles_for
from migrator.sql.tokens import (
    DEEPEST_BRACKET,
    RESERVED,
    SET_OPERATORS,
    Tokens,
    is_hole,
    is_name,
    is_number,
    is_string,
)
from migrator.template.variants import HOLE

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
TYPED_LITERALS = frozenset("DATE DATETIME TIME TIMESTAMP NUMERIC BIGNUMERIC DECIMAL JSON".split())
CLOCKS = frozenset({"CURRENT_DATE", "CURRENT_DATETIME", "CURRENT_TIME", "CURRENT_TIMESTAMP"})
UNITS = frozenset(
    "YEAR QUARTER MONTH WEEK DAY HOUR MINUTE SECOND MILLISECOND MICROSECOND NANOSECOND".split()
)
DML = {word: T[word] for word in ("MERGE", "INTO", "UPDATE", "SET", "DELETE", "INSERT", "VALUES")}
JOIN_WORDS = frozenset({"LEFT", "RIGHT", "FULL", "INNER", "OUTER", "CROSS", "NATURAL"})
_CALLABLE = frozenset(
    "IF LEFT RIGHT EXISTS UNNEST GROUPING ROLLUP CUBE COLLATE RANGE ARRAY STRUCT".split()
)
_LEFT_OUT = frozenset({"ASC", "DESC", "DISTINCT", "RECURSIVE"}) | JOIN_WORDS
_AFTER_TABLE = (
    frozenset("AS , ; JOIN ON USING WHERE GROUP HAVING QUALIFY WINDOW ORDER LIMIT".split())
    | JOIN_WORDS
    | SET_OPERATORS
)
_LIST_ENDS = frozenset({"", ")", "SELECT", "FROM", "ORDER", "LIMIT", "WHERE"}) | SET_OPERATORS
_PREFIXES = frozenset({"NOT", "-", "+", "~"})
_OPAQUE = frozenset({"ML", "AI", "VECTOR_SEARCH", "GAP_FILL", "APPENDS", "CHANGES"})
_OPERATOR_ENDS = frozenset("+ - * / ( || .".split())
# What a loop or an untaken branch may leave with nothing after it, or nothing before it.
_WANT_VALUE = frozenset({T.AND, T.OR, T.PLUS, T.DASH, T.SLASH, T.WHERE, T.WHEN})
_NO_VALUE = frozenset({"", ")", ",", "AND", "OR", "AS", "FROM", "GROUP", "ORDER", "UNION", "THEN"})


class Feed:
    """Turns a range of tokens into the list that the parser reads."""

    def __init__(self, tokens: Tokens, roles: dict[int, int], lenient: bool, dml: bool) -> None:
        self.tokens = tokens
        self.words = tokens.words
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
            elif handler := _HANDLERS.get(word):
                index = handler(self, index)
            elif (type_ := PLAIN.get(word)) is not None:
                out.append(Token(type_, word, index, 0, index, index))
                index += 1
                if words[index] in _PREFIXES:
                    self._limit_prefixes(index)
                if self.lenient and type_ in _WANT_VALUE:
                    self._mend_dangling(index)
            else:
                index = self._operand(index)

    def emit(self, index: int, *types: T) -> None:
        for type_ in types:
            place = PHANTOM if type_ in (T.VAR, T.NUMBER) else index
            self.out.append(Token(type_, "x", index, 0, place, place))

    def after_value(self) -> bool:
        return bool(self.out) and self.out[-1].token_type in VALUE_ENDS

    def _leaf(self, type_: T, first: int, last: int) -> int:
        text = self.words[first] if self.dml and first == last and type_ is T.VAR else "x"
        self.out.append(Token(type_, text, first, 0, first, last))
        return last + 1

    def _call(self, first: int, opening: int, last: int | None = None) -> int:
        closing = self.tokens.partner[opening]
        self.out.append(Token(T.VAR, "f", first, 0, first, last or closing))
        self.emit(opening, T.L_PAREN)
        self.planned.setdefault(closing, ((T.R_PAREN,), closing + 1))
        return opening + 1

    def _bare_call(self, first: int, last: int) -> int:
        self.out.append(Token(T.VAR, "f", first, 0, first, last))
        self.emit(first, T.L_PAREN, T.R_PAREN)
        return last + 1

    def _limit_prefixes(self, index: int) -> None:
        """The compiled parser recurses on each, with no check of its own on the stack."""
        if _PREFIXES.issuperset(self.words[index : index + MOST_PREFIXES]):
            raise self.tokens.error(f"Over {MOST_PREFIXES} signs or NOTs stand in a row.", index)

    def _mend_dangling(self, index: int) -> None:
        if self.words[index] in _NO_VALUE:
            self.emit(index, T.NUMBER)

    def _operand(self, index: int) -> int:
        words = self.words
        word, after = words[index], words[index + 1]
        if not word.isidentifier():
            if is_string(word) or is_number(word):
                return self._literal(index)
            if not is_name(word):
                raise self.tokens.error(f"`{word}` is not expected here.", index)
        if word in RESERVED and not (after == "(" and word in _CALLABLE):
            if word not in _LEFT_OUT and not (self.dml and word in ("BY", "DEFAULT")):
                raise self.tokens.error(f"{word} is not expected here.", index)
            return self._leaf(T.VAR, index, index) if word in ("BY", "DEFAULT") else index + 1
        if after == "=>":
            return index + 2
        if word[0] == HOLE and after != "." and is_hole(word):
            return self._hole(index)
        return self._name(index)

    def _name(self, first: int) -> int:
        words, last = self.words, first
        while words[last + 1] == "." and is_name(words[last + 2]):
            last += 2
        if words[last + 1] == "(":
            if words[first] in _OPAQUE:  # Their arguments have a grammar of their own.
                return self._bare_call(first, self.tokens.partner[last + 1])
            return self._call(first, last + 1)
        if words[last + 1] == "." and words[last + 2] == "*":
            return self._all_columns(first, last + 2)
        return self._leaf(T.VAR, first, last)

    def _hole(self, index: int) -> int:
        before = [token.token_type for token in self.out[-2:]]
        roles = roles_for(self.words, index, before, self.after_value())
        self.holes[index] = len(roles)
        role = roles[min(self.roles.get(index, 0), len(roles) - 1)]
        if role == "value":
            return self._name(index)
        self.unplaced += [] if role == "query" else [index]
        for type_ in ROLES[role]:
            if type_ is None:
                self._leaf(T.VAR, index, index)
            else:
                self.emit(index, type_)
        return index + 1

    def _literal(self, first: int) -> int:
        last = first
        while is_string(self.words[first]) and is_string(self.words[last + 1]):
            if self.literal_type is T.VAR:
                break
            last += 1
        return self._leaf(self.literal_type, first, last)

    def _typed_literal(self, index: int) -> int:
        if is_string(self.words[index + 1]) and not self.after_value():
            self.out.append(Token(T.VAR, "f", index, 0, index, index + 1))
            self.emit(index, T.L_PAREN)
            self._leaf(T.NUMBER, index + 1, index + 1)
            self.emit(index, T.R_PAREN)
            return index + 2
        return self._operand(index)

    def _clock(self, index: int) -> int:
        if self.words[index + 1] in ("(", ".") or self.words[index - 1] == "AS":
            return self._name(index)
        return self._bare_call(index, index)

    def _all_columns(self, first: int, last: int) -> int:
        """Feed `t.* EXCEPT (..) REPLACE (..)` as a call whose arguments are the replacements."""
        words = self.words
        if words[last + 1] == "EXCEPT" and words[last + 2] == "(":
            last = self.tokens.partner[last + 2]
        if words[last + 1] == "REPLACE" and words[last + 2] == "(":
            self.emit(self._call(first, last + 2) - 1, T.L_PAREN)
            closing = self.tokens.partner[last + 2]
            self.planned[closing] = ((T.R_PAREN, T.R_PAREN), closing + 1)
            return last + 3
        return self._bare_call(first, last)

    def _asterisk(self, index: int) -> int:
        if self.after_value():
            self.emit(index, T.SLASH)
            return index + 1
        return self._all_columns(index, index)

    def _dot(self, index: int) -> int:
        if self.words[index + 1] == "*":
            # Before a dot and a call, sqlglot turns every column into a bare name.
            self.emit(index, T.SLASH)
            self.has_starred_value = True
            return self._all_columns(index + 1, index + 1)
        self.emit(index, T.DOT)
        return self._leaf(T.VAR, index + 1, index + 1)

    def _comma(self, index: int) -> int:
        if self.after_value() and self.words[index + 1] not in _LIST_ENDS:
            self.emit(index, T.COMMA)
        return index + 1

    def _open(self, index: int) -> int:
        if self.words[index + 1] == ")" and self.words[index - 1] not in ("OVER", "AS"):
            return self._leaf(T.NUMBER, index, index + 1)
        self.emit(index, T.L_PAREN)
        return index + 1

    def _close(self, index: int) -> int:
        self.emit(index, T.R_PAREN if self.words[index] == ")" else T.R_BRACKET)
        return index + 1

    def _square(self, index: int) -> int:
        if not self.after_value():
            return self._call(index, index)
        self.emit(index, T.L_BRACKET)
        return index + 1

    def _greater(self, index: int) -> int:
        shift = self.words[index + 1] == ">"
        self.emit(index, T.AMP if shift else T.EQ)
        return index + 1 + shift

    def _constructor(self, index: int) -> int:
        """Feed `ARRAY<T>[..]`, `STRUCT<..>(..)` and `RANGE<T> '..'` as calls."""
        words, opening, depth = self.words, index + 1, 0
        while words[opening] == "<" or (depth and words[opening]):
            depth += (words[opening] == "<") - (words[opening] == ">")
            opening += 1
        if words[opening] in ("(", "["):
            return self._call(index, opening)
        if words[index] != "RANGE":
            raise self.tokens.error(f"{words[index]} is not expected here.", index)
        return self._bare_call(index, opening) if opening > index + 1 else self._frame(index)

    def _frame(self, index: int) -> int:
        return max(self.tokens.partner.get(i, i) for i in self.tokens.level(index)) + 1

    def _cast(self, index: int) -> int:
        if self.words[index + 1] != "(":
            return self._operand(index)
        closing = self.tokens.partner[index + 1]
        word_as = self.tokens.find(("AS",), index + 2)
        if word_as is None:
            raise self.tokens.error("This cast has no AS.", index)
        self.planned[word_as] = ((), closing)
        if pattern := self.tokens.find(("FORMAT",), word_as + 2):
            self.planned[word_as] = ((T.COMMA,), pattern + 1)
        return self._call(index, index + 1)

    def _extract(self, index: int) -> int:
        if self.words[index + 1] == "(" and (word := self.tokens.find(("FROM",), index + 2)):
            self.planned[word] = ((T.COMMA,), word + 1)
            return self._call(index, index + 1)
        raise self.tokens.error("This EXTRACT has no FROM.", index)

    def _interval(self, index: int) -> int:
        """Feed `INTERVAL n unit` as a call of two arguments."""
        words = self.words
        unit = self._unit(index)
        if unit is None:
            if is_hole(words[index + 1]):  # One tag gives both.
                return self._bare_call(index, index + 1)
            raise self.tokens.error("This INTERVAL has no unit.", index)
        last = unit + 2 if words[unit + 1] == "TO" else unit
        self.out.append(Token(T.VAR, "f", index, 0, index, last))
        self.emit(index, T.L_PAREN)
        self.run(index + 1, unit)
        self.emit(unit, T.COMMA)
        self._leaf(T.VAR, unit, last)
        self.emit(unit, T.R_PAREN)
        return last + 1

    def _unit(self, interval: int) -> int | None:
        words, cases = self.words, 0
        for index in self.tokens.level(interval + 1):
            word = words[index]
            cases += (word == "CASE") - (word == "END")
            if cases <= 0 and word in _NO_VALUE:
                break
            follows_value = index > interval + 1 and words[index - 1] not in _OPERATOR_ENDS
            if follows_value and not cases and (word in UNITS or is_hole(word)):
                return index
        return None

    def _pivot(self, index: int) -> int:
        """Feed `PIVOT (a FOR b IN (c))` as a join to the table function `f((a), b, (c))`."""
        opening = index + (3 if self.words[index + 2] == "NULLS" else 1)
        word_for = self.words[opening] == "(" and self.tokens.find(("FOR",), opening + 1)
        word_in = word_for and self.tokens.find(("IN",), word_for)
        if not (word_for and word_in):
            return self._operand(index)
        self.emit(index, T.CROSS, T.JOIN)
        self._call(index, opening)
        self.emit(opening, T.L_PAREN)
        self.planned[word_for] = ((T.R_PAREN, T.COMMA), word_for + 1)
        self.planned[word_in] = ((T.COMMA,), word_in + 1)
        closing = self.tokens.partner[opening]
        self.run(opening + 1, word_in + 1)
        self.literal_type = T.VAR  # A literal may be an alias in this list.
        self.run(word_in + 1, closing)
        self.literal_type = T.NUMBER
        return closing

    def _comparison(self, index: int) -> int:
        """Feed IS, IN and LIKE in all their forms as one binary operator."""
        words = self.words
        self.emit(index, T.EQ)
        index += 1 + (words[index] == "IS" and words[index + 1] == "NOT")
        if words[index] == "DISTINCT":
            return index + 2
        return index + (words[index] in ("ANY", "SOME", "ALL"))

    def _not(self, index: int) -> int:
        self._limit_prefixes(index)
        if self.words[index + 1] not in ("IN", "LIKE", "BETWEEN"):
            self.emit(index, T.NOT)
        return index + 1

    def _case(self, index: int) -> int:
        opens = self.words[index] == "CASE"
        self.open_cases += 1 if opens else -1
        if self.open_cases > DEEPEST_BRACKET:
            raise self.tokens.error(f"CASE nests over {DEEPEST_BRACKET} deep.", index)
        self.out.append(
            Token(T.CASE if opens else T.END, self.words[index], index, 0, index, index)
        )
        return index + 1

    def _select(self, index: int) -> int:
        self.emit(index, T.SELECT)
        index += 1 + (self.words[index + 1] in ("ALL", "DISTINCT"))
        return index + 2 * (self.words[index] == "AS")

    def _table(self, index: int) -> int:
        """Feed FROM or JOIN, and a table's name if it holds hyphens or a wildcard."""
        # As a cross join, a join with no ON does not send the parser looking for a nested one.
        self.emit(index, *((T.FROM,) if self.words[index] == "FROM" else (T.CROSS, T.JOIN)))
        first = last = index + 1
        words = self.words
        while is_name(words[first]) and self.tokens.touching(last + 1):
            if words[last + 1] in ("(", ")", ",", ";"):
                break
            last += 1
        odd = "-" in words[first:last] or (last > first and words[last] == "*")
        return self._leaf(T.VAR, first, last) if odd else first

    def _by(self, index: int) -> int:
        if self.words[index + 1] != "BY":
            raise self.tokens.error(f"{self.words[index]} is not followed by BY.", index)
        self.emit(index, T[f"{self.words[index]}_BY"])
        if self.lenient:
            self._mend_dangling(index + 2)
        return index + 2

    def _set_operator(self, index: int) -> int:
        words = self.words
        if self.lenient and not self.after_value():
            self.emit(index, T.SELECT, T.NUMBER)
        self.emit(index, T.UNION, T.ALL)
        index += 1 + (words[index + 1] in ("ALL", "DISTINCT"))
        while words[index] in ("STRICT", "CORRESPONDING", "BY", "NAME", "ON"):
            listed = words[index] in ("BY", "ON") and words[index + 1] == "("
            index = self.tokens.partner[index + 1] + 1 if listed else index + 1
        if self.lenient and words[index] in ("", ")", "ORDER", *SET_OPERATORS):
            self.emit(index, T.SELECT, T.NUMBER)
        return index

    def _with(self, index: int) -> int:
        words = self.words
        if words[index + 1] != "OFFSET" or not self.after_value():
            self.emit(index, T.WITH)
            return index + 1
        index += 2 + (words[index + 2] == "AS")
        return index + (is_name(words[index]) and words[index] not in RESERVED)

    def _having(self, index: int) -> int:
        self.emit(index, T.HAVING)
        opening = self.tokens.back(("(", "SELECT"), index)
        if self.words[index + 1] in ("MAX", "MIN") and self.words[opening] == "(":
            self.out.append(Token(T.VAR, self.words[index + 1], index, 0, index, index))
            return index + 2
        return index + 1

    def _offset(self, index: int) -> int:
        if self.words[index - 2] != "LIMIT":
            return self._operand(index)
        self.emit(index, T.PLUS)
        return index + 1

    def _grouping(self, index: int) -> int:
        sets = self.words[index + 1] == "SETS" and self.words[index + 2] == "("
        return self._call(index, index + 2) if sets else self._operand(index)

    def _sample(self, index: int) -> int:
        return self.tokens.partner.get(index + 2, index) + 1

    def _time_travel(self, index: int) -> int:
        """Feed `FOR SYSTEM_TIME AS OF x` as a join to the table function `f(x)`."""
        words = self.words
        if words[index + 2 : index + 4] != ["AS", "OF"]:
            raise self.tokens.error("FOR is not expected here.", index)
        level = list(self.tokens.level(index + 4))
        stop = next((i for i in level if words[i] in _AFTER_TABLE), None)
        stop = stop or self.tokens.partner.get(level[-1], level[-1]) + 1
        self.emit(index, T.CROSS, T.JOIN)
        self.out.append(Token(T.VAR, "f", index, 0, index, stop - 1))
        self.emit(index, T.L_PAREN)
        self.run(index + 4, stop)
        self.emit(index, T.R_PAREN)
        return stop

    def _dml_word(self, index: int) -> int:
        word = self.words[index]
        if not self.dml:
            return self._operand(index)
        self.out.append(Token(DML[word], word, index, 0, index, index))
        return index + 1


def _skipping(count: int, *types: T) -> Callable[[Feed, int], int]:
    def handler(feed: Feed, index: int) -> int:
        feed.emit(index, *types)
        return index + count

    return handler


_HANDLERS: dict[str, Callable[[Feed, int], int]] = {
    ",": Feed._comma,
    "(": Feed._open,
    "[": Feed._square,
    "*": Feed._asterisk,
    ".": Feed._dot,
    ">": Feed._greater,
    "AT": _skipping(3, T.COMMA),
    "EXTRACT": Feed._extract,
    "FOR": Feed._time_travel,
    "GROUPING": Feed._grouping,
    "HAVING": Feed._having,
    "INTERVAL": Feed._interval,
    "NOT": Feed._not,
    "OFFSET": Feed._offset,
    "ROWS": Feed._frame,
    "SELECT": Feed._select,
    "TABLESAMPLE": Feed._sample,
    "WITH": Feed._with,
    **dict.fromkeys((")", "]"), Feed._close),
    **dict.fromkeys(("CASE", "END"), Feed._case),
    **dict.fromkeys(("CAST", "SAFE_CAST"), Feed._cast),
    **dict.fromkeys(("FROM", "JOIN"), Feed._table),
    **dict.fromkeys(("IS", "IN", "LIKE"), Feed._comparison),
    **dict.fromkeys(("PIVOT", "UNPIVOT"), Feed._pivot),
    **dict.fromkeys(("ARRAY", "STRUCT", "RANGE"), Feed._constructor),
    **dict.fromkeys(("GROUP", "ORDER", "PARTITION"), Feed._by),
    **dict.fromkeys(("IGNORE", "RESPECT", "NULLS"), _skipping(2)),
    **dict.fromkeys(("NULL", "TRUE", "FALSE", "ALL"), Feed._literal),
    **dict.fromkeys(SET_OPERATORS, Feed._set_operator),
    **dict.fromkeys(TYPED_LITERALS, Feed._typed_literal),
    **dict.fromkeys(CLOCKS, Feed._clock),
    **dict.fromkeys(DML, Feed._dml_word),
}
