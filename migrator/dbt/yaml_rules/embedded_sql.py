"""Converts the SQL that YAML holds, now that the whole project is known."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from migrator.changes.findings import CONVERTED, MANUAL, Rule
from migrator.changes.patch import Patch
from migrator.dbt.project import Project
from migrator.dbt.resources import has_jinja
from migrator.dbt.yaml_rules.sites import Site
from migrator.dbt.yaml_text import convert_scalar
from migrator.sql.context import Context
from migrator.sql.convert import convert_template

COLUMN_CONDITION = Rule(
    "column-test-condition",
    why="dbt_utils puts the column's name before this condition, and its rewrite has to move "
    "that name.",
    advice="Move the test from the column to the model, and write the whole condition there.",
)


def convert_sites(patch: Patch, sites: Iterable[Site], project: Project) -> None:
    for site in sites:
        context = replace(project.context(project.source(*site.owner)), utc=site.utc)
        if site.kind == "regex":
            convert = partial(_check_regex, context=context)
        elif site.subject:
            convert = partial(_convert_condition, subject=site.subject, context=context)
        else:
            convert = partial(convert_template, context=context)
        convert_scalar(patch, site.scalar, convert)


def _convert_condition(patch: Patch, subject: str, context: Context) -> None:
    """Convert a condition such as `> current_date() - 1`, together with its column."""
    lead = f"{subject} "
    whole = Patch(lead + patch.text)
    convert_template(whole, context)
    edits = whole.flat()
    if any(edit.start < len(lead) for edit in edits):
        result = whole.result()
        if not result.startswith(lead):
            patch.note(COLUMN_CONDITION, 0, MANUAL, f"On the Lakehouse this is: {result}")
            return
        edits = [edits[0]._replace(start=len(lead), end=len(whole.text), text=result[len(lead) :])]
    patch.edits += [e._replace(start=e.start - len(lead), end=e.end - len(lead)) for e in edits]
    patch.notes += [n._replace(offset=max(n.offset - len(lead), 0)) for n in whole.notes]


def _check_regex(patch: Patch, context: Context) -> None:
    """The pattern stays, as the test's macro quotes it; take what the SQL rules say against it."""
    if has_jinja(patch.text) or '"""' in patch.text:
        return
    probe = Patch(f'regexp_contains(\'\', r"""{patch.text} """)')
    convert_template(probe, context)
    patch.notes += [note._replace(offset=0) for note in probe.notes if note.level != CONVERTED]
