"""IN with an array or with tuples, and comparisons of structs."""

from sqlglot import exp

from migrator.sql.nodes import Node
from migrator.sql.rule import Answer, Change, review, rewrite, rule
from migrator.sql.rules.arrays.literals import field_names, field_value
from migrator.sql.rules.arrays.rows import NoLambdaError
from migrator.sql.rules.arrays.select_lists import identifier
from migrator.sql.rules.arrays.shapes import is_filter
from migrator.sql.rules.arrays.subqueries import as_lambdas
from migrator.sql.selects import Select, branches
from migrator.sql.spans import Gap
from migrator.sql.type_names import write_type
from migrator.sql.types import DAYS, Type

_PAIRS = "FROM UNNEST([STRUCT(1 AS a, 'x' AS b), (1, NULL), (2, 'y'), (3, NULL)])"


@rule(
    "in-unnest",
    on="IN",
    why="array_contains searches an array. It gives NULL for an array that is NULL, or for NULL "
    "in an empty one, where IN gives false.",
    source="sql_functions/scalar_functions/nested_functions/array_contains.md",
    examples=[
        "SELECT x IN UNNEST(a) AS b, x NOT IN UNNEST(a) AS c, x IN UNNEST([1, 3]) AS d, "
        "x IN (SELECT y + 1 FROM UNNEST(a) y) AS e FROM (SELECT [1, NULL] AS a UNION ALL "
        "SELECT [1] UNION ALL SELECT [] UNION ALL SELECT NULL), UNNEST([1, 2, NULL]) AS x",
        f"SELECT (a, b) IN UNNEST([(1, 'x'), (2, 'y')]) AS c {_PAIRS}",
    ],
)
def in_unnest(node: Node) -> Answer:
    right = node.right
    if right.kind == "subquery" and _is_built(node.left):
        return as_lambdas(
            right, lambda lambdas: _search_fields(node, lambdas.array(right, False), right.type)
        )
    if right.kind == "subquery":
        return as_lambdas(
            right, lambda lambdas: _search(node, lambdas.array(right, total=False), right.type)
        )
    unnest = right.call("UNNEST")
    if unnest is None or not unnest.args:
        return None
    array = unnest.args[0]
    listed = array.call("ARRAY_LITERAL")
    if listed and listed.args and not (listed.type_name or listed.spread or _is_built(node.left)):
        return rewrite((unnest, f"({listed.inside})"))
    if _is_built(node.left):
        return _search_structs(node, array)
    is_dated = node.left.kind == "string"
    return _search(node, f"{array}", array.type.element if is_dated else Type())


def _is_negated(node: Node) -> bool:
    return node.operator.words[0] in ("NOT", "!=", "<>")


def _search(node: Node, array: str, element: Type) -> str:
    value = f"{node.left}"
    if node.left.kind == "string" and element.kind in DAYS:
        value = f"cast({value} as {write_type(element)})"
    return _guarded(node, array, f"array_contains({array}, {value})")


def _guarded(node: Node, array: str, found: str) -> str:
    if _is_negated(node):
        return f"if(size({array}) > 0, not {found}, true)"
    return found if is_filter(node) else f"if(size({array}) > 0, {found}, false)"


def _search_structs(node: Node, array: Node) -> Answer:
    if array.type.element.fields:
        return _search_fields(node, f"{array}", array.type.element)
    message = "The fields must now have the same names, and NULL fields count as equal."
    return review(message, _search(node, f"{array}", Type()), untyped=array)


def _search_fields(node: Node, array: str, element: Type) -> str:
    name = node.query.fresh("member")
    these, those = _fields(node.left), _read(name, element)
    if not these or not those:
        raise NoLambdaError
    return _guarded(node, array, f"exists({array}, {name} -> {_equal(these, those)})")


@rule(
    "tuple-in",
    on="IN",
    why="BigQuery compares tuples field by field, so that a NULL field can make the result NULL.",
    source="STRUCT.md",
    examples=[
        f"SELECT (a, b) IN ((1, 'x'), (2, 'z')) AS c, (a, b) NOT IN ((1, 'x')) AS d {_PAIRS}",
        f"SELECT a {_PAIRS} WHERE (a, b) IN (SELECT (1, 'x') UNION ALL SELECT (3, NULL))",
        f"SELECT a {_PAIRS} WHERE (a, b) NOT IN (SELECT AS STRUCT 1, 'x')",
    ],
)
def tuple_in(node: Node) -> Answer:
    if not _is_built(node.left):
        return None
    fields, right = _fields(node.left), node.right
    if fields and right.kind == "subquery":
        return _in_rows(node, fields)
    rows = (
        [_fields(row) for row in right.operands] if right.kind in ("tuple", "parentheses") else []
    )
    is_list = node.query.is_list(Gap(node.query, right.start + 1, right.end - 1))
    if not fields or not rows or not all(rows) or is_list:
        return review("Tuples with a NULL field are compared as if NULL were a value.")
    tests = [_equal(fields, row or []) for row in rows]
    text = " or ".join(f"({test})" for test in tests) if tests[1:] else tests[0]
    return f"not ({text})" if _is_negated(node) else text


def _in_rows(node: Node, fields: list[str]) -> Answer:
    """Have a subquery give columns where it gave one struct."""
    changes: list[Change] = []
    if node.left.kind != "tuple":
        changes.append((node.left, f"({', '.join(fields)})"))
    for select in branches(node.right):
        if not isinstance(select, Select) or not select.items:
            return None
        if "STRUCT" in select.modifiers:
            changes.append(without_modifier(select))
        elif values := _fields(select.items[0]):
            changes.append((select.items[0], ", ".join(values)))
        else:
            return review("The subquery must give a column for each field.")
    return rewrite(*changes)


def without_modifier(select: Select) -> Change:
    """Take out AS STRUCT or AS VALUE, with the space before it."""
    tokens, first = select.query.tokens, select.first + 1 + ("DISTINCT" in select.modifiers)
    return Gap(select.query, tokens.ends[first - 1], tokens.ends[first + 1]), ""


@rule(
    "struct-comparison",
    on="= != <>",
    why="BigQuery compares structs by position, and a NULL field can make the result NULL.",
    source="STRUCT.md",
    examples=[
        f"SELECT (a, b) = (1, 'x') AS c, STRUCT(a, b) != (1, 'x') AS d {_PAIRS}",
        "SELECT s = t AS c, s <> (2, NULL) AS d "
        "FROM (SELECT STRUCT(1 AS a, NULL AS b) AS s, STRUCT(1 AS c, NULL AS d) AS t)",
    ],
)
def struct_comparison(node: Node) -> Answer:
    has_structs = "STRUCT" in node.query.tokens.vocabulary
    if not has_structs and not any(type(side) is exp.Tuple for side in node.tree.args.values()):
        return None
    left, right = node.operands
    are_structs = has_structs and left.kind == right.kind == "column" and left.type.fields
    if not (are_structs or _is_built(left) or _is_built(right)):
        return None
    these, those = _fields(left), _fields(right)
    if not these or not those:
        unknown = right if these else left
        return review(
            "Structs with a NULL field are compared as if NULL were a value.", untyped=unknown
        )
    text = _equal(these, those)
    return f"not ({text})" if _is_negated(node) else text


def _is_built(node: Node) -> bool:
    return node.bare.kind == "tuple" or bool(node.call("STRUCT"))


def _fields(node: Node) -> list[str] | None:
    """List the values in a struct, those of the structs in it included."""
    call = node.call("STRUCT")
    if call and (call.spread or call.type_name):
        return _read(f"{node}", node.type)
    if not _is_built(node):
        return _read(f"{node.bare}", node.type)
    values = map(field_value, node.bare.operands)
    return [
        text for value in values for text in (_is_built(value) and _fields(value)) or _leaf(value)
    ]


def _leaf(value: Node) -> list[str]:
    return (value.kind == "column" and _read(f"{value}", value.type)) or [f"{value}"]


def _read(text: str, type_: Type) -> list[str] | None:
    if not type_.fields:
        return None
    paths = [f"{text}.{identifier(n)}" for n in field_names([name for name, _ in type_.fields])]
    pairs = zip(paths, type_.fields, strict=True)
    return [leaf for path, (_, inner) in pairs for leaf in _read(path, inner) or [path]]


def _equal(these: list[str], those: list[str]) -> str:
    return " and ".join(f"{this} = {that}" for this, that in zip(these, those, strict=True))
