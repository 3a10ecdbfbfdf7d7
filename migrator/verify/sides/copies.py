"""Writes a project out for dbt, which runs its Jinja and writes beside it."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from migrator.changes.draft import Files
from migrator.changes.files import DiskFiles
from migrator.changes.layout import DBT_MARK
from migrator.dbt.project import Project
from migrator.errors import CannotRunError, UnreadableError

_READ_BY_DBT = tuple(".sql .yml .yaml .csv .py .md .jinja .jinja2 .j2 .dbtignore".split())


def write_copy(files: Files, project: Project, disk: DiskFiles, folder: Path) -> Path:
    """Copy a project with its packages, and give its folder. Installed packages come from disk."""
    installed = project.generated[1]
    home, packages = folder / project.root, folder / installed
    _copy(files, project.root, home, project.generated)
    if not packages.resolve().is_relative_to(folder.resolve()):
        raise CannotRunError("packages-install-path leads out of the folder that is verified.")
    local = _local_packages(project)
    for package in local:
        _copy(files, package.root, packages / package.name, package.generated)
    for mark in sorted((disk.root / installed).glob(f"*/{DBT_MARK}")):
        source = mark.parent
        # `dbt deps` links to a local package, of which each side must have its own version.
        if not any(source.name == p.name or source.samefile(disk.root / p.root) for p in local):
            _copy(DiskFiles(source), "", packages / source.name, ["integration_tests"])
    return home


def _local_packages(project: Project) -> list[Project]:
    found = list(project.local_packages)
    for package in found:
        found += [p for p in package.local_packages if p not in found and p is not project]
    return found


def _copy(files: Files, root: str, destination: Path, left_out: Sequence[str]) -> None:
    hidden = tuple(f"{folder}/" for folder in left_out)
    prefix = f"{root}/" if root else ""
    for path in files.paths:
        wanted = path.startswith(prefix) and path.lower().endswith(_READ_BY_DBT)
        # A profile may hold a login, and dbt is handed one that does not.
        if wanted and not path.startswith(hidden) and path != f"{prefix}profiles.yml":
            with suppress(UnreadableError):
                data, file = files.data(path), destination / path.removeprefix(prefix)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(data)
