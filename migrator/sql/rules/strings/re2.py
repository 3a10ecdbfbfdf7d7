"""Reads an RE2 pattern for its capturing group and for what can match nothing."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from migrator.sql.literals import spelling_of, unescape
from migrator.sql.nodes import Node
from migrator.sql.tokens import Tokens, is_string
from migrator.template.variants import HOLE

_ATOM = re.compile(
    r"\\Q.*?(?:\\E|\Z)|\\[pPx]\{[^}]*\}|\\[pP].|\\x..|\\."
    r"|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^]])*\]"
    r"|\(\?P?<\w+>|\(\?[-a-zA-Z]*[:)]|(?:[*+?]|\{\d+(?:,\d*)?\})\??|.",
    re.DOTALL,
)
_ZERO_WIDTH = re.compile(rf"[$^{HOLE}]|\\[AzbB]|\(\?.*\)")
_OPTIONAL = re.compile(r"[*?]|\{0[,}]")
_REPEATED = re.compile(r"\+|\{\d")


class Pattern(NamedTuple):
    empty: bool  # It can match no characters.
    grouped: bool = False
    group_empty: bool = False
    group_optional: bool = False  # A match can leave the group out.

    @property
    def extracts_empty(self) -> bool:
        return self.group_empty if self.grouped else self.empty


def atoms(pattern: str) -> list[str]:
    return _ATOM.findall(pattern)


def read_pattern(node: Node) -> Pattern | None:
    """Read a pattern argument. None if what is not written out could hold its group."""
    text, whole = _outline(node)
    pattern = _alternatives(iter(atoms(text)))
    if whole or pattern.grouped:
        return pattern
    known = [_alternatives(iter(atoms(text))) for text in _renderings(node.bare)]
    if len({each.grouped for each in known}) != 1:
        return None
    return Pattern(*map(any, zip(*known, strict=True)))


def _renderings(node: Node) -> list[str]:
    """Give every value of a literal that one tag decides, if the project shows them all."""
    if node.kind not in ("string", "tag") or len(node.tags) != 1:
        return []
    tag, source = node.tags[0], node.query.source
    before, after = source[node.start : tag.start], source[tag.end : node.end]
    literals = [before + text + after for text in node.query.world.renderings(tag)]
    if not all(Tokens(text).count == 1 and is_string(text) for text in literals):
        return []
    return [unescape(each.body, each.raw) for each in map(spelling_of, literals)]


def _outline(node: Node) -> tuple[str, bool]:
    """Give a pattern with a hole for each part that is not known, and say if none is a group."""
    node = node.bare
    if (text := node.string) is not None:
        return text, True
    if node.kind == "string":
        world = node.query.world
        known = [world.renderings(tag) for tag in node.tags]
        plain = all(texts and "(" not in "".join(texts) for texts in known)
        return "".join(p if isinstance(p, str) else HOLE for p in node.pieces), plain
    if node.kind == "||" or node.call("CONCAT"):
        parts = [_outline(part) for part in node.operands]
        return "".join(text for text, _ in parts), all(whole for _, whole in parts)
    return HOLE, False


def _alternatives(rest: Iterator[str]) -> Pattern:
    """Read on to the end of the group or of the pattern."""
    branches: list[list[Pattern]] = [[]]
    for atom in rest:
        items = branches[-1]
        if atom == ")":
            break
        if atom == "|":
            branches.append([])
        elif items and _OPTIONAL.match(atom):
            items[-1] = items[-1]._replace(empty=True, group_optional=True)
        elif atom[0] == "(" and atom[-1] != ")":
            inner = _alternatives(rest)
            items.append(inner if atom[-1] == ":" else Pattern(inner.empty, True, inner.empty))
        elif not _REPEATED.match(atom):
            items.append(Pattern(bool(_ZERO_WIDTH.fullmatch(atom))))
    empty = any(all(item.empty for item in items) for items in branches)
    group = next((item for items in branches for item in items if item.grouped), Pattern(empty))
    return group._replace(empty=empty, group_optional=group.group_optional or len(branches) > 1)
