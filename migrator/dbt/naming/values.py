"""The workspace that a config's GCP project becomes."""

from migrator.dbt.project import Project


def workspace_value(text: str, project: Project) -> str | None:
    return project.names.workspace(text)
