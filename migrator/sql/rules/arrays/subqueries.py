"""ARRAY, EXISTS and scalar subqueries over UNNEST."""

from collections.abc import Callable

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.rule import Answer, review, rewrite, rule
from migrator.sql.rules.arrays.comprehension import Lambdas
from migrator.sql.rules.arrays.row_source import reads_arrays
from migrator.sql.rules.arrays.rows import NoLambdaError, with_blocks
from migrator.sql.rules.arrays.shapes import is_filter, is_scalar_subquery

_WHY = "The Lakehouse documents no subquery over a row's own array, so lambdas do its work."
_SOURCE = "ARRAY.md"
_LISTS = "FROM (SELECT [3, 1, 3, 2] AS a, 2 AS n UNION ALL SELECT [], 1 UNION ALL SELECT NULL, 1)"
_GAPS = (
    "FROM (SELECT ['b', NULL, 'a', 'b'] AS a UNION ALL SELECT [CAST(NULL AS STRING)] "
    "UNION ALL SELECT NULL)"
)
_CARTS = (
    "FROM (SELECT [STRUCT('p' AS sku, 2 AS n, [1, 2] AS ids), ('q', NULL, NULL), ('r', 2, [3]), "
    "('s', 1, [])] AS a UNION ALL SELECT NULL)"
)


def as_lambdas(query: Node, write: Callable[[Lambdas], str]) -> Answer:
    """Answer with what `write` makes of a query, if it reads only arrays and has such a form."""
    if "FROM" not in query.words or not reads_arrays(query):
        return None
    lambdas = Lambdas()
    try:
        text = write(lambdas)
    except NoLambdaError:
        return None
    if not lambdas.doubts:
        return rewrite(text, *lambdas.changes)
    message, untyped = " ".join(lambdas.doubts), lambdas.untyped
    advice = lambdas.advice or (
        "Give the UNNEST an alias and put it before each field, or give the array a `data_type`."
    )
    return review(message, text, *lambdas.changes, advice=advice, untyped=untyped)


@rule(
    "array-of-unnest",
    on="ARRAY",
    why=_WHY,
    source=_SOURCE,
    examples=[
        f"SELECT ARRAY(SELECT x * n FROM UNNEST(a) x WITH OFFSET o WHERE x > 1 ORDER BY o) AS b, "
        f"ARRAY_LENGTH(ARRAY(SELECT DISTINCT x FROM UNNEST(a) x)) AS c {_LISTS}",
        "SELECT ARRAY(SELECT x + offset FROM UNNEST(a) x WITH OFFSET ORDER BY offset) AS b, "
        "ARRAY(SELECT o FROM UNNEST(a) x WITH OFFSET o WHERE x > 1 ORDER BY o DESC) AS c, "
        f"ARRAY(SELECT x FROM UNNEST(a) x ORDER BY x DESC LIMIT 2 OFFSET 1) AS d {_LISTS}",
        f"SELECT ARRAY(SELECT AS STRUCT sku, n + 1 AS m FROM UNNEST(a) ORDER BY n, sku DESC) "
        f"AS b {_CARTS}",
        f"SELECT ARRAY(SELECT AS STRUCT x.* EXCEPT (ids) FROM UNNEST(a) x ORDER BY sku) b {_CARTS}",
        f"SELECT ARRAY(SELECT id + x.n FROM UNNEST(a) x, x.ids id ORDER BY 1) AS b {_CARTS}",
        "SELECT ARRAY(SELECT AS STRUCT x, COUNT(*) AS c FROM UNNEST(a) x GROUP BY x ORDER BY c, x) "
        f"AS b {_LISTS}",
        "SELECT ARRAY(SELECT AS STRUCT x, y FROM UNNEST(a) x WITH OFFSET LEFT JOIN UNNEST([7, n]) "
        f"y WITH OFFSET USING (offset) ORDER BY offset) AS b {_LISTS}",
        "SELECT ARRAY(SELECT x FROM UNNEST(a) x INTERSECT DISTINCT SELECT y FROM UNNEST([n]) y) "
        f"AS b {_LISTS}",
    ],
)
def array_of_unnest(call: Call) -> Answer:
    return as_lambdas(call.args[0], lambda lambdas: lambdas.array(call.args[0]))


@rule(
    "exists-in-unnest",
    on="EXISTS",
    why=_WHY,
    source=_SOURCE,
    examples=[
        f"SELECT EXISTS(SELECT 1 FROM UNNEST(a) x WHERE x = 'z') AS b, "
        f"EXISTS(SELECT * FROM UNNEST(a)) AS c {_GAPS}",
        f"SELECT 1 AS b {_CARTS} WHERE EXISTS(SELECT 1 FROM UNNEST(a) "
        "WHERE EXISTS(SELECT 1 FROM UNNEST(ids) id WHERE id > n))",
    ],
)
def exists_in_unnest(call: Call) -> Answer:
    query = call.args[0]

    def write(lambdas: Lambdas) -> str:
        if query.kind != "select":
            return f"size({lambdas.array(query, structs=True)}) > 0"
        found = lambdas.of(query, total=True)
        limit = found.select.limit
        if found.aggregates or found.select.group or (limit and not limit.integer):
            return f"size({found.array(structs=True)}) > 0"
        if found.where is None:
            return f"size({found.rows(True).text}) > 0"
        rows = found.unfiltered(False)
        if rows.offset:
            return f"size({found.rows(True).text}) > 0"
        text = f"exists({rows.text}, {rows.name} -> {with_blocks(found.where)})"
        return text if is_filter(call) else f"coalesce({text}, false)"

    return as_lambdas(query, write)


@rule(
    "value-from-unnest",
    on="subquery",
    why=_WHY,
    source=_SOURCE,
    examples=[
        "SELECT (SELECT n FROM UNNEST(a) WHERE sku = 'p') AS b, "
        f"(SELECT UPPER(x.sku) FROM UNNEST(a) x WHERE x.n = 1) AS c {_CARTS}",
        "SELECT (SELECT x.sku FROM UNNEST(a) x ORDER BY x.n LIMIT 1) AS b, "
        f"(SELECT MAX_BY(sku, -n) FROM UNNEST(a)) AS c {_CARTS}",
        "SELECT (SELECT COUNT(*) FROM UNNEST(a)) AS b, (SELECT MIN(x) FROM UNNEST(a) x) AS c, "
        f"(SELECT COUNT(DISTINCT x) + COUNTIF(x IS NULL) FROM UNNEST(a) x) AS d {_GAPS}",
        "SELECT (SELECT LOGICAL_AND(x > 'a') FROM UNNEST(a) x) AS b, "
        f"(SELECT x FROM UNNEST(a) x ORDER BY x LIMIT 1) AS c {_GAPS}",
        "SELECT (SELECT STRING_AGG(DISTINCT x, '|' ORDER BY x LIMIT 2) FROM UNNEST(a) x) AS b, "
        f"(SELECT ARRAY_AGG(x IGNORE NULLS ORDER BY x DESC) FROM UNNEST(a) x) AS c {_GAPS}",
        "SELECT (SELECT SUM(x) FROM UNNEST(a) x) AS b, (SELECT AVG(x) FROM UNNEST([n, NULL, 4]) x) "
        f"AS c, (SELECT AVG(x * n) FROM UNNEST(a) x WHERE x > 1) AS d {_LISTS}",
        "SELECT (SELECT x FROM UNNEST(a) x GROUP BY x ORDER BY COUNT(*) DESC LIMIT 1) AS b, "
        f"(SELECT COUNT(*) FROM (SELECT DISTINCT x FROM UNNEST(a) x) WHERE x > 1) AS c {_LISTS}",
    ],
)
def value_from_unnest(node: Node) -> Answer:
    if not is_scalar_subquery(node):
        return None

    def write(lambdas: Lambdas) -> str:
        if node.left.kind == "union":
            return f"{lambdas.array(node)}[0]"
        return lambdas.of(node).scalar()

    return as_lambdas(node, write)
