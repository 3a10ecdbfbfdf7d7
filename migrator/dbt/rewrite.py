"""Runs the rewriters of dbt projects, in order."""

from migrator.changes.draft import Draft
from migrator.dbt.configs import rewrite_configs
from migrator.dbt.new_profile import write_profile
from migrator.dbt.overrides import write_overrides
from migrator.dbt.profiles import (
    WORKSPACE,
    next_steps,
    rewrite_profiles,
)
from migrator.dbt.project import Project
from migrator.dbt.reach import trace_manual_work
from migrator.dbt.repository import own_profiles
from migrator.dbt.seeds.rewrite import rewrite_seeds
from migrator.dbt.sql_files.rewrite import rewrite_sql_files
from migrator.dbt.sql_files.world import Library
from migrator.dbt.yaml_rules.across_files import check_resources
from migrator.dbt.yaml_rules.check import check_yaml
from migrator.dbt.yaml_rules.embedded_sql import convert_sites
from migrator.dbt.yaml_rules.project_file import rewrite_project_file
from migrator.dbt.yaml_text import read_yaml
from migrator.options import Options


def rewrite_projects(draft: Draft, projects: list[Project], options: Options) -> None:
    rewrite_beside_sql(draft, projects)
    for project in projects:
        rewrite_sql_files(draft, project, options.jobs)
        rewrite_configs(draft, project, options)
        write_overrides(draft, project, options)
    check_yaml(draft)
    for project in projects:
        trace_manual_work(draft, project)


def rewrite_beside_sql(draft: Draft, projects: list[Project]) -> None:
    """Rewrite profiles, properties, vars, seeds and Python models."""
    for file in own_profiles(draft, projects):
        with draft.guard(file.path):
            rewrite_profiles(draft.patch(file.path), file, projects[0].names)
    for project in projects:
        write_profile(draft, project)
        _rewrite_yaml(draft, Library(project))
        rewrite_seeds(draft, project)
        _rewrite_python(draft, project)
    if projects:
        written = [draft.patch(path).result() for project in projects for path in project.profiles]
        draft.next_steps[:0] = next_steps(any(WORKSPACE in text for text in written))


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
