"""The one mapping from GCP projects and datasets to workspaces and schemas."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from migrator.changes.findings import Rule
from migrator.changes.patch import Patch
from migrator.dbt.outcomes import TARGET, outcomes
from migrator.dbt.resources import has_jinja
from migrator.dbt.target import retarget
from migrator.template.code import Value, quote, read_code
from migrator.template.tags import find_tags

LONGEST_WORKSPACE = 28

GCP_PROJECT = Rule(
    "gcp-project",
    why="A GCP project becomes a workspace. The only one that a repository names is the target's.",
    advice="Create the workspace, or choose another name under `workspaces` in bq2lh.yml.",
    source="object_identifier.md",
)


@dataclass(frozen=True)
class Names:
    """A project is known by its id, or by how Jinja gets it, as in `env_var('GCP_PROJECT')`."""

    # The repository's only project, which is the target's workspace and drops out of names.
    sole: str | None = None
    workspaces: Mapping[str, str] = field(default_factory=dict)
    schemas: Mapping[str, str] = field(default_factory=dict)
    variables: Mapping[str, Any] = field(default_factory=dict)  # dbt's vars, which hold some ids.
    project_vars: frozenset[str] = frozenset()  # The vars that are used as a project.

    def workspace(self, project: str) -> str | None:
        """Map a project, which may be written in Jinja. Give None if it can be left out."""
        if self.drops_out(project):
            return None
        patch = Patch(project)
        self.rename(patch)
        return patch.result()

    def drops_out(self, project: str) -> bool:
        return "target.type" not in project and outcomes(project, self.variables) == [self.sole]

    def schema(self, dataset: str) -> str:
        return self.schemas.get(dataset, dataset)

    def table_name(self, parts: Sequence[str]) -> Sequence[str]:
        """Give the Lakehouse name of a `[project.]dataset.table`."""
        if len(parts) not in (2, 3):
            return parts
        workspace = self.workspace(parts[0]) if len(parts) == 3 else None
        return [*filter(None, [workspace]), self.schema(parts[-2]), table_identifier(parts[-1])]

    def rename(self, patch: Patch) -> None:
        """Patch a text that gives a project, so that it gives the workspace."""
        text, start = patch.text, 0
        named = outcomes(text, self.variables)
        whole = text.strip().strip("`")
        if (
            has_jinja(text)
            and named == [whole]
            and (whole == self.sole or whole in self.workspaces)
        ):
            patch.replace(GCP_PROJECT, 0, len(text), self._in_text(whole))
            return
        for tag in find_tags(text):
            self._rename_text(patch, start, tag.start, named)
            for value, new in self._in_code(read_code(tag), named):
                patch.replace(GCP_PROJECT, value.start, value.end, new)
            start = tag.end
        self._rename_text(patch, start, len(text), named)
        retarget(patch)

    def _in_text(self, project: str) -> str:
        if project == self.sole:
            return f"{{{{ {TARGET} }}}}"
        return self.workspaces.get(project) or workspace_name(project)

    def _rename_text(self, patch: Patch, start: int, end: int, named: list[str]) -> None:
        piece = patch.text[start:end]
        name = piece.strip().strip("`")
        # Text beside tags is part of a name, unless every name is known: then it is another's.
        in_parts = patch.text.strip() in named
        new = self._in_text(name) if name in named else name.replace("-", "_" if in_parts else "-")
        start += len(piece) - len(piece.lstrip())
        patch.replace(GCP_PROJECT, start, start + len(piece.strip()), new)

    def _in_code(self, values: Sequence[Value], named: list[str]) -> Iterator[tuple[Value, str]]:
        for value in values:
            getter = value.kind == "call" and value.text in ("env_var", "var") and value.items
            if getter and self.drops_out(f"{{{{ {value.text}({value.items[0].text}) }}}}"):
                yield value, TARGET
            elif value.kind != "string":
                yield from self._in_code(value.items[1:] if getter else value.items, named)
            elif value.string == self.sole:
                yield value, TARGET
            elif value.string in named or value.string in self.workspaces:
                yield value, quote(self._in_text(value.string), value.text[0])
            elif re.fullmatch(r"[a-z0-9-]+", value.string) and not _is_tested(value, values):
                yield value, value.text.replace("-", "_")


def _is_tested(value: Value, values: Sequence[Value]) -> bool:
    """Tell whether a string is compared with something, and so is no part of the name."""
    index = values.index(value)
    around = {other.text for other in values[max(index - 1, 0) : index + 2]}
    return not around.isdisjoint(["==", "!=", "in"])


def workspace_name(project: str) -> str:
    name = re.sub(r"\W+", "_", project, flags=re.ASCII)
    return (name if re.match(r"[A-Za-z_]", name) else f"_{name}")[:LONGEST_WORKSPACE]


def table_identifier(table: str) -> str:
    """Replace the hyphens and spaces that BigQuery allows in a table's name."""
    return table if has_jinja(table) else re.sub(r"[- ]", "_", table)
