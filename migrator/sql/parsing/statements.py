"""Parses statements, and the fragments that macros, hooks and YAML hold."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlglot import Parser, exp
from sqlglot.errors import ParseError
from sqlglot.tokenizer_core import TokenType as T

from migrator.errors import UnreadableError
from migrator.sql.parsing import clauses, values
from migrator.sql.parsing.feed import Feed
from migrator.sql.tokens import JOIN_WORDS, SET_OPERATORS, Tokens, is_hole

MOST_GUESSES = 40

_HANDLERS = values.HANDLERS | clauses.HANDLERS
_SELECT = (T.SELECT, T.NUMBER)
_FROM = (*_SELECT, T.FROM, T.VAR)
_CTE = (T.WITH, T.VAR, T.ALIAS, T.L_PAREN, *_SELECT, T.R_PAREN)
_CASE = (T.SELECT, T.CASE, T.WHEN, T.NUMBER, T.THEN, T.NUMBER)
_OVER = (T.SELECT, T.VAR, T.L_PAREN, T.R_PAREN)
# Tokens to put before and after a fragment to make it a query.
Frame = tuple[tuple[T, ...], tuple[T, ...]]
_OPERATORS = "+ / || = != < > IN IS LIKE AS BETWEEN".split()
_AS_IT_IS: Frame = ((), ())
_FRAMES: dict[str, Sequence[Frame]] = {
    "SELECT": [_AS_IT_IS],
    "WITH": [_AS_IT_IS, ((), _SELECT)],
    "FROM": [(_SELECT, ())],
    "ON": [((*_FROM, T.CROSS, T.JOIN, T.VAR), ())],
    "OVER": [(_OVER, ())],
    "PARTITION": [((*_OVER, T.OVER, T.L_PAREN), (T.R_PAREN,))],
    ",": [(_SELECT, ()), (_CTE, _SELECT), (_CTE, ()), (_FROM, ())],
    **{word: [(_CASE, (T.END,)), (_CASE, ())] for word in ("WHEN", "ELSE")},
    **{word: [(_FROM, ())] for word in "WHERE GROUP HAVING QUALIFY WINDOW ORDER LIMIT".split()},
    **{word: [(_FROM, ()), ((T.SELECT,), ())] for word in ("JOIN", *JOIN_WORDS, *SET_OPERATORS)},
    **{word: [((*_FROM, T.WHERE, T.NUMBER), ())] for word in ("AND", "OR")},
    **{word: [(_SELECT, ())] for word in _OPERATORS},
}
_ANYTHING: list[Frame] = [
    ((T.SELECT,), ()),
    ((T.WITH,), ()),
    ((T.WITH,), _SELECT),
    ((*_SELECT, T.FROM), ()),
    ((*_FROM, T.WHERE), ()),
    _AS_IT_IS,
]
DML = frozenset({"MERGE", "UPDATE", "DELETE"})
# Statements of which at most a trailing query or expression is parsed.
COMMANDS = frozenset(
    """ALTER ASSERT BEGIN BREAK CALL COMMIT CONTINUE CREATE DECLARE DROP ELSEIF END
    EXCEPTION EXECUTE EXPORT FOR GRANT IF INSERT LEAVE LOAD LOOP RAISE REFRESH REPEAT
    RETURN REVOKE ROLLBACK SET TRUNCATE UNDROP WHILE""".split()
)
_NEVER_VALUES = ("ASSERT", "BEGIN", "COMMIT")
_NO_PRIVACY = "The Lakehouse has no privacy clauses. Drop small groups with HAVING instead."
# Syntax that has no counterpart, and so is not worth parsing.
_UNREAD = {
    "|>": "The Lakehouse has no pipe syntax. Write each |> step as a clause or a CTE.",
    "@": "The Lakehouse has no @parameters or @@variables. Write the value in with Jinja.",
    "MATCH_RECOGNIZE": "The Lakehouse has no MATCH_RECOGNIZE. Find the pattern with lag and lead.",
    "AGGREGATION_THRESHOLD": _NO_PRIVACY,
    "DIFFERENTIAL_PRIVACY": _NO_PRIVACY,
}


class Parsed(NamedTuple):
    first: int
    last: int
    tree: exp.Expr | None
    unplaced: list[int]  # The holes that stand for clauses, separators and the like.
    command: str  # The first word of a statement that is not a query; else "".


def parse(tokens: Tokens, fragment: bool) -> list[Parsed]:
    """Parse each statement of a text, or raise UnreadableError."""
    tokens.outline()
    return [_statement(tokens, first, stop, fragment) for first, stop in _statements(tokens)]


def _statements(tokens: Tokens) -> Iterator[tuple[int, int]]:
    first = 0
    cuts = [i for i in tokens.level(0) if tokens.words[i] == ";"] if ";" in tokens.text else []
    for stop in [*cuts, tokens.count]:
        if stop > first:
            yield first, stop
        first = stop + 1


def _statement(tokens: Tokens, first: int, stop: int, fragment: bool) -> Parsed:
    words = tokens.words
    head = first
    while is_hole(words[head]) and head < stop - 1:
        head += 1
    word, body = words[head], first
    frames: Sequence[Frame]
    command = word if _is_command(tokens, head, stop) else ""
    if command in DML:
        body, frames = head, [_AS_IT_IS]
        if word == "DELETE" and words[head + 1] != "FROM":
            body, frames = head + 1, [((T.DELETE, T.FROM), ())]
    elif command:
        body = _body(tokens, head, stop)
        if body >= stop:
            return Parsed(first, stop - 1, None, [], command)
        frames = _FRAMES.get(words[body], _ANYTHING)
    elif head > first and fragment and word in _OPERATORS:
        frames = [_ANYTHING[0], *_FRAMES[word], *_ANYTHING[1:3] * (word == "AS")]
    elif head > first or is_hole(word) or word == "(":
        frames = [_AS_IT_IS, *_FRAMES.get(word, []), *_ANYTHING[:-1]] if fragment else [_AS_IT_IS]
    else:
        frames = _FRAMES.get(word, _ANYTHING) if fragment else [_AS_IT_IS]
    errors = []
    for frame in frames:
        try:
            tree, unplaced = _guess(tokens, body, stop, frame, fragment, command in DML)
        except UnreadableError as error:
            errors.append(error)
        else:
            return Parsed(first, stop - 1, tree, unplaced, command)
    for index in range(first, stop):
        if words[index] in _UNREAD:
            raise tokens.error(_UNREAD[words[index]], index)
    raise max(errors, key=lambda error: error.offset)


def _is_command(tokens: Tokens, head: int, stop: int) -> bool:
    word, after = tokens.words[head], tokens.words[head + 1]
    if word in ("ELSE", "UNTIL", "WHEN") and tokens.words[head - 1] == ";":
        return True
    if word == "IF" and after == "(":
        return tokens.words[tokens.partner[head + 1] + 1] == "THEN"
    is_value = after in ("(", ",", ".", "=", "AS") or (head + 1 == stop and word != "END")
    return (word in DML or word in COMMANDS) and (not is_value or word in _NEVER_VALUES)


def _body(tokens: Tokens, head: int, stop: int) -> int:
    """Find where the query or expression of a command begins."""
    words = tokens.words
    for index in tokens.level(head + 1, stop - 1):
        word = words[index]
        if words[head] == "INSERT":
            if word == "VALUES":
                return index + 1
            if word in ("SELECT", "WITH") or (
                word == "(" and words[index + 1] in ("SELECT", "WITH")
            ):
                return index
        elif (words[head], word) in (("CREATE", "AS"), ("DECLARE", "DEFAULT"), ("SET", "=")):
            return index + 1
    return stop


def _guess(
    tokens: Tokens, first: int, stop: int, frame: Frame, lenient: bool, dml: bool
) -> tuple[exp.Expr, list[int]]:
    """Parse, trying other roles for the holes near an error for as long as that gets further."""
    roles: dict[int, int] = {}
    best: tuple[int, dict[int, int]] = (-1, {})
    trials: list[dict[int, int]] = []
    for _ in range(MOST_GUESSES):
        feed = Feed(tokens, _HANDLERS, roles, lenient, dml)
        feed.emit(first, *frame[0])
        feed.run(first, stop)
        feed.emit(stop, *frame[1])
        try:
            tree = Parser().parse(feed.out, "")[0]
        except ParseError as error:
            reached = error.errors[0]["line"]
        except RecursionError:
            raise tokens.error("This SQL nests too deeply to be read.", first) from None
        else:
            if tree is not None and (dml or isinstance(tree, exp.Query)):
                if feed.has_starred_value:
                    _restore_dots(tree, tokens)
                return tree, feed.unplaced
            reached = first
        if reached > best[0]:
            best = reached, roles
            near = [hole for hole in feed.holes if hole <= reached + 1][:-4:-1]
            trials = [{**roles, h: role} for h in near for role in range(1, feed.holes[h])]
        if not trials:
            break
        roles = trials.pop(0)
    near_text = tokens.spelling(min(best[0], stop - 1))[:30]
    place = "a Jinja tag" if is_hole(near_text) else f"`{near_text}`"
    raise tokens.error(f"The SQL could not be parsed at {place}.", min(best[0], stop - 1))


def _restore_dots(tree: exp.Expr, tokens: Tokens) -> None:
    for division in list(tree.find_all(exp.Div)):
        star = division.expression
        if isinstance(star, exp.Anonymous) and tokens.words[star.meta.get("start", -1)] == "*":
            division.replace(exp.Dot(this=division.this, expression=star))
