"""Array literals, and the constructors of structs."""

from collections.abc import Iterable, Sequence

from migrator.sql.nodes import Call, Node
from migrator.sql.rule import SAME, Answer, Change, manual, renamed, rewrite, rule
from migrator.sql.rules.arrays.shapes import fitted_type
from migrator.sql.spans import Gap, Span
from migrator.sql.type_names import write_type
from migrator.sql.types import DAYS, Type

_NOT_STRUCTS = ("PIVOT", "UNPIVOT", "STAR", "GROUPING_SETS", "ROLLUP", "CUBE")


@rule(
    "array-literal",
    on="ARRAY_LITERAL",
    why="The Lakehouse has [..] but not ARRAY<T>[..], so a cast gives the type.",
    advice="Write the array as cast([..] as array<type>).",
    source="ARRAY.md",
    examples=[
        "SELECT [1, 2] AS a, ARRAY['x'] AS b, ARRAY<STRING>['a'] AS c, ARRAY<INT64>[] AS d",
        "SELECT ARRAY<FLOAT64>[1, 2] AS a, ARRAY<DATE>['2024-01-31'] AS b",
        "SELECT ARRAY<STRUCT<a INT64, b STRING>>[(1, 'x'), (2, NULL)] AS a",
        "SELECT ARRAY<STRUCT<a INT64, b ARRAY<DATE>>>[] AS a",
    ],
)
def array_literal(call: Call) -> Answer:
    if call.type_name is None:
        return SAME
    element, written = call.written_type.element, write_type(call.written_type)
    if call.args and not call.spread and all(_has_type(arg, element) for arg in call.args):
        return rewrite((call.type_name, ""))
    if written is None:
        return manual("The Lakehouse has no such element type, or Jinja decides it.")
    return f"cast([{call.inside}] as {written})"


def _has_type(value: Node, wanted: Type) -> bool:
    """Say whether a value needs no cast. A small integer or a fraction would be narrower there."""
    if wanted.kind == "STRUCT":
        return value.bare.kind == "tuple" or bool(value.call("STRUCT"))
    return wanted.kind in ("STRING", "BOOL", "BYTES", *DAYS) and value.type.kind == wanted.kind


@rule(
    "struct-constructor",
    on="STRUCT",
    why="Only named_struct names fields there. BigQuery infers names, or takes them by position "
    "from the first element, branch or side of a UNION.",
    advice="Write named_struct('name', value, ...).",
    source="STRUCT.md",
    examples=[
        "SELECT STRUCT(1 AS a, x, t.y, STRUCT(x + 1 AS z) AS s) AS s FROM (SELECT 2 x, 'b' y) t",
        "SELECT STRUCT<a FLOAT64, b DATE, c STRING>(1, '2024-01-31', NULL) AS s",
        "SELECT [STRUCT(1 AS a, 'x' AS b), STRUCT(2, 'y'), STRUCT(3 AS b, 'z' AS a)] AS s",
        "SELECT STRUCT(1 AS a, 2 AS b) AS s UNION ALL SELECT STRUCT(3 AS b, 4 AS a)",
        "SELECT IF(x, STRUCT(1 AS a), STRUCT(2 AS b)) AS s FROM (SELECT FALSE AS x)",
    ],
)
def struct_constructor(call: Call) -> Answer:
    if not call.args and not call.spread:
        return manual("The Lakehouse has no struct without fields.")
    if call.spread:
        return _field_by_field(call)
    if call.type_name and write_type(call.written_type) is None:
        return manual("The Lakehouse lacks a field's type, or Jinja decides it.")
    if any(arg.tag and _may_hold_alias(arg) for arg in call.args) and not call.type_name:
        return manual("Jinja writes a field together with its name.")
    return struct_text(call.args, fitted_type(call), cast=_is_declared(call))


def _may_hold_alias(tag: Node) -> bool:
    texts = tag.query.world.renderings(tag.tag) if tag.tag else ()
    return any(" as " in text.lower() and not text.rstrip().endswith(")") for text in texts)


def _field_by_field(call: Call) -> Answer:
    """Name each field where it stands, so that the loop or branch around it stays."""
    if call.type_name or not all(arg.name for arg in call.args) or not call.args:
        return manual("Jinja writes this struct's fields, and their names are not in sight.")
    changes: list[Change] = [(arg, f"{quoted_name(arg)}, {field_value(arg)}") for arg in call.args]
    return rewrite(renamed(call, "named_struct"), *changes)


@rule(
    "tuple",
    on="tuple",
    why="(a, b) is a struct in BigQuery, and takes its field names from the value beside it.",
    source="STRUCT.md",
    examples=["SELECT [STRUCT(1 AS a, (2, 3) AS b), (4, (5, 6))][OFFSET(1)].a AS a"],
)
def tuple_value(node: Node) -> Answer:
    parent = node.parent
    if parent is None or len(node.operands) < 2 or _is_list(node, parent):
        return None
    if node.query.is_list(Gap(node.query, node.start + 1, node.end - 1)):
        return manual("Jinja writes this struct's fields.", "Write named_struct('name', value).")
    return struct_text(node.operands, fitted_type(node), cast=_is_declared(node), infer=False)


def _is_list(node: Node, parent: Node) -> bool:
    """Say whether brackets with commas are part of some other syntax."""
    if parent.kind == "tuple":
        outer = parent.parent
        return bool(outer and _is_list(parent, outer))
    if parent.kind in ("IN", "LIKE") or parent.call(*_NOT_STRUCTS):
        return True
    if parent.kind == "alias" and (outer := parent.parent) and outer.kind == "tuple":
        return True
    select = node.select
    if parent is not select:
        return False
    # The rows after VALUES are parsed as a fragment's select list.
    return node not in select.items or not select.placed


def _is_declared(node: Node) -> bool:
    """Say whether a written type decides the types of a struct's fields."""
    while isinstance(node, Call) or node.kind == "tuple":
        if isinstance(node, Call) and node.type_name:
            return node.function in ("STRUCT", "ARRAY_LITERAL")
        if node.parent is None:
            break
        node = node.parent
    return False


def struct_text(values: Sequence[Node], type_: Type, cast: bool = False, infer: bool = True) -> str:
    """Write a struct of these values, with the field names of a type where it has them."""
    fields = type_.fields if type_.fields and len(type_.fields) == len(values) else None
    names = [name for name, _ in fields] if fields else [v.name * infer for v in values]
    texts = [
        _fitted(field_value(value), fields[position][1], cast)
        if fields
        else f"{field_value(value)}"
        for position, value in enumerate(values)
    ]
    if not any(names):
        return f"struct({', '.join(texts)})"
    quoted = (
        quoted_name(value) if "{" in name and value.name == name else f"'{name}'"
        for name, value in zip(field_names(names), values, strict=True)
    )
    return named_struct(zip(quoted, texts, strict=True))


def named_struct(fields: Iterable[tuple[str, str]]) -> str:
    return f"named_struct({', '.join(f'{name}, {value}' for name, value in fields)})"


def field_names(names: Sequence[str]) -> list[str]:
    """Give the Lakehouse's names for fields, which must all have one of their own."""
    lower = [name.lower() for name in names]
    return [
        name if name and lower.index(name.lower()) == position else f"col{position + 1}"
        for position, name in enumerate(names)
    ]


def field_value(field: Node) -> Node:
    return field.left if field.kind == "alias" else field


def quoted_name(field: Node) -> str:
    last = Span(field.query, field.last, field.last)
    return f"'{last}'" if last.tags and "`" not in last.text else f"'{field.name}'"


def _fitted(value: Node, wanted: Type, cast: bool) -> str:
    if value.kind == "string" and wanted.kind in DAYS:
        cast = True
    is_built = value.call("ARRAY_LITERAL") and wanted.element.kind == "STRUCT"
    if not cast or _has_type(value, wanted) or (is_built and value.operands):
        return f"{value}"
    written = write_type(wanted)
    return f"cast({value} as {written})" if written else f"{value}"
