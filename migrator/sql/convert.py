"""Converts the SQL in one text."""

import re
from dataclasses import replace

from migrator.changes.findings import MANUAL, REVIEW, Rule
from migrator.changes.patch import Patch
from migrator.errors import UnreadableError
from migrator.lakehouse.check import bigquery_only
from migrator.sql.carry import Place
from migrator.sql.context import Context
from migrator.sql.embedded import convert_strings
from migrator.sql.engine import Engine, Verdict
from migrator.sql.recheck import UNDOCUMENTED, rechecked, template_problems
from migrator.sql.regions import Region, bodies, read_regions
from migrator.sql.rulebook import rulebook
from migrator.sql.world import World
from migrator.template.blocks import Template, plain, read_template
from migrator.template.variants import Variant

UNPARSED = Rule(
    "unparsed-sql",
    why="SQL that cannot be parsed cannot be vouched for, so it is left as written.",
    advice="Mend it if it is not valid on BigQuery; otherwise convert this part by hand.",
)
BRANCHES_DISAGREE = Rule(
    "branches-disagree",
    why="This call needs one rewrite in one Jinja branch and none in another.",
    advice="Check the rewrite against each branch, or move the call into the branches.",
)
_QUERY = re.compile(r"\bselect\b.+\bfrom\b|\|>", re.IGNORECASE | re.DOTALL)


def convert_template(patch: Patch, context: Context) -> None:
    """Add the edits and notes for Jinja-templated SQL: a query, a script or any fragment."""
    try:
        template = read_template(patch.text)
        regions = read_regions(template, context)
    except UnreadableError as error:
        patch.note(UNPARSED, error.offset, MANUAL, error.message)
    else:
        convert_regions(patch, template, regions, context)


def convert_query(patch: Patch, context: Context) -> None:
    """Add the edits and notes for a query or script with no Jinja."""
    template = plain(patch.text)
    convert_regions(patch, template, read_regions(template, context, fragments=False), context)


def depends_on_zone(text: str, context: Context) -> bool:
    """Say whether a query's conversion is right only in a session that is set to UTC."""
    pinned, free = Patch(text), Patch(text)
    convert_query(pinned, replace(context, utc=True))
    convert_query(free, replace(context, utc=False))
    return pinned.edits != free.edits or pinned.notes != free.notes


def convert_regions(
    patch: Patch, template: Template, regions: list[Region], context: Context
) -> None:
    """Convert a text that is already parsed."""
    verdicts: list[Verdict] = []
    excused: list[Place] = []
    for variants, queries, failures in regions:
        engines = [Engine(query, rulebook(context.settings)) for query in queries]
        found = [(verdict, engine) for engine in engines for verdict in engine.run()]
        unchanged = {place for engine in engines for place in engine.unchanged}
        for verdict, own in found:
            if verdict.edits and verdict.place in unchanged and verdict.place not in own.unchanged:
                patch.note(BRANCHES_DISAGREE, verdict.place[0], REVIEW)
            verdicts.append(verdict)
        for variant, error in failures:
            excused.append((variants.region.start, variants.region.end))
            if variants.region is template.root or _is_sql(variant):
                patch.note(UNPARSED, error.offset, MANUAL, error.message)
    queries = [query for region in regions for query in region.queries]
    for verdict in rechecked(template, queries, verdicts, excused) if queries else ():
        patch.edits += verdict.edits
        patch.notes.append(verdict.note)
    convert_strings(patch, regions, context, convert_template)


def _is_sql(variant: Variant) -> bool:
    """Tell SQL from the messages and YAML that macros and `set` blocks may also hold."""
    return bool(_QUERY.search(variant.text)) or bigquery_only(variant.text)


def check_template(patch: Patch, world: World | None = None) -> None:
    """Add notes for what is not Lakehouse SQL in a text that should be."""
    try:
        found = template_problems(read_template(patch.text), world or World())
    except UnreadableError as error:
        patch.note(UNPARSED, error.offset, MANUAL, error.message)
        return
    for problem in found:
        if problem.kind != "malformed" or "{" not in patch.text:
            patch.note(UNDOCUMENTED, problem.offset, MANUAL, problem.message)


def looks_like_bigquery(text: str) -> bool:
    """Say whether a text holds syntax that only BigQuery has."""
    try:
        regions = list(bodies(read_template(text), World()))
    except UnreadableError:
        return False
    return any(bigquery_only(variant.text) for region in regions for variant in region.covering())
