"""A select list as one struct."""

from collections.abc import Callable

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.rule import Change
from migrator.sql.rules.arrays.literals import (
    field_names,
    field_value,
    in_place,
    named_struct,
    quoted_name,
)
from migrator.sql.rules.arrays.rows import NoLambdaError
from migrator.sql.rules.arrays.shapes import fitted_type, whole_query
from migrator.sql.selects import Select, excepted, replacements, star_of
from migrator.sql.spans import Gap
from migrator.sql.tokens import RESERVED


def list_span(select: Select) -> Gap:
    """Give a select list with the Jinja blocks at its edges, and without a trailing comma."""
    query, items = select.query, select.items
    after = select.clauses["SELECT"].last + 1
    edges = query.tokens.ends[items[0].first - 1], query.tokens.starts[after]
    blocks = [tag for tag in query.variant.tags(*edges) if tag.kind == "block"]
    starts, ends = [tag.start for tag in blocks], [tag.end for tag in blocks]
    return Gap(query, min([items[0].start, *starts]), max([items[-1].end, *ends]))


def row_struct(
    select: Select, write: Callable[[Node], str], prefix: Callable[[Call], str]
) -> tuple[str, list[Change]]:
    """Write a row as a struct, and give the changes that this needs within it."""
    items, listed = select.items, list_span(select)
    has_blocks = any(tag.kind == "block" for tag in listed.tags)
    if has_blocks or not select.listed:
        if not all(item.name for item in items) or any(map(star_of, items)):
            raise NoLambdaError
        fields = [(quoted_name(item), write(field_value(item))) for item in items]
        return f"named_struct({_line_break(listed)}{listed})", in_place(items, fields)
    fields = []
    for item in items:
        star = star_of(item)
        fields += (
            starred_fields(item, star, prefix(star))
            if star
            else [(item.name, write(field_value(item)))]
        )
    wanted = fitted_type(whole_query(select)).fields or ()
    names = [name for name, _ in (wanted if len(wanted) == len(fields) else fields)]
    tagged = {item.name: quoted_name(item) for item in items if "{" in item.name}
    quoted = [tagged.get(name, f"'{name}'") for name in field_names(names)]
    fields = list(zip(quoted, (text for _, text in fields), strict=True))
    # A group's or an ordinal's rewrite quotes an item, which must then stay a plain value.
    is_quoted = select.group or any(key.value.integer for key in select.order)
    if "\n" not in listed.text or select.stars or is_quoted:
        return named_struct(fields), []
    return f"named_struct({_line_break(listed)}{listed})", in_place(items, fields)


def starred_fields(item: Node, star: Call, prefix: str) -> list[tuple[str, str]]:
    """List the name and value of each column of a star, after its EXCEPT and REPLACE."""
    names = item.query.scope.star_names(item)
    if names is None:
        raise NoLambdaError
    replaced = {value.name.lower(): f"{value.left}" for value in replacements(star)}
    return [
        (name, replaced.get(name.lower(), f"{prefix}{identifier(name)}"))
        for name in field_names(names)
        if name.lower() not in excepted(star)
    ]


def identifier(name: str) -> str:
    return name if name.isidentifier() and name.upper() not in RESERVED else f"`{name}`"


def _line_break(span: Gap) -> str:
    """Give the line break and indentation before a span that begins its line."""
    source = span.query.source
    before = source[source.rfind("\n", 0, span.start) + 1 : span.start]
    return f"\n{before}" if before.isspace() else ""
