"""The output folder. A copy is built aside, and takes its place whole, with its result inside."""

import json
import os
import shutil
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from hashlib import sha256
from itertools import count
from pathlib import Path

from migrator.batch.git import Git, GitError
from migrator.batch.results import Result
from migrator.batch.sources import Source
from migrator.changes.disk import make_state_folder, save
from migrator.changes.files import STATE_FOLDER, DiskFiles
from migrator.errors import CannotRunError

FORMAT = 1
COPIES = "repositories"
WORK = ".bq2lh-batch"
RECORD = "batch.json"


def claim(out: Path, sources: Sequence[Source], names: Sequence[str]) -> None:
    """Make sure that writing these names in `out` harms no source and no file of the user's."""
    for source in sources:
        if source.folder and out.is_relative_to(source.folder):
            raise CannotRunError(f"--out must lie outside {source.shown}, which stays untouched.")
        if source.folder and source.folder.is_relative_to(out / COPIES):
            raise CannotRunError(f"{source.shown} is a copy that batch made. Give its source.")
    for name in () if (out / WORK).is_dir() else names:
        if os.path.lexists(out / name):
            raise CannotRunError(f"{out / name} is in the way. Give another folder with --out.")
    (out / WORK).mkdir(parents=True, exist_ok=True)


@dataclass
class Record:
    result: Result
    inputs: str  # A hash of all that the result follows from.
    state: str  # A hash of the copy as it was made.

    def save(self, copy: Path) -> None:
        text = json.dumps({"version": FORMAT, **asdict(self)}, indent=1)
        save(make_state_folder(copy) / RECORD, text.encode())


class Copy:
    def __init__(self, out: Path, source: Source) -> None:
        self.source = source
        self.relative = f"{COPIES}/{source.name}"
        self.folder = out / self.relative
        self.scratch = out / WORK / source.name
        self.unfinished = self.scratch / source.name

    @contextmanager
    def held(self, wait: bool = True) -> Iterator[None]:
        """Keep other runs from this copy, and give it an empty scratch folder meanwhile."""
        from filelock import FileLock

        with FileLock(f"{self.scratch}.lock", timeout=-1 if wait else 0):
            _remove(self.scratch)
            self.scratch.mkdir()
            try:
                yield
            finally:
                _remove(self.scratch)

    def record(self) -> Record | None:
        try:
            found = json.loads((self.folder / STATE_FOLDER / RECORD).read_bytes())
            record = Record(Result.read(found["result"]), found["inputs"], found["state"])
            return record if found["version"] <= FORMAT else None
        except (OSError, ValueError, LookupError, TypeError):
            return None

    def finish(self, result: Result, inputs: str) -> Record:
        """Put the new copy in place. An old one that someone has worked in is kept beside it."""
        old, aside = self.record(), self.scratch / "replaced"
        if self.folder.exists() and not (old and old.state == self._state(self.folder)):
            names = (Path(f"{self.folder}.edited-{number}") for number in count(1))
            aside = next(name for name in names if not name.exists())
            result.notes.append(f"The earlier copy had been edited, and is kept as {aside.name}.")
        record = Record(result, inputs, self._state(self.unfinished))
        record.save(self.unfinished)
        self.folder.parent.mkdir(exist_ok=True)
        if self.folder.exists():
            self.folder.rename(aside)
        self.unfinished.rename(self.folder)
        return record

    def _state(self, folder: Path) -> str:
        if not (folder / ".git").exists():
            return tree_hash(folder)
        try:
            refs = Git(self.source, folder)("for-each-ref", "refs/heads", "refs/stash")
        except GitError:
            return ""
        return tree_hash(folder, refs)


def tree_hash(folder: Path, more: str = "") -> str:
    """Hash the names and contents of the files that a conversion can see."""
    disk, total = DiskFiles(folder), sha256(os.fsencode(more))
    for path in (*disk.paths, *sorted(disk.folder_links)):
        total.update(os.fsencode(f"\0{path}\0"))
        if path in disk.links:
            total.update(os.fsencode((folder / path).readlink()))
            continue
        with (folder / path).open("rb") as file:
            while block := file.read(1 << 20):
                total.update(block)
    return total.hexdigest()


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():  # Git's objects are read-only, and Windows will not delete those.
        for path in folder.rglob("*"):
            if not path.is_symlink():
                path.chmod(stat.S_IRWXU)
        shutil.rmtree(folder)
