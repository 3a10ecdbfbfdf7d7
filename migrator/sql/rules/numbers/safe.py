"""SAFE_DIVIDE and its kin, which give NULL where the operator would raise."""

from migrator.sql.calls import Call
from migrator.sql.rule import Answer, review, rule
from migrator.sql.rules.numbers.decimals import NUMERIC, scale_doubt, scaled
from migrator.sql.rules.numbers.functions import INFINITY
from migrator.sql.rules.numbers.origins import literal_value

_SOURCE = "sql_functions/scalar_functions/math_functions/operators.md"
_OPERATORS = {"SAFE_ADD": "+", "SAFE_SUBTRACT": "-", "SAFE_MULTIPLY": "*"}


@rule(
    "safe-divide",
    on="SAFE_DIVIDE",
    why="The Lakehouse has no SAFE_DIVIDE. nullif gives NULL for a zero in either arithmetic mode.",
    advice="Cast the operands to the narrowest decimal types that hold them.",
    source=_SOURCE,
    examples=[
        "SELECT SAFE_DIVIDE(n + 1, n) AS a, 1 / SAFE_DIVIDE(n + 1, 2 + 1) AS b, SAFE_DIVIDE(1.0, n)"
        " AS c, SAFE_DIVIDE(NUMERIC '2', n) AS d, SAFE_DIVIDE(n, 3) AS e "
        "FROM UNNEST([0, 3, NULL]) AS n"
    ],
)
def safe_divide(call: Call) -> Answer:
    left, right = call.args
    is_nonzero = right.kind == "number" and literal_value(right)
    divisor = f"{right}" if is_nonzero else f"nullif({right}, 0)"
    plain = f"{left} / {divisor}"
    return scaled("/", left, right, divisor) or scale_doubt("/", call.args, plain) or plain


@rule(
    "safe-arithmetic",
    on=" ".join(_OPERATORS),
    why="An overflow wraps around or gives infinity there, so the result is tested for one.",
    advice="Cast the operands to the narrowest decimal types that hold them.",
    source=_SOURCE,
    examples=[
        "SELECT SAFE_ADD(n, 1) AS a, SAFE_SUBTRACT(-2, n) AS b, SAFE_MULTIPLY(n, n) AS c "
        "FROM UNNEST([9223372036854775807, 3, NULL]) AS n",
        "SELECT SAFE_MULTIPLY(x, 10) AS a, SAFE_ADD(x, x) AS b FROM UNNEST([1e308, 0.5]) AS x",
        "SELECT SAFE_MULTIPLY(x, x) AS a, SAFE_ADD(x, 1) AS b "
        "FROM UNNEST([NUMERIC '1e20', NUMERIC '1.000000007']) AS x",
    ],
)
def safe_arithmetic(call: Call) -> Answer:
    (left, right), operator = call.args, _OPERATORS[call.function]
    plain = f"{left} {operator} {right}"
    if call.type.only("INT64"):
        return f"try_cast(cast({left} as decimal(19,0)) {operator} {right} as bigint)"
    if call.type.only("FLOAT64"):
        return f"if(abs({plain}) = {INFINITY}, null, {plain})"
    if call.type.only("NUMERIC") and operator == "*":
        return scaled("*", left, right) or f"try_cast({plain} as {NUMERIC})"
    if call.type.only("NUMERIC"):
        return f"try_cast({left} as decimal(37,9)) {operator} try_cast({right} as decimal(37,9))"
    message = "If this overflows, the result may be another number and not NULL."
    return review(message, plain, untyped=None if call.type.kind else call)
