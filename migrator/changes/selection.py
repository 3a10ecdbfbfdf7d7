"""Which files `--select` and `--exclude` mean."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from fnmatch import fnmatchcase

from migrator.changes.layout import name_of
from migrator.errors import CannotRunError


def _clean(pattern: str) -> str:
    return pattern.replace("\\", "/").removeprefix("path:").removeprefix("./").rstrip("/")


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
    # The files of each pattern that only dbt's graph can answer.
    from_graph: dict[str, frozenset[str]] = field(default_factory=dict)

    @property
    def patterns(self) -> tuple[str, ...]:
        return (*self.select, *self.exclude)

    @property
    def graph_patterns(self) -> list[str]:
        return [p for p in self.patterns if p.startswith(("+", "tag:")) or p.endswith("+")]

    def means(self, pattern: str, path: str) -> bool:
        return path in self.from_graph.get(pattern, ()) or matches(pattern, path)

    def covers(self, path: str) -> bool:
        if self.select and not any(self.means(pattern, path) for pattern in self.select):
            return False
        return not any(self.means(pattern, path) for pattern in self.exclude)

    def names(self, path: str) -> bool:
        return any(names(pattern, path) for pattern in self.select)

    def check(self, paths: Sequence[str]) -> None:
        """Refuse a pattern that means no file, as it is a slip of the hand."""
        for pattern in self.patterns:
            if not any(self.means(pattern, path) for path in paths):
                stems = {name_of(path).rpartition(".")[0] for path in paths}
                nearest = get_close_matches(pattern.strip("+"), stems, n=1, cutoff=0.8)
                hint = f" Did you mean {nearest[0]}?" if nearest else ""
                raise CannotRunError(
                    f"{pattern!r} matches no file, folder or model in the project.{hint}"
                )
