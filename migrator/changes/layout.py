"""Where the projects are in a tree, and which files the lock keeps track of."""

from collections.abc import Sequence
from pathlib import PureWindowsPath

from migrator.changes.draft import Files
from migrator.changes.files import NEVER_READ
from migrator.errors import UnreadableError

LOCK_FILE = "bq2lh.lock"
DBT_MARK = "dbt_project.yml"
DATAFORM_MARKS = ("workflow_settings.yaml", "dataform.json")
OWN_FILES = (LOCK_FILE, "bq2lh.yml", "bq2lh.yaml")
BUILT = ("dbt_packages/", "dbt_modules/", "target/", "logs/")
_PROJECT_SOURCES = (".sql", ".yml", ".yaml")
_DATAFORM_SOURCES = (".sqlx", ".js", ".sql", ".yaml", "dataform.json")


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def is_sql(path: str) -> bool:
    return path.lower().endswith(".sql")


def is_yaml(path: str) -> bool:
    return path.lower().endswith((".yml", ".yaml"))


def is_inside(path: str) -> bool:
    """Tell whether a stored or generated path stays in the tree, on any system."""
    windows = PureWindowsPath(path)
    leaves = windows.anchor or ".." in windows.parts
    return bool(path) and not leaves and NEVER_READ.isdisjoint(path.lower().split("/"))


def folders_with(paths: Sequence[str], *names: str) -> tuple[str, ...]:
    """Give the folders that hold a file of one of these names, each as a prefix of paths."""
    marks = (path for path in paths if path.endswith(names) and name_of(path) in names)
    return tuple(sorted({path.removesuffix(name_of(path)) for path in marks}))


class Layout:
    def __init__(self, paths: Sequence[str], known: Sequence[str] = ()) -> None:
        """`known` adds the paths in the lock, so that a deleted project is still recognised."""
        roots = folders_with(paths, DBT_MARK)
        self.built = tuple(root + folder for root in roots for folder in BUILT)
        own = [path for path in paths if not self.is_built(path)]
        self.dbt_roots = folders_with(own, DBT_MARK)
        self.dataform_roots = folders_with([*own, *known], *DATAFORM_MARKS)
        self._definitions = tuple(
            root + part
            for root in self.dataform_roots
            for part in ("definitions/", "includes/", *DATAFORM_MARKS)
        )

    def is_built(self, path: str) -> bool:
        """Tell whether dbt installs or writes this file, which is then never changed."""
        return path.startswith(self.built) or "/dbt_packages/" in f"/{path}"

    def is_dataform_source(self, path: str) -> bool:
        return path.startswith(self._definitions) and path.lower().endswith(_DATAFORM_SOURCES)

    def is_tracked(self, path: str, files: Files) -> bool:
        """Tell whether the lock must know this file even if nothing in it changes."""
        lower = path.lower()
        if self.is_dataform_source(path):
            return True
        if not lower.endswith((*_PROJECT_SOURCES, ".py")) or self.is_built(path):
            return False
        if name_of(path).startswith(".") or path.startswith(".") or path in OWN_FILES:
            return False
        if lower.endswith(_PROJECT_SOURCES) and path.startswith(self.dbt_roots):
            return True
        try:
            return is_sql(path) or b"bigquery" in files.data(path).lower()
        except UnreadableError:
            return False
