"""Finds the Jinja tags in a text."""

import re
from typing import Literal, NamedTuple

from migrator.errors import UnreadableError

Kind = Literal["expression", "block", "comment"]

_STRING = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_OPENING = re.compile(r"\{[{%#]")
_INSIDE = re.compile(rf"{_STRING}|%\}}|[{{}}]", re.DOTALL)
_END_RAW = re.compile(r"\{%[-+]?\s*endraw\s*[-+]?%\}")
_NAME = re.compile(r"[\w.]*")


class Tag(NamedTuple):
    kind: Kind
    start: int
    end: int
    code: str  # What stands between the delimiters, less white space and its controls.
    code_start: int
    name: str  # The code's leading dotted name: `if`, `ref`, `dbt_utils.star`.


def find_tags(text: str, start: int = 0, end: int | None = None) -> list[Tag]:
    """List the tags in order. What a `raw` block holds is text."""
    end = len(text) if end is None else end
    tags = []
    while opening := _OPENING.search(text, start, end):
        tag = _read_tag(text, opening.start(), end)
        tags.append(tag)
        start = tag.end
        if tag.kind == "block" and tag.name == "raw":
            if not (closing := _END_RAW.search(text, start, end)):
                raise UnreadableError("This Jinja raw block is never closed.", tag.start)
            start = closing.start()
    return tags


def _read_tag(text: str, start: int, limit: int) -> Tag:
    sign = text[start + 1]
    end = text.find("#}", start + 2, limit) if sign == "#" else _closing(text, start, limit)
    if end < 0:
        raise UnreadableError("This Jinja tag is never closed.", start)
    if sign == "#":
        return Tag("comment", start, end + 2, "", start + 2, "")
    inner = text[start + 2 : end].rstrip("-+")
    code = inner[inner[:1] in "-+" :].lstrip()
    name = _NAME.match(code)
    kind: Kind = "expression" if sign == "{" else "block"
    code_start = start + 2 + len(inner) - len(code)
    return Tag(kind, start, end + 2, code.rstrip(), code_start, name[0] if name else "")


def _closing(text: str, start: int, limit: int) -> int:
    """Find a tag's closing delimiter, past any strings and dictionaries."""
    closer = "}}" if text[start + 1] == "{" else "%}"
    depth = 0
    for match in _INSIDE.finditer(text, start + 2, limit):
        if depth == 0 and text.startswith(closer, match.start()):
            return match.start()
        depth += (match[0] == "{") - (match[0] in ("}", "%}"))
    return -1
