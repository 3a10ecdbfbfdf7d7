"""Other readings of a BigQuery query, whose results the conversion is not to be blamed for."""

import re
from collections.abc import Iterator

from migrator.lakehouse.outline import Outline
from migrator.verify.warehouse.text import Change, calls, changed

_ORDER = re.compile(r"\border\s+by\b")
_FRAME = re.compile(r"\b(rows|range)\s+(?:between|unbounded|current|\d)")
_LIMIT = re.compile(r"\blimit\b")
_DISTINCT = re.compile(r"^\s*distinct\b")
_HAVING = re.compile(r"\bhaving\b")
_OVER = re.compile(r"\s*over\b\s*(\()?")
# Those that tell tied rows apart. RANK does not, nor does an aggregate without a ROWS frame.
_BY_POSITION = ("row_number", "lag", "lead", "ntile")
_GATHERING = ("array_agg", "string_agg", "array_concat_agg")
_PICKING = ("first_value", "last_value", "nth_value", "array_agg", "string_agg", "any_value")


def with_halves_as_written(sql: str) -> str:
    """Make ROUND(x, 2) take the float 2.675 for a half, as Spark does, though it is just below."""
    outline, changes = Outline(sql), []
    for call, _ in calls(outline, "round"):
        if comma := outline.find_inside(re.compile(","), call.end() - 1):
            prints_short = "LENGTH(CAST(ABS(bq2lh_x) AS STRING)) < 17"
            nudged = f", bq2lh_x + IF({prints_short}, bq2lh_x / 2000000000000000, 0))"
            changes += [
                (call.end(), call.end(), "WITH(bq2lh_x AS "),
                (comma.start(), comma.start(), nudged),
            ]
    return changed(sql, changes)


def with_ties_broken_by_chance(sql: str) -> str:
    """Decide by chance whatever BigQuery leaves undefined."""
    outline = Outline(sql)
    return changed(sql, {*_in_calls(outline), *_before_limits(outline)})


def _in_calls(outline: Outline) -> Iterator[Change]:
    for call, closer in calls(outline, r"\w+"):
        name, opener = call[1], call.end() - 1
        if over := _OVER.match(outline.text, closer + 1):
            yield from _in_window(outline, name, over.start(1)) if over[1] else ()
        elif name == "any_value" and not outline.find_inside(_HAVING, opener):
            yield closer, closer, " HAVING MAX RAND()"
        elif name in _GATHERING and not _DISTINCT.search(outline.inside(opener)):
            limit = outline.find_inside(_LIMIT, opener)
            yield _last_key(limit.start() if limit else closer, outline, opener)


def _in_window(outline: Outline, name: str, opener: int) -> Iterator[Change]:
    frame = outline.find_inside(_FRAME, opener)
    whole = not frame and not outline.find_inside(_ORDER, opener)
    # With no frame, another key would also shorten the frame, which only FIRST_VALUE ignores.
    if (name in (*_BY_POSITION, "first_value") and not frame) or (frame and frame[1] == "rows"):
        yield _last_key(frame.start() if frame else outline.closers[opener], outline, opener)
    elif whole and name in _PICKING:
        closer = outline.closers[opener]
        frame_text = "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"
        yield closer, closer, f" ORDER BY RAND() {frame_text}"


def _last_key(offset: int, outline: Outline, opener: int) -> Change:
    ordered = outline.find_inside(_ORDER, opener)
    return offset, offset, ", RAND() " if ordered else " ORDER BY RAND() "


def _before_limits(outline: Outline) -> Iterator[Change]:
    for limit in _LIMIT.finditer(outline.text):
        at = limit.start()
        start = max((o + 1 for o, c in outline.closers.items() if o < at < c), default=0)
        own = "".join(outline.text[a:b] for a, b in outline.own_spans(start, at))
        if re.search(r"\bselect\b", own) and not re.search(r"\bselect\s+distinct\b", own):
            yield at, at, ", RAND() " if _ORDER.search(own) else " ORDER BY RAND() "
