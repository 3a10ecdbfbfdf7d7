"""Reading the format strings of FORMAT_* and PARSE_*."""

import re

from migrator.sql.rule import Outcome, manual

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


def unknown_format() -> Outcome:
    return manual(
        "The format is not a literal, and the Lakehouse has other pattern letters.",
        "Make a call for each format in use, each with a literal, and convert again.",
    )
