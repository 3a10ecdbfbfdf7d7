"""Reads the dbt projects of a repository from their files."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import partial

from migrator.changes.draft import Draft, Files
from migrator.changes.findings import Note
from migrator.dbt import layout
from migrator.dbt.calls import configuring_macros, read_calls, snapshot_blocks
from migrator.dbt.layout import PROJECT_FILE, YAML, is_inside, join
from migrator.dbt.naming.names import Names
from migrator.dbt.project import Package, Project
from migrator.dbt.properties import Properties, read_properties
from migrator.dbt.resources import Kind, Resource, Setting, yaml_settings
from migrator.dbt.yaml_text import Node, read_yaml
from migrator.errors import CannotRunError, UnreadableError
from migrator.settings import Settings
from migrator.workers import shared

_KINDS: dict[tuple[str, str], Kind] = {
    ("model", ".sql"): "model",
    ("model", ".py"): "model",
    ("seed", ".csv"): "seed",
    ("snapshot", ".sql"): "snapshot",
    ("analysis", ".sql"): "analysis",
    ("test", ".sql"): "test",
    ("macro", ".sql"): "macro",
}
_SECTIONS = {
    "model": ("models",),
    "seed": ("seeds",),
    "snapshot": ("snapshots",),
    "test": ("data_tests", "tests"),
    "source": ("sources",),
}


class _Tree:
    """The configs that a `dbt_project.yml` sets, folder by folder."""

    def __init__(self, path: str, root: Node) -> None:
        self.path = path
        self.root = root
        self.levels: dict[Node, list[Setting]] = {}

    def settings(self, kind: str, names: Sequence[str]) -> list[Setting]:
        level = self.root.first(*_SECTIONS.get(kind, ()))
        found = list(self.own(level))
        for name in names:
            level = level[name]
            if not level.is_mapping:
                break
            found += self.own(level)
        return found

    def own(self, level: Node) -> list[Setting]:
        if level not in self.levels:
            nodes = [
                n for k, n in level.entries.items() if k[:1] == "+" or (n and not n.is_mapping)
            ]
            self.levels[level] = yaml_settings(nodes, "project", self.path)
        return self.levels[level]


def find_projects(draft: Draft, settings: Settings) -> list[Project]:
    """Give the projects, with what their `dbt_project.yml` and `packages.yml` say."""
    projects: list[Project] = []
    for root in layout.project_roots(draft.files.paths):
        if not any(is_inside(root, f) for outer in projects for f in outer.generated):
            projects.append(_project(draft, settings, root))
    by_root = {project.root: project for project in projects}
    for project in projects:
        _list_files(draft, project, list(by_root))
        for index, package in enumerate(project.packages):
            if package.local_root in by_root:
                local = by_root[package.local_root]
                project.packages[index] = package._replace(name=local.name)
                project.local_packages.append(local)
                local.used_by.append(project)
    return projects


def _project(draft: Draft, settings: Settings, root: str) -> Project:
    path = join(root, PROJECT_FILE)
    try:
        file = read_yaml(draft.files.text(path))
        name, variables = file["name"].text, file["vars"].data
    except UnreadableError as error:
        raise CannotRunError(f"{path} cannot be read. {error}") from None
    if not name:
        raise CannotRunError(f"{path} cannot be read. It gives the project no name.")
    project = Project(draft.files, settings, root, name, file["profile"].text)
    if isinstance(variables, dict):
        scoped = variables.get(name)
        project.vars = {**variables, **(scoped if isinstance(scoped, dict) else {})}
    project.folders = layout.configured_folders(root, file)
    project.generated = layout.generated_folders(root, file)
    for listing in (join(root, "packages.yml"), join(root, "dependencies.yml")):
        if listing in draft.files.paths:
            with draft.guard(listing):
                project.packages += _packages(root, listing, draft.files.text(listing))
    return project


def _packages(root: str, path: str, text: str) -> Iterator[Package]:
    for entry in read_yaml(text)["packages"]:
        node = entry.first("package", "git", "local", "tarball", "private")
        last = (entry.first("name", "subdirectory") or node).text.rstrip("/").rpartition("/")[2]
        name = last.removesuffix(".git").replace("-", "_")
        local_root = join(root, node.text) if node.key == "local" else None
        yield Package(name, node.text, local_root, path, node.offset)


def _list_files(draft: Draft, project: Project, roots: Sequence[str]) -> None:
    inner = [root for root in roots if root != project.root and is_inside(root, project.root)]
    foreign = [*inner, *project.generated]
    ignore_file = join(project.root, ".dbtignore")
    ignored = ""
    if ignore_file in draft.files.paths:
        with draft.guard(ignore_file):
            ignored = draft.files.text(ignore_file)
    project.listing = layout.project_files(
        draft.files.paths, project.root, project.folders, foreign, ignored
    )


def read_resources(draft: Draft, project: Project, jobs: int) -> None:
    """Fill in a project's properties and resources. Its names must be decided."""
    found: dict[str, tuple[Kind, str]] = {}
    sizes = {}
    for path, (folder_kind, folder) in project.listing.items():
        extension = posixpath.splitext(path)[1].lower()
        if extension in YAML:
            sizes[path] = draft.size(path)
        elif kind := _KINDS.get((folder_kind, extension)):
            generic = kind == "test" and is_inside(path, join(folder, "generic"))
            found[path] = ("generic_test" if generic else kind, folder)
    work = partial(_read_properties, draft.files, project.names, project.settings)
    for path, read in shared(work, sizes, jobs, meanwhile=partial(_load_rules, project.settings)):
        if isinstance(read, Properties):
            project.properties[path] = read
        else:
            draft.take(path, [], read)
    _Builder(draft, project).build(found)


def _load_rules(settings: Settings) -> None:
    """Import the SQL rules, which is slow, while workers have YAML to read."""
    from migrator.sql.rulebook import rulebook

    rulebook(settings)


def _read_properties(
    files: Files, names: Names, settings: Settings, path: str
) -> Properties | list[Note]:
    draft = Draft(files)
    with draft.guard(path):
        return read_properties(path, files.text(path), names, settings)
    return draft.patches[path].notes


class _Builder:
    """Joins what the files, the properties and the project files say of each resource."""

    def __init__(self, draft: Draft, project: Project) -> None:
        self.draft = draft
        self.project = project
        self.tree, *self.outer_trees = (
            _Tree(p.path, read_yaml(draft.files.text(p.path))) for p in [project, *project.used_by]
        )
        self.described: dict[tuple[str, str], list[Resource]] = {}
        for properties in project.properties.values():
            for entry in properties.described:
                self.described.setdefault((entry.kind, entry.name), []).append(entry)
        self.configuring: list[str] = []

    def build(self, found: dict[str, tuple[Kind, str]]) -> None:
        for path, (kind, folder) in found.items():
            with self.draft.guard(path):
                self.add_file(kind, folder, path)
        for path, properties in self.project.properties.items():
            for resource in properties.defined:
                names = [
                    self.project.name,
                    *self.folders(path),
                    resource.source_name,
                    resource.name,
                ]
                resource.settings[:0] = self.tree.settings(resource.kind, list(filter(None, names)))
                self.project.add(resource)
        if self.configuring:
            call = re.compile(rf"\b({'|'.join(self.configuring)})\s*\(")
            for model in self.project.of_kind("model"):
                model.open_config |= bool(call.search(self.draft.files.text(model.path)))

    def folders(self, path: str) -> list[str]:
        top = self.project.listing[path][1]
        return path[len(top) :].lstrip("/").split("/")[:-1]

    def add_file(self, kind: Kind, folder: str, path: str) -> None:
        names = posixpath.splitext(path[len(folder) :].lstrip("/"))[0].split("/")
        text = "" if kind == "seed" else self.draft.files.text(path)
        if kind == "macro":
            self.configuring += configuring_macros(text)
        blocks = snapshot_blocks(text) if kind == "snapshot" else []
        for name, start, end in blocks or [(names[-1], 0, len(text))]:
            resource = Resource(kind, name, path, start)
            qualified = [self.project.name, *names, *([name] if blocks else [])]
            resource.settings = self.tree.settings(kind, qualified)
            for entry in self.described.get((kind, name), []):
                resource.settings += entry.settings
                resource.documented.update(entry.documented)
                resource.properties = entry.properties
            read_calls(resource, text, start, end)
            self.overrule(resource, qualified)
            self.project.add(resource)

    def overrule(self, resource: Resource, qualified: list[str]) -> None:
        """A project that installs this one has the last word, but only while it is the root."""
        for tree in self.outer_trees:
            outer = {setting.key: setting for setting in tree.settings(resource.kind, qualified)}
            setting = outer.get("materialized")
            if setting and setting.value != resource.materialized:
                resource.settings.append(setting._replace(known=False))
