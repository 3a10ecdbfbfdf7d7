"""Decides each GCP project's workspace, and says so once for each."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from migrator.changes.draft import Draft
from migrator.changes.findings import CONVERTED, REVIEW, Level
from migrator.dbt.naming.names import GCP_PROJECT, LONGEST_WORKSPACE, Names, workspace_name
from migrator.dbt.naming.uses import Use
from migrator.dbt.outcomes import TARGET, is_literal, outcomes
from migrator.errors import CannotRunError
from migrator.settings import Settings

_VAR = re.compile(r"""\bvar\(\s*["']([^"']+)""")
# A name that one run can point elsewhere than another, with the same environment.
_VARYING = re.compile(r"\bvar\(|\btarget\.")
_VALID = re.compile(rf"(?!sys$)[A-Za-z_]\w{{2,{LONGEST_WORKSPACE - 1}}}", re.ASCII | re.IGNORECASE)


@dataclass
class Mention:
    """The first place that names a project."""

    path: str
    offset: int
    may_drop: bool = True


class Mentions(dict[str, Mention]):
    def __init__(self) -> None:
        self.variables: set[str] = set()

    def add(self, path: str, uses: Iterable[Use], variables: Mapping[str, Any]) -> None:
        for use in uses:
            named = outcomes(use.text, variables)
            self.variables.update(_VAR.findall(use.text))
            for project in named:
                if project != TARGET:
                    mention = self.setdefault(project, Mention(path, use.offset))
                    # A choice between it and the target's project shows that the two differ.
                    mention.may_drop &= not use.needs_name and TARGET not in named


def decide(mentions: Mentions, settings: Settings, variables: Mapping[str, Any]) -> Names:
    for project, workspace in settings.workspaces.items():
        if not _VALID.fullmatch(workspace):
            raise CannotRunError(
                f"bq2lh.yml: {workspace!r} cannot be the workspace of {project}. A name has "
                f"3 to {LONGEST_WORKSPACE} letters, digits and underscores, and is not sys."
            )
    workspaces = dict(settings.workspaces)
    names = Names(None, workspaces, settings.schemas, variables, frozenset(mentions.variables))
    if len(mentions) == 1:
        [(project, mention)] = mentions.items()
        if mention.may_drop and project not in workspaces and not _VARYING.search(project):
            return replace(names, sole=project)
    # Those that need no change choose first.
    for project in sorted(filter(is_literal, mentions), key=lambda p: (workspace_name(p) != p, p)):
        if project not in workspaces:
            workspaces[project] = _free_name(project, {w.lower() for w in workspaces.values()})
    return names


def _free_name(project: str, taken: set[str]) -> str:
    name = base = workspace_name(project)
    number = 1
    while name.lower() in taken or not _VALID.fullmatch(name):
        number += 1
        name = f"{base[: LONGEST_WORKSPACE - len(str(number)) - 1]}_{number}"
    return name


def report(draft: Draft, mentions: Mentions, names: Names, settings: Settings) -> None:
    rows = [["GCP project", "Workspace"]]
    for project, mention in sorted(mentions.items()):
        workspace = names.workspaces.get(project)
        sharing = [p for p in mentions if p != project and names.workspaces.get(p) == workspace]
        level: Level = CONVERTED if project in settings.workspaces else REVIEW
        advice = ""
        if project == names.sole:
            level, workspace = CONVERTED, "the target's (CLICKZETTA_WORKSPACE)"
            message = f"{project} is the only GCP project, so its workspace is {workspace}."
        elif workspace is None or not is_literal(project):
            workspace = "whatever that gives when dbt runs"
            message = f"The GCP project comes from {project}, which must now give a workspace."
            advice = "Set it to the workspace's name, which cannot hold a hyphen."
        elif sharing:
            level = REVIEW
            message = (
                f"{project} shares the workspace {workspace} with {', '.join(sharing)}, so "
                "datasets of the same name merge, and one target can overwrite another's tables."
            )
        else:
            message = f"The GCP project {project} becomes the workspace {workspace}."
        rows.append([project, workspace])
        with draft.guard(mention.path):
            draft.patch(mention.path).note(GCP_PROJECT, mention.offset, level, message, advice)
    if mentions:
        draft.tables["Workspaces"] = rows
