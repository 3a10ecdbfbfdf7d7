"""Trees of files to read: on disk, in memory, or one laid over another."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from migrator.changes.draft import Files
from migrator.errors import UnreadableError

MEGABYTE = 1_000_000
LARGEST_TEXT = 20 * MEGABYTE
LARGEST_DATA = 250 * MEGABYTE
STATE_FOLDER = ".bq2lh"
NEVER_READ = frozenset(
    {
        *(".git", ".hg", ".svn", STATE_FOLDER),
        *("__pycache__", "node_modules", "site-packages"),
        *(".mypy_cache", ".pytest_cache", ".ruff_cache", ".tox"),
    }
)


def decode(data: bytes) -> str:
    """Give the text of a source file, without its BOM."""
    _limit(len(data), LARGEST_TEXT)
    try:
        text = data.decode().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        message = f"The file is not UTF-8: line {line} holds a byte that UTF-8 does not allow."
        raise UnreadableError(message) from None
    if "\0" in text:
        raise UnreadableError("The file is not UTF-8 text: it holds NUL bytes, as UTF-16 does.")
    return text


def _limit(size: int, largest: int) -> None:
    if size > largest:
        raise UnreadableError(f"The file is larger than the limit of {largest // MEGABYTE} MB.")


class MemoryFiles:
    """Files given as a mapping from path to content."""

    def __init__(self, contents: Mapping[str, str | bytes]) -> None:
        self.contents = {
            path: content.encode() if isinstance(content, str) else content
            for path, content in contents.items()
        }
        self.paths: Sequence[str] = sorted(contents)

    def data(self, path: str) -> bytes:
        if path not in self.contents:
            raise UnreadableError("The file does not exist.")
        return self.contents[path]

    def text(self, path: str) -> str:
        return decode(self.data(path))


class Overlay:
    """Another tree with some files replaced or added, and those that map to None hidden."""

    def __init__(self, base: Files, over: Mapping[str, bytes | None]) -> None:
        self.base = base
        self.over = MemoryFiles({path: data for path, data in over.items() if data is not None})
        self.covered = set(over)
        self.paths: Sequence[str] = sorted((set(base.paths) - self.covered) | {*self.over.paths})

    def data(self, path: str) -> bytes:
        return (self.over if path in self.covered else self.base).data(path)

    def text(self, path: str) -> str:
        return decode(self.data(path))


class DiskFiles:
    """The files under a folder, each read once. No link is followed out of the folder."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        # Each link's target as a path in the tree; None if it lies outside or does not exist.
        self.links: dict[str, str | None] = {}
        self.folder_links: list[str] = []
        self.closed_folders: list[str] = []
        self.paths: Sequence[str] = sorted(self._walk())
        self.listed = set(self.paths)
        self._read: dict[str, bytes] = {}

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_read": {}}

    def data(self, path: str) -> bytes:
        if path not in self._read:
            self._read[path] = self._load(path)
        return self._read[path]

    def text(self, path: str) -> str:
        return decode(self.data(path))

    def _load(self, path: str) -> bytes:
        if path not in self.listed:
            raise UnreadableError("The file does not exist.")
        if self.links.get(path, path) is None:
            raise UnreadableError("The file is a link that leads to no file in the project.")
        try:
            # Paths as plain strings: pathlib would double the time of `--check`.
            with open(f"{self.root}/{path}", "rb", buffering=0) as file:  # noqa: PTH123
                _limit(os.fstat(file.fileno()).st_size, LARGEST_DATA)
                return file.read()
        except OSError as error:
            raise UnreadableError(f"The file cannot be read: {error.strerror}.") from None

    def _walk(self) -> list[str]:
        found: list[str] = []
        folders = [""]
        while folders:
            folder = folders.pop()
            for entry in self._entries(folder):
                path = folder + entry.name
                if entry.name in NEVER_READ:
                    continue
                if entry.is_symlink():
                    self.links[path] = self._target(path)
                    leads_to_folder = os.path.isdir(entry)  # noqa: PTH112
                    (self.folder_links if leads_to_folder else found).append(path)
                elif entry.is_dir():
                    folders.append(path + "/")
                elif entry.is_file():
                    found.append(path)
        return found

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(f"{self.root}/{folder}") as listing:
                entries = list(listing)
        except OSError:
            self.closed_folders.append(folder.rstrip("/"))
            return []
        is_environment = folder and any(e.name in ("pyvenv.cfg", "conda-meta") for e in entries)
        return [] if is_environment else entries

    def _target(self, link: str) -> str | None:
        target = Path(os.path.realpath(self.root / link))
        if target.is_relative_to(self.root) and (target.is_file() or target.is_dir()):
            return target.relative_to(self.root).as_posix()
        return None
