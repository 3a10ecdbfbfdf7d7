"""The two steps that migrate a repository's dbt projects: reading them, and rewriting them."""

from migrator.changes.draft import Draft
from migrator.dbt.catalog import Catalog, read_catalog, read_catalog_file
from migrator.dbt.configs import rewrite_configs
from migrator.dbt.layout import is_own, join
from migrator.dbt.naming.names import Names
from migrator.dbt.naming.survey import map_names
from migrator.dbt.new_profile import write_profile
from migrator.dbt.overrides import write_overrides
from migrator.dbt.profiles import (
    WORKSPACE,
    ProfileFile,
    next_steps,
    read_profiles,
    rewrite_profiles,
)
from migrator.dbt.project import Project
from migrator.dbt.reading import find_projects, read_resources
from migrator.dbt.seeds.rewrite import rewrite_seeds
from migrator.dbt.sql_files.rewrite import rewrite_sql_files
from migrator.dbt.sql_files.world import Library
from migrator.dbt.warehouses import bigquery_projects
from migrator.dbt.yaml_rules.across_files import check_resources
from migrator.dbt.yaml_rules.check import check_yaml
from migrator.dbt.yaml_rules.embedded_sql import convert_sites
from migrator.dbt.yaml_rules.project_file import rewrite_project_file
from migrator.dbt.yaml_text import read_yaml
from migrator.options import Options
from migrator.workers import collector_paused


def read_projects(draft: Draft, options: Options) -> list[Project]:
    given = read_catalog_file(options.catalog) if options.catalog else None
    with collector_paused():
        projects = find_projects(draft, options.settings)
        profiles = _read_profiles(draft, projects)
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


def _read_profiles(draft: Draft, projects: list[Project]) -> list[ProfileFile]:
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


def rewrite_projects(draft: Draft, projects: list[Project], options: Options) -> None:
    rewrite_beside_sql(draft, projects)
    for project in projects:
        rewrite_sql_files(draft, project, options.jobs)
        rewrite_configs(draft, project, options)
        write_overrides(draft, project, options)
    check_yaml(draft)


def rewrite_beside_sql(draft: Draft, projects: list[Project]) -> None:
    """Rewrite profiles, properties, vars, seeds and Python models."""
    for file in _read_profiles(draft, projects):
        with draft.guard(file.path):
            rewrite_profiles(draft.patch(file.path), file, projects[0].names)
    for project in projects:
        write_profile(draft, project)
        _rewrite_yaml(draft, Library(project))
        rewrite_seeds(draft, project)
        _rewrite_python(draft, project)
    if projects:
        written = [draft.patch(path).result() for project in projects for path in project.profiles]
        draft.next_steps += next_steps(any(WORKSPACE in text for text in written))


def _rewrite_yaml(draft: Draft, library: Library) -> None:
    project = library.project
    with draft.guard(project.path):
        patch = draft.patch(project.path)
        sites = rewrite_project_file(patch, read_yaml(patch.text), project.names)
        convert_sites(patch, sites, library)
    for path, properties in project.properties.items():
        if draft.wanted(path) and (properties.edits or properties.notes):
            draft.take(path, properties.edits, properties.notes)
    check_resources(draft, project)


def _rewrite_python(draft: Draft, project: Project) -> None:
    for model in project.of_kind("model"):
        if model.is_python and draft.wanted(model.path):
            from migrator.dbt.python_models import rewrite_python_model  # libcst loads slowly.

            with draft.guard(model.path):
                rewrite_python_model(draft.patch(model.path), model, project)
