"""BigQuery's tokens as they are spelled, with their brackets paired."""

import re
from bisect import bisect_left
from collections.abc import Container, Iterator
from itertools import accumulate, chain

from migrator.errors import UnreadableError
from migrator.lazy import lazy
from migrator.template.variants import HOLE

DEEPEST_BRACKET = 150

COMMENT = re.compile(r"(?:--|#)[^\r\n]*|/\*.*?\*/", re.DOTALL)
_QUOTED = "|".join(
    [rf"{q}{{3}}(?:[^\\]|\\.)*?{q}{{3}}|{q}[^{q}\\\n]*(?:\\.[^{q}\\\n]*)*{q}" for q in "'\""]
)
# BigQuery's relations render in backticks, so `join{{ ref('t') }}` needs no space.
_GLUED = rf"(?:join|from|JOIN|FROM)(?={HOLE}{{10}})|{HOLE}(?<=(?:join|from|JOIN|FROM){HOLE}){HOLE}*"
_TOKEN = re.compile(
    rf"(\s*(?:(?=[-#/])(?:(?:{COMMENT.pattern})\s*)+|))"
    rf"((?:[rRbB]{{1,2}})?(?:{_QUOTED})|{_GLUED}|[^\W\d]\w*|[,()]"
    r"|(?:\d+\.(?![^\W\d_eE])\d*|(?<![\w`)\]])\.\d+|\d+)(?:[eE][-+]?\d+)?(?!\w)|\w+"
    r"|`[^`\n]*`|<=|>=|<>|!=|\|\||=>|\|>|<<|->|.|\Z)",
    re.DOTALL,
)
_BRACKETS = {"(": ")", "[": "]"}

RESERVED = frozenset(
    """ALL AND ANY ARRAY AS ASC AT BETWEEN BY CASE CAST COLLATE CREATE CROSS CUBE CURRENT
    DEFAULT DESC DISTINCT ELSE END ESCAPE EXCEPT EXISTS EXTRACT FALSE FETCH FOLLOWING
    FOR FROM FULL GROUP GROUPING HAVING IF IGNORE IN INNER INTERSECT INTERVAL INTO IS
    JOIN LATERAL LEFT LIKE LIMIT MERGE NATURAL NOT NULL NULLS ON OR ORDER OUTER OVER
    PARTITION PRECEDING QUALIFY RANGE RECURSIVE RESPECT RIGHT ROLLUP ROWS SELECT SET
    SOME STRUCT TABLESAMPLE THEN TRUE UNBOUNDED UNION UNNEST USING WHEN WHERE WINDOW
    WITH WITHIN""".split()
)
SET_OPERATORS = frozenset({"UNION", "INTERSECT", "EXCEPT"})
JOIN_WORDS = frozenset({"LEFT", "RIGHT", "FULL", "INNER", "OUTER", "CROSS", "NATURAL"})
TYPED_LITERALS = frozenset("DATE DATETIME TIME TIMESTAMP NUMERIC BIGNUMERIC DECIMAL JSON".split())
CLOCKS = frozenset({"CURRENT_DATE", "CURRENT_DATETIME", "CURRENT_TIME", "CURRENT_TIMESTAMP"})
UNITS = frozenset(
    "YEAR QUARTER MONTH WEEK DAY HOUR MINUTE SECOND MILLISECOND MICROSECOND NANOSECOND".split()
)
CLAUSES = frozenset("SELECT FROM WHERE GROUP HAVING QUALIFY WINDOW ORDER LIMIT".split())
_OUTLINE = CLAUSES | SET_OPERATORS | {*"()[];"}
_NOT_CLAUSES = frozenset({("DISTINCT", "FROM"), ("*", "EXCEPT")})


def is_string(word: str) -> bool:
    return len(word) > 1 and word[-1] in "'\""


def is_number(word: str) -> bool:
    if word[:1].isdigit():
        return HOLE not in word and "_" not in word
    return word[:1] == "." and len(word) > 1


def is_name(word: str) -> bool:
    """Say whether a word is an identifier or a keyword."""
    last = word[-1:]
    return (last.isalnum() or last == "_" or (last == "`" and len(word) > 1)) and not is_number(
        word
    )


def is_hole(word: str) -> bool:
    return word[:1] == HOLE and not word.strip(HOLE)


class Tokens:
    """Parallel lists, one entry a token. `words` is in upper case, and is "" past either end."""

    def __init__(self, text: str, base: int = 0) -> None:
        self.text = text
        self.base = base
        pairs = _TOKEN.findall(text)
        while len(pairs) > 1 and not pairs[-2][1]:
            pairs.pop()
        offsets = list(accumulate(map(len, chain.from_iterable(pairs)), initial=base))
        self.count = len(pairs) - 1
        self.starts = offsets[1::2]
        self.ends = offsets[2::2]
        self.words: list[str] = [word.upper() for _, word in pairs] + [""] * 4
        self.partner: dict[int, int] = {}
        # For each SELECT: where its clauses begin, and then where it stops.
        self.clauses: dict[int, list[int]] = {}

    def outline(self) -> None:
        """Pair the brackets and find each SELECT's clauses, or raise UnreadableError."""
        words = self.words
        opened: list[tuple[int, list[int]]] = []
        clauses: list[int] = []
        for index in [index for index, word in enumerate(words) if word in _OUTLINE]:
            word = words[index]
            if word in _BRACKETS:
                opened.append((index, clauses))
                clauses = []
                if len(opened) > DEEPEST_BRACKET:
                    raise self.error(f"Brackets nest over {DEEPEST_BRACKET} deep.", index)
            elif word in ")]":
                if not opened or _BRACKETS[words[opened[-1][0]]] != word:
                    raise self.error("This bracket closes nothing.", index)
                clauses.append(index)
                opening, clauses = opened.pop()
                self.partner[opening], self.partner[index] = index, opening
            elif (words[index - 1], word) not in _NOT_CLAUSES and words[index - 1] != ".":
                clauses.append(index)
                if word == "SELECT":
                    clauses = self.clauses[index] = [index]
                elif word not in CLAUSES:
                    clauses = []
        clauses.append(self.count)
        if opened:
            raise self.error("This bracket is never closed.", opened[-1][0])

    @lazy
    def vocabulary(self) -> frozenset[str]:
        return frozenset(self.words)

    def error(self, message: str, index: int) -> UnreadableError:
        return UnreadableError(message, self.starts[max(0, min(index, self.count))])

    def spelling(self, index: int) -> str:
        return self.text[self.starts[index] - self.base : self.ends[index] - self.base]

    def touching(self, index: int) -> bool:
        """Say whether a token follows the one before it with no space between."""
        return 0 < index < self.count and self.starts[index] == self.ends[index - 1]

    def between(self, start: int, end: int) -> range:
        """Give the tokens that begin in a span of the text."""
        return range(
            bisect_left(self.starts, start, hi=self.count),
            bisect_left(self.starts, end, hi=self.count),
        )

    def level(self, first: int, last: int | None = None) -> Iterator[int]:
        """Go on from a token to the end of its bracket, stepping over inner brackets."""
        words, partner = self.words, self.partner
        last = self.count - 1 if last is None else last
        while first <= last and words[first] not in (")", "]"):
            yield first
            first = partner.get(first, first) + 1

    def find(self, wanted: Container[str], first: int, last: int | None = None) -> int | None:
        return next((i for i in self.level(first, last) if self.words[i] in wanted), None)

    def back(self, wanted: Container[str], index: int) -> int:
        """Find a word before a token, on its level or as the bracket that opens it; else -1."""
        index -= 1
        while index >= 0 and self.words[index] not in wanted:
            if self.words[index] in ("(", "["):
                return -1
            index = self.partner.get(index, index) - 1
        return index

    def comments(self, start: int, end: int) -> list[tuple[int, int]]:
        """Give the spans of the SQL comments in a span of the text."""
        found = self._comments
        if not found:
            return []
        near = found[bisect_left(found, (start, 0)) : bisect_left(found, (end, 0))]
        return [comment for comment in near if comment[1] <= end]

    @lazy
    def _comments(self) -> list[tuple[int, int]]:
        found, at, base = [], 0, self.base
        marked = "--" in self.text or "#" in self.text or "/*" in self.text
        while marked and (comment := COMMENT.search(self.text, at)):
            before = bisect_left(self.starts, base + comment.start() + 1) - 1
            if before >= 0 and self.ends[before] > base + comment.start():
                at = self.ends[before] - base  # It is inside a literal.
            else:
                found.append((base + comment.start(), base + comment.end()))
                at = comment.end()
        return found
