"""One value out of a group: its first, its top, or a quantile."""

from fractions import Fraction

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.rule import SAME, Answer, manual, renamed, review, rewrite, rule
from migrator.sql.rules.queries.collecting import (
    UNKNOWN_ROW,
    gathered,
    ignores_nulls,
    is_row,
    order_by,
    window_of,
)
from migrator.sql.rules.queries.wording import on_orders

_EXACT = "BigQuery estimates quantiles and this is exact, so large groups may differ a little."
_KEEPS_NULLS = manual(
    "The Lakehouse's percentiles always leave NULLs out.",
    "Replace NULLs by a value below all others, and turn that back into NULL afterwards.",
)


def _position(subscript: Node) -> int | None:
    """Give a literal subscript, counted from 0."""
    index = subscript.right
    call = index.call("OFFSET", "SAFE_OFFSET", "ORDINAL", "SAFE_ORDINAL")
    number = (call.args[0] if call else index).integer
    return None if number is None else number - bool(call and "ORDINAL" in call.function)


def first_of(subscript: Node) -> Call | None:
    call = subscript.left.call("ARRAY_AGG")
    if not call or call.having or _position(subscript) != 0:
        return None
    return None if call.limit and call.limit.integer == 0 else call


def _quantile_of(subscript: Node) -> tuple[Call, Fraction] | None:
    call = subscript.left.call("APPROX_QUANTILES")
    if not call or call.having or (call.nulls and not ignores_nulls(call)):
        return None
    position, parts = _position(subscript), call.args[1].integer
    if position is None or not parts or not 0 <= position <= parts:
        return None
    return call, Fraction(position, parts)


@rule(
    "first-of-group",
    on="subscript",
    needs="ARRAY_AGG",
    why="The first element of an ARRAY_AGG is the group's first_value, which builds no array.",
    source="sql_functions/aggregate_functions/first_value.md",
    examples=on_orders(
        """SELECT buyer, ARRAY_AGG(qty ORDER BY id DESC LIMIT 1)[OFFSET(0)] AS a,
  ARRAY_AGG(qty IGNORE NULLS ORDER BY id DESC LIMIT 1)[SAFE_ORDINAL(1)] AS b,
  ARRAY_AGG(o ORDER BY qty, id LIMIT 1)[0] AS c,
  ARRAY_AGG(STRUCT(id, status) ORDER BY id)[OFFSET(0)].status AS d
FROM orders AS o GROUP BY buyer"""
    ),
)
def first_of_group(subscript: Node) -> Answer:
    call = first_of(subscript)
    value = call and gathered(call.args[0])
    if not call or not value:
        return None
    order = order_by(call).lstrip()
    text = f"first_value({value}{', true' * ignores_nulls(call)})"
    text += f" within group ({order})" if order else ""
    parent = subscript.parent
    return f"({text})" if order and parent and parent.kind in ("field", "subscript") else text


def any_of_group(call: Call, tail: str) -> str | None:
    """Spell ANY_VALUE. `tail` is its OVER or FILTER clause."""
    value = gathered(call.args[0])
    if value and call.having:
        return f"{call.having[0].lower()}_by({value}, {call.having[1]}){tail}"
    return value and f"first_value({value}, true){tail}"


@rule(
    "any-value",
    on="ANY_VALUE MAX_BY MIN_BY",
    why="The Lakehouse's any_value may give NULL for a group that has values, and it spells "
    "HAVING MAX as max_by.",
    source="sql_functions/aggregate_functions/any_value.md",
    examples=on_orders(
        """SELECT buyer, ANY_VALUE(LOWER(buyer)) AS a, ANY_VALUE(id HAVING MAX qty) AS b,
  ANY_VALUE(status HAVING MIN qty) AS c, MAX_BY(o, id) AS d
FROM orders AS o GROUP BY buyer"""
    ),
)
def any_value(call: Call) -> Answer:
    value = call.args[0]
    if call.function == "ANY_VALUE":
        return any_of_group(call, "") or UNKNOWN_ROW
    if not is_row(value):
        return SAME
    row = gathered(value)
    return rewrite((value, row)) if row else UNKNOWN_ROW


def _ranked(call: Call, fraction: Fraction, above: bool = False) -> str:
    """Spell the lowest value whose share of the group reaches a fraction, or goes `above` it."""
    value, tail = call.args[0], window_of(call)
    if fraction in (0, 1):
        return f"{'max' if fraction else 'min'}({value}){tail}"
    distinct = "distinct " * call.distinct
    index = f"count({distinct}{value}){tail}"
    index += f" * {fraction.numerator}" if fraction.numerator > 1 else ""
    index = index if above else f"({index} - 1)"
    return f"sort_array(collect_list({distinct}{value}){tail})[{index} div {fraction.denominator}]"


@rule(
    "approximate-quantiles",
    on="subscript APPROX_QUANTILES",
    needs="APPROX_QUANTILES",
    why="The Lakehouse's approximate percentiles interpolate, where BigQuery gives a value of "
    "the group.",
    advice="If an interpolated double will do, approx_percentile needs less memory.",
    source="sql_functions/aggregate_functions/approx_percentile.md",
    examples=on_orders(
        "SELECT APPROX_QUANTILES(qty, 100)[OFFSET(50)] AS a, APPROX_QUANTILES(qty, 2) AS b "
        "FROM orders"
    ),
)
def approximate_quantiles(node: Node) -> Answer:
    if not isinstance(node, Call):
        found = _quantile_of(node)
        return found and review(_EXACT, _ranked(*found))
    if node.having or (node.nulls and not ignores_nulls(node)):
        return _KEEPS_NULLS
    value, parts = node.args
    values, step = node.query.fresh("a"), node.query.fresh("i")
    element = f"{values}[greatest(size({values}) * {step} - 1, 0) div {parts}]"
    quantiles = f"transform(sequence(0, {parts}), {step} -> {element})"
    group = f"sort_array(collect_list({'distinct ' * node.distinct}{value}))"
    text = f"transform(array({group}), {values} -> if(size({values}) > 0, {quantiles}, null))[0]"
    return review(_EXACT, text)


@rule(
    "percentile",
    on="PERCENTILE_CONT PERCENTILE_DISC",
    why="The Lakehouse has one exact percentile function, which interpolates and gives a double.",
    source="sql_functions/aggregate_functions/percentile.md",
    examples=[
        *on_orders(
            """SELECT id, PERCENTILE_CONT(qty, 0.25) OVER (PARTITION BY buyer) AS a,
  PERCENTILE_CONT(CAST(qty AS NUMERIC) / 100, 0.5 IGNORE NULLS) OVER () AS b,
  PERCENTILE_DISC(status, 0.5) OVER (PARTITION BY buyer) AS c,
  PERCENTILE_DISC(qty, 0) OVER () AS d, PERCENTILE_DISC(qty, 1) OVER () AS e
FROM orders"""
        ),
        """SELECT PERCENTILE_DISC(n, 0.1) OVER () AS a, PERCENTILE_DISC(n, 0.3) OVER () AS b,
  PERCENTILE_DISC(n, 0.9) OVER () AS c
FROM UNNEST(GENERATE_ARRAY(1, 10)) AS n""",
    ],
)
def percentile(call: Call) -> Answer:
    if call.nulls and not ignores_nulls(call):
        return _KEEPS_NULLS
    if len(call.args) != 2:
        return None
    (value, share), tail = call.args, window_of(call)
    if call.function == "PERCENTILE_CONT":
        text = f"percentile({value}, {share}){tail}"
        if value.type.kind in ("NUMERIC", "BIGNUMERIC"):
            return rewrite((call.whole, f"cast(round({text}, 9) as decimal(38,9))"))
        return rewrite((call.whole, text) if call.nulls else renamed(call, "percentile"))
    if share.kind == "number":
        # BigQuery ranks by the double's exact value, and 0.9 lies just above nine tenths.
        written = Fraction(share.text)
        return rewrite((call.whole, _ranked(call, written, Fraction(float(written)) > written)))
    index = f"cast(greatest(ceil(count({value}){tail} * {share}), 1) as int)"
    return rewrite(
        (call.whole, f"try_element_at(sort_array(collect_list({value}){tail}), {index})")
    )
