"""Which date or time type BigQuery reads a string literal as, from the place where it stands."""

from typing import NamedTuple

from migrator.sql.inference import case_results
from migrator.sql.nodes import Call, Node
from migrator.sql.selects import Select, branches
from migrator.sql.types import DAYS, Kinds, Type, common, of
from migrator.sql.uses import COMPARISONS

TEMPORAL = DAYS | {"TIME"}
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
    **dict.fromkeys("COALESCE IFNULL NULLIF GREATEST LEAST ARRAY_LITERAL".split(), slice(None)),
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
    if isinstance(parent, Call):
        return _as_argument(node, parent)
    if isinstance(parent, Select):
        return _beside(_same_column(node, parent))
    if parent.kind == "tuple" and parent.parent and parent.parent.kind == "IN":
        return _beside([parent.parent.left], compared=True)
    if parent.kind in COMPARISONS or parent.kind == "IS":
        return _beside(parent.operands, compared=True)
    if parent.kind == "case":
        results = case_results(parent)
        tests = [part for part in parent.operands if part not in results]
        return _beside(results) if node in results else _beside(tests, compared=True)
    if parent.kind in ("+", "-"):
        use = _beside(parent.operands)
        return use if use and use.type.only(*TEMPORAL) else Use(of(_own_kind(literal)))
    return None


def _own_kind(literal: Node) -> str:
    return "TIMESTAMP" if ":" in (literal.string or "") else "DATE"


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
    alike = args[_ALIKE[name]] if name in _ALIKE else []
    return _beside(alike) if node in alike else None


def _same_column(item: Node, select: Select) -> list[Node]:
    """Give the items that stand in the same place in the other branches of a UNION."""
    top: Node = select
    while top.parent and top.parent.kind in ("union", "subquery"):
        top = top.parent
    if top is select or item not in select.items:
        return []
    index, count = select.items.index(item), len(select.items)
    others = (branch for branch in branches(top) if isinstance(branch, Select))
    return [other.items[index] for other in others if len(other.items) == count]


def _beside(nodes: list[Node], compared: bool = False) -> Use | None:
    others = [node for node in nodes if node.bare.kind not in ("string", "null")]
    if not others:
        return None
    return Use(common(node.type for node in others), compared, others[0].bare)


def kinds_of(node: Node) -> Kinds:
    """Give the date and time types that a value may have, a literal's as BigQuery reads it."""
    kinds = node.type.kinds
    if kinds == {"STRING"} and (use := use_of(node.bare)):
        kinds = use.type.kinds
    return kinds & TEMPORAL


def shared_kinds(call: Call) -> Kinds:
    """Give the types that a date function's operands may have, as BigQuery accepted them."""
    kind, places = _TAKES[call.function]
    found = [kinds_of(call.args[place]) for place in places if place < len(call.args)]
    kinds = common(Type(kinds) for kinds in found).kinds & DAYS
    return kinds if kinds and kind != "TIME" else frozenset({kind})


def named_kind(call: Call) -> str:
    return _TAKES[call.function][0]
