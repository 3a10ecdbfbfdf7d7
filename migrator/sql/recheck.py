"""Reads converted SQL again before anything is written."""

from collections.abc import Iterator

from migrator.changes.findings import MANUAL, Note, Rule
from migrator.changes.patch import Edit, Patch, apply, original_offset
from migrator.errors import UnreadableError
from migrator.lakehouse.check import Problem, problems
from migrator.sql.carry import Place
from migrator.sql.engine import Verdict
from migrator.sql.query import Query
from migrator.sql.regions import bodies
from migrator.sql.world import World
from migrator.template.blocks import Template, plain, read_template

UNDOCUMENTED = Rule(
    "undocumented-sql",
    why="The Lakehouse's documents do not have this function or syntax.",
    advice="Rewrite it with what the Lakehouse documents.",
)


def template_problems(template: Template, world: World) -> list[Problem]:
    """Check every variant of a text as Lakehouse SQL."""
    found: dict[Problem, None] = {}
    for variants in bodies(template, world):
        base = variants.region.start
        for variant in variants.covering():
            for problem in problems(variant.text):
                if not world.knows(problem.name):
                    found[problem._replace(offset=base + problem.offset)] = None
    return list(found)


def rechecked(
    template: Template, queries: list[Query], verdicts: list[Verdict], excused: list[Place]
) -> Iterator[Verdict]:
    """Give the verdicts whose edits pass, and one for each fault outside the `excused` spans."""
    world = queries[0].world
    scratch = Patch(template.text)
    scratch.edits = [edit for verdict in verdicts for edit in verdict.edits]
    flat = scratch.flat()
    excused = excused + [v.place for v in verdicts if v.note.level == MANUAL]
    failed: dict[Edit, str] = {}
    spent = {tag.start for verdict in verdicts for tag in verdict.spent}
    for edit in flat:
        if not all(_carries(query, edit, spent) for query in queries):
            failed[edit] = "It would have lost a comment or a Jinja tag."
    try:
        text = apply(template.text, flat)
        result = template if not flat else read_template(text) if template.jinja else plain(text)
        found = template_problems(result, world)
    except UnreadableError as error:
        found = [Problem(error.offset, error.offset, "malformed", "", error.message)]
    by_start = {edit.start: edit for edit in flat}
    for problem in found:
        start = original_offset(flat, problem.offset)
        maker = by_start.get(start)
        end = maker.end if maker else start + 1
        if any(low < end and start < high for low, high in excused):
            continue
        if maker:
            failed.setdefault(maker, problem.message)
        elif problem.kind != "malformed" or not flat:
            yield _fault(start, problem.message)
        else:
            failed.update(dict.fromkeys(flat, problem.message))
    for edit, message in failed.items():
        yield _fault(edit.start, f"Left as written, as its conversion failed the check. {message}")
    for verdict in verdicts:
        if not any(f.start <= e.start and e.end <= f.end for f in failed for e in verdict.edits):
            yield verdict


def _fault(offset: int, message: str) -> Verdict:
    return Verdict(Note(UNDOCUMENTED.name, MANUAL, offset, message, UNDOCUMENTED.advice), (0, 0))


def _carries(query: Query, edit: Edit, spent: set[int]) -> bool:
    """Say whether an edit's text still holds each tag and comment of the span that it replaces."""
    region, source = query.variant.region, query.source
    old = source[edit.start : edit.end]
    if not region.start <= edit.start < region.end or not any(c in old for c in "{#-*"):
        return True
    tags = [(t.start, t.end) for t in query.variant.tags(edit.start, edit.end)]
    if not all(source[a:b] in edit.text for a, b in tags if a not in spent):
        return False
    comments = (source[a:b] for a, b in query.tokens.comments(edit.start, edit.end))
    return all(word in edit.text for text in comments for word in text.split() if word.isalnum())
