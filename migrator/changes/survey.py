"""Compares the files on disk with the lock, to tell what each one needs."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path

from migrator.changes.draft import Files
from migrator.changes.files import DiskFiles, Overlay
from migrator.changes.layout import DBT_MARK, LOCK_FILE, Layout, folders_with, is_sql, name_of
from migrator.changes.lock import Entry, Lock, digest, parse_lock
from migrator.changes.marks import mark_of
from migrator.changes.traces import Match, matches_in
from migrator.errors import CannotRunError, UnreadableError


class State(Enum):
    ORIGINAL = auto()  # As it was on BigQuery.
    DONE = auto()  # As a conversion left it.
    EDITED = auto()
    NEW = auto()
    GONE = auto()


@dataclass
class Seen:
    state: State
    digest: str = ""
    entry: Entry | None = None  # What the lock knows of it, under whichever name.


class Survey:
    """One look at a folder: its files, its lock, and the state of each file that matters."""

    def __init__(self, root: Path) -> None:
        if not root.is_dir():
            raise CannotRunError(f"{root} is not a folder.")
        self.disk = DiskFiles(root)
        self.root = self.disk.root
        self.lock_data = _lock_data(self.disk)
        self.lock: Lock | None = None if self.lock_data is None else parse_lock(self.lock_data)
        self.entries = self.lock.entries if self.lock else {}
        # A folder with a lock of its own was converted on its own, and must not be again.
        self.apart = tuple(folder for folder in folders_with(self.disk.paths, LOCK_FILE) if folder)
        hidden = dict.fromkeys(path for path in self.disk.paths if path.startswith(self.apart))
        self.files: Files = Overlay(self.disk, hidden) if hidden else self.disk
        self.layout = Layout(self.files.paths, list(self.entries))
        self.seen = {
            path: Seen(State.NEW if self.lock else State.ORIGINAL, digest(self.data(path)))
            for path in self.files.paths
            if path in self.entries or self.layout.is_tracked(path, self.files)
            if self.disk.links.get(path) is None  # A link's target is tracked under its own name.
        }
        if self.lock:
            self._compare()

    def data(self, path: str) -> bytes:
        """Give a file's bytes, or none if it cannot be read, which its rewriter will report."""
        try:
            return self.disk.data(path)
        except UnreadableError:
            return b""

    def content(self, path: str) -> bytes | None:
        """Give a file's bytes, or None if there is no such file."""
        return self.data(path) if path in self.disk.listed else None

    def paths(self, *states: State) -> list[str]:
        return [path for path, seen in self.seen.items() if seen.state in states]

    def _compare(self) -> None:
        self._gone = {path: entry for path, entry in self.entries.items() if path not in self.seen}
        self._afters = {e.after: path for path, e in self.entries.items() if e.changed}
        self._befores = {e.before: path for path, e in self.entries.items() if not e.generated}
        # After a rename the lock's entry moves with the file, so lost names go first.
        self._afters |= {e.after: path for path, e in self._gone.items() if e.changed}
        self._befores |= {e.before: path for path, e in self._gone.items() if not e.generated}
        for path, seen in self.seen.items():
            seen.state, known_as = self._by_hash(path, seen.digest)
            self._attach(path, known_as)
        self._follow_moves()
        self._follow_pending_moves()
        self._admit_new_projects()
        self.seen |= {path: Seen(State.GONE, "", entry) for path, entry in self._gone.items()}

    def _by_hash(self, path: str, key: str) -> tuple[State, str | None]:
        """Give a file's state, and the name under which the lock knows it."""
        own = self.entries.get(path)
        if own and key in (own.before, own.after):
            return (State.DONE if key == own.after and not own.pending else State.ORIGINAL), path
        if key in self._afters:
            return State.DONE, self._afters[key]
        if own and (own.pending or own.unreadable or self.layout.is_dataform_source(path)):
            return State.ORIGINAL, path
        if key in self._befores:
            other = self.entries[self._befores[key]]
            if other.changed or other.pending:
                return State.ORIGINAL, self._befores[key]
            if not own:
                return State.DONE, self._befores[key]
        if own:
            return State.EDITED, path
        return (State.ORIGINAL if self.layout.is_dataform_source(path) else State.NEW), None

    def _attach(self, path: str, known_as: str | None) -> None:
        if known_as is None:
            return
        entry = self.entries[known_as]
        if known_as != path:
            moved = (o._replace(finding=o.finding._replace(path=path)) for o in entry.findings)
            entry = replace(entry, origin=entry.origin or known_as, findings=tuple(moved))
            if not entry.generated:  # Its old name stays, so that it is not generated again.
                self._gone.pop(known_as, None)
        self.seen[path].entry = entry

    def _follow_moves(self) -> None:
        """Recognise the converted files that were both moved and edited."""
        lost = {old: entry for old, entry in self._gone.items() if entry.changed}
        traces = {old: entry.traces for old, entry in lost.items()}
        for path in self.paths(State.NEW, State.ORIGINAL) if lost else ():
            seen = self.seen[path]
            if seen.digest in self._befores or self.layout.is_dataform_source(path):
                continue
            text = self.text(path)
            found = matches_in(text, traces)
            names = [match.path for match in found if match.is_telling]
            if seen.state is State.NEW:
                names += _alike(path, text, lost) + [match.path for match in found]
            if known_as := next((old for old in names if is_sql(old) == is_sql(path)), None):
                seen.state = State.EDITED
                self._attach(path, known_as)

    def _follow_pending_moves(self) -> None:
        """A pending file that was moved and edited is still BigQuery's, however it reads."""
        lost = {name_of(old): old for old, e in self._gone.items() if e.pending and not e.generated}
        for path in self.paths(State.NEW):
            if name_of(path) in lost and not self.converted_text_in(path):
                self.seen[path].state = State.ORIGINAL
                self._attach(path, lost.pop(name_of(path)))

    def converted_text_in(self, path: str) -> Match | None:
        """Give the converted file of which this one may be, or hold, a copy."""
        traces = {old: entry.traces for old, entry in self.entries.items()}
        return next((m for m in matches_in(self.text(path), traces) if m.is_telling), None)

    def text(self, path: str) -> str:
        return self.data(path).decode("utf-8-sig", errors="replace")

    def _admit_new_projects(self) -> None:
        """A project added since the last run is converted whole, if none of it has been."""
        for root in self.layout.dbt_roots:
            inside = [seen for path, seen in self.seen.items() if path.startswith(root)]
            mark = self.seen.get(root + DBT_MARK)
            is_new = mark and mark.state is State.NEW and not any(map(_is_ours, inside))
            if is_new and not self.converted_text_in(root + DBT_MARK):
                for seen in inside:
                    seen.state = State.ORIGINAL


def _alike(path: str, text: str, lost: dict[str, Entry]) -> list[str]:
    """Give the lost SQL files that had this file's name, or a finding on one of its lines."""
    marks = set(map(mark_of, text.split("\n"))) - {mark_of("")}
    by_name = [old for old in lost if name_of(old) == name_of(path)]
    by_line = [old for old in lost if any(item.mark in marks for item in lost[old].findings)]
    return list(filter(is_sql, by_name + by_line))


def _is_ours(seen: Seen) -> bool:
    return seen.state is not State.ORIGINAL and bool(seen.entry and seen.entry.changed)


def _lock_data(disk: DiskFiles) -> bytes | None:
    if LOCK_FILE in disk.links:
        raise CannotRunError(f"{LOCK_FILE} is a link, which bq2lh does not follow.")
    try:
        return disk.data(LOCK_FILE) if LOCK_FILE in disk.paths else None
    except UnreadableError as error:
        raise CannotRunError(f"{LOCK_FILE}: {error}") from None
