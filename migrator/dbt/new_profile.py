"""Writes a `profiles.yml` for a project that has none in the repository."""

import re
from contextlib import suppress

from migrator.changes.draft import Draft
from migrator.changes.findings import MANUAL, REVIEW, Rule
from migrator.dbt.layout import YAML, is_inside, is_own, join
from migrator.dbt.profiles import LOGIN, WORKSPACE
from migrator.dbt.project import Project
from migrator.dbt.resources import has_jinja
from migrator.dbt.yaml_text import block_lines, read_yaml
from migrator.errors import UnreadableError

_NAME = r"""["']([\w-]+)["']"""
_TESTED = re.compile(
    r"""target\.name(?:\s*\|\s*\w+|\.\w+\(\))*\s*(?:[!=]=|(?:not\s+)?in)\s*"""
    r"""(["'][\w-]+["']|[\[(][^\])]*)"""
)
_CHOSEN = re.compile(
    rf"""\bdbt\b[^\n]*\s(?:--target|-t)[ =]["']?([\w-]+)|target_name\s*=\s*{_NAME}"""
    rf"""|{_NAME}\s*[!=]=\s*target\.name"""
)
_SCRIPTS = (".sql", ".py", ".sh", "Makefile", "Dockerfile", *YAML)

NEW_PROFILE = Rule(
    "missing-profile",
    why="The repository holds no profile for this project, so one is written. dbt prefers it to "
    "the one in ~/.dbt, which it hides.",
    advice="Set each target's `schema` to the dataset that it had, or delete this file and put "
    "its outputs in your own profiles.yml.",
)


def write_profile(draft: Draft, project: Project) -> None:
    if project.profiles or not project.profile or project.used_by:
        return
    path = join(project.root, "profiles.yml")
    name = profile_name(project)
    if path in draft.files.paths:
        with draft.guard(path):
            if not read_yaml(draft.files.text(path))[name]:
                message = f"This file does not define the project's profile, {name}."
                advice = "Add it with `type: clickzetta`, or delete this file and convert again."
                draft.patch(path).note(NEW_PROFILE, 0, MANUAL, message, advice)
        return
    # Each has a schema of its own, or a run of dev would overwrite prod.
    outputs = {
        target: {
            "type": "clickzetta",
            **LOGIN,
            "workspace": WORKSPACE,
            "schema": re.sub(r"\W", "_", f"{project.name}_{target}").lower(),
            "threads": 4,
        }
        for target in dict.fromkeys(["dev", *sorted(_named_targets(draft, project))])
    }
    lines = block_lines({name: {"target": "dev", "outputs": outputs}})
    patch = draft.create(path, "".join(f"{line}\n" for line in lines), NEW_PROFILE)
    patch.notes.clear()
    patch.note(NEW_PROFILE, 0, REVIEW, f"{NEW_PROFILE.why} Its schemas' names are made up.")
    project.profiles.append(path)


def profile_name(project: Project) -> str:
    """Give the profile's name; if that is an `env_var()`, its default."""
    if not has_jinja(project.profile):
        return project.profile
    return str(next(iter(re.findall(rf",\s*{_NAME}", project.profile)), project.name))


def _named_targets(draft: Draft, project: Project) -> set[str]:
    found: set[str] = set()
    for path in draft.files.paths:
        if not path.endswith(_SCRIPTS) or not is_own(path, project.generated):
            continue
        if path.endswith(".sql") and not is_inside(path, project.root):
            continue
        with suppress(UnreadableError):
            text = draft.files.text(path)
            if "target" in text or " -t " in text:
                found.update(n for test in _TESTED.findall(text) for n in re.findall(_NAME, test))
                found.update("".join(groups) for groups in _CHOSEN.findall(text))
    return found
