"""Counts, sums, averages and statistics."""

from migrator.sql.calls import Call
from migrator.sql.rule import SAME, Answer, manual, review, rewrite, rule
from migrator.sql.rules.queries.collecting import HAVING_MAX, window_of
from migrator.sql.rules.queries.wording import on_orders

_IGNORE_REPEATS = ("MIN", "MAX", "BIT_AND", "BIT_OR")
ESTIMATE = "The Lakehouse estimates in its own way, so the figure may differ a little."


@rule(
    "aggregate-clause",
    on="AVG BIT_AND BIT_OR BIT_XOR COUNT COUNTIF LOGICAL_AND LOGICAL_OR MAX MIN STDDEV STDDEV_POP "
    "STDDEV_SAMP SUM VARIANCE VAR_POP VAR_SAMP",
    why="The Lakehouse documents no DISTINCT in a window, and no HAVING inside an aggregate.",
    advice="Number each value's rows in a subquery, and aggregate only the first of each.",
    source="sql_functions/window_functions/count.md",
    examples=on_orders(
        """SELECT id, COUNT(DISTINCT status) OVER (PARTITION BY buyer) AS a,
  MAX(DISTINCT qty) OVER () AS b
FROM orders"""
    ),
)
def aggregate_clause(call: Call) -> Answer:
    if call.having:
        return HAVING_MAX
    if not call.over or not call.distinct:
        return None
    if call.function == "COUNT":
        return rewrite((call.whole, f"size(collect_set({call.args[0]}){window_of(call)})"))
    if call.function in _IGNORE_REPEATS:
        return f"{call.head}({call.args[0]})"
    return manual(f"The Lakehouse has no {call.function}(DISTINCT ...) over a window.")


def average_of_group(call: Call, tail: str) -> str | None:
    """Spell the AVG of a NUMERIC, or give None for any other. `tail` is its OVER or FILTER."""
    value = call.args[0]
    if value.type.kind != "NUMERIC":
        return None
    widened = f"cast({value} as decimal(38,9))" if value.type.size else value
    return f"round(avg({'distinct ' * call.distinct}{widened}){tail}, 9)"


@rule(
    "numeric-average",
    on="AVG",
    why="BigQuery averages a NUMERIC to nine decimals; the Lakehouse adds four to its scale.",
    advice="Round the average to the decimals that you need.",
    source="sql_functions/aggregate_functions/avg.md",
    examples=on_orders(
        "SELECT AVG(CAST(qty AS NUMERIC)) AS a, AVG(id) AS b FROM orders WHERE id < 5",
        "SELECT AVG(CAST(id * id AS NUMERIC)) OVER (ORDER BY id) AS a FROM orders",
    ),
)
def numeric_average(call: Call) -> Answer:
    if not call.args:
        return SAME
    text = average_of_group(call, window_of(call))
    if text:
        return rewrite((call.whole, text))
    type_, parent = call.args[0].type, call.whole.parent
    if type_.kind == "INTERVAL":
        return manual("The Lakehouse averages no intervals.", "Average their length in seconds.")
    is_doubtful = type_.kind == "BIGNUMERIC" or (type_.untyped and type_.may("NUMERIC"))
    if not is_doubtful or (parent and parent.call("ROUND")):
        return SAME
    message = (
        "If this is a NUMERIC or BIGNUMERIC, its average may have other decimals past the sixth."
    )
    return review(message, untyped=None if type_.kind else call.args[0])


def correlation_of_group(call: Call, tail: str) -> str:
    pair = f"{call.args[0]}, {call.args[1]}"
    constant = f"if(covar_samp({pair}){tail} is null, null, cast('NaN' as double))"
    return f"coalesce(corr({pair}){tail}, {constant})"


@rule(
    "correlation",
    on="CORR",
    why="Where one side is constant, BigQuery's correlation is NaN and the Lakehouse's is NULL.",
    source="sql_functions/aggregate_functions/corr.md",
    examples=on_orders("SELECT buyer, CORR(id, qty) AS a, CORR(id, 1) AS b FROM orders GROUP BY 1"),
)
def correlation(call: Call) -> Answer:
    return rewrite((call.whole, correlation_of_group(call, window_of(call))))


@rule(
    "estimated-count",
    on="APPROX_COUNT_DISTINCT HLL_COUNT.EXTRACT",
    why="Both engines estimate distinct counts with HyperLogLog, but not with the same hash.",
    advice="Use count(distinct ...) where the figure must be reproducible.",
    source="sql_functions/aggregate_functions/approx_count_distinct.md",
    examples=on_orders(
        "SELECT APPROX_COUNT_DISTINCT(status) AS a, HLL_COUNT.EXTRACT(HLL_COUNT.INIT(qty)) AS b "
        "FROM orders"
    ),
)
def estimated_count(call: Call) -> Answer:
    if call.function == "APPROX_COUNT_DISTINCT":
        return review(ESTIMATE)
    sketch = call.args[0].call("HLL_COUNT.INIT")
    return review(ESTIMATE, f"approx_count_distinct({sketch.args[0]})") if sketch else None
