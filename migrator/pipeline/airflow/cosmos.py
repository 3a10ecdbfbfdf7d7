"""Points Cosmos at the project's new profile, as it has no mapping for the Lakehouse."""

import re
from collections.abc import Sequence

import libcst as cst

from migrator.changes.draft import Draft
from migrator.changes.findings import CONVERTED, MANUAL, REVIEW, Rule
from migrator.dbt.layout import join
from migrator.dbt.new_profile import profile_name
from migrator.dbt.project import Project
from migrator.dbt.yaml_text import read_yaml
from migrator.pipeline.airflow.dbt_steps import beside
from migrator.pipeline.airflow.editor import Editor
from migrator.pipeline.airflow.requirements import REQUIREMENT
from migrator.pipeline.airflow.script import Script, argument, keywords
from migrator.pipeline.airflow.tidy import is_googles
from migrator.pipeline.airflow.values import is_known, value
from migrator.pipeline.tables import nearest

PROFILE_MAPPING = Rule(
    "cosmos-profile-mapping",
    why="Cosmos has no profile mapping for the Lakehouse, so it reads the project's profiles.yml.",
    advice="Give ProfileConfig a profiles_yml_filepath, and a target that this file defines.",
)

_ADAPTER = re.compile(r"dbt-bigquery(?:[=<>~!][\w=<>~!.,* ]*)?")


def rewrite_profiles(draft: Draft, editor: Editor, projects: Sequence[Project]) -> list[cst.Call]:
    """Give the mappings that have been dealt with."""
    script, done = editor.script, []
    for call in script.calls:
        given = next(
            (a for a in call.args if a.keyword and a.keyword.value == "profile_mapping"), None
        )
        mapping = script.resolved(given.value) if given else None
        if not given or not isinstance(mapping, cst.Call) or not is_googles(script.dotted(mapping)):
            continue
        done.append(mapping)
        name, target = (
            value(script, argument(call, k, n))
            for n, k in enumerate(["profile_name", "target_name"])
        )
        homes = [p for p in projects if p.profile == name] or list(projects)
        if len(homes := nearest(homes, script.path)) != 1:
            message = "It is not clear which dbt project this profile is for."
            script.patch.note(PROFILE_MAPPING, script.start(given), MANUAL, message)
            continue
        project = homes[0]
        project.profile = project.profile or (name if is_known(name) else project.name)
        path = next(iter(project.profiles), join(project.root, "profiles.yml"))
        start, end = script.start(given), script.span(given.value)[1]
        script.patch.edit(
            PROFILE_MAPPING,
            start,
            end,
            f"profiles_yml_filepath={beside(editor, PROFILE_MAPPING, path)}",
        )
        if (node := argument(call, "profile_name", 0)) and name != profile_name(project):
            script.patch.edit(
                PROFILE_MAPPING, *script.span(node), editor.quote(profile_name(project))
            )
        if mapping is not given.value:
            editor.remove_assignment(mapping, PROFILE_MAPPING)
        options = value(script, keywords(mapping).get("profile_args"))
        dataset = (
            options.get("dataset", options.get("schema")) if isinstance(options, dict) else None
        )
        _note(draft, editor, start, project, target, dataset)
    return done


def rewrite_packages(script: Script) -> None:
    """Swap the adapter in the lists of packages that virtual environments are built from."""
    for node in script.parents if "dbt-bigquery" in script.text else ():
        if isinstance(node, cst.SimpleString) and _ADAPTER.fullmatch(node.raw_value):
            start, end = script.span(node)
            script.patch.replace(REQUIREMENT, start, end, f"{node.quote}dbt-clickzetta{node.quote}")


def _note(
    draft: Draft, editor: Editor, at: int, project: Project, target: str, dataset: object
) -> None:
    schema = None
    if project.profiles and is_known(target):
        path = project.profiles[0]
        output = read_yaml(draft.files.text(path))[profile_name(project)]["outputs"][target]
        if not output:
            editor.patch.note(PROFILE_MAPPING, at, MANUAL, f"{path} has no target {target}.")
            return
        schema = output.first("dataset", "schema").text
    if dataset and schema == dataset:
        editor.patch.note(PROFILE_MAPPING, at, CONVERTED)
        return
    was = f"the dataset {dataset}" if dataset and is_known(dataset) else "its connection's dataset"
    message = f"The mapping built in {was}. Cosmos now builds in the schema of the target {target}."
    editor.patch.note(PROFILE_MAPPING, at, REVIEW, message, "Check that `schema` in profiles.yml.")
