"""SQL reduced to what regular expressions can read safely, with every offset kept."""

import re
from collections.abc import Iterator
from functools import cached_property

from migrator.lakehouse.problem import Problem

MASK = "ǂ"  # What a Jinja expression is spelled with in the SQL that is checked.
# An outline is in lower case, which leaves the capitals free to stand for things.
TAG = "T"
QUOTED_NAME = "Q"

_OPENING = re.compile(r"""['"`#]|--|/\*""")
_STRINGS = {
    quote: re.compile(rf"{quote}[^{quote}\\]*(?:\\.[^{quote}\\]*)*{quote}", re.DOTALL)
    for quote in "'\""
}
_PREFIX = re.compile(r"(?<!\w)(?:rb|br|r|b)\Z", re.IGNORECASE)
_LINE_END = re.compile(r"[\r\n]")
_COMMENT_MARK = re.compile(r"/\*|\*/")
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_BRACKET = re.compile(r"[][()]")
_OPENING_BRACKET = re.compile(r"[(\[]")
_TOKEN = re.compile(r"\s*(\w+|\S|)")
_NAME = re.compile(r"\s*([\w.]*)")
_FILLERS = {"'": "'", '"': "'", "`": QUOTED_NAME}
_UNCLOSED = {"'": "string", '"': "string", "`": "quoted name", "/*": "comment"}


class Outline:
    """`text` is `sql` in ASCII lower case, with comments blank and strings all quote marks."""

    def __init__(self, sql: str) -> None:
        self.sql = sql
        self.faults: list[Problem] = []  # What is unclosed or unbalanced.
        self.literals: list[tuple[int, int]] = []  # Strings, quoted names and # comments.
        self.closers: dict[int, int] = {}  # From each opening bracket to its partner.
        self.text = "".join(self._blanked())
        self._backwards = self.text[::-1]
        self._pair_brackets()

    @cached_property
    def openers(self) -> dict[int, int]:
        return {closer: opener for opener, closer in self.closers.items()}

    def before(self, offset: int) -> tuple[str, int]:
        """Give the word or sign that precedes an offset, and where it starts."""
        return self._read_back(_TOKEN, offset)

    def name_before(self, offset: int) -> tuple[str, int]:
        """Give the dotted name that precedes an offset, and where it starts."""
        return self._read_back(_NAME, offset)

    def own_spans(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """Give the stretches of a span that lie outside its inner brackets."""
        position = start
        while bracket := _OPENING_BRACKET.search(self.text, position, end):
            yield start, bracket.end()
            start = position = self.closers[bracket.start()]
        yield start, max(start, end)

    def inside(self, opening: int) -> str:
        """Give what a bracket holds, with its inner brackets emptied: `a, f(), b[]`."""
        spans = self.own_spans(opening + 1, self.closers[opening])
        return "".join([self.text[start:end] for start, end in spans])

    def find_inside(self, pattern: re.Pattern[str], opening: int) -> re.Match[str] | None:
        """Search what a bracket holds, but not its inner brackets."""
        for start, end in self.own_spans(opening + 1, self.closers[opening]):
            if match := pattern.search(self.text, start, end):
                return match
        return None

    def _read_back(self, pattern: re.Pattern[str], offset: int) -> tuple[str, int]:
        size = len(self.text)
        match = pattern.match(self._backwards, size - offset)
        return (match[1][::-1], size - match.end()) if match else ("", offset)

    def _blanked(self) -> Iterator[str]:
        sql, position = self.sql, 0
        plain = _NOT_ASCII.sub(_as_ascii, sql.replace(MASK, "\0")) if not sql.isascii() else sql
        plain = plain.lower().replace("\0", TAG)
        while opening := _OPENING.search(plain, position):
            mark = opening[0]
            start, end = _extent(plain, mark, opening.start(), position)
            if end < 0:
                what, end = _UNCLOSED[mark], len(sql)
                self._fault(start, opening.end(), f"unclosed {what}", f"{what} is never closed")
            elif mark not in ("--", "/*"):
                self.literals.append((start, end))
            yield plain[position:start]
            yield _FILLERS.get(mark, " ") * (end - start)
            position = end
        yield plain[position:]

    def _pair_brackets(self) -> None:
        text, closers, unclosed = self.text, self.closers, []
        # An unclosed string hides the brackets after it, so they tell nothing more.
        cut_short, strays = bool(self.faults), []
        for bracket in _BRACKET.finditer(text):
            offset = bracket.start()
            if bracket[0] in "([":
                unclosed.append(offset)
            elif unclosed and text[unclosed[-1]] + bracket[0] in ("()", "[]"):
                closers[unclosed.pop()] = offset
            else:
                strays.append(offset)
        closers.update(dict.fromkeys(unclosed, len(text)))
        if (culprits := strays or unclosed) and not cut_short:
            offset = culprits[0]
            self._fault(offset, offset + 1, "unbalanced bracket", f"{text[offset]} has no partner")

    def _fault(self, start: int, end: int, name: str, what: str) -> None:
        self.faults.append(Problem(start, end, "malformed", name, f"This {what}."))


def _as_ascii(match: re.Match[str]) -> str:
    return " " if match[0].isspace() or match[0] == "\ufeff" else "_"


def _extent(text: str, mark: str, start: int, floor: int) -> tuple[int, int]:
    """Give the span of a literal or comment, any prefix included. Its end is -1 if it has none."""
    if mark in ("--", "#"):
        line_end = _LINE_END.search(text, start)
        return start, line_end.start() if line_end else len(text)
    if mark == "/*":
        return start, _comment_end(text, start)
    if mark == "`":
        return start, _end_of(text, mark, start + 1)
    prefix = _PREFIX.search(text, max(floor, start - 2), start) if text[start - 1] in "rb" else None
    first = prefix.start() if prefix else start
    if text.startswith(mark * 3, start) and (end := _end_of(text, mark * 3, start + 3)) > 0:
        return first, end
    if prefix and "r" in prefix[0]:
        return first, _end_of(text, mark, start + 1)
    string = _STRINGS[mark].match(text, start)
    return first, string.end() if string else -1


def _end_of(text: str, mark: str, start: int) -> int:
    found = text.find(mark, start)
    return found + len(mark) if found >= 0 else -1


def _comment_end(text: str, start: int) -> int:
    """Block comments nest in the Lakehouse, unlike BigQuery's."""
    depth = 0
    for mark in _COMMENT_MARK.finditer(text, start):
        depth += 1 if mark[0] == "/*" else -1
        if depth == 0:
            return mark.end()
    return -1
