"""The few ways in which bq2lh touches the disk. Every file is replaced whole or not at all."""

import os
import shutil
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from migrator.changes.journal import state_folder
from migrator.errors import CannotRunError


def current(root: Path, path: str) -> bytes | None:
    """Give the bytes of a file that may be written, or None if there is none."""
    file = root / path
    if os.path.realpath(file) != str(file):
        raise CannotRunError(f"{path} lies behind a link, which bq2lh does not write through.")
    try:
        return file.read_bytes()
    except FileNotFoundError:
        return None


def make_state_folder(root: Path) -> Path:
    folder = state_folder(root)
    folder.mkdir(exist_ok=True)
    if current(root, f"{folder.name}/.gitignore") != b"*\n":
        save(folder / ".gitignore", b"*\n")
    return folder


@contextmanager
def exclusive(root: Path) -> Iterator[None]:
    """Keep other runs out. The system lets go of the hold if this one is killed."""
    from filelock import FileLock, Timeout

    make_state_folder(root)
    try:
        with FileLock(state_folder(root, "running"), timeout=0):
            yield
    except Timeout:
        raise CannotRunError(f"Another bq2lh is at work in {root}. Wait for it to end.") from None


def save(file: Path, data: bytes) -> None:
    """Write a report. A link of that name is replaced, not followed."""
    scratch = file.with_name(f".{file.name}.{os.getpid()}")
    scratch.unlink(missing_ok=True)
    try:
        with scratch.open("xb") as stream:
            stream.write(data)
        scratch.replace(file)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def staged(root: Path, contents: Mapping[str, bytes | None]) -> Iterator[dict[str, Path | None]]:
    """Write all new contents aside first, so that a full disk is met before anything changes."""
    folder = state_folder(root, "staging")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(mode=0o700)
    try:
        yield {
            path: None if data is None else _stage(folder / str(number), data, root / path)
            for number, (path, data) in enumerate(contents.items())
        }
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _stage(scratch: Path, data: bytes, like: Path) -> Path:
    scratch.write_bytes(data)
    with suppress(FileNotFoundError):
        old = like.stat()
        if hasattr(os, "chown"):
            with suppress(OSError):  # Only the superuser may keep another user's ownership.
                os.chown(scratch, old.st_uid, old.st_gid)
        scratch.chmod(stat.S_IMODE(old.st_mode))
    return scratch


def put(root: Path, path: str, scratch: Path | None) -> None:
    """Move a staged file into place, or remove the file if nothing was staged."""
    file = root / path
    if scratch is None:
        file.unlink(missing_ok=True)
    else:
        file.parent.mkdir(parents=True, exist_ok=True)
        scratch.replace(file)


def remove_empty_folders(root: Path, folders: list[str]) -> None:
    for folder in sorted(folders, reverse=True):
        if (root / folder).resolve() == root / folder:
            with suppress(OSError):
                (root / folder).rmdir()
