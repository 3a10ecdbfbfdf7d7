"""Array literals, and the constructors of structs."""

import re
from collections.abc import Iterable, Sequence

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.rule import SAME, Answer, Change, manual, renamed, review, rewrite, rule
from migrator.sql.rules.arrays.shapes import fitted_type
from migrator.sql.spans import Gap
from migrator.sql.type_names import write_type
from migrator.sql.types import DAYS, Type

_COMMA_TAG = re.compile(r"""['"]\s*,\s*['"]\s*if\b""")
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
    is_unnamed = any(arg.tag for arg in call.args) and not _is_named_elsewhere(call)
    if call.spread or is_unnamed or any(map(_glued_comma, call.args)):
        return _field_by_field(call)
    if call.type_name and write_type(call.written_type) is None:
        return manual("The Lakehouse lacks a field's type, or Jinja decides it.")
    fields = struct_fields(call.args, fitted_type(call), cast=_is_declared(call))
    if "\n" in call.text and fields[0][0]:
        head = call.type_name or call.head
        return rewrite((head, "named_struct"), *in_place(call.args, fields))
    return _struct(fields)


def _is_named_elsewhere(call: Call) -> bool:
    names = [name for name, _ in fitted_type(call).fields or ()]
    return bool(call.type_name) or names != [arg.name for arg in call.args]


def _field_by_field(call: Call) -> Answer:
    """Name each field where it stands, so that the loop or branch around it stays."""
    args = call.args
    if args and not call.type_name and not any(a.name or _may_be_name(a) for a in args):
        is_opaque = any(arg.kind == "tag" for arg in args)
        return review("A name that Jinja gives a field here is lost.") if is_opaque else SAME
    if call.type_name or not args or not all(a.name or _may_be_name(a) for a in args):
        return manual("Jinja writes this struct's fields, and their names are not in sight.")
    fields = [(quoted_name(arg), f"{field_value(arg)}") for arg in args]
    changes = [renamed(call, "named_struct"), *in_place(args, fields)]
    for arg in args:
        if arg.kind == "tag" and not (arg.tag and call.query.world.renderings(arg.tag)):
            return review(
                f"{{{{ {arg.tags[0].code} }}}} was taken to be a column's bare name.", *changes
            )
    return rewrite(*changes)


def _may_be_name(value: Node) -> bool:
    """Say whether Jinja may write a plain column, after which BigQuery names the field."""
    if value.kind != "tag" or not value.tags:
        return False
    texts = value.query.world.renderings(value.tag) if value.tag else ()
    return all(text.isidentifier() for text in texts) if texts else "(" not in value.tags[0].code


def in_place(items: Sequence[Node], fields: Sequence[tuple[str, str]]) -> list[Change]:
    """Turn each item of a list into a name and a value, so that the list keeps its layout."""
    changes: list[Change] = []
    for item, (name, value) in zip(items, fields, strict=True):
        comma = _glued_comma(item) if item.kind == "alias" else None
        changes.append((item.to(item), f"{name}, {value}{comma or ''}"))
    return changes


@rule(
    "tuple",
    on="tuple",
    why="(a, b) is a struct in BigQuery, and takes its field names from the value beside it.",
    source="STRUCT.md",
    examples=["SELECT [STRUCT(1 AS a, (2, 3) AS b), (4, (5, 6))][OFFSET(1)].a AS a"],
)
def tuple_value(node: Node) -> Answer:
    parent = node.parent
    is_row = node.query.tokens.words[node.first - 1] in ("VALUES", "INSERT")
    if parent is None or is_row or len(node.operands) < 2 or _is_list(node, parent):
        return None
    if node.query.is_list(Gap(node.query, node.start + 1, node.end - 1)):
        return manual("Jinja writes this struct's fields.", "Write named_struct('name', value).")
    return _struct(struct_fields(node.operands, fitted_type(node), cast=_is_declared(node)))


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


def struct_fields(values: Sequence[Node], type_: Type, cast: bool) -> list[tuple[str, str]]:
    """Write each field's quoted name and its value. The names are "" if no field has one."""
    fields = type_.fields
    if not fields or len(fields) != len(values):
        fields = tuple((value.name, Type()) for value in values)
    names = [name for name, _ in fields]
    written = []
    for value, name, (_, wanted) in zip(values, field_names(names), fields, strict=True):
        quoted = quoted_name(value) if "{" in name and value.name == name else f"'{name}'"
        written.append((quoted * any(names), _fitted(field_value(value), wanted, cast)))
    return written


def _struct(fields: Sequence[tuple[str, str]]) -> str:
    if fields[0][0]:
        return named_struct(fields)
    return f"struct({', '.join(value for _, value in fields)})"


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
    last, comma = field.query.span(field.last), _glued_comma(field)
    if "`" in last.text or not last.tags:
        return f"'{field.name}'"
    return f"'{Gap(field.query, last.start, comma.start if comma else last.end)}'"


def _glued_comma(field: Node) -> Gap | None:
    """Find a tag such as `{{ ',' if not loop.last }}` that touches a field's name."""
    tags = field.query.span(field.last).tags
    is_comma = tags and _COMMA_TAG.match(tags[-1].code)
    return Gap(field.query, tags[-1].start, tags[-1].end) if is_comma else None


def _fitted(value: Node, wanted: Type, cast: bool) -> str:
    if value.kind == "string" and wanted.kind in DAYS:
        cast = True
    is_built = value.call("ARRAY_LITERAL") and wanted.element.kind == "STRUCT"
    if not cast or _has_type(value, wanted) or (is_built and value.operands):
        return f"{value}"
    written = write_type(wanted)
    return f"cast({value} as {written})" if written else f"{value}"
