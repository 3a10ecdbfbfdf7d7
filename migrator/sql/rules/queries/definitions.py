"""The column lists and options of CREATE and ALTER."""

from collections.abc import Iterator

from migrator.sql.query import Query
from migrator.sql.rule import Outcome, manual, review, rewrite
from migrator.sql.spans import Gap, Span
from migrator.sql.tokens import is_hole
from migrator.sql.type_names import type_at, write_type

_CONSTRAINTS = ("PRIMARY", "FOREIGN", "CONSTRAINT")
_HARMLESS = frozenset({"FRIENDLY_NAME", "LABELS", "LOCATION", "REQUIRE_PARTITION_FILTER"})


def dropped(span: Span) -> tuple[Gap, str]:
    """Give the change that removes a span, with the white space before it."""
    query = span.query
    start = query.tokens.ends[span.first - 1]
    is_blank = query.source[start : span.start].isspace()
    return Gap(query, start if is_blank else span.start, span.end), ""


def typed(query: Query, first: int) -> Iterator[Outcome]:
    """Convert the type that begins at a token."""
    if is_hole(query.tokens.words[first]):
        return
    type_, stop = type_at(query.tokens, first)
    span = query.span(first, stop - 1)
    written = write_type(type_, query.context.settings.string_type)
    if written is None:
        advice = "Choose a Lakehouse type, and convert the values to match."
        yield manual(f"The Lakehouse has no type for {span.text}.", advice, at=span)
    elif lossy := {"TIME", "BIGNUMERIC", "BIGDECIMAL"}.intersection(
        span.words[-1:] + span.words[:1]
    ):
        yield review(
            f"The Lakehouse has no {min(lossy)}; this is now {written}.", (span, written), at=span
        )
    elif written.replace(" ", "").upper() != "".join(span.words):
        yield rewrite((span, written.upper() if span.text.isupper() else written), at=span)


def columns(query: Query, opening: int) -> Iterator[Outcome]:
    """Convert a bracketed list of columns or parameters."""
    tokens, index = query.tokens, opening + 1
    words, closing = tokens.words, tokens.partner[opening]
    while index < closing:
        is_constraint = words[index] in _CONSTRAINTS
        has_type = not is_constraint and words[index + 1] not in (",", ")", "OPTIONS")
        yield from typed(query, index + 1) if has_type else ()
        rest = type_at(tokens, index + 1)[1] if has_type else index
        stop = tokens.find((",",), rest) or closing
        if option := tokens.find(("OPTIONS",), rest, stop):
            yield from options(query, option)
        if tokens.find(("ENFORCED", "COLLATE"), rest, stop):
            yield manual(
                "The Lakehouse enforces a primary key, and has no foreign keys or collations.",
                "Leave it out: test keys with dbt, and compare text through lower().",
                at=query.span(index, stop - 1),
            )
        index = stop + 1


def options(query: Query, first: int) -> Iterator[Outcome]:
    """Turn OPTIONS(...) into a comment, and report what else it held."""
    tokens = query.tokens
    closing = tokens.partner[first + 1]
    span = query.span(first, closing)
    keys = {tokens.words[i - 1]: i for i in tokens.level(first + 2) if tokens.words[i] == "="}
    others = sorted(keys.keys() - _HARMLESS - {"DESCRIPTION"}) if keys else [span.text]
    if others and closing > first + 2:
        yield manual(
            f"The Lakehouse has no counterpart of these options: {', '.join(others).lower()}.",
            "Leave them out. For expiry there is the data_lifecycle property, which counts days "
            "from the last change.",
            at=span,
        )
        return
    change: tuple[Span, str] = dropped(span)
    if at := keys.get("DESCRIPTION"):
        change = span, f"comment {query.span(at + 1, (tokens.find((',',), at) or closing) - 1)}"
    lost = ", ".join(sorted(keys.keys() & _HARMLESS)).lower()
    outcome = (
        review(f"Dropped, as the Lakehouse lacks it: {lost}.", change) if lost else rewrite(change)
    )
    yield outcome._replace(at=span, spent=tuple(span.tags))
