"""Reading the format strings of FORMAT_* and PARSE_*."""

import re
from collections.abc import Callable

from migrator.sql.nodes import Node
from migrator.sql.rule import Change, Outcome, manual, rewrite
from migrator.sql.rules.numbers.origins import choices

_ELEMENT = re.compile(r"%(?:E[*\d]+[SfY]|[EO][A-Za-z]|[-_^0]?[A-Za-z]|%)|[^%]|%", re.DOTALL)
_SHORTHANDS = {
    "%F": "%Y-%m-%d",
    "%D": "%m/%d/%y",
    "%x": "%m/%d/%y",
    "%T": "%H:%M:%S",
    "%X": "%H:%M:%S",
    "%R": "%H:%M",
    "%r": "%I:%M:%S %p",
    "%c": "%a %b %e %H:%M:%S %Y",
    "%h": "%b",
    "%E4Y": "%Y",
    "%E0S": "%S",
    "%n": "\n",
    "%t": "\t",
}
_ALTERNATIVE = re.compile(r"%(?:E([cCxXyY])|O(\w))")


def split_format(form: str) -> list[str]:
    """Split a format into single characters and elements, with shorthands written out."""
    found: list[str] = []
    for piece in _ELEMENT.findall(form):
        if match := _ALTERNATIVE.fullmatch(piece):
            piece = "%" + (match[1] or match[2])
        found += split_format(_SHORTHANDS[piece]) if piece in _SHORTHANDS else [piece]
    return ["%" if piece == "%%" else piece for piece in found]


def is_element(piece: str) -> bool:
    return len(piece) > 1 and piece[0] == "%"


def literal_pattern(text: str) -> str:
    """Quote what a Lakehouse pattern would not take as itself."""
    return re.sub(r"[A-Za-z[\]{}#']+(?: +[A-Za-z[\]{}#']+)*", _quoted, text)


def _quoted(match: re.Match[str]) -> str:
    doubled = match[0].replace("'", "''")
    return f"'{doubled}'" if match[0].strip("'") else doubled


def by_format(form: Node, write: Callable[[str], str | Outcome]) -> str | Outcome:
    """Write a call for its format, or once for each that an IF or a CASE chooses among."""
    if form.string is not None:
        return write(form.string)
    is_choice = form.bare.kind == "case" or form.call("IF")
    literals = [node for node in choices(form.bare) if is_choice and node.kind != "null"]
    changes: list[Change] = []
    for literal in literals:
        text = write(literal.string) if literal.kind == "string" and literal.string else None
        if not isinstance(text, str):
            return text or unknown_format()
        changes.append((literal, text))
    return rewrite(f"{form}", *changes) if changes else unknown_format()


def unknown_format() -> Outcome:
    return manual(
        "The format is not a literal, and the Lakehouse has other pattern letters.",
        "Make a call for each format in use, each with a literal, and convert again.",
    )
