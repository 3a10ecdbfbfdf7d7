"""Which date or time type BigQuery reads a string literal as, from the place where it stands."""

import re
from functools import lru_cache
from typing import NamedTuple

from sqlglot import exp

from migrator.sql.calls import Call
from migrator.sql.inference import case_results
from migrator.sql.nodes import Node
from migrator.sql.rules.numbers.origins import column_of_union
from migrator.sql.selects import Select, branches
from migrator.sql.types import DAYS, Kinds, Type, common, of
from migrator.sql.uses import COMPARISONS

TEMPORAL = DAYS | {"TIME"}
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
ZONE_FREE = DAYS - {"TIMESTAMP"}
# For each function: the type in its name, and the arguments that must share a date or time type.
_TAKES: dict[str, tuple[str, tuple[int, ...]]] = {
    **{
        name.format(kind): (kind, places)
        for kind in TEMPORAL
        for name, places in {
            "{}_ADD": (0,),
            "{}_SUB": (0,),
            "{}_TRUNC": (0,),
            "{}_DIFF": (0, 1),
            "{}_BUCKET": (0, 2),
            "FORMAT_{}": (1,),
            "GENERATE_{}_ARRAY": (0, 1),
        }.items()
    },
    **dict.fromkeys(("LAST_DAY", "UNIX_DATE"), ("DATE", (0,))),
    **dict.fromkeys(("UNIX_SECONDS", "UNIX_MILLIS", "UNIX_MICROS"), ("TIMESTAMP", (0,))),
}
_ALIKE = {
    **dict.fromkeys("COALESCE IFNULL NULLIF GREATEST LEAST".split(), slice(None)),
    "IF": slice(1, None),
    **dict.fromkeys(("LAG", "LEAD"), slice(None, None, 2)),
}


class Use(NamedTuple):
    type: Type
    compared: bool = False  # The Lakehouse converts compared text by itself.
    beside: Node | None = None  # A value that has the type.


def use_of(literal: Node) -> Use | None:
    """Give the type that a literal must fit, if its place asks for one."""
    node, parent = literal, literal.parent
    while parent and parent.kind in ("parentheses", "alias"):
        node, parent = parent, parent.parent
    if parent is None:
        return None
    if parent.kind == "tuple" and parent.parent and parent.parent.kind == "IN":
        return _beside([parent.parent.left], compared=True)
    if parent.kind == "tuple" or parent.call("STRUCT"):
        return _as_field(node, parent)
    if isinstance(parent, Call):
        return _as_argument(node, parent)
    if isinstance(parent, Select):
        return _in_union(node, parent)
    if parent.kind in COMPARISONS or parent.kind == "IS":
        return _beside(parent.operands, compared=True)
    if parent.kind == "case":
        is_result = node.query.tokens.words[node.first - 1] in ("THEN", "ELSE")
        return _in_case(parent, is_result)
    if parent.kind in ("+", "-"):
        use = _beside(parent.operands)
        return use if use and use.type.only(*TEMPORAL) else Use(of(_own_kind(literal)))
    return None


def _own_kind(literal: Node) -> str:
    return "TIMESTAMP" if ":" in (literal.string or "") else "DATE"


def _as_field(node: Node, struct: Node) -> Use | None:
    is_typed = isinstance(struct, Call) and struct.type_name is not None
    use = Use(struct.type) if is_typed else use_of(struct)
    fields = use.type.fields if use else None
    if not fields or len(fields) != len(struct.operands):
        return None
    return Use(fields[struct.operands.index(node)][1])


def _as_argument(node: Node, call: Call) -> Use | None:
    name, args = call.function, call.args
    if name in _TAKES:
        kind, places = _TAKES[name]
        shared = [args[place] for place in places if place < len(args)]
        if node not in shared:
            return None
        use = _beside(shared)
        return use if use and use.type.kind in TEMPORAL else Use(of(kind))
    if name == "DATETIME" and node in args[:1] and args[1:] and args[1].type.kind == "TIME":
        return Use(of("DATE"))
    if name in ("DATE", "DATETIME", "TIME") and node is args[0] and len(args) == 2:
        return Use(of("TIMESTAMP"))
    if name == "ARRAY_LITERAL" and call.type_name:
        return Use(call.written_type.element)
    if name == "ARRAY_LITERAL":
        return _in_array(call)
    alike = args[_ALIKE[name]] if name in _ALIKE else []
    return _beside(alike) if node in alike else None


# These lists can be long, and each of their literals asks.
@lru_cache(maxsize=8)
def _in_array(array: Call) -> Use | None:
    return _beside(array.args)


@lru_cache(maxsize=8)
def _in_case(case: Node, among_results: bool) -> Use | None:
    results = case_results(case)
    if among_results:
        return _beside(results)
    skipped = set(results)
    return _beside([part for part in case.operands if part not in skipped], compared=True)


@lru_cache(maxsize=32)
def _in_column(union: Node, position: int) -> Use | None:
    return _beside(column_of_union(branches(union), position))


def _in_union(item: Node, select: Select) -> Use | None:
    tree = select.tree
    while isinstance(tree.parent, (exp.Union, exp.Subquery)):
        tree = tree.parent
    if tree is select.tree or item not in select.items:
        return None
    return _in_column(select.query.node(tree), select.items.index(item))


def is_text(node: Node) -> bool:
    """Say whether a node is a string literal, or a tag that renders to one."""
    if node.kind != "tag" or node.tag is None:
        return node.kind == "string"
    texts = node.query.world.renderings(node.tag)
    return bool(texts) and all(_QUOTED.fullmatch(text) for text in texts)


def _beside(nodes: list[Node], compared: bool = False) -> Use | None:
    others = [node for node in nodes if node.bare.kind != "null" and not is_text(node.bare)]
    if not others:
        return None
    return Use(common(node.type for node in others), compared, others[0].bare)


def kinds_of(node: Node) -> Kinds:
    """Give the date and time types that a value may have, a literal's as BigQuery reads it."""
    kinds = node.type.kinds
    if is_text(node.bare) and (use := use_of(node.bare)):
        kinds = use.type.kinds
    kinds &= TEMPORAL
    return kinds & comparable(node) or kinds if len(kinds) > 1 else kinds


def comparable(node: Node) -> Kinds:
    """BigQuery compares a TIMESTAMP only with another, so the other side may settle the type."""
    parent = node.parent
    if parent is None or parent.kind not in COMPARISONS:
        return TEMPORAL
    for other in parent.operands:
        kinds = other.type.kinds
        if other is not node and kinds in ({"TIMESTAMP"}, {"TIME"}):
            return kinds
        if other is not node and kinds and kinds <= ZONE_FREE:
            return ZONE_FREE
    return TEMPORAL


def shared_kinds(call: Call) -> Kinds:
    """Give the types that a date function's operands may have, as BigQuery accepted them."""
    kind, places = _TAKES[call.function]
    found = [kinds_of(call.args[place]) for place in places if place < len(call.args)]
    kinds = common(Type(kinds) for kinds in found).kinds & DAYS
    if call.function.endswith("_TRUNC") and len(kinds) > 1:
        kinds = kinds & comparable(call) or kinds
    return kinds if kinds and kind != "TIME" else frozenset({kind})


def named_kind(call: Call) -> str:
    return _TAKES[call.function][0]
