"""A select list as one struct."""

from collections.abc import Callable

from migrator.sql.nodes import Call, Node
from migrator.sql.rule import Change
from migrator.sql.rules.arrays.literals import field_names, field_value, named_struct, quoted_name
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
    if not select.listed:
        if not all(item.name for item in select.items) or any(map(star_of, select.items)):
            raise NoLambdaError
        changes: list[Change] = [(i, f"{quoted_name(i)}, {field_value(i)}") for i in select.items]
        return f"named_struct({list_span(select)})", changes
    fields: list[tuple[str, str]] = []
    for item in select.items:
        if star := star_of(item):
            fields += starred_fields(item, star, prefix(star))
        else:
            fields.append((item.name, write(field_value(item))))
    wanted = fitted_type(whole_query(select)).fields or ()
    names = [name for name, _ in (wanted if len(wanted) == len(fields) else fields)]
    tagged = {item.name: quoted_name(item) for item in select.items if "{" in item.name}
    quoted = [tagged.get(name, f"'{name}'") for name in field_names(names)]
    return named_struct(zip(quoted, (text for _, text in fields), strict=True)), []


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
