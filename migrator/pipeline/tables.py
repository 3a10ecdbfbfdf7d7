"""Finds the dbt resource behind a table that is named outside dbt, and the reverse."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from migrator.dbt.new_profile import profile_name
from migrator.dbt.project import Project
from migrator.dbt.resources import Resource, has_jinja
from migrator.dbt.yaml_text import MISSING, Node, read_yaml
from migrator.sql.tokens import RESERVED

_PLACES = ("schema", "dataset", "database", "project")
_NEXT_WORD = re.compile(r"\s*(\w*)")


class Table(NamedTuple):
    project: Project
    resource: Resource

    @property
    def call(self) -> str:
        """How dbt's Jinja names it."""
        if self.resource.kind == "source":
            return f"source('{self.resource.source_name}', '{self.resource.name}')"
        return f"ref('{self.resource.name}')"


def table_name(resource: Resource) -> str:
    key = "identifier" if resource.kind == "source" else "alias"
    return str(resource.value(key) or resource.name)


def dataset_of(project: Project, resource: Resource) -> str:
    """Give its dataset on the profile's default target, or nothing if only a run can tell."""
    if resource.kind == "source":
        return str(resource.value("schema", resource.source_name) or "")
    profile = _profile(project)
    dataset = _dataset(profile["outputs"][profile["target"].text])
    custom = resource.value("schema", resource.value("dataset", ""))
    if not dataset or custom is None or _names_its_own_tables(project):
        return ""
    return f"{dataset}_{custom}" if custom else dataset


def builds_only_in(project: Project, dataset: str) -> bool:
    """Tell whether every target puts a new seed in this dataset."""
    seeds = read_yaml(project.files.text(project.path))["seeds"]
    if any(node.key.lstrip("+") in _PLACES for node in seeds.walk()):
        return False
    datasets = set(map(_dataset, _profile(project)["outputs"].entries.values()))
    return datasets == {dataset} and not _names_its_own_tables(project)


def _profile(project: Project) -> Node:
    paths = (path for path in project.profiles if path in project.files.paths)
    return next((read_yaml(project.files.text(p))[profile_name(project)] for p in paths), MISSING)


def _dataset(output: Node) -> str:
    text = output.first("dataset", "schema").text
    return "" if has_jinja(text) else text


def _names_its_own_tables(project: Project) -> bool:
    texts = (project.files.text(macro.path) for macro in project.of_kind("macro"))
    return any("generate_schema_name" in text or "generate_alias_name" in text for text in texts)


def nearest(projects: Sequence[Project], path: str) -> list[Project]:
    """Give the projects that share the most folders with a file, packages aside."""
    roots = [project for project in projects if not project.used_by]
    shared = {p: posixpath.commonpath([f"/{p.root}", f"/{path}"]) for p in roots}
    return [project for project in roots if shared[project] == max(shared.values(), key=len)]


def find_tables(projects: Sequence[Project], name: str, dataset: str, near: str) -> list[Table]:
    """Give the best matches for a BigQuery table that the file `near` names."""
    found = [
        Table(project, resource)
        for project in projects
        for resource in project.of_kind("model", "snapshot", "seed", "source")
        if table_name(resource).lower() == name.lower()
        and not resource.disabled
        and resource.materialized != "ephemeral"
        # A source in another dataset is another table. A model's dataset varies with the target.
        and not (
            dataset
            and resource.kind == "source"
            and dataset_of(project, resource) not in ("", dataset)
        )
    ]
    found = [t for t in found if dataset and dataset_of(*t) == dataset] or found
    return [t for t in found if t.project in nearest(projects, near)] or found


def lost_alias(sql: str, end: int, table: str) -> str:
    """Give the alias that keeps `table.column` working, for a renamed table ending at `end`."""
    following = _NEXT_WORD.match(sql, end)
    word = following[1].upper() if following else ""
    has_alias = word == "AS" or (word and word not in RESERVED)
    qualifies = re.search(rf"(?i)(?<![\w.]){re.escape(table)}\.[\w*`]", sql)
    return f" as {table}" if qualifies and not has_alias else ""
