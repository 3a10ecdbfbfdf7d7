"""Finds the original and the converted files."""

import io
import tarfile
from pathlib import Path
from typing import NamedTuple

from migrator.changes.draft import Files
from migrator.changes.files import DiskFiles, MemoryFiles
from migrator.changes.history import git
from migrator.changes.layout import LOCK_FILE
from migrator.changes.originals import originals
from migrator.errors import CannotRunError


class Trees(NamedTuple):
    root: Path  # The folder that was converted, which may lie above PATH.
    within: str  # PATH, relative to it.
    original: Files
    converted: DiskFiles


def find_trees(path: Path, original: str | None) -> Trees:
    if not path.is_dir():
        raise CannotRunError(f"{path} is not a folder.")
    path = path.resolve()
    if original is not None:
        before = DiskFiles(Path(original)) if Path(original).is_dir() else _at_ref(path, original)
        return Trees(path, "", before, DiskFiles(path))
    root = next(
        (folder for folder in (path, *path.parents) if (folder / LOCK_FILE).is_file()), None
    )
    if root is None:
        raise CannotRunError(f"{path} has no {LOCK_FILE}. Convert it first, or give --original.")
    found = originals(root)
    if found.missing:
        raise CannotRunError(
            f"The original of {found.missing[0]} is neither in the journal nor in git. "
            "Give a folder or a git ref with --original."
        )
    return Trees(root, "/".join(path.relative_to(root).parts), found.files, DiskFiles(root))


def _at_ref(path: Path, ref: str) -> Files:
    packed = git(path, "archive", "--format=tar", "--end-of-options", ref)
    if not packed:
        raise CannotRunError(f"--original {ref} is neither a folder nor a git ref of {path}.")
    with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
        streams = ((m.name, archive.extractfile(m)) for m in archive if m.isfile())
        return MemoryFiles({name: stream.read() for name, stream in streams if stream})
