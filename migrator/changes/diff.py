"""Unified diffs that `git apply` takes, in time that grows with the length of the file."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from io import BytesIO
from itertools import compress, count, groupby
from operator import ne
from os import fsencode
from typing import NamedTuple

from migrator.changes.plan import FilePlan, Plan

CONTEXT = 3
_LARGEST_FOR_DIFFLIB = 40_000  # Pairs of lines; difflib's time grows with their number.


class Change(NamedTuple):
    """Lines of the old file, and the lines of the new one that take their place."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int


def plan_diff(plan: Plan, with_lock: bool = True) -> tuple[bytes, list[str]]:
    """Give the whole patch, and the files that are left out because it would show a secret."""
    parts, withheld = [], []
    files = plan.writes if with_lock else plan.changes
    for file in sorted(files, key=lambda file: (file is plan.lock, file.path)):
        part = file_diff(file)
        if file is not plan.lock and plan.secrets.shown_by(
            file.path, part.decode(errors="replace")
        ):
            withheld.append(file.path)
        else:
            parts.append(part)
    return b"".join(parts), withheld


def file_diff(file: FilePlan) -> bytes:
    old, new = BytesIO(file.before or b"").readlines(), BytesIO(file.after or b"").readlines()
    out = [
        b"--- %b\n" % (b"/dev/null" if file.before is None else _name("a/" + file.path)),
        b"+++ %b\n" % (b"/dev/null" if file.after is None else _name("b/" + file.path)),
    ]
    for hunk in _hunks(changes(old, new)):
        out += _hunk_lines(hunk, old, new)
    if all(lines[-1].endswith(b"\n") for lines in (old, new) if lines):
        return b"".join(out)
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in out
    )


def changes(old: Sequence[bytes], new: Sequence[bytes]) -> Iterator[Change]:
    """Line the two up on the lines that occur once in each, and compare what lies between."""
    if len(old) == len(new):
        differ = list(compress(count(), map(ne, old, new)))
        if {old[at] for at in differ}.isdisjoint([new[at] for at in differ]):  # No line has moved.
            runs = (
                [at for _, at in run]
                for _, run in groupby(enumerate(differ), lambda p: p[1] - p[0])
            )
            yield from (Change(run[0], run[-1] + 1, run[0], run[-1] + 1) for run in runs)
            return
    old_at = new_at = 0
    for old_end, new_end in [*_anchors(old, new), (len(old), len(new))]:
        if old_end > old_at or new_end > new_at:
            for a, b, c, d in _gap(old[old_at:old_end], new[new_at:new_end]):
                yield Change(old_at + a, old_at + b, new_at + c, new_at + d)
        old_at, new_at = old_end + 1, new_end + 1


def _anchors(old: Sequence[bytes], new: Sequence[bytes]) -> list[tuple[int, int]]:
    """Give the longest run of unique lines that keep their order."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: at for at, line in enumerate(new) if in_new[line] == 1 == in_old.get(line)}
    pairs = [(at, places[line]) for at, line in enumerate(old) if line in places]
    tails: list[int] = []
    lengths = []
    for _, place in pairs:
        length = bisect_left(tails, place)
        tails[length : length + 1] = [place]
        lengths.append(length)
    run: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(tails) - len(run) - 1:
            run.append(pair)
    return run[::-1]


def _gap(old: Sequence[bytes], new: Sequence[bytes]) -> Iterator[tuple[int, int, int, int]]:
    if old == new:
        return
    if set(old).isdisjoint(new):
        yield 0, len(old), 0, len(new)
    elif len(old) * len(new) <= _LARGEST_FOR_DIFFLIB:
        steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        yield from ((a, b, c, d) for kind, a, b, c, d in steps if kind != "equal")
    else:
        yield from _in_step(old, new)


def _in_step(old: Sequence[bytes], new: Sequence[bytes]) -> Iterator[tuple[int, int, int, int]]:
    """Walk two long, repetitive runs together, taking lines that only one has as the change."""
    in_old, in_new = set(old), set(new)
    a = c = 0
    while a < len(old) and c < len(new):
        b, d = a, c
        while b < len(old) and old[b] not in in_new:
            b += 1
        while d < len(new) and new[d] not in in_old:
            d += 1
        if (b, d) == (a, c):
            b, d = a + 1, c + 1
        if old[a:b] != new[c:d]:
            yield a, b, c, d
        a, c = b, d
    if a < len(old) or c < len(new):
        yield a, len(old), c, len(new)


def _hunks(found: Iterator[Change]) -> list[list[Change]]:
    hunks: list[list[Change]] = []
    for change in found:
        if hunks and change.old_start - hunks[-1][-1].old_end <= 2 * CONTEXT:
            hunks[-1].append(change)
        else:
            hunks.append([change])
    return hunks


def _hunk_lines(hunk: list[Change], old: list[bytes], new: list[bytes]) -> list[bytes]:
    first, last = hunk[0], hunk[-1]
    lead, trail = min(CONTEXT, first.old_start), min(CONTEXT, len(old) - last.old_end)
    at = first.old_start - lead
    old_range = _range(at, last.old_end + trail)
    lines = [b"@@ -%b +%b @@\n" % (old_range, _range(first.new_start - lead, last.new_end + trail))]
    for change in hunk:
        lines += [b" " + line for line in old[at : change.old_start]]
        lines += [b"-" + line for line in old[change.old_start : change.old_end]]
        lines += [b"+" + line for line in new[change.new_start : change.new_end]]
        at = change.old_end
    return lines + [b" " + line for line in old[at : at + trail]]


def _range(start: int, end: int) -> bytes:
    return b"%d,%d" % (start + (end > start), end - start)


def _name(path: str) -> bytes:
    """Write a name as git does: quoted if it must be, and ended by a tab if it has a space."""
    name = fsencode(path)
    awkward = {byte for byte in name if byte < 32 or byte in b'"\\'}
    if awkward:
        return b'"%b"' % b"".join(b"\\%03o" % b if b in awkward else bytes([b]) for b in name)
    return name + b"\t" if b" " in name else name
