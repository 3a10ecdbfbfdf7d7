"""The journal in `.bq2lh/`: for each run, one zip of what it changed and of the originals."""

import json
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile, ZipInfo

from migrator.changes.files import LARGEST_DATA, STATE_FOLDER
from migrator.changes.layout import is_inside
from migrator.errors import CannotRunError

FORMAT = 1
MANIFEST = "manifest.json"


def fingerprint(data: bytes | None) -> str | None:
    """Hash a file's exact bytes; None stands for no file."""
    return None if data is None else sha256(data).hexdigest()


def state_folder(root: Path, *inner: str) -> Path:
    folder = root.joinpath(STATE_FOLDER, *inner)
    if (root / STATE_FOLDER).is_symlink() or folder.is_symlink():
        raise CannotRunError(f"{STATE_FOLDER} is or holds a link, which bq2lh does not follow.")
    return folder


class Step(NamedTuple):
    """One file's change, as the fingerprints of its two states."""

    path: str
    before: str | None
    after: str | None


@dataclass
class Run:
    """One conversion. Its file ends in `.unfinished` until all of its steps are made."""

    file: Path
    steps: list[Step]
    folders: list[str]  # Those that the run made.

    def contents(self, steps: Iterable[Step]) -> dict[str, bytes | None]:
        """Give these files as they were before the run."""
        with _opened(self.file) as (archive, _):
            return {s.path: _object(archive, s.before) if s.before else None for s in steps}

    def finish(self) -> None:
        self.file = self.file.replace(self.file.with_suffix(".zip"))


class Journal:
    def __init__(self, root: Path) -> None:
        self.folder = state_folder(root, "journal")

    def files(self, suffix: str = ".zip") -> list[Path]:
        found = self.folder.glob("[0-9]" * 6 + suffix)
        return sorted(file for file in found if not file.is_symlink())

    def last(self) -> Run | None:
        return next(map(_run, reversed(self.files())), None)

    def unfinished(self) -> Run | None:
        return next(map(_run, self.files(".unfinished")), None)

    def find(self, digests: Iterable[str]) -> dict[str, bytes]:
        """Give the originals that the journal has, by the hash that the lock knows them by."""
        wanted = set(digests)
        found: dict[str, bytes] = {}
        for file in reversed(self.files()):
            if not wanted:
                break
            with _opened(file) as (archive, manifest):
                kept = json.loads(manifest)["kept"]
                found |= {key: _object(archive, kept[key]) for key in wanted & set(kept)}
            wanted -= set(found)
        return found

    def begin(
        self, steps: list[Step], replaced: list[bytes], kept: dict[str, bytes], folders: list[str]
    ) -> Run:
        """Put on disk, for good, all that is needed to take a run back."""
        self.folder.mkdir(mode=0o700, exist_ok=True)  # Originals may hold secrets.
        number = max((int(file.stem) for file in self.files()), default=0) + 1
        file, scratch = self.folder / f"{number:06}.unfinished", self.folder / "writing"
        names = {data: sha256(data).hexdigest() for data in (*replaced, *kept.values())}
        manifest = {
            "version": FORMAT,
            "files": [step._asdict() for step in steps],
            "folders": folders,
            "kept": {key: names[data] for key, data in kept.items()},
        }
        scratch.unlink(missing_ok=True)
        try:
            with scratch.open("xb") as stream:
                with ZipFile(stream, "w") as archive:
                    archive.writestr(ZipInfo(MANIFEST), json.dumps(manifest, indent=1))
                    for data, name in names.items():
                        archive.writestr(ZipInfo(f"objects/{name}"), data)
                stream.flush()
                os.fsync(stream.fileno())
            scratch.replace(file)
        finally:
            scratch.unlink(missing_ok=True)
        return Run(file, steps, folders)


@contextmanager
def _opened(file: Path) -> Iterator[tuple[ZipFile, bytes]]:
    try:
        with ZipFile(file) as archive:
            yield archive, _member(archive, MANIFEST)
    except (BadZipFile, zlib.error, LookupError, TypeError, ValueError):
        raise CannotRunError(f"The journal {file} is damaged. Move it away to go on.") from None


def _member(archive: ZipFile, name: str) -> bytes:
    if archive.getinfo(name).file_size > LARGEST_DATA:
        raise ValueError(name)
    return archive.read(name)


def _object(archive: ZipFile, name: str) -> bytes:
    return _member(archive, f"objects/{name}")


def _run(file: Path) -> Run:
    with _opened(file) as (_, text):
        manifest = json.loads(text)
        if manifest["version"] > FORMAT:
            raise CannotRunError("The journal comes from a newer bq2lh. Upgrade and run again.")
        steps = [Step(step["path"], step["before"], step["after"]) for step in manifest["files"]]
        if not all(map(is_inside, [*(step.path for step in steps), *manifest["folders"]])):
            raise ValueError(file)
        return Run(file, steps, manifest["folders"])
