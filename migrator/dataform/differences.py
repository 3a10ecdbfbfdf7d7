"""Finds where two versions of some SQL differ, so that one template can give both."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from migrator.dataform.text import TAG, branches

_TOKEN = re.compile(rf"""{TAG.pattern}|'[^'\n]*'|"[^"\n]*"|`[^`\n]*`|[\w.]+\(?|[<>=!|]+|[\s\S]""")


def merged(condition: str, then: str, otherwise: str) -> str:
    parts, at = [], 0
    for start, end, other in differences(otherwise, then):
        parts += [otherwise[at:start], branches(condition, other, otherwise[start:end])]
        at = end
    return "".join([*parts, otherwise[at:]])


def merged_lists(condition: str, then: list[str], otherwise: list[str]) -> list[str]:
    """Merge two lists of statements. One that only a single list has may render as nothing."""
    found = []
    for kind, a, b, c, d in SequenceMatcher(None, then, otherwise, autojunk=False).get_opcodes():
        if b - a == d - c:
            pairs = zip(then[a:b], otherwise[c:d], strict=True)
            found += then[a:b] if kind == "equal" else [merged(condition, *pair) for pair in pairs]
        else:
            found += [branches(condition, statement, "") for statement in then[a:b]]
            found += [branches(condition, "", statement) for statement in otherwise[c:d]]
    return found


def differences(text: str, other: str) -> Iterator[tuple[int, int, str]]:
    """Give each span of `text` that `other` has otherwise, and what it has there."""
    if text == other:
        return
    ours, theirs = text.splitlines(keepends=True), other.splitlines(keepends=True)
    for mine, yours in _hunks(ours, theirs):
        old, new = _tokens(ours[mine]), _tokens(theirs[yours])
        lead, trail = _shared_ends(old, new)
        start = sum(map(len, ours[: mine.start])) + sum(map(len, old[:lead]))
        end = start + sum(map(len, old[lead : len(old) - trail]))
        if old != new:
            yield start, end, "".join(new[lead : len(new) - trail])


def _hunks(ours: list[str], theirs: list[str]) -> Iterator[tuple[slice, slice]]:
    """Give the runs of lines that differ, joined where a bracket spans several."""
    codes = SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes()
    changes = []
    for kind, a, b, c, d in codes:
        if kind != "equal":
            by_line = [(a + n, a + n + 1, c + n, c + n + 1) for n in range(b - a)]
            changes += by_line if b - a == d - c else [(a, b, c, d)]
    opened = None
    for index, (a, b, c, d) in enumerate(changes, 1):
        opened = opened or (a, c)
        mine, yours = slice(opened[0], b), slice(opened[1], d)
        if index == len(changes) or _depth(_tokens(ours[mine])) == _depth(_tokens(theirs[yours])):
            yield mine, yours
            opened = None


def _tokens(lines: list[str]) -> list[str]:
    return [match[0] for match in _TOKEN.finditer("".join(lines))]


def _shared_ends(old: list[str], new: list[str]) -> tuple[int, int]:
    """Count the tokens that both start and end with, less those that close a differing bracket."""
    lead = _shared(old, new)
    trail = _shared(old[lead:][::-1], new[lead:][::-1])
    while True:
        middles = [tokens[lead : len(tokens) - trail] for tokens in (old, new)]
        if lead and any(_lowest(middle) < 0 for middle in middles):
            lead -= 1
        elif trail and any(_depth(middle) > _lowest(middle) for middle in middles):
            trail -= 1
        else:
            return lead, trail


def _shared(old: list[str], new: list[str]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def _depth(tokens: Sequence[str]) -> int:
    return sum(token.endswith(("(", "[")) - (token in (")", "]")) for token in tokens)


def _lowest(tokens: Sequence[str]) -> int:
    depth = lowest = 0
    for token in tokens:
        depth += _depth([token])
        lowest = min(lowest, depth)
    return lowest
