"""Recognises converted text that has been moved, copied or edited, lest it be converted twice.

A trace is the hash of a short stretch of text around something that a conversion wrote. Spacing
and letter case do not count, so a formatter does not wipe it out.
"""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from hashlib import blake2b
from itertools import accumulate
from os.path import commonprefix
from typing import NamedTuple

from migrator.changes.patch import Edit

# The lock holds traces, so these two and the hash are part of its format.
LENGTH = 24
_BYTES = 6
MOST_EDITS = 8  # Of one rule in one file.
_INSIDE = 10  # How much of a stretch lies within what was written, where there is that much.
_AROUND = 5 * LENGTH


def traces_left(before: str, after: str, edits: Sequence[Edit]) -> tuple[str, ...]:
    """Give the traces of a file's flat edits: one at each end of an edit, as either may change."""
    shifts = [0, *accumulate(len(edit.text) - (edit.end - edit.start) for edit in edits)]
    found: set[str] = set()
    for index in _sample(edits):
        start, end, text, _ = edits[index]
        old, at = before[start:end], start + shifts[index]
        same_start = _shared(old, text)
        same_end = _shared(old[same_start:][::-1], text[same_start:][::-1])
        if same_start + same_end < len(text):
            found.update(_stretches(after, at + same_start, at + len(text) - same_end))
    known = _squeezed(before) if found else ""
    return tuple(sorted({_hash(s) for s in found if s not in known}))


class Match(NamedTuple):
    """How many of one converted file's traces a text holds."""

    path: str
    found: int
    of: int

    @property
    def is_telling(self) -> bool:
        """One trace of many can be chance, as BigQuery's SQL may read like a rewrite."""
        return self.found > 1 or 2 * self.found >= self.of

    @property
    def is_copy(self) -> bool:
        return 2 * self.found > self.of


def matches_in(text: str, traces: Mapping[str, Sequence[str]]) -> list[Match]:
    """Give the files whose converted text shows in this one, the likeliest first."""
    held = _traces_in(text) if any(traces.values()) else set()
    found = (Match(path, len(held.intersection(own)), len(own)) for path, own in traces.items())
    return sorted((m for m in found if m.found), key=lambda m: (-m.found / m.of, -m.found))


def _traces_in(text: str) -> set[str]:
    text = " " * LENGTH + _squeezed(text)  # The trace of a very short file is padded.
    return set(map(_hash, {text[at : at + LENGTH] for at in range(len(text) - LENGTH + 1)}))


def _sample(edits: Sequence[Edit]) -> Iterator[int]:
    by_rule: dict[str, list[int]] = {}
    for index, edit in enumerate(edits):
        if edit.text.strip():  # What was only removed leaves text that BigQuery's could have too.
            by_rule.setdefault(edit.rule, []).append(index)
    for indexes in by_rule.values():
        yield from indexes[:: -(-len(indexes) // MOST_EDITS)]


def _stretches(text: str, start: int, end: int) -> Iterator[str]:
    left, written = _squeezed(text[max(start - _AROUND, 0) : start]), _squeezed(text[start:end])
    whole = left + written + _squeezed(text[end : end + _AROUND])
    inside = min(len(written), _INSIDE)
    for at in (len(left) + inside - LENGTH, len(left) + len(written) - inside):
        yield whole[max(min(at, len(whole) - LENGTH), 0) :][:LENGTH].rjust(LENGTH)


def _shared(one: str, other: str) -> int:
    return len(commonprefix([one, other]))  # noqa: RUF071  # These are texts, not paths.


def _squeezed(text: str) -> str:
    return "".join(text.lower().split())


def _hash(stretch: str) -> str:
    return b64encode(
        blake2b(stretch.encode(errors="replace"), digest_size=_BYTES).digest()
    ).decode()
