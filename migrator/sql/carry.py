"""Fits a rule's text around the source, so that tags, comments and layout carry over."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from migrator.changes.patch import KEPT
from migrator.sql.nodes import Node
from migrator.sql.query import Query
from migrator.sql.spans import Gap, Span
from migrator.template.tags import Tag

Place = tuple[int, int]

_EDGES = ("(", ",", ")", "[", "]", "AS")


class NotCarriedError(Exception):
    """The rewrite cannot be made without losing or breaking something."""


@dataclass
class Kept:
    """A span of the source inside a rewrite."""

    start: int
    end: int
    node: Node | None = None  # Set for an operand, which may need parentheses.
    branching: bool = False  # Jinja blocks choose what it renders to.


@dataclass
class Rewrite:
    """A span and its replacement: texts[0], kept[0], texts[1], ..., texts[-1]."""

    rule: str
    target: Span
    start: int
    end: int
    texts: list[str]
    kept: list[Kept]
    moved: list[Place] = field(default_factory=list)  # Comments that go before it.
    layout: dict[int, tuple[Place | None, Place | None]] = field(default_factory=dict)
    lent: Sequence[Place] = ()  # Text that it drops, but that a change made with it keeps.

    def covers(self) -> Iterable[Place]:
        yield from self.lent
        yield from ((kept.start, kept.end) for kept in self.kept)
        yield from (place for pair in self.layout.values() for place in pair if place)


def carry(
    rule: str, target: Span, text: str, spent: Iterable[Tag] = (), lent: Sequence[Place] = ()
) -> Rewrite:
    """Plan one change, or raise NotCarriedError. `spent` tags need not survive."""
    query = target.query
    if target.first < 0 or (target.last < 0 and not isinstance(target, Gap)):
        raise NotCarriedError("only part of the expression is in this fragment")
    start, end = _whole_blocks(query, target.start, target.end)
    parts = KEPT.split(text)
    places = zip(map(int, parts[1::3]), map(int, parts[2::3]), strict=True)
    kept = [_kept(query, place, start, end) for place in places]
    rewrite = Rewrite(rule, target, start, end, parts[::3], kept, lent=lent)
    _keep_layout(query, rewrite)
    if not query.variant.tags(start, end) and not query.tokens.comments(start, end):
        return rewrite
    covered = list(rewrite.covers())

    def lost(place: Place) -> bool:
        return not any(a <= place[0] and place[1] <= b for a, b in covered)

    tags = query.variant.tags(start, end)
    # A change to a comment's own marks holds no token, and has no comment to move.
    comments = [*query.tokens.comments(start, end)] if target.first <= target.last else []
    comments += [(tag.start, tag.end) for tag in tags if tag.kind == "comment"]
    for comment in sorted(comments):
        if lost(comment):
            rewrite.moved.append(comment)
            covered.append(comment)
    if any(lost((tag.start, tag.end)) and tag not in spent for tag in tags):
        raise NotCarriedError("Jinja decides a part that the rewrite depends on")
    return rewrite


def _whole_blocks(query: Query, start: int, end: int) -> Place:
    """Widen a span that begins or ends inside a Jinja block to the whole block."""
    wide_start, wide_end = start, end
    for block in query.variant.blocks:
        if block.start < start < block.end <= end or start <= block.start < end < block.end:
            wide_start, wide_end = min(wide_start, block.start), max(wide_end, block.end)
    widened = (wide_start, wide_end) != (start, end)
    if widened and query.tokens.between(wide_start, wide_end) != query.tokens.between(start, end):
        raise NotCarriedError("a Jinja block begins or ends in the middle of it")
    return wide_start, wide_end


def _kept(query: Query, place: Place, low: int, high: int) -> Kept:
    """Widen an operand to the blocks that hold only it, so that every branch goes along."""
    node = query.operands.get(place)
    if not query.variant.blocks or place[0] >= place[1]:
        return Kept(*place, node)
    start, end = _whole_blocks(query, *place)
    tokens = query.tokens
    if node:
        gap_start = max(low, tokens.ends[node.first - 1] if node.first else low)
        gap_end = min(high, tokens.starts[node.last + 1])
        alone = tokens.words[node.first - 1] in _EDGES and tokens.words[node.last + 1] in _EDGES
        for block in query.variant.blocks:
            overlaps = block.start < place[1] and place[0] < block.end
            if gap_start <= block.start and block.end <= gap_end and (alone or overlaps):
                start, end = min(start, block.start), max(end, block.end)
        if (start, end) != place and query.is_list(Gap(query, start, end)):
            raise NotCarriedError("Jinja writes its list of arguments")
    has_blocks = any(start <= block.start < end for block in query.variant.blocks)
    branching = has_blocks and ((start, end) != place or node is None or node.kind != "call")
    return Kept(start, end, node, branching)


def _keep_layout(query: Query, rewrite: Rewrite) -> None:
    """Where operands keep their order, keep the line breaks and comments between them too."""
    bounds = [rewrite.start, *(n for k in rewrite.kept for n in (k.start, k.end)), rewrite.end]
    if bounds != sorted(bounds) or "\n" not in query.source[rewrite.start : rewrite.end]:
        return
    tokens = query.tokens
    for index, text in enumerate(rewrite.texts):
        start, end = bounds[2 * index], bounds[2 * index + 1]
        inside = tokens.between(start, end)
        if not inside or not text.strip():
            continue
        lead, trail = (start, tokens.starts[inside[0]]), (tokens.ends[inside[-1]], end)
        first, last = tokens.words[inside[0]], tokens.words[inside[-1]]
        same_start = re.match(r"\s*([),]|\w+)", text)
        keeps_lead = bool(same_start and same_start[1].upper() == first) and _breaks(query, lead)
        keeps_trail = last in "(," and text.rstrip().endswith(last) and _breaks(query, trail)
        text = text.lstrip() if keeps_lead else text
        rewrite.texts[index] = text.rstrip() if keeps_trail else text
        rewrite.layout[index] = (lead if keeps_lead else None, trail if keeps_trail else None)


def _breaks(query: Query, place: Place) -> bool:
    blocks = any(tag.kind == "block" for tag in query.variant.tags(*place))
    return "\n" in query.source[place[0] : place[1]] and not blocks
