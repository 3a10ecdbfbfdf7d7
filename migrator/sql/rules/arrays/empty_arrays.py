"""Arrays read back from a table, where BigQuery had turned NULL into an empty one."""

from collections.abc import Iterator

from migrator.sql.nodes import Call, Node
from migrator.sql.rule import Answer, Change, renamed, review, rewrite, rule
from migrator.sql.rules.arrays.rows import never_null
from migrator.sql.selects import Select, Source, star_of

_NAMES = {"ARRAY_LENGTH": "array_size", "ARRAY_CONCAT": "concat", "ARRAY_TO_STRING": "array_join"}


@rule(
    "stored-null-array",
    on=" ".join(_NAMES),
    why="BigQuery stores a NULL array as an empty one. The Lakehouse keeps the NULL.",
    advice="Write coalesce(..., array()) around the column in the model that makes it.",
    source="ARRAY.md",
    examples=[],
)
def stored_null_array(call: Call) -> Answer:
    changes: list[Change] = []
    for array in call.args if call.function == "ARRAY_CONCAT" else call.args[:1]:
        path = list(_path_to_table(array))
        tag = path[-1].node.tag if path else None
        if tag is None or not call.query.world.is_written(tag):
            continue
        if any(map(_may_be_missing, path)):
            message = f"Where {array.text} was stored as NULL, BigQuery read an empty array."
            return review(message, renamed(call, _NAMES[call.function]))
        changes.append((array, never_null(f"{array}")))
    return rewrite(renamed(call, _NAMES[call.function]), *changes) if changes else None


def _path_to_table(node: Node) -> Iterator[Source]:
    """Give the sources through which a column comes unchanged, the nearest first."""
    scope = node.query.scope
    reference = scope.reference(node) if node.kind == "column" else None
    source = reference.source if reference and not reference.fields else None
    while source and not source.array:
        yield source
        inner = source.node.left if source.node.kind == "subquery" else scope.cte(source.node)
        if not isinstance(inner, Select):
            return
        item = next((i for i in inner.items if i.name.lower() == node.name.lower()), None)
        if item:
            yield from _path_to_table(item.bare)
            return
        is_passed = len(inner.sources) == 1 and any(map(star_of, inner.items))
        source = inner.sources[0] if is_passed else None


def _may_be_missing(source: Source) -> bool:
    """Say whether an outer join can make a source's columns NULL."""
    sources = source.select.sources
    later = sources[sources.index(source) + 1 :]
    return source.join in ("LEFT", "FULL") or any(s.join in ("RIGHT", "FULL") for s in later)
