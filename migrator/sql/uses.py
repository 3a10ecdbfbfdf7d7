"""What the use of a value says about its type, given that BigQuery accepted the query."""

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.relations import Stored
from migrator.sql.signatures import AGGREGATES, ARGUMENTS
from migrator.sql.types import ANY, DAYS, NUMBERS, TEXTS, Kinds, Type, kinds

if TYPE_CHECKING:
    from migrator.sql.query import Query

Lazy = Callable[[], Type]

COMPARISONS = frozenset({"=", "<>", "!=", "<", "<=", ">", ">=", "BETWEEN", "IN"})
DATE_OR_TIME = re.compile(r"\s*(\d{1,4}-\d\d?-\d|\d\d?:\d\d?:\d)")
_BY_PARENT = {
    "*": NUMBERS | {"INTERVAL"},
    "/": NUMBERS | {"INTERVAL"},
    "+": NUMBERS | DAYS | {"INTERVAL"},
    "-": NUMBERS | DAYS | {"INTERVAL", "TIME"},
    "negative": NUMBERS | {"INTERVAL"},
    "LIKE": TEXTS,
    **dict.fromkeys(("AND", "OR", "NOT"), kinds("BOOL")),
}


def aggregates(call: Call) -> bool:
    """Say whether a call is an aggregate over groups, as against a window."""
    return call.function in AGGREGATES and call.whole is call


def is_aggregate(node: Node) -> bool:
    return isinstance(node, Call) and aggregates(node)


def allowed(node: Node) -> Kinds:
    """Give the kinds that a value's place takes, judged without any other value's type."""
    parent = node.parent
    while parent and parent.kind == "parentheses":
        node, parent = parent, parent.parent
    if parent is None:
        return ANY
    if isinstance(parent, Call):
        wanted = ARGUMENTS.get(parent.function, ())
        pairs = zip(parent.args, wanted, strict=False)
        if parent.function in ("COALESCE", "IFNULL", "NULLIF") and node in parent.args:
            return _beside(parent.args[-1])
        return next((allowed for arg, allowed in pairs if arg is node), ANY)
    if parent.kind in COMPARISONS and node is parent.left:
        other = parent.right
        return _beside(other.operands[0] if other.kind == "tuple" and other.operands else other)
    return _BY_PARENT.get(parent.kind, ANY)


def _beside(other: Node) -> Kinds:
    other = other.bare
    if other.kind == "string":
        text = other.string
        return kinds("STRING") if text is not None and not DATE_OR_TIME.match(text) else ANY
    return {"number": NUMBERS, "boolean": kinds("BOOL")}.get(other.kind, ANY)


def narrowed(queries: "Iterable[Query]", table: Stored, name: str) -> Type:
    """Type an untyped column by every use that these queries make of it."""
    found = ANY
    for query in queries:
        for node, fits in query.uses.get(name, ()):
            if fits >= found:
                continue
            reference = query.scope.reference(node)
            if reference and not reference.fields and reference.column.stored == (table, name):
                found &= fits
    return Type(found or ANY)
