"""Takes a conversion back, sparing the files that were edited since."""

from dataclasses import dataclass, replace
from pathlib import Path

from migrator.changes.disk import current, exclusive, put, remove_empty_folders, staged
from migrator.changes.journal import Journal, Run, fingerprint
from migrator.changes.layout import LOCK_FILE
from migrator.changes.lock import Entry, digest, parse_lock
from migrator.errors import CannotRunError


@dataclass
class Undone:
    restored: list[str]
    edited: list[str]  # Left as they are.


def undo(root: Path) -> Undone:
    """Restore what the last conversion changed."""
    root = root.resolve()
    journal = Journal(root)
    if journal.folder.is_dir():
        with exclusive(root):
            if run := journal.unfinished() or journal.last():
                return take_back(root, run)
    raise CannotRunError(f"There is nothing to undo in {root}.")


def undo_interrupted(root: Path) -> Undone | None:
    """Take back a conversion that was killed midway, if there is one."""
    root = root.resolve()
    journal = Journal(root)
    if not journal.files(".unfinished"):
        return None
    with exclusive(root):
        run = journal.unfinished()
        return take_back(root, run) if run else None


def take_back(root: Path, run: Run) -> Undone:
    """Can be killed and run again: the lock and the journal go last."""
    steps = [step for step in run.steps if step.path != LOCK_FILE]
    found = {step: _fingerprint_now(root, step.path) for step in steps}
    due = [step for step in steps if found[step] == step.after]
    edited = [step.path for step in steps if found[step] not in (step.before, step.after)]
    contents = run.contents(due)
    lock = _lock_after_undo(root, run, edited)
    if lock != current(root, LOCK_FILE):
        contents[LOCK_FILE] = lock
    with staged(root, contents) as ready:
        for path, scratch in ready.items():
            put(root, path, scratch)
    remove_empty_folders(root, run.folders)
    if edited:
        run.finish()  # It still holds the originals of those files.
    else:
        run.file.unlink()
    return Undone([step.path for step in due], edited)


def _fingerprint_now(root: Path, path: str) -> str | None:
    try:
        return fingerprint(current(root, path))
    except (CannotRunError, IsADirectoryError, NotADirectoryError):
        return "no longer a plain file"


def _lock_after_undo(root: Path, run: Run, edited: list[str]) -> bytes | None:
    """Give the earlier lock or, if converted files stay behind, one that still knows them."""
    now = current(root, LOCK_FILE)
    step = next((step for step in run.steps if step.path == LOCK_FILE), None)
    earlier = run.contents([step])[LOCK_FILE] if step else now
    if now is None or (not edited and step and fingerprint(now) in (step.before, step.after)):
        return earlier
    lock = parse_lock(now)
    previous = parse_lock(earlier).entries if earlier else {}
    undone = [step for step in run.steps if step.path not in (LOCK_FILE, *edited)]
    for path, data in run.contents(undone).items():
        old = previous.get(path)
        if old and data is not None and old.changed and digest(data) == old.after:
            lock.entries[path] = replace(old, stale=True)
        else:
            key = "" if data is None else digest(data)
            lock.entries[path] = Entry(key, key, generated=data is None, pending=True)
    if earlier is None and not any(entry.changed for entry in lock.entries.values()):
        return None
    return lock.dump()
