"""The one mapping from GCP projects and datasets to workspaces and schemas."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from migrator.dbt.resources import has_jinja

_JINJA_CALL = re.compile(r"""\{\{-?\s*(env_var|var)\(\s*["']([^"']+)["'][^{}|~]*\)\s*-?\}\}""")


@dataclass(frozen=True)
class Names:
    """A project is known by its id, or by how Jinja gets it, as in `env_var('GCP_PROJECT')`."""

    # The repository's only project, which is the target's workspace and drops out of names.
    sole: str | None = None
    workspaces: Mapping[str, str] = field(default_factory=dict)
    schemas: Mapping[str, str] = field(default_factory=dict)

    def workspace(self, project: str) -> str | None:
        """Give a project's workspace, or None if it is the target's. Jinja stays as it is."""
        call = _JINJA_CALL.fullmatch(project.strip())
        if (f"{call[1]}('{call[2]}')" if call else project) == self.sole:
            return None
        if project in self.workspaces:
            return self.workspaces[project]
        return outside_tags(project) if has_jinja(project) else workspace_name(project)

    def schema(self, dataset: str) -> str:
        return self.schemas.get(dataset, dataset)

    def table_name(self, parts: Sequence[str]) -> Sequence[str]:
        """Give the Lakehouse name of a `[project.]dataset.table`."""
        if len(parts) == 2:
            return [self.schema(parts[0]), parts[1]]
        if len(parts) != 3:
            return parts
        workspace = self.workspace(parts[0])
        return [*([workspace] if workspace else []), self.schema(parts[1]), parts[2]]


def workspace_name(project: str) -> str:
    name = re.sub(r"\W+", "_", project, flags=re.ASCII)
    return name if re.match(r"[A-Za-z_]", name) else f"_{name}"


def outside_tags(template: str) -> str:
    """Turn hyphens into underscores in the text around Jinja tags."""
    return re.sub(r"(?s)(\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\})|-", lambda m: m[1] or "_", template)
