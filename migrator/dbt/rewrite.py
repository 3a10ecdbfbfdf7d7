"""The two steps that migrate a repository's dbt projects: reading them, and rewriting them."""

from migrator.changes.draft import Draft
from migrator.dbt.catalog import Catalog, read_catalog, read_catalog_file
from migrator.dbt.layout import join
from migrator.dbt.project import Project
from migrator.dbt.reading import find_projects, read_resources
from migrator.options import Options


def read_projects(draft: Draft, options: Options) -> list[Project]:
    projects = find_projects(draft, options.settings)
    given = read_catalog_file(options.catalog) if options.catalog else None
    for project in projects:
        read_resources(draft, project, [other.root for other in projects])
        project.catalog = given or _own_catalog(draft, project)
    for project in projects:
        for resource in project.of_kind("model", "snapshot", "seed"):
            inputs = [other.path for other in project.inputs(resource) if other.kind != "source"]
            draft.graph.setdefault(resource.path, []).extend(inputs)
    return projects


def _own_catalog(draft: Draft, project: Project) -> Catalog:
    path = join(project.generated[0], "catalog.json")
    if path in draft.files.paths:
        with draft.guard(path):
            return read_catalog(draft.files.text(path)) or Catalog()
    return Catalog()


def rewrite_projects(draft: Draft, projects: list[Project], options: Options) -> None:
    """Rewrite each project's YAML, SQL, configs and macros."""
