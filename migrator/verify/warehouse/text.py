"""Reads statements with regular expressions, at their top level only."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from migrator.lakehouse.outline import Outline

NAME = r"[\w.Q*$-]+"  # A table's or function's name in an outline.
GROUP = r"\( *\)"  # Brackets and what they hold.

Parts = dict[str, str]
Change = tuple[int, int, str]


def top_level(sql: str) -> str:
    """Give the outline with all that is inside brackets blank, and spaces for all white space."""
    outline, pieces, position = Outline(sql), [], 0
    for start, end in outline.own_spans(0, len(sql)):
        pieces += [" " * (start - position), outline.text[start:end]]
        position = end
    return re.sub(r"\s", " ", "".join(pieces))


def without_comments(sql: str) -> str:
    """Blank the comments. Lines and columns stay where they are, for the engines' errors."""
    pairs = zip(sql, Outline(sql).text, strict=True)
    return "".join(" " if seen == " " and letter != "\n" else letter for letter, seen in pairs)


def read(pattern: str, sql: str, flat: str | None = None) -> Parts | None:
    """Match the start of a text, and give each named group as it is written there.

    In the pattern, `~` stands for any white space.
    """
    match = re.match(" *" + pattern.replace("~", " *"), flat or top_level(sql))
    if match is None:
        return None
    return {name: sql[slice(*match.span(name))].strip() for name in match.groupdict()}


def split(sql: str, separator: str = ",") -> list[str]:
    """Split at a pattern, outside brackets and the angle brackets of types."""
    flat = top_level(sql)
    while inner := re.search(r"\b(?:array|struct|map|range) *<[^<>]*>", flat):
        flat = flat[: inner.start()] + "_" * len(inner[0]) + flat[inner.end() :]
    cuts = [(0, 0), *(match.span() for match in re.finditer(separator, flat)), (len(sql), 0)]
    pieces = (sql[before[1] : after[0]].strip() for before, after in pairwise(cuts))
    return [piece for piece in pieces if piece]


def inside(group: str) -> list[str]:
    """Give the items of a list in brackets."""
    return split(group[1:-1])


def bare(name: str) -> str:
    return name.replace("`", "").lower()


def changed(sql: str, changes: Iterable[Change]) -> str:
    for start, end, text in sorted(changes, reverse=True):
        sql = sql[:start] + text + sql[end:]
    return sql


def calls(outline: Outline, names: str) -> Iterator[tuple[re.Match[str], int]]:
    """Find the calls of the functions that a pattern names, each with its closing bracket."""
    for call in re.finditer(rf"(?<![\w.])({names})\s*\(", outline.text):
        yield call, outline.closers[call.end() - 1]
