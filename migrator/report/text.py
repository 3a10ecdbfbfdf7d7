"""Makes users' text safe to show in a terminal or in Markdown."""

import re
from collections.abc import Sequence

_CONTROLS = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$#!]|(?<![^\W_])_|_(?![^\W_])")
_CODE = re.compile(r"(?<!`)`([^`]+)`(?!`)")
# What GitHub would turn into a link, or into a notification to someone.
_LIVE = re.compile(r"(?<!\S)(\S*(?:@\w|://|www\.|#\d)\S*?)(?=[.,;:]?(?:\s|$))")


def plain(text: str) -> str:
    """Spell out the characters that would move a terminal's cursor or reorder a line."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def code(text: str) -> str:
    """Give a Markdown code span that nothing in the text can end."""
    text = plain(text).strip()
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text or not text else f"`{text}`"


def prose(text: str) -> str:
    """Give a sentence as Markdown in which only its `code spans` are markup."""
    parts = _CODE.split(plain(" ".join(text.split())))
    return "".join(code(part) if odd % 2 else _words(part) for odd, part in enumerate(parts))


def _words(text: str) -> str:
    parts = _LIVE.split(text)
    return "".join(
        code(part) if odd % 2 else _MARKUP.sub(r"\\\g<0>", part) for odd, part in enumerate(parts)
    )


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """Give the lines of a table whose cells are Markdown already."""
    lines = [header, ["---"] * len(header), *rows]
    cells = ([re.sub(r"\\?\|", r"\\|", cell) for cell in line] for line in lines)
    return [f"| {' | '.join(line)} |" for line in cells]
