"""ARRAY(SELECT ... FROM a table)."""

from migrator.sql import uses
from migrator.sql.calls import Call, Key, order_keys
from migrator.sql.nodes import Node
from migrator.sql.rule import Answer, Change, manual, rewrite, rule
from migrator.sql.rules.arrays.joins import FLATTEN_FIRST, NO_LAMBDA, reads_outer_array
from migrator.sql.rules.arrays.literals import field_value, named_struct
from migrator.sql.rules.arrays.membership import without_modifier
from migrator.sql.rules.arrays.rows import NoLambdaError, limited, never_null
from migrator.sql.rules.arrays.select_lists import identifier, list_span, row_struct
from migrator.sql.rules.arrays.shapes import is_constant, is_same
from migrator.sql.rules.arrays.struct_queries import star_prefix, unaliased
from migrator.sql.selects import Select, branches, star_of
from migrator.sql.spans import Gap

_TABLE = "WITH t AS (SELECT 1 AS k, 'b' AS v UNION ALL SELECT 1, 'a' UNION ALL SELECT 2, 'a') "


@rule(
    "array-of-query",
    on="ARRAY",
    why="The Lakehouse has no ARRAY(SELECT ...); a subquery with array_agg gathers the rows.",
    advice="Gather the rows with array_agg in a CTE, and join to it.",
    source="ARRAY.md",
    examples=[
        f"{_TABLE}SELECT ARRAY(SELECT v FROM t WHERE t.k = n ORDER BY v DESC) AS a "
        "FROM UNNEST([1, 2, 3]) AS n",
        f"{_TABLE}SELECT ARRAY(SELECT DISTINCT v AS w FROM t ORDER BY w LIMIT 1) AS a, "
        "ARRAY(SELECT AS STRUCT * FROM t ORDER BY k, v) AS b",
        f"{_TABLE}SELECT ARRAY(SELECT AS STRUCT v, MAX(k) AS m FROM t GROUP BY v ORDER BY 2) AS a",
        "SELECT ARRAY(SELECT 2 AS n UNION ALL SELECT 1 ORDER BY n) AS a, ARRAY(SELECT 1) AS b",
        f"{_TABLE}SELECT ARRAY_LENGTH(ARRAY(SELECT NULLIF(k, 1) FROM t)) AS n",
    ],
)
def array_of_query(call: Call) -> Answer:
    query = call.args[0]
    while query.kind == "subquery":
        query = query.left
    for select in branches(query):
        if isinstance(select, Select) and reads_outer_array(select):
            return manual(NO_LAMBDA, FLATTEN_FIRST)
    try:
        if isinstance(query, Select) and _is_simple(query):
            return _gathered(call, query)
        return _wrapped(call, query)
    except NoLambdaError:
        return manual("This subquery's columns or order cannot be carried into array_agg.")


def _is_simple(select: Select) -> bool:
    """Say whether an aggregate can go around the select list as it stands."""
    if not select.clauses.keys() <= {"SELECT", "FROM", "WHERE", "ORDER", "LIMIT"}:
        return False
    own = (node for node in select.walk() if node.select is select)
    return not any(n.kind == "window" or (isinstance(n, Call) and uses.aggregates(n)) for n in own)


def _collected(call: Call, value: str, order: str, keeps_nulls: bool) -> str:
    """array_agg drops NULLs, which BigQuery keeps, so a struct carries each value through it."""
    if not keeps_nulls:
        return f"array_agg({value}{order})"
    name = call.query.fresh("boxed")
    return f"transform(array_agg(named_struct('v', {value}){order}), {name} -> {name}.v)"


def _may_show_nulls(call: Call, value: Node | None) -> bool:
    """BigQuery refuses to store an array with NULLs, so only a later step can have seen them."""
    if value is None or is_constant(value):
        return False
    holder = (
        call.parent if call.parent is None or call.parent.kind != "alias" else call.parent.parent
    )
    is_result = isinstance(holder, Select) and holder.tree.parent is None and holder.placed
    return not is_result and not (
        holder and holder.call("ARRAY_TO_STRING") and len(holder.operands) == 2
    )


def _gathered(call: Call, select: Select) -> Answer:
    changes: list[Change] = []
    value = None
    if "STRUCT" in select.modifiers:
        text, changes = row_struct(select, str, star_prefix)
    elif star := star_of(select.items[0]):
        names = call.query.scope.of_query(select).names()
        if not names:
            raise NoLambdaError
        text = f"{star_prefix(star)}{identifier(names[0])}"
    else:
        value = field_value(select.items[0])
        text = f"{value}"
    keeps_nulls, clauses = _may_show_nulls(call, value), select.clauses
    if "FROM" not in clauses:
        return rewrite(f"array({text})", *changes)
    order = f" {clauses['ORDER']}" if select.order else ""
    tail = clauses.get("ORDER") or clauses.get("LIMIT")
    tokens = call.query.tokens
    end = tokens.starts[tail.first if tail else select.last + 1]
    rest = _trimmed(Gap(call.query, clauses["FROM"].start, end))
    ctes = (
        Gap(call.query, tokens.ends[call.first + 1], select.start)
        if select.tree.args.get("with_")
        else ""
    )
    # The word SELECT is kept, so that the rules for a SELECT still see this one.
    word = call.query.span(select.first)
    gathered = f"({ctes}{word} {_collected(call, text, order, keeps_nulls)} {rest})"
    array = never_null(gathered)
    array = f"array_distinct({array})" if "DISTINCT" in select.modifiers else array
    return rewrite(limited(array, select.limit), *changes, *unaliased(select))


def _trimmed(gap: Gap) -> Gap:
    """Cut the space from a span's end, unless that ends a comment."""
    text = gap.text.rstrip()
    last_line = text.rpartition("\n")[2]
    return (
        gap
        if "--" in last_line or "#" in last_line
        else Gap(gap.query, gap.start, gap.start + len(text))
    )


def _wrapped(call: Call, query: Node) -> Answer:
    """Gather from the whole query as a derived table."""
    selects = [select for select in branches(query) if isinstance(select, Select)]
    first, fresh = selects[0], call.query.fresh
    if not first.listed or any(map(star_of, first.items)):
        raise NoLambdaError
    changes = [without_modifier(s) for s in selects if {"STRUCT", "VALUE"} & set(s.modifiers)]
    names = [item.name or fresh(f"col{n}") for n, item in enumerate(first.items, 1)]
    changes += [(i, f"{i} as {n}") for i, n in zip(first.items, names, strict=True) if not i.name]
    columns = [identifier(name) for name in names]
    keys: list[str] = []
    extra = []
    for key in order_keys(call.query, query.tree.args.get("order")):
        column = _column_for(key, first, columns)
        if column is None:
            if query is not first or "DISTINCT" in first.modifiers:
                raise NoLambdaError
            column = fresh(f"sort{len(keys) + 1}")
            extra.append(f", {key.value} as {column}")
        direction = " desc" * key.descending
        nulls = f" nulls {'first' if key.nulls_first else 'last'}" * (
            key.nulls_first == key.descending
        )
        keys.append(column + direction + nulls)
    if extra:
        changes.insert(0, (list_span(first), f"{list_span(first)}{''.join(extra)}"))
    is_struct = "STRUCT" in first.modifiers
    value = (
        named_struct((f"'{n}'", c) for n, c in zip(names, columns, strict=True))
        if is_struct
        else columns[0]
    )
    keeps_nulls = not is_struct and _may_show_nulls(call, query)
    order = f" order by {', '.join(keys)}" if keys else ""
    rows = f"({call.inside}) as {fresh('gathered')}"
    gathered = f"(select {_collected(call, value, order, keeps_nulls)} from {rows})"
    return rewrite(never_null(gathered), *changes)


def _column_for(key: Key, select: Select, columns: list[str]) -> str | None:
    value = key.value
    if value.integer is not None:
        return columns[value.integer - 1]
    for item, column in zip(select.items, columns, strict=True):
        if value.words == [item.name.upper()] or is_same(value, item):
            return column
    return None
