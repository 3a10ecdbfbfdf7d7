"""The tree as it was on BigQuery, put together from the journal and from git."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from migrator.changes.draft import Files
from migrator.changes.files import Overlay
from migrator.changes.history import find_in_history
from migrator.changes.journal import Journal
from migrator.changes.layout import LOCK_FILE, is_sql
from migrator.changes.survey import Seen, State, Survey
from migrator.errors import CannotRunError


@dataclass
class Originals:
    files: Files
    missing: list[str]  # Files whose original was not found. They appear as they are now.


def originals(root: Path) -> Originals:
    """Give a converted folder's BigQuery tree, without the files that were added since."""
    survey = Survey(root)
    if survey.lock is None:
        raise CannotRunError(f"{root} has no {LOCK_FILE}, so it has not been converted.")
    found = recover(survey)
    added = dict.fromkeys([LOCK_FILE, *survey.paths(State.NEW)])
    return Originals(Overlay(found.files, added), found.missing)


def recover(survey: Survey) -> Originals:
    """Give what rewriters are to see: originals in place of conversions, and nothing generated."""
    over: dict[str, bytes | None] = {}
    wanted: dict[str, tuple[str, str]] = {}
    for path, seen in survey.seen.items():
        if not seen.entry or seen.state is State.ORIGINAL:
            continue
        if seen.entry.generated:
            over[path] = None
        elif _is_needed(survey, path, seen):
            wanted[path] = (seen.entry.origin or path, seen.entry.before)
    found = _find(survey.root, wanted.values())
    for path, (_, key) in wanted.items():
        if key in found:
            over[path] = _with_line_ends_of(survey.data(path), found[key])
    over |= {link: over[to] for link, to in survey.disk.links.items() if to and to in over}
    return Originals(Overlay(survey.files, over), sorted(set(wanted) - set(over)))


def lost_originals(survey: Survey) -> dict[str, bytes]:
    """Give the originals of the converted SQL files that are no longer there under any name."""
    gone = ((path, survey.entries[path]) for path in survey.paths(State.GONE) if is_sql(path))
    wanted = [(e.origin or path, e.before) for path, e in gone if e.changed and not e.generated]
    found = _find(survey.root, wanted)
    return {name: found[key] for name, key in wanted if key in found}


def _find(root: Path, wanted: Collection[tuple[str, str]]) -> dict[str, bytes]:
    """Give contents by hash, for pairs of a name and a hash."""
    found = Journal(root).find(key for _, key in wanted)
    return found | find_in_history(root, {name: key for name, key in wanted if key not in found})


def _is_needed(survey: Survey, path: str, seen: Seen) -> bool:
    """A deleted model stays deleted, but not a file that others were made from, such as a DAG."""
    if not seen.entry or seen.entry.pending:
        return False
    if seen.state is State.GONE:
        mattered = seen.entry.used or seen.entry.changed
        return survey.layout.is_dataform_source(path) or (mattered and not is_sql(path))
    return seen.digest != seen.entry.before


def _with_line_ends_of(current: bytes, original: bytes) -> bytes:
    """A checkout may have changed the line ends since, and a new conversion keeps the new ones."""
    if b"\n" not in current or (b"\r\n" in current) == (b"\r\n" in original):
        return original
    plain = original.replace(b"\r\n", b"\n")
    return plain.replace(b"\n", b"\r\n") if b"\r\n" in current else plain
