"""Tells which values are of the JSON type, and where a dotted name enters one."""

from migrator.sql.nodes import Node

# With one argument, these nearly always take a value of the JSON type.
CONVERTERS = frozenset(
    """BOOL FLOAT64 INT64 JSON_TYPE JSON_VALUE LAX_BOOL LAX_FLOAT64 LAX_INT64 LAX_STRING
    STRING""".split()
)


def is_json(node: Node) -> bool:
    node = node.bare
    if node.type.kind == "JSON":
        return True
    if node.kind in ("field", "subscript"):
        return is_json(node.left)
    return node.kind == "column" and bool(keys_in(node))


def is_converted(node: Node) -> bool:
    """Say whether a value, or a part of it, is the only argument of a converter."""
    while node.parent and node.parent.kind in ("field", "subscript") and node.parent.left is node:
        node = node.parent
    call = node.parent.call(*CONVERTERS) if node.parent else None
    return call is not None and call.args == [node]


def keys_in(column: Node, guess: bool = True) -> list[str]:
    """Give the parts of a dotted name that lie inside JSON.

    Under a converter, the first part of unknown type is guessed to be JSON and not a STRUCT.
    """
    reference = column.query.scope.reference(column)
    if reference is None or not reference.fields:
        return []
    type_, keys = reference.column.type(), column.parts[-len(reference.fields) :]
    while keys and type_.kind == "STRUCT":
        type_, keys = type_.field(keys[0]), keys[1:]
    settled = not type_.may("STRUCT") or (guess and is_converted(column))
    return keys if type_.may("JSON") and settled else []
