"""Converts the SQL that YAML holds, with the column types of the table that it is about."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from migrator.changes.findings import CONVERTED, MANUAL, Rule
from migrator.changes.patch import Patch
from migrator.dbt import target
from migrator.dbt.resources import Resource, has_jinja
from migrator.dbt.sql_files.world import FileWorld, Library
from migrator.dbt.yaml_rules.sites import Site
from migrator.dbt.yaml_text import convert_scalar
from migrator.sql.context import Context
from migrator.sql.convert import UNPARSED, convert_template
from migrator.sql.relations import Relation
from migrator.template.tags import Tag

# Put before an expression, it brings the table's columns into scope.
_FROM_MODEL = "select 1 from {{ model }} where "

COLUMN_CONDITION = Rule(
    "column-test-condition",
    why="dbt_utils puts the column's name before this condition, and its rewrite has to move "
    "that name.",
    advice="Move the test from the column to the model, and write the whole condition there.",
)


class _YamlWorld(FileWorld):
    def __init__(self, library: Library, owner: Resource | None) -> None:
        super().__init__(library, Resource("test", "", ""))
        self.owner = owner

    def relation(self, tag: Tag) -> Relation | None:
        if self.owner and tag.code == "model":
            return self.library.tables.of(self.owner)
        return super().relation(tag)

    def renderings(self, tag: Tag) -> tuple[str, ...]:
        return ()

    def knows(self, function: str) -> bool:
        return False


def convert_sites(patch: Patch, sites: Iterable[Site], library: Library) -> None:
    project = library.project
    for site in sites:
        owner = project.source(*site.owner)
        context = replace(project.context(), utc=site.utc, world=_YamlWorld(library, owner))
        if site.kind == "regex":
            convert_scalar(patch, site.scalar, partial(_check_regex, context=context))
        else:
            subject = f"{site.subject} " if site.subject else ""
            leads = [_FROM_MODEL + subject, subject] if owner else [subject]
            convert_scalar(patch, site.scalar, partial(_convert, leads=leads, context=context))


def _convert(patch: Patch, leads: list[str], context: Context) -> None:
    """Convert a text as the end of the first of several beginnings with which it parses."""
    for lead in leads:
        whole = Patch(lead + patch.text)
        convert_template(whole, context)
        if all(note.rule != UNPARSED.name for note in whole.notes):
            break
    target.retarget(whole)
    edits, skipped = whole.flat(), len(lead)
    if edits and edits[0].start < skipped:
        result = whole.result()
        if not result.startswith(lead):
            message = f"On the Lakehouse this is: {result.removeprefix(_FROM_MODEL)}"
            patch.note(COLUMN_CONDITION, 0, MANUAL, message)
            return
        edits = [edits[0]._replace(start=skipped, end=len(whole.text), text=result[skipped:])]
    patch.edits += [e._replace(start=e.start - skipped, end=e.end - skipped) for e in edits]
    patch.notes += [n._replace(offset=max(n.offset - skipped, 0)) for n in whole.notes]


def _check_regex(patch: Patch, context: Context) -> None:
    """The pattern stays, as the test's macro quotes it; take what the SQL rules say against it."""
    if has_jinja(patch.text) or '"""' in patch.text:
        return
    probe = Patch(f'regexp_contains(\'\', r"""{patch.text} """)')
    convert_template(probe, context)
    patch.notes += [note._replace(offset=0) for note in probe.notes if note.level != CONVERTED]
