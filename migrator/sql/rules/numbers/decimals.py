"""NUMERIC arithmetic, which keeps nine decimals on BigQuery and as few as six there."""

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.rule import Answer, Outcome, manual, review, rewrite, rule
from migrator.sql.rules.numbers.origins import CASTS, ROUNDING, decimals, literal_value, magnitude
from migrator.sql.type_names import BIGNUMERIC_SCALE, MOST_DIGITS, NUMERIC_SCALE
from migrator.sql.types import NUMBERS

NUMERIC = f"decimal({MOST_DIGITS},{NUMERIC_SCALE})"
# The decimals that any result keeps, however many digits it needs.
_SURE_SCALE = 6
# The digits that `scaled` leaves before the point, and those that a column is taken to have.
_SCALED_DIGITS = 26
_USUAL_DIGITS = 9


def scaled(operator: str, left: Node, right: Node, divisor: str | None = None) -> str | None:
    """Write a NUMERIC product or quotient with nine decimals; None if it needs no help.

    It is worked out a thousand times too large, where six decimals are enough.
    """
    if not _is_numeric(left, right) or _fits(operator, [left, right]):
        return None
    thousand = "1000" if left.type.kind == "NUMERIC" else "1000BD"
    return f"cast({left} * {thousand} {operator} {divisor or right} as decimal(35,6)) / 1000"


def scale_doubt(operator: str, operands: list[Node], *changes: str) -> Outcome | None:
    """Flag arithmetic that may lose decimals, and whose types do not allow a rewrite."""
    types = [operand.type for operand in operands]
    known = any(type_.kind in ("NUMERIC", "BIGNUMERIC") for type_ in types)
    if not known and not any(type_.untyped and type_.may("NUMERIC") for type_ in types):
        return None
    is_float = any(type_.kind == "FLOAT64" and not type_.literal for type_ in types)
    if is_float or _fits(operator, operands):
        return None
    condition = "Unless an operand is a float" if known else "If this column is a NUMERIC"
    message = f"{condition}, the result may keep only six of its nine decimals."
    return review(message, *changes, untyped=next((n for n in operands if not n.type.kind), None))


def _at_full_scale(node: Node, operands: list[Node]) -> str | None:
    """Narrow an exact result whose wide type would take decimals from the values beside it."""
    parent = node.parent
    while parent and parent.kind == "parentheses":
        parent = parent.parent
    if parent and (parent.kind in ("+", "-", "*", "/") or parent.call(*CASTS, *ROUNDING)):
        return None
    is_wide = any(each.type.kind == "NUMERIC" and not each.type.size for each in operands)
    return f"cast({node} as {NUMERIC})" if is_wide else None


def _is_numeric(*operands: Node) -> bool:
    types = [operand.type for operand in operands]
    exact = all(type_.only("INT64", "NUMERIC") or type_.literal for type_ in types)
    return exact and any(type_.kind == "NUMERIC" for type_ in types)


def _fits(operator: str, operands: list[Node]) -> bool:
    if operator == "/":
        return False
    places = [decimals(operand) for operand in operands]
    known = [count for count in places if count is not None]
    return len(known) == len(places) and (sum if operator == "*" else max)(known) <= _SURE_SCALE


@rule(
    "numeric-product",
    on="* /",
    why="A product or quotient of decimal(38,9) keeps six decimals there, and NUMERIC keeps nine.",
    advice="Cast the operands to the narrowest decimal types that hold them.",
    source="DECIMAL.md",
    examples=[
        "SELECT a * b AS p, a / b AS q, 2 / b AS r, a * 1.075 / 7 AS s FROM (SELECT "
        "NUMERIC '1234567890123456.123456789' AS a, NUMERIC '-0.000300007' AS b "
        "UNION ALL SELECT NUMERIC '1', NUMERIC '3' UNION ALL SELECT NULL, NUMERIC '1')",
        "SELECT IFNULL(a, NUMERIC '1.5' * 1.1) AS p, IFNULL(a, ROUND(a, 2) * 3) AS q, "
        "IFNULL(a, ROUND(a) + 1) AS r FROM UNNEST([NUMERIC '0.000000001', NULL]) AS a",
    ],
)
def numeric_product(node: Node) -> Answer:
    left, right = node.left, node.right
    text = scaled(node.kind, left, right)
    if text is None and _is_numeric(left, right):
        return _at_full_scale(node, [left, right])
    if text is None:
        return scale_doubt(node.kind, [left, right])
    sizes = map(magnitude, [left, right] if node.kind == "*" else [left])
    if sum(_USUAL_DIGITS if size is None else size for size in sizes) < _SCALED_DIGITS - 1:
        return text
    return review(f"From 1e{_SCALED_DIGITS}, the result is now NULL. NUMERIC reaches 1e29.", text)


@rule(
    "numeric-sum",
    on="+ -",
    why="Each addition of decimal(38,9) gives up a decimal there, unless it has a digit to spare.",
    advice="Cast the operands to the narrowest decimal types that hold them.",
    source="DECIMAL.md",
    examples=[
        "SELECT a + b AS p, a - b + 1 + a AS q FROM (SELECT NUMERIC '0.000000001' AS a, "
        "NUMERIC '1234567890.123456789' AS b UNION ALL SELECT NULL, NUMERIC '1')",
    ],
)
def numeric_sum(node: Node) -> Answer:
    parent = node.parent
    if parent and parent.kind in ("+", "-"):
        return None
    terms = [node]
    while terms[0].kind in ("+", "-"):
        terms[:1] = terms[0].operands
    if any(term.call("INTERVAL") for term in terms) or not node.type.only(*NUMBERS):
        return None
    if not _is_numeric(*terms) or len(terms) > 10:
        return scale_doubt("+", terms)
    if _fits("+", terms):
        return _at_full_scale(node, terms)
    narrow = f"decimal({MOST_DIGITS + 1 - len(terms)},{NUMERIC_SCALE})"
    wide = (term for term in terms if term.type.kind == "NUMERIC")
    return rewrite(*((term, f"cast({term} as {narrow})") for term in wide))


@rule(
    "numeric-literal",
    on="NUMERIC_LITERAL DECIMAL_LITERAL BIGNUMERIC_LITERAL BIGDECIMAL_LITERAL",
    why="The Lakehouse has no NUMERIC literal, and no decimal of more than 38 digits.",
    advice="Keep the value as text, or as a double.",
    source="DECIMAL.md",
    examples=[
        "SELECT NUMERIC '1.000000005' AS a, DECIMAL '-12e3' AS b",
        "SELECT BIGNUMERIC '1.000000000001' AS a",
    ],
)
def numeric_literal(call: Call) -> Answer:
    text = call.args[0]
    if not call.function.startswith("BIG"):
        return f"cast({text} as {NUMERIC})"
    value = literal_value(text)
    if value is not None and value.adjusted() >= MOST_DIGITS - BIGNUMERIC_SCALE:
        return manual("This BIGNUMERIC does not fit in decimal(38,18).")
    cast = f"cast({text} as decimal({MOST_DIGITS},{BIGNUMERIC_SCALE}))"
    places = decimals(text)
    if places is not None and places <= BIGNUMERIC_SCALE:
        return cast
    return review("The Lakehouse has no BIGNUMERIC: only 18 decimals stay.", cast)
