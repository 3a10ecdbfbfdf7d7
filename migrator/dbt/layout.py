"""Finds the dbt projects in a repository, and the files that belong to each."""

import posixpath
from bisect import bisect_left
from collections.abc import Sequence

from migrator.dbt.yaml_text import Node

PROJECT_FILE = "dbt_project.yml"
YAML = (".yml", ".yaml")

# Each kind of folder: the keys that set it, and its default.
_FOLDERS = {
    "model": (("model-paths", "source-paths"), "models"),
    "seed": (("seed-paths", "data-paths"), "seeds"),
    "snapshot": (("snapshot-paths",), "snapshots"),
    "analysis": (("analysis-paths",), "analyses"),
    "test": (("test-paths",), "tests"),
    "macro": (("macro-paths",), "macros"),
}
_INSTALLED = frozenset(["dbt_packages", "dbt_modules", "dbt_internal_packages", "site-packages"])


def join(*parts: str) -> str:
    """Join paths relative to PATH, which is itself the empty one."""
    path = posixpath.normpath(posixpath.join(*parts).replace("\\", "/"))
    return "" if path == "." else path


def under(paths: Sequence[str], folder: str) -> Sequence[str]:
    """Give those of the sorted paths that lie in a folder."""
    if not folder:
        return paths
    return paths[bisect_left(paths, folder + "/") : bisect_left(paths, folder + "0")]


def is_inside(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(folder + "/")


def project_roots(paths: Sequence[str]) -> list[str]:
    """Give the folders that hold a project, outermost first, but for installed packages."""
    roots = [posixpath.dirname(path) for path in paths if posixpath.basename(path) == PROJECT_FILE]
    own = [root for root in roots if _INSTALLED.isdisjoint(root.split("/"))]
    return sorted(own, key=lambda root: root.split("/"))


def configured_folders(root: str, project_file: Node) -> dict[str, list[str]]:
    folders = {}
    for kind, (keys, default) in _FOLDERS.items():
        node = project_file.first(*keys)
        names = [item.text for item in node] if node.is_list else [node.text or default]
        folders[kind] = [join(root, name) for name in names]
    return folders


def generated_folders(root: str, project_file: Node) -> list[str]:
    """Give the folders that dbt fills: its target first, then the installed packages."""
    installed = project_file.first("packages-install-path", "modules-path").text
    names = [project_file["target-path"].text or "target", installed or "dbt_packages"]
    return [join(root, name) for name in [*names, "dbt_modules"]]


def project_files(
    paths: Sequence[str], root: str, folders: dict[str, list[str]], foreign: list[str], ignored: str
) -> dict[str, tuple[str, str]]:
    """Give each file that dbt reads, with the kind of its folder and that folder."""
    skipped = tuple(folder + "/" for folder in foreign)
    # A folder may lie in another, as `models/seeds` does. The deeper one comes last, and wins.
    claims = sorted(((f, kind) for kind in folders for f in folders[kind]), key=lambda c: len(c[0]))
    found = {
        path: (kind, folder)
        for folder, kind in claims
        for path in under(paths, folder)
        if not path.startswith(skipped) and not _is_no_resource(path.rpartition("/")[2])
    }
    if ignored.strip():
        import pathspec

        spec = pathspec.GitIgnoreSpec.from_lines(ignored.splitlines())
        found = {p: v for p, v in found.items() if not spec.match_file(p[len(root) :].lstrip("/"))}
    return dict(sorted(found.items()))


def _is_no_resource(name: str) -> bool:
    return name.startswith((".", "#", "~")) or name in (PROJECT_FILE, "profiles.yml")


def is_own(path: str, generated: Sequence[str]) -> bool:
    """Tell the repository's own files from what dbt generated or installed."""
    inside = any(is_inside(path, folder) for folder in generated)
    return not inside and _INSTALLED.isdisjoint(path.split("/"))
