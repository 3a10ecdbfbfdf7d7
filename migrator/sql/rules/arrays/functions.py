"""Subscripts, and the functions of arrays that change shape."""

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.rule import Answer, manual, renamed, review, rewrite, rule
from migrator.sql.rules.arrays.literals import field_names
from migrator.sql.rules.arrays.shapes import EMPTY, gives_values, is_constant
from migrator.sql.selects import Select, star_of

_POSITIONS = ("OFFSET", "SAFE_OFFSET", "ORDINAL", "SAFE_ORDINAL")


@rule(
    "array-subscript",
    on=" ".join(_POSITIONS),
    why="a[i] counts from 0 there, and gives NULL out of range.",
    source="ARRAY.md",
    examples=[
        "SELECT a[OFFSET(0)] AS b, a[ORDINAL(2)] AS c, a[SAFE_OFFSET(n)] AS d, "
        "a[SAFE_ORDINAL(n)] AS e FROM (SELECT [5, 6] AS a), UNNEST([-1, 0, 1, 2, 3, NULL]) AS n",
    ],
)
def array_subscript(call: Node) -> Answer:
    if not isinstance(call, Call):
        return None  # The OFFSET of a LIMIT.
    (index,) = call.args
    if call.function.endswith("OFFSET"):
        return f"{index}"
    if index.kind == "+" and index.right.integer == 1:
        return f"{index.left}"
    return f"{index} - 1" if index.integer is None else str(index.integer - 1)


@rule(
    "struct-subscript",
    on="subscript",
    why="A struct's fields are read by name there.",
    source="STRUCT.md",
    examples=["SELECT s[OFFSET(0)] AS a, s[ORDINAL(2)] AS b FROM (SELECT STRUCT(1 AS x, 'y') s)"],
)
def struct_subscript(node: Node) -> Answer:
    if "STRUCT" not in node.query.tokens.vocabulary and node.left.bare.kind != "tuple":
        return None
    type_, call = node.left.type, node.right.call(*_POSITIONS)
    position = (call.args[0] if call else node.right).integer
    if type_.kind != "STRUCT" or not type_.fields or position is None:
        return None
    position -= bool(call and call.function.endswith("ORDINAL"))
    return f"{node.left}.{field_names([name for name, _ in type_.fields])[position]}"


@rule(
    "field-as-column",
    on="field",
    why="BigQuery names the column after the field. No page says what the Lakehouse names it.",
    source="STRUCT.md",
    examples=["SELECT a[OFFSET(0)].x, STRUCT(2 AS y).y FROM (SELECT [STRUCT(1 AS x)] AS a)"],
)
def field_as_column(node: Node) -> Answer:
    select = node.parent
    if not isinstance(select, Select) or not select.placed or node not in select.items:
        return None
    if star_of(node) or gives_values(select) or "VALUE" in select.modifiers:
        return None
    return rewrite((node.to(node), f"{node.to(node)} as {node.query.span(node.last).text}"))


@rule(
    "array-concatenation",
    on="||",
    why="|| is documented for text only; concat joins arrays.",
    source="sql_functions/scalar_functions/nested_functions/concat.md",
    examples=["SELECT a || [3] || a AS b FROM (SELECT [1, 2] AS a UNION ALL SELECT NULL)"],
)
def array_concatenation(node: Node) -> Answer:
    parent = node.parent
    if parent and parent.kind == "||" and parent.left is node:
        return None
    parts = [node]
    while parts[0].kind == "||":
        parts[:1] = parts[0].operands
    if any(part.kind == "string" for part in parts) or node.type.kind != "ARRAY":
        return None
    return f"concat({', '.join(f'{part}' for part in parts)})"


@rule(
    "array-to-string",
    on="ARRAY_TO_STRING",
    why="It is array_join there, which also skips NULLs unless given a text for them.",
    advice="Join the bytes with concat, or join their hex text and unhex the result.",
    source="sql_functions/scalar_functions/nested_functions/array_join.md",
    examples=[
        "SELECT ARRAY_TO_STRING(a, '/') AS b, ARRAY_TO_STRING(a, '', '?') AS c "
        "FROM (SELECT ['a', NULL, ''] AS a UNION ALL SELECT [] UNION ALL SELECT NULL)",
        "SELECT ARRAY_TO_STRING([b'a', NULL, b'b'], b'-') AS b",
    ],
)
def array_to_string(call: Call) -> Answer:
    if not any(arg.kind == "bytes" for arg in call.args):
        return rewrite(renamed(call, "array_join"))
    array, *texts = call.args
    item, rest = call.query.fresh("b"), ", ".join(f"hex({text})" for text in texts)
    return f"unhex(array_join(transform({array}, {item} -> hex({item})), {rest}))"


@rule(
    "array-slice",
    on="ARRAY_SLICE",
    why="ARRAY_SLICE takes two offsets, both included; slice takes a position and a length.",
    source="sql_functions/scalar_functions/nested_functions/slice.md",
    examples=[
        "SELECT ARRAY_SLICE(a, 1, 2) AS b, ARRAY_SLICE(a, 1, 30) AS c, ARRAY_SLICE(a, -30, -2) "
        "AS d, ARRAY_SLICE(a, n, 2) AS e FROM (SELECT [1, 2, 3, 4] AS a), UNNEST([-2, 0, 3]) AS n",
    ],
)
def array_slice(call: Call) -> Answer:
    array, start, end = call.args
    first, last = start.integer, end.integer
    if first is not None and last is not None and 0 <= first <= last < 2**31 - 1:
        return f"slice({array}, {first + 1}, {last - first + 1})"
    item, index = call.query.fresh("x"), call.query.fresh("i")
    bounds = f"{_from_start(array, start)} and {_from_start(array, end)}"
    kept = f"filter({array}, ({item}, {index}) -> {index} between {bounds})"
    unset = " or ".join(f"{bound} is null" for bound in (start, end) if bound.integer is None)
    return f"if({unset}, null, {kept})" if unset else kept


def _from_start(array: Node, offset: Node) -> str:
    if offset.integer is None:
        return f"if({offset} < 0, size({array}) + {offset}, {offset})"
    return f"size({array}) - {-offset.integer}" if offset.integer < 0 else f"{offset}"


@rule(
    "generate-array",
    on="GENERATE_ARRAY",
    why="sequence takes integers only, and counts backwards or fails on an empty range.",
    source="sql_functions/scalar_functions/nested_functions/sequence.md",
    examples=[
        "SELECT GENERATE_ARRAY(1, 3) AS a, GENERATE_ARRAY(3, 1) AS b, GENERATE_ARRAY(9, 0, -4) c",
        "SELECT GENERATE_ARRAY(1, n) AS a, GENERATE_ARRAY(n, 0, -2) AS b, GENERATE_ARRAY(0, 4, n) "
        "AS c FROM UNNEST([-1, 1, 3, NULL]) AS n",
        "SELECT GENERATE_ARRAY(0, 1, 0.25) AS a, GENERATE_ARRAY(1, 2.5) AS b, "
        "GENERATE_ARRAY(0, 0.3, 0.1) AS c, GENERATE_ARRAY(NUMERIC '1.5', 0, -0.5) AS d",
    ],
)
def generate_array(call: Call) -> Answer:
    if len(call.args) < 2 or call.spread:
        return manual("Jinja writes its arguments.", "Use sequence, and guard an empty range.")
    if any(not arg.type.may("INT64") and arg.type.kinds for arg in call.args):
        return _fractional_steps(call)
    text = _integer_steps(call)
    for arg in call.args:
        if arg.type.untyped and not arg.type.only("INT64"):
            return review("sequence fails if a bound or step is not an integer.", text, untyped=arg)
    return text


def _integer_steps(call: Call) -> str:
    start, end, *steps = call.args
    step = steps[0].integer if steps else 1
    # Small literals are 32-bit there, and the elements would be too.
    first = f"{start}" if start.integer is None else f"{start.integer}L"
    series = f"sequence({', '.join([first, *(f'{arg}' for arg in call.args[1:])])})"
    if step is None:
        return f"if(({end} - {start}) * sign({steps[0]}) < 0, {EMPTY}, {series})"
    if start.integer is None or end.integer is None:
        return f"if({start} {'>' if step > 0 else '<'} {end}, {EMPTY}, {series})"
    return series if (end.integer - start.integer) * step >= 0 else "cast([] as array<bigint>)"


def _fractional_steps(call: Call) -> Answer:
    is_float = call.type.element.kind == "FLOAT64"
    texts = [f"cast({arg} as double)" if is_float else f"{arg}" for arg in call.args]
    start, end, step = [*texts, "1"][:3]
    index, count = call.query.fresh("i"), f"cast(floor(({end} - {start}) / {step}) as bigint)"
    indexes = f"if({count} < 0, {EMPTY}, sequence(0, {count}))"
    text = f"transform({indexes}, {index} -> {start} + {index} * {step})"
    if not is_float or len(texts) == 2 or _is_exact(call.args[2]):
        return text
    return review("Rounding of the step may decide whether the last element is there.", text)


def _is_exact(step: Node) -> bool:
    """Say whether multiples of a step are exact in binary."""
    number = step.left if step.kind == "negative" else step
    is_literal = number.kind == "number" and is_constant(number) and "X" not in number.words[0]
    return step.type.only("INT64") or (is_literal and (float(number.text) * 1024).is_integer())
