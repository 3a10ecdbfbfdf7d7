"""Works out an expression's possible types, when asked and once."""

import re
from typing import TYPE_CHECKING

from migrator.lazy import deep
from migrator.sql import types, uses
from migrator.sql.calls import Call
from migrator.sql.derived import row_type
from migrator.sql.nodes import Node
from migrator.sql.selects import Select, branches
from migrator.sql.signatures import RESULTS, SHIFTS
from migrator.sql.type_names import read_type
from migrator.sql.types import DAYS, NUMBERS, UNKNOWN, Type, array_of, common, of, struct_of

if TYPE_CHECKING:
    from migrator.sql.query import Query

_FIXED = {
    "null": types.NULL,
    "bytes": types.BYTES,
    **dict.fromkeys(("boolean", "AND", "OR", "NOT", "IS", "LIKE", *uses.COMPARISONS), types.BOOL),
}
_PASSED_ON = frozenset(
    {"parentheses", "alias", "window", "negative", "~", "&", "|", "^", "<<", ">>"}
)
_DECIMALS = ("NUMERIC", "BIGNUMERIC")


class Inference:
    def __init__(self, query: "Query") -> None:
        self.query = query
        self.known: dict[Node, Type] = {}

    def type_of(self, node: Node) -> Type:
        if node not in self.known:
            self.known[node] = UNKNOWN  # An answer for a value that depends on itself.
            # A long chain of operators nests to the left; going up it keeps the stack short.
            chain = [node]
            while chain[-1].kind in ("+", "-", "*", "/", "||") and chain[-1].left not in self.known:
                chain.append(chain[-1].left)
            for link in reversed(chain):
                found = self._infer(link)
                self.known[link] = found if found.kind else found.within(uses.allowed(link))
        return self.known[node]

    @deep
    def _infer(self, node: Node) -> Type:
        kind = node.kind
        if isinstance(node, Call):
            return self._call(node)
        if kind in _FIXED:
            return _FIXED[kind]
        if kind in _PASSED_ON:
            return node.left.type
        match kind:
            case "column" | "table":
                reference = self.query.scope.reference(node)
                return reference.type if reference else UNKNOWN
            case "string":
                pieces = node.pieces
                dated = pieces and (
                    not isinstance(pieces[0], str) or uses.DATE_OR_TIME.match(pieces[0])
                )
                return types.DATE_TEXT if dated else types.STRING
            case "number":
                word = node.words[0]
                return types.INT64 if word.isdecimal() or "X" in word else types.FLOAT_LITERAL
            case "tag":
                return self._rendered(node)
            case "+" | "-" | "*" | "/":
                return _arithmetic(kind, node.left.type, node.right.type)
            case "||":
                return _joined(node.left.type, node.right.type)
            case "case":
                return common(value.type for value in case_results(node))._replace(literal=False)
            case "field":
                return node.left.type.field(node.name)
            case "subscript":
                return types.JSON if node.left.type.kind == "JSON" else node.left.type.element
            case "tuple":
                return struct_of(("", value.type) for value in node.operands)
            case "subquery" | "select" | "union":
                return common(map(self._row, branches(node)))
        return UNKNOWN

    def _rendered(self, node: Node) -> Type:
        """Type a tag by the literals and columns that it renders to, or else by its macro."""
        tag, world = node.tag, self.query.world
        if tag is None:
            return UNKNOWN
        if not (texts := world.renderings(tag)):
            return world.type_of(tag)
        return types.either(self._of_text(node, text.strip()) for text in texts)

    def _of_text(self, node: Node, text: str) -> Type:
        if re.fullmatch(r"-?\d+(\.\d+)?", text):
            return types.FLOAT_LITERAL if "." in text else types.INT64
        if re.fullmatch(r"'[^']*'|\"[^\"]*\"", text):
            return types.DATE_TEXT if uses.DATE_OR_TIME.match(text[1:]) else types.STRING
        if text.lower() in ("true", "false"):
            return types.BOOL
        if clock := re.fullmatch(r"(?i)current_(date|datetime|timestamp)(\(\))?", text):
            return read_type(clock[1])
        is_name = re.fullmatch(r"[\w.]+", text)
        reference = self.query.scope.resolve(node, text.split(".")) if is_name else None
        return reference.type if reference else UNKNOWN

    def _row(self, select: Node) -> Type:
        """Give the type of one row of a query, as a value."""
        if not isinstance(select, Select) or not select.items or not select.placed:
            return UNKNOWN
        if "STRUCT" in select.modifiers:
            return row_type(self.query.scope.of_query(select))
        return select.items[0].type._replace(literal=False)

    def _call(self, call: Call) -> Type:
        name, args = call.function, call.args
        if call.type_name:
            return call.written_type
        if name in SHIFTS and args:
            return _shifted(call)
        match name:
            case "ARRAY_LITERAL" | "GENERATE_ARRAY":
                return array_of(common(arg.type for arg in args))
            case "STRUCT":
                return struct_of((arg.name, arg.type) for arg in args)
            case "ARRAY" if args:
                return array_of(args[0].type)
            case "IF":
                return common(arg.type for arg in args[1:])._replace(literal=False)
            case "EXTRACT":
                part = args[0].word
                return of(part) if part in ("DATE", "DATETIME", "TIME") else types.INT64
            case "APPROX_TOP_COUNT" if args:
                return array_of(struct_of([("value", args[0].type), ("count", types.INT64)]))
        result = RESULTS.get(name, "")
        return _derived(result, call) if result.islower() and args else read_type(result)


def case_results(case: Node) -> list[Node]:
    """Give the values after a CASE's THENs and ELSE."""
    words = case.query.tokens.words
    return [part for part in case.operands if words[part.first - 1] in ("THEN", "ELSE")]


def _derived(how: str, call: Call) -> Type:
    args = call.args
    match how:
        case "first":
            return args[0].type._replace(literal=False, size=())
        case "common":
            return common(arg.type for arg in args)._replace(literal=False)
        case "element":
            return args[0].type.element
        case "arrayed":
            return array_of(args[0].type)
        case "real":
            operands = args if call.function in ("SAFE_DIVIDE", "POW", "POWER", "LOG") else args[:1]
            return _real(common(arg.type.within(NUMBERS) for arg in operands))
        case "text" | "texts":
            # Only bytes that the query shows to be bytes count, so that text needs no catalog.
            text = types.BYTES if any(map(_shows_bytes, args[:2])) else types.STRING
            return text if how == "text" else array_of(text)
    first = args[0].type
    found = first if first.may("JSON") and first.kind is None else types.STRING
    found = types.JSON if first.kind == "JSON" else found
    return found if how == "json" else array_of(found)


def _shows_bytes(node: Node) -> bool:
    return node.kind not in ("string", "number") and node.type.kind == "BYTES"


def _shifted(call: Call) -> Type:
    first = call.args[0].type
    if first.only("STRING"):
        return of(SHIFTS[call.function])
    if call.function.endswith("TRUNC") and call.args[2:]:
        return types.TIMESTAMP
    first = first.within(DAYS)
    if call.function == "TIMESTAMP_TRUNC" and first.may("TIMESTAMP") and not call.query.utc:
        return types.TIMESTAMP  # Which is what its conversion gives in a view.
    if SHIFTS[call.function] != "DATE" and first.may("DATE"):
        return first._replace(kinds=(first.kinds - {"DATE"}) | {"DATETIME"})
    return first


def _real(type_: Type) -> Type:
    found = frozenset(kind if kind in _DECIMALS else "FLOAT64" for kind in type_.kinds)
    return Type(found or types.FLOAT64.kinds, untyped=type_.untyped)


def _joined(left: Type, right: Type) -> Type:
    if "ARRAY" in (left.kind, right.kind) or "BYTES" in (left.kind, right.kind):
        return common((left, right))
    if left.may("ARRAY") and right.may("ARRAY"):
        return Type(frozenset({"STRING", "ARRAY"}), untyped=left.untyped or right.untyped)
    return types.STRING


def _arithmetic(operator: str, left: Type, right: Type) -> Type:
    found: set[str] = set()
    numbers = [type_._replace(kinds=type_.kinds & NUMBERS) for type_ in (left, right)]
    if all(type_.may(*NUMBERS) or not type_.kinds for type_ in (left, right)):
        number = common(numbers)
        found |= (_real(number) if operator == "/" else number).kinds or {"INT64"}
    if operator in "*/" and "INTERVAL" in (left.kind, right.kind):
        found.add("INTERVAL")
    for day, other in [(left, right), (right, left)][: {"+": 2, "-": 1}.get(operator, 0)]:
        days = day.kinds & DAYS or ({"DATE"} if day.kind == "STRING" else set())
        if other.may("INT64") and "DATE" in days:
            found.add("DATE")
        if other.kind == "INTERVAL":
            found |= {"DATETIME" if kind == "DATE" else kind for kind in days}
            found |= day.kinds & {"INTERVAL"}
    if operator == "-" and left.may(*DAYS, "TIME") and right.may(*DAYS, "TIME"):
        found.add("INTERVAL")
    return Type(frozenset(found) or types.ANY, untyped=left.untyped or right.untyped)
