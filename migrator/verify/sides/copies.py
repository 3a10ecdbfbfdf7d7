"""Writes a project out for dbt, which runs its Jinja and writes beside it."""

import posixpath
from contextlib import suppress
from pathlib import Path

from migrator.changes.draft import Files
from migrator.changes.files import DiskFiles
from migrator.dbt.project import Project
from migrator.errors import UnreadableError

_READ_BY_DBT = (
    ".sql",
    ".yml",
    ".yaml",
    ".csv",
    ".py",
    ".md",
    ".jinja",
    ".j2",
    ".jinja2",
    ".dbtignore",
)


def write_copy(files: Files, project: Project, disk: DiskFiles, folder: Path) -> Path:
    """Copy a project with its packages, and give its folder. Installed packages come from disk."""
    installed = project.generated[1]
    hidden = tuple(f"{path}/" for path in project.generated)
    home = folder / project.root
    _copy(files, project.root, home, hidden)
    local = {package.root: package for package in _local_packages(project)}
    packages = folder / installed
    for root, package in local.items():
        _copy(files, root, packages / package.name, tuple(f"{p}/" for p in package.generated))
    taken = {package.name for package in local.values()}
    if packages.resolve().is_relative_to(folder.resolve()):
        for source in sorted((disk.root / installed).glob("*/dbt_project.yml")):
            linked = disk.links.get(posixpath.join(installed, source.parent.name))
            if source.parent.name not in taken and linked not in (*local, "."):
                _copy(
                    DiskFiles(source.parent),
                    "",
                    packages / source.parent.name,
                    ("integration_tests/",),
                )
    return home


def _local_packages(project: Project) -> list[Project]:
    found = list(project.local_packages)
    for package in found:
        found += [p for p in package.local_packages if p not in found and p is not project]
    return found


def _copy(files: Files, root: str, destination: Path, hidden: tuple[str, ...]) -> None:
    prefix = f"{root}/" if root else ""
    for path in files.paths:
        wanted = path.startswith(prefix) and path.lower().endswith(_READ_BY_DBT)
        # A profile may hold a login, and dbt is handed one that does not.
        if wanted and not path.startswith(hidden) and path != f"{prefix}profiles.yml":
            with suppress(UnreadableError):
                data, file = files.data(path), destination / path.removeprefix(prefix)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(data)
