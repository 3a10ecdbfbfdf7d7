"""Reads every dbt project of a repository, with the profiles, names and catalog that they share."""

from migrator.changes.draft import Draft
from migrator.dbt.catalog import Catalog, read_catalog, read_catalog_file
from migrator.dbt.layout import is_own, join
from migrator.dbt.naming.names import Names
from migrator.dbt.naming.survey import map_names
from migrator.dbt.profiles import (
    ProfileFile,
    read_profiles,
)
from migrator.dbt.project import Project
from migrator.dbt.reading import find_projects, read_resources
from migrator.dbt.warehouses import bigquery_projects
from migrator.options import Options
from migrator.workers import collector_paused


def read_projects(draft: Draft, options: Options) -> list[Project]:
    given = read_catalog_file(options.catalog) if options.catalog else None
    with collector_paused():
        projects = find_projects(draft, options.settings)
        profiles = own_profiles(draft, projects)
        projects = bigquery_projects(draft, projects, profiles)
        names = map_names(draft, projects, profiles, options.settings) if projects else Names()
        for project in projects:
            project.names = names
            project.catalog = given or _own_catalog(draft, project)
            read_resources(draft, project, options.jobs)
    for project in projects:
        for resource in project.of_kind("model", "snapshot", "seed"):
            inputs = [other.path for other in project.inputs(resource) if other.kind != "source"]
            draft.graph.setdefault(resource.path, []).extend(inputs)
    return projects


def own_profiles(draft: Draft, projects: list[Project]) -> list[ProfileFile]:
    generated = [folder for project in projects for folder in project.generated]
    candidates = [path for path in draft.files.paths if "rofile" in path and projects]
    return read_profiles(draft, [path for path in candidates if is_own(path, generated)])


def _own_catalog(draft: Draft, project: Project) -> Catalog:
    path = join(project.generated[0], "catalog.json")
    if path in draft.files.paths:
        with draft.guard(path):
            catalog = read_catalog(draft.files.data(path))
            if catalog and not catalog.is_lower_case():
                return catalog
    return Catalog()
