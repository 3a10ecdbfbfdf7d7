"""Looks through a repository for the GCP projects that it names, and maps them."""

from contextlib import suppress

from migrator.changes.draft import Draft
from migrator.dbt.layout import YAML, is_own
from migrator.dbt.naming.mapping import Mentions, decide, report
from migrator.dbt.naming.names import Names
from migrator.dbt.naming.uses import uses_in_code, uses_in_sql, uses_in_vars, uses_in_yaml
from migrator.dbt.profiles import ProfileFile
from migrator.dbt.project import Project
from migrator.errors import UnreadableError
from migrator.settings import Settings

_NO_SOURCES = ("dbt_", "codegen", "audit_helper")  # Packages that hold only macros.


def map_names(
    draft: Draft, projects: list[Project], profiles: list[ProfileFile], settings: Settings
) -> Names:
    mentions = Mentions()
    for file in profiles:
        mentions.add(file.path, file.uses(), {})
    variables = {name: value for p in reversed(projects) for name, value in p.vars.items()}
    for project in projects:
        own = {**variables, **project.vars}
        for path in [project.path, *project.listing]:
            # A file that cannot be read gets its finding when it is converted.
            with suppress(UnreadableError):
                if path.endswith(YAML):
                    mentions.add(path, uses_in_yaml(draft.files.text(path)), own)
                elif path.endswith(".sql"):
                    mentions.add(path, uses_in_sql(draft.files.text(path)), own)
        for_packages = not all(p.name.startswith(_NO_SOURCES) for p in project.packages)
        mentions.add(project.path, uses_in_vars(draft.files.text(project.path), for_packages), own)
    generated = [folder for project in projects for folder in project.generated]
    for path in draft.files.paths:
        in_dags = "dags/" in path and path.endswith((".py", ".sql"))
        if in_dags and is_own(path, generated) and not any(path in p.listing for p in projects):
            with suppress(UnreadableError):
                mentions.add(path, uses_in_code(draft.files.text(path)), {})
    names = decide(mentions, settings, variables)
    report(draft, mentions, names, settings)
    return names
