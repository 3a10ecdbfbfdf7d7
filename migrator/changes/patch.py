"""Edits to one text. Every byte outside an edit survives."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from migrator.changes.findings import CONVERTED, MANUAL, Finding, Level, Note, Rule

KEPT = re.compile("\0(\\d+):(\\d+)\0")
LONGEST_QUOTE = 300

CLASH = Rule(
    "clashing-edits",
    why="Two rewrites need the same text, so only the first was made.",
    advice="Finish the second rewrite by hand.",
)


def keep(start: int, end: int) -> str:
    """Stand, inside an edit's text, for a span of the original with its own edits applied."""
    return f"\0{start}:{end}\0"


def kept_spans(text: str) -> list[tuple[int, int]]:
    return [(int(start), int(end)) for start, end in KEPT.findall(text)]


class Edit(NamedTuple):
    """A span of the original and its replacement, in which `\\n` means the file's line end.

    An edit inside another one shows wherever the outer one `keep`s its span, and nowhere else.
    """

    start: int
    end: int
    text: str
    rule: str


class Patch:
    """The edits and notes that any number of rewriters have for one text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.edits: list[Edit] = []
        self.notes: list[Note] = []

    def edit(self, rule: Rule, start: int, end: int, text: str) -> None:
        """Make a further part of a change that already has its note."""
        self.edits.append(Edit(start, end, text, rule.name))

    def note(
        self, rule: Rule, offset: int, level: Level, message: str = "", advice: str = ""
    ) -> None:
        advice = advice or ("" if level == CONVERTED else rule.advice)
        self.notes.append(Note(rule.name, level, offset, message or rule.why, advice))

    def replace(
        self,
        rule: Rule,
        start: int,
        end: int,
        text: str,
        level: Level = CONVERTED,
        message: str = "",
        advice: str = "",
    ) -> None:
        if text != self.text[start:end]:
            self.edit(rule, start, end, text)
            self.note(rule, start, level, message, advice)

    def adopt(self, inner: "Patch", start: int, end: int, text: str) -> None:
        """Take over the patch of an embedded text, such as the SQL in a quoted string.

        `text` is the inner result, quoted again for the span that it replaces.
        """
        if inner.result() != inner.text:
            self.edits.append(Edit(start, end, text, inner.edits[0].rule))
        found = self.text.find(inner.text[:40].partition("\n")[0], start, end)
        base = max(found, start)
        self.notes += [n._replace(offset=min(base + n.offset, end)) for n in inner.notes]

    def result(self) -> str:
        return apply(self.text, self.flat())

    def flat(self) -> list[Edit]:
        """Give the outermost edits in order, with the inner ones and the line ends filled in."""
        if not self.edits:
            return []
        nest = _Nest(self.text, self.edits)
        edits = list(nest.within(0, len(self.text), whole=True))
        for lost in nest.clashes.values():
            message = f"The rewrite by {lost.rule} overlaps another one and was not made."
            note = Note(CLASH.name, MANUAL, lost.start, message, CLASH.advice)
            if note not in self.notes:
                self.notes.append(note)
        return edits

    def findings(self, path: str) -> list[Finding]:
        """Place the notes on their lines. Call it after `result`, which may add some."""
        if not self.notes:
            return []
        text, row, at = self.text, 1, 0
        found = []
        for rule, level, offset, message, advice, untyped in sorted(
            dict.fromkeys(self.notes), key=attrgetter("offset", "rule", "message")
        ):
            row, at = row + text.count("\n", at, offset), offset
            start = text.rfind("\n", 0, offset) + 1
            quote = text[start : start + LONGEST_QUOTE].partition("\n")[0].rstrip()
            column = offset - start + 1
            found.append(Finding(rule, level, path, row, column, message, advice, quote, untyped))
        return found


def apply(text: str, flat: list[Edit], start: int = 0, end: int | None = None) -> str:
    parts = []
    for edit in flat:
        parts += [text[start : edit.start], edit.text]
        start = edit.end
    return "".join([*parts, text[start:end]])


def original_offset(flat: list[Edit], offset: int) -> int:
    """Map a place in the result back; a place inside an edit maps to that edit's start."""
    shift = 0
    for edit in flat:
        if offset < edit.start + shift:
            break
        if offset < edit.start + shift + len(edit.text):
            return edit.start
        shift += len(edit.text) - (edit.end - edit.start)
    return offset - shift


class _Nest:
    """Composes edits, innermost first."""

    def __init__(self, text: str, edits: list[Edit]) -> None:
        self.text = text
        # At one place, insertions come first, then wider edits; ties keep the order they came in.
        self.edits = sorted(
            dict.fromkeys(edits), key=lambda edit: (edit.start, edit.end > edit.start, -edit.end)
        )
        self.starts = [edit.start for edit in self.edits]
        self.crlf = "\r" in text and text.count("\r\n") * 2 > text.count("\n")
        self.clashes: dict[int, Edit] = {}
        self.open: set[int] = set()

    def within(self, start: int, end: int, whole: bool = False) -> Iterator[Edit]:
        covered, last = start, None
        for index in range(bisect_left(self.starts, start), bisect_right(self.starts, end)):
            edit = self.edits[index]
            # An insertion at the edge of a kept span belongs to the text around it.
            at_edge = not whole and edit.start == edit.end and edit.start in (start, end)
            if edit.end > end or at_edge or index in self.open:
                continue
            if edit.start >= covered:
                yield self.render(index) if self.crlf or "\0" in edit.text else edit
                covered, last = edit.end, edit
            elif last and self.clash(last, edit):
                self.clashes[index] = edit

    @staticmethod
    def clash(made: Edit, other: Edit) -> bool:
        span = (other.start, other.end)
        if span == (made.start, made.end):
            return other.text != made.text and span not in kept_spans(made.text)
        return other.end > made.end

    def render(self, index: int) -> Edit:
        edit = self.edits[index]
        text = re.sub(r"(?<!\r)\n", "\r\n", edit.text) if self.crlf else edit.text
        self.open.add(index)
        text = KEPT.sub(self.kept, text)
        self.open.remove(index)
        return Edit(edit.start, edit.end, text, edit.rule)

    def kept(self, match: re.Match[str]) -> str:
        start, end = int(match[1]), int(match[2])
        return apply(self.text, list(self.within(start, end)), start, end)
