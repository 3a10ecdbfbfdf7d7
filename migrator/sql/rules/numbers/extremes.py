"""GREATEST and LEAST, which pass over NULL on the Lakehouse."""

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.rule import SAME, Answer, rule
from migrator.sql.rules.numbers.non_finite import may_be_nan

_NEVER_NULL = frozenset(
    """COUNT COUNTIF CURRENT_DATE CURRENT_DATETIME CURRENT_TIMESTAMP DENSE_RANK RAND RANK
    ROW_NUMBER""".split()
)


@rule(
    "greatest-with-null",
    on="GREATEST LEAST",
    why="One NULL argument makes the result NULL on BigQuery. The Lakehouse passes over it, "
    "and may do so with NaN.",
    source="sql_functions/scalar_functions/math_functions/greatest.md",
    examples=[
        "SELECT GREATEST(n, 0) AS a, LEAST(n, m, 2.5) AS b, GREATEST(IFNULL(n, 0), -1) AS c, "
        "LEAST(n) AS d, LEAST(1, NULL) AS e FROM (SELECT 1 AS n, 2 AS m UNION ALL SELECT NULL, 3 "
        "UNION ALL SELECT 4, NULL)",
        "SELECT LEAST(IEEE_DIVIDE(n, n), 0.5) AS a FROM UNNEST([0, 2, NULL]) AS n",
    ],
)
def greatest_with_null(call: Call) -> Answer:
    name = call.function.lower()
    if call.spread:
        values, value = f"array({call.inside})", call.query.fresh("x")
        pick = "array_max" if name == "greatest" else "array_min"
        return f"if(exists({values}, {value} -> {value} is null), null, {pick}({values}))"
    if len(call.args) == 1:
        return f"{call.args[0]}"
    tests = " or ".join(f"{arg} is null" for arg in call.args if not _is_never_null(arg))
    text = plain = f"{name}({', '.join(map(str, call.args))})"
    if nans := " or ".join(f"isnan({arg})" for arg in call.args if may_be_nan(arg)):
        text = f"if({nans}, double('NaN'), {text})"
    text = f"if({tests}, null, {text})" if tests else text
    return SAME if text == plain else text


def _is_never_null(node: Node) -> bool:
    node = node.bare
    if node.kind in ("negative", "window"):
        return _is_never_null(node.left)
    if node.kind in ("+", "-", "*") and node.last - node.first < 100:
        return all(map(_is_never_null, node.operands))
    if not isinstance(node, Call):
        return node.kind in ("number", "string", "boolean")
    if node.function in ("COALESCE", "IFNULL"):
        return any(map(_is_never_null, node.args))
    if node.function in ("CAST", "DATE", "DATETIME", "TIMESTAMP", "GREATEST", "LEAST"):
        return not (node.safe or node.spread) and all(map(_is_never_null, node.args))
    return node.function in _NEVER_NULL or node.function.endswith("_LITERAL")
