"""Arrays read back from a table, where BigQuery had turned NULL into an empty one."""

from collections.abc import Iterator

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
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
    arrays = call.args if call.function == "ARRAY_CONCAT" else call.args[:1]
    return _as_stored(arrays, renamed(call, _NAMES[call.function]))


@rule(
    "stored-array-null-test",
    on="IS COALESCE IFNULL",
    needs="UNNEST OFFSET SAFE_OFFSET ORDINAL SAFE_ORDINAL " + " ".join(_NAMES),
    why="An array that BigQuery reads from a table is never NULL. On the Lakehouse it can be.",
    advice=stored_null_array.advice,
    source="ARRAY.md",
    examples=[],
)
def stored_array_null_test(node: Node) -> Answer:
    if len(node.operands) != 2 or node.left.kind != "column":
        return None
    if isinstance(node, Call):
        default = node.right.call("ARRAY_LITERAL")
        return _as_stored([node.left]) if default and default.args else None
    is_array = node.right.kind == "null" and node.left.type.kind == "ARRAY"
    return _as_stored([node.left]) if is_array else None


def _as_stored(arrays: list[Node], *others: Change) -> Answer:
    """Make empty each NULL array that comes from a table which the project writes."""
    changes: list[Change] = []
    for array in arrays:
        path = list(_path_to_table(array))
        tag = path[-1].node.tag if path else None
        if tag is None or not array.query.world.is_written(tag):
            continue
        if any(map(_may_be_missing, path)):
            message = f"Where {array.text} was stored as NULL, BigQuery read an empty array."
            return review(message, *others)
        changes.append((array, never_null(f"{array}")))
    return rewrite(*others, *changes) if changes else None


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
