"""Which files `--select` and `--exclude` mean."""

from dataclasses import dataclass
from fnmatch import fnmatchcase

from migrator.changes.layout import name_of


def _clean(pattern: str) -> str:
    return pattern.replace("\\", "/").removeprefix("./").rstrip("/")


def names(pattern: str, path: str) -> bool:
    """Tell whether a pattern is this very file's path, file name or model name."""
    name = name_of(path)
    return _clean(pattern) in (path, name, name.rpartition(".")[0])


def matches(pattern: str, path: str) -> bool:
    """Tell whether a path, folder, glob or model name covers a file."""
    glob = _clean(pattern).replace("**/", "*")
    if names(pattern, path) or glob == "." or path.startswith(glob + "/"):
        return True
    stem = name_of(path).rpartition(".")[0]
    return fnmatchcase(path, glob) or fnmatchcase(path, glob + "/*") or fnmatchcase(stem, glob)


@dataclass(frozen=True)
class Selection:
    select: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()

    def covers(self, path: str) -> bool:
        if self.select and not any(matches(pattern, path) for pattern in self.select):
            return False
        return not any(matches(pattern, path) for pattern in self.exclude)

    def names(self, path: str) -> bool:
        return any(names(pattern, path) for pattern in self.select)
