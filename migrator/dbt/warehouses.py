"""Finds each project's profile, and tells which projects never ran on BigQuery."""

import re

from migrator.changes.draft import Draft
from migrator.changes.findings import REVIEW, Rule
from migrator.dbt.layout import join
from migrator.dbt.new_profile import profile_name
from migrator.dbt.profiles import ProfileFile, is_bigquery
from migrator.dbt.project import Project

_DYNAMIC_TABLE = re.compile(r"""(?m)^[^#\n]*materialized:\s*["']?dynamic_table""")

OTHER_WAREHOUSE = Rule(
    "project-of-another-warehouse",
    why="This project has no BigQuery output in its profile, or builds dynamic tables, which "
    "BigQuery does not have. The repository has other projects, so this one is left as it is.",
    advice="If it does run on BigQuery, convert its folder on its own.",
)


def bigquery_projects(
    draft: Draft, projects: list[Project], files: list[ProfileFile]
) -> list[Project]:
    for project in projects:
        defining = (file.path for file in files if profile_name(project) in file.root)
        project.profiles = [path for path in defining if path.endswith("profiles.yml")]
    roots = [project for project in projects if not project.used_by]
    foreign = [project for project in roots if _is_foreign(project, files)]
    if foreign == roots:
        return projects
    foreign += [p for p in projects if p.used_by and all(user in foreign for user in p.used_by)]
    for project in foreign:
        draft.patch(project.path).note(OTHER_WAREHOUSE, 0, REVIEW)
    return [project for project in projects if project not in foreign]


def _is_foreign(project: Project, files: list[ProfileFile]) -> bool:
    name = profile_name(project)
    own = [file for file in files if file.path == join(project.root, "profiles.yml")]
    if not own and _DYNAMIC_TABLE.search(project.files.text(project.path)):
        return True
    outputs = [output for file in own or files for output in file.outputs(name)]
    return bool(outputs) and not any(map(is_bigquery, outputs))
