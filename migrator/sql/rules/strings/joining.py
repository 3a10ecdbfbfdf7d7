"""CONCAT and ||, whose operands BigQuery turns into text."""

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.rule import SAME, Answer, Outcome, rule
from migrator.sql.rules.text_forms import special_text, text_outcome


def _as_text(operands: list[Node]) -> Outcome | None:
    """Answer for the operands that the Lakehouse would not turn into the same text."""
    others = [node for node in operands if node.kind not in ("string", "||")]
    changes = [(node, text) for node in others if (text := special_text(node))]
    outcome = text_outcome(others, *changes)
    return outcome if changes or outcome.message else None


@rule(
    "concat-operand",
    on="CONCAT ||",
    why="The Lakehouse turns floats, decimals and timestamps into other text than BigQuery does.",
    source="sql_functions/scalar_functions/string_functions/concat.md",
    examples=[
        "SELECT CONCAT('a', 1, TRUE, DATE '2024-02-29', 2.0, NUMERIC '1.50') AS a,"
        " 'at ' || TIMESTAMP '2024-01-31 23:00:00' || 1 AS b, CONCAT('a', NULL) AS c,"
        " CONCAT(b'a', b'b') AS d"
    ],
)
def concat_operand(node: Node) -> Answer:
    if isinstance(node, Call):
        return _as_text(node.args) or SAME
    return None if node.type.kind == "ARRAY" else _as_text(node.operands)
