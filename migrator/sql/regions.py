"""Parses every piece of SQL in a template at least once."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from migrator.errors import UnreadableError
from migrator.sql.context import Context
from migrator.sql.query import Query
from migrator.sql.world import World
from migrator.template.blocks import Template
from migrator.template.tags import Tag
from migrator.template.variants import MOST_VARIANTS, Variant, Variants

_COLOUR = re.compile(r"\s*#[0-9a-fA-F]{3,8}\s*")  # Such a block is no SQL comment.


class Region(NamedTuple):
    """The template as a whole, or the body of a macro, a `set` block or the like."""

    variants: Variants
    queries: list[Query]
    failures: list[tuple[Variant, UnreadableError]]  # For the branches that no variant parsed.


def bodies(template: Template, world: World) -> Iterator[Variants]:
    waiting = [template.root]
    while waiting:
        variants = Variants(template, waiting.pop(), world.holds)
        if not _COLOUR.fullmatch(template.text, variants.region.start, variants.region.end):
            yield variants
        waiting += [b.branches[0] for b in reversed(variants.apart) if not world.passes_over(b)]


def read_regions(template: Template, context: Context, fragments: bool = True) -> list[Region]:
    return [_read(variants, context, fragments) for variants in bodies(template, context.world)]


def _read(variants: Variants, context: Context, fragments: bool) -> Region:
    region = Region(variants, [], [])
    failed = []
    for count, variant in enumerate(variants.covering()):
        if count == MOST_VARIANTS:
            message = f"This Jinja has over {MOST_VARIANTS} branches that rule each other out."
            raise UnreadableError(message, variants.region.start)
        try:
            region.queries.append(Query(variant, context, fragments))
        except UnreadableError as error:
            failed.append((variant, error))
    understood = {branch for query in region.queries for branch in query.variant.taken}
    for variant, reason in failed:
        # Branches that cannot be taken together may well parse apart.
        new = [branch for branch in variants.paths if branch in variant.taken - understood]
        for branch in reversed(new[:MOST_VARIANTS] if len(variants.paths) > 1 else []):
            if branch not in understood and (query := _alone(variants.alone(branch), context)):
                region.queries.append(query)
                understood |= query.variant.taken
        if not understood.issuperset(new):
            region.failures.append((variant, reason))
    return region


def _alone(variant: Variant, context: Context) -> Query | None:
    try:
        return Query(variant, context, fragment=True)
    except UnreadableError:
        return None


def live_tags(regions: list[Region], world: World) -> Iterator[Tag]:
    """Give the tags that could run, and the conditions that lead to them."""
    for region in regions:
        for child in (child for branch in region.variants.paths for child in branch.children):
            if isinstance(child, Tag):
                yield child
            elif not world.passes_over(child):
                yield from (branch.tag for branch in child.branches if branch.tag)
