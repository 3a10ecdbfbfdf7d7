"""Math functions whose result has another type or other edge values on the Lakehouse."""

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.rule import SAME, Answer, Change, manual, renamed, review, rewrite, rule
from migrator.sql.rules.numbers.decimals import NUMERIC
from migrator.sql.rules.numbers.ties import MOST_EXACT_DECIMALS, rounded_exactly, shows_false_tie
from migrator.sql.type_names import write_type

_PAGES = "sql_functions/scalar_functions/math_functions"
_MODES = {"ROUND_HALF_AWAY_FROM_ZERO": "round", "ROUND_HALF_EVEN": "bround"}
_NAMES = {"TRUNC": "truncate_presto", "CEILING": "ceil"}
_RECIPROCALS = {"SEC": "cos", "SECH": "cosh", "CSCH": "sinh", "COTH": "tanh"}
_UNBOUNDED = "ACOS ACOSH ASIN ATANH COSH COT CSC EXP POW POWER SINH SQRT".split()
INFINITY = "double('Infinity')"


@rule(
    "rounding",
    on="ROUND TRUNC CEIL CEILING FLOOR",
    why="BigQuery rounds an integer to a float. Rounding half to even is bround there, and TRUNC "
    "of a number is truncate_presto.",
    advice="Write the rounding mode as a literal.",
    source=f"{_PAGES}/round.md",
    examples=[
        "SELECT ROUND(x) AS a, ROUND(x, 1) AS b, TRUNC(x) AS c, TRUNC(x, 1) AS d, CEILING(x) AS e,"
        " FLOOR(x) AS f, TRUNC(x, -1) AS g FROM UNNEST([2.5, -12.75, NULL]) AS x",
        "SELECT ROUND(n, -1) AS a, TRUNC(n) AS b, CEIL(n) AS c, FLOOR(n) AS d, ROUND(1234.567, n) "
        "AS e, TRUNC(1234.567, n) AS f FROM UNNEST([-15, 2, -1, NULL]) AS n",
        "SELECT ROUND(x, 0, 'ROUND_HALF_EVEN') AS a, ROUND(x, 0, 'ROUND_HALF_AWAY_FROM_ZERO') AS b,"
        " TRUNC(x) AS c, CEIL(x) AS d FROM UNNEST([NUMERIC '2.5', NUMERIC '-3.5']) AS x",
        "SELECT ROUND(x, 2) AS a, ROUND(ROUND(x + 0.0001, 3), 2) AS b, "
        "ROUND(255 * 1.005, 2) AS c FROM UNNEST([2.675, -1.005, 8.345, 0.125, NULL]) AS x",
    ],
)
def rounding(call: Call) -> Answer:
    if not call.args:
        return None
    value, *rest = call.args
    rest += call.named.values()
    own = call.function.lower()
    name = (
        _MODES.get((rest[1].string or "").upper()) if rest[1:] else _NAMES.get(call.function, own)
    )
    if name is None:
        return manual("The rounding mode is not a literal.")
    number = f"double({value})" if value.type.kind == "INT64" else f"{value}"
    digits = [f"{rest[0]}"] if rest else ["0"] * (call.function == "TRUNC")
    if rest and rest[0].integer is None and not rest[0].tags:
        return _by_power(call, name, rest[0])
    if len(digits) != len(rest):
        return f"{name}({number}, {digits[0]})"
    places = rest[0].integer if rest else None
    if name == "round" and places and (answer := _round_to(places, value)):
        return answer
    changes: list[Change] = [] if name == own else [renamed(call, name)]
    changes += [(value, number)] * (value.type.kind == "INT64")
    return rewrite(*changes) if changes else SAME


def _round_to(places: int, value: Node) -> Answer:
    """Answer where the query shows that the Lakehouse's own round will not do."""
    if places < 0 and value.type.kind is None and value.type.may("INT64"):
        return review("If this is an INT64, so is the result now. It was a FLOAT64.", untyped=value)
    is_float = value.type.kind == "FLOAT64"
    if is_float and 0 < places <= MOST_EXACT_DECIMALS and shows_false_tie(value, places):
        return rounded_exactly(value, places, "round")
    return None


def _by_power(call: Call, name: str, digits: Node) -> Answer:
    """Round to a number of digits that changes from row to row, which no page there shows."""
    value, power = call.args[0], f"pow(10, {digits})"
    text = f"{name}({value} * {power}, 0) / {power}"
    if value.type.only("INT64", "FLOAT64"):
        return text
    message = "A NUMERIC is rounded as a double here, since the number of digits varies."
    return review(message, text, untyped=None if value.type.kind else value)


@rule(
    "sign-type",
    on="SIGN",
    why="sign always gives a double there, and its argument's type on BigQuery.",
    source=f"{_PAGES}/sign.md",
    examples=["SELECT SIGN(-3) AS a, SIGN(0) AS b, SIGN(2.5) AS c, SIGN(NUMERIC '-0.1') AS d"],
)
def sign_type(call: Call) -> Answer:
    value = call.args[0]
    if value.type.only("FLOAT64"):
        return SAME
    if value.type.kind:
        return f"cast(sign({value}) as {write_type(value.type)})"
    return review("The result is a double, even if this is an INT64 or a NUMERIC.", untyped=value)


@rule(
    "integer-division",
    on="DIV",
    why="DIV is an operator there, and takes only integers.",
    source=f"{_PAGES}/div.md",
    examples=[
        "SELECT DIV(7, 2) AS a, DIV(-7, 2) AS b, 10 * DIV(3 + 4, 1 + 1) AS c, SAFE.DIV(1, 0) AS d,"
        " DIV(NUMERIC '-7.5', NUMERIC '0.4') AS e"
    ],
)
def integer_division(call: Call) -> Answer:
    dividend, divisor = call.args
    if call.type.may("INT64") or not call.type.kinds:
        return f"{dividend} div {divisor}"
    return f"cast(({dividend} - mod({dividend}, {divisor})) / {divisor} as {NUMERIC})"


@rule(
    "safe-remainder",
    on="MOD",
    why="The Lakehouse does not say what mod gives for a zero divisor.",
    source=f"{_PAGES}/mod.md",
    examples=["SELECT MOD(-7, 2) AS a, MOD(NUMERIC '7.5', -2) AS b, SAFE.MOD(1, 0) AS c"],
)
def safe_remainder(call: Call) -> Answer:
    return f"mod({call.args[0]}, nullif({call.args[1]}, 0))" if call.safe else SAME


@rule(
    "real-function",
    on=" ".join([*_UNBOUNDED, *_RECIPROCALS, "LN", "LOG", "LOG10"]),
    why="log takes its base first there, and some reciprocals have no function. Out of range, "
    "these give NaN or infinity where SAFE. gives NULL. All compute in doubles.",
    advice="Check that 15 significant digits are enough.",
    source=f"{_PAGES}/log.md",
    examples=[
        "SELECT LOG(x) AS a, LOG(x, 2) AS b, LOG10(x) AS c, LN(x) AS d, POW(x, 2) AS e, SEC(x) "
        "AS f, SECH(x) AS g, CSCH(x) AS h, COTH(x) AS i, COT(x) AS j, CSC(x) AS k, EXP(x) AS l "
        "FROM UNNEST([8, 0.5, NULL]) AS x",
        "SELECT SAFE.SQRT(x) AS a, SAFE.LN(x) AS b, SAFE.LOG(8, x) AS c, SAFE.POW(x, -0.5) AS d, "
        "SAFE.ACOS(x) AS e, SAFE.EXP(x) AS f, SAFE.ATANH(x) AS g, SAFE.COT(x) AS h "
        "FROM UNNEST([-4, 0, 1, 1000, NULL]) AS x",
        "SELECT SQRT(NUMERIC '2') AS a, POW(NUMERIC '1.05', 10) AS b",
    ],
)
def real_function(call: Call) -> Answer:
    if not call.args:
        return None
    plain = f"{call.function.lower()}({', '.join(map(str, call.args))})"
    text = _real(call) or plain
    if call.safe and call.function == "SQRT":
        text = f"sqrt(if({call.args[0]} < 0, null, {call.args[0]}))"
    elif call.safe and call.function in _UNBOUNDED:
        text = f"if(isnan({text}) or abs({text}) = {INFINITY}, null, {text})"
    if call.type.kind not in ("NUMERIC", "BIGNUMERIC"):
        return SAME if text == plain else text
    text = f"cast(string({text}) as {write_type(call.type)})"
    return review("This NUMERIC is now computed as a double, to about 15 digits.", text)


def _real(call: Call) -> str | None:
    value = call.args[0]
    if call.function in _RECIPROCALS:
        return f"1 / {_RECIPROCALS[call.function]}({value})"
    if call.function != "LOG":
        return None
    if not call.args[1:]:
        return f"ln({value})"
    return f"ln({value}) / ln({call.args[1]})" if call.safe else f"log({call.args[1]}, {value})"
