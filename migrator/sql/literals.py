"""String and bytes literals: reading BigQuery's, writing the Lakehouse's."""

import re
from itertools import groupby
from typing import NamedTuple

_PARTS = re.compile(r"""([rRbB]{0,2})('''|\"\"\"|'|")""")
_ESCAPE = re.compile(
    r"\\(?:([0-7]{3})|[xX]([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|U([0-9a-fA-F]{8})|(.))", re.DOTALL
)
_NAMED = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_WRITTEN = {"\\": "\\\\", "\0": "\\0", "\b": "\\b", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_JINJA_OPENING = re.compile(r"\{(?=[{#])")
_NO_ESCAPE_PARTS = re.compile(r"(?<=\{)(?=%)|(?<=\0)(?=[0-7])")


class Spelling(NamedTuple):
    raw: bool
    is_bytes: bool
    mark: str  # One quote, or three.
    body: str


def spelling_of(token: str) -> Spelling:
    match = _PARTS.match(token)
    assert match
    prefix, mark = match[1].lower(), match[2] if len(token) - len(match[1]) >= 6 else match[2][0]
    return Spelling("r" in prefix, "b" in prefix, mark, token[len(prefix) + len(mark) : -len(mark)])


def unescape(body: str, raw: bool = False) -> str:
    """Give the text that a literal's body stands for."""
    body = body.replace("\r\n", "\n").replace("\r", "\n")
    return body if raw else _ESCAPE.sub(_escaped, body)


def _escaped(match: re.Match[str]) -> str:
    if match[5]:
        return _NAMED.get(match[5], match[5])
    return chr(
        min(int(match[1], 8) if match[1] else int(match[match.lastindex or 0], 16), 0x10FFFF)
    )


def escape(text: str, mark: str = "'") -> str:
    """Write the body of a Lakehouse literal, with the escapes that it documents."""
    # Neither `{%` nor NUL and a digit can be parted by an escape, but adjacent literals join.
    runs = ("".join(_WRITTEN.get(c, c) for c in run) for run in _NO_ESCAPE_PARTS.split(text))
    body = f"{mark} {mark}".join(run.replace(mark, "\\" + mark) for run in runs)
    # The Lakehouse drops a backslash before these, and Jinja then sees no tag.
    return _JINJA_OPENING.sub(r"{\\", body)


def quote(text: str, mark: str = "'") -> str:
    """Write a Lakehouse literal: raw where that saves backslashes, as in a regular expression."""
    body = escape(text, mark)
    if "\\" in text and "'" not in text and body == text.replace("\\", "\\\\") and text[-1] != "\\":
        return f"r'{text}'"
    return mark + body + mark


def legible(text: str, mark: str = "'") -> str:
    """Write a text value, with `char(n)` for each invisible character that has no escape."""
    parts: list[str] = []
    for visible, run in groupby(text, lambda char: char.isprintable() or char in _WRITTEN):
        chars = "".join(run)
        parts += [quote(chars, mark)] if visible else [f"char({ord(char)})" for char in chars]
    return f"concat({', '.join(parts)})" if parts[1:] else "".join(parts) or mark * 2


def bytes_of(body: str, raw: bool = False) -> bytes:
    """Give the value of a bytes literal, in which an escape is one byte."""
    return unescape(body.encode().decode("latin-1"), raw).encode("latin-1", "replace")
