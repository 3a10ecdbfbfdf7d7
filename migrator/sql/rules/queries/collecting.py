"""Aggregates that gather a group's values into an array or a string."""

import re
from collections.abc import Iterator

from sqlglot import exp

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.query import Query
from migrator.sql.rule import SAME, Answer, manual, renamed, rewrite, rule
from migrator.sql.rules.arrays.literals import named_struct
from migrator.sql.rules.arrays.rows import limited, sort_key, sorted_values
from migrator.sql.rules.queries.wording import enclosed, on_orders, quoted, selects_in
from migrator.sql.selects import Select
from migrator.sql.spans import Span

_TABLE_HOLDERS = (exp.CTE, exp.From, exp.Join)

HAVING_MAX = manual(
    "The Lakehouse has no HAVING MAX or HAVING MIN inside this aggregate.",
    "Keep the top rows first, with rank() in a subquery, and aggregate those.",
)
UNKNOWN_ROW = manual(
    "This aggregates whole rows, and the table's columns are not known.",
    "List the columns in a STRUCT, or convert again with --catalog.",
)


def window_of(call: Call) -> str:
    return f" {call.over}" if call.over else ""


def ignores_nulls(call: Call) -> bool:
    return call.nulls is not None and call.nulls.words[0] == "IGNORE"


def order_by(call: Call) -> str:
    """Give a call's ORDER BY clause after a space, or nothing."""
    if not call.order:
        return ""
    query, last = call.query, call.last - (3 if call.limit else 1)
    return f" {Span(query, query.tokens.back(('ORDER',), last + 1), last)}"


def is_row(value: Node) -> bool:
    """Say whether a value is a table's alias, which stands for its whole row."""
    select = value.select
    if value.kind != "column" or value.first != value.last or select is None:
        return False
    name = value.name.lower()
    if not any(source.name == name and not source.array for source in select.sources):
        return False
    return (
        (found := value.query.scope.reference(value)) is None
        or not found.column.sure
        or found.whole
    )


def gathered(value: Node) -> str | None:
    """Spell an aggregate's argument. None for a whole row whose columns are not known."""
    if not is_row(value):
        return str(value)
    assert value.select
    source = next(s for s in value.select.sources if s.name == value.name.lower())
    names = value.query.scope.of_source(source).names()
    fields = [(f"'{name}'", f"{value.text}.{quoted(name)}") for name in names or ()]
    return named_struct(fields) if names and all(names) else None


def _never_null(value: Node) -> bool:
    value = value.bare
    is_literal = value.kind in ("string", "number", "boolean", "tuple")
    return is_literal or bool(value.call("STRUCT")) or is_row(value)


def _array(call: Call, value: str, tail: str, keep_nulls: bool) -> str:
    order = "" if call.distinct else order_by(call)
    if keep_nulls:
        values = f"flatten(array_agg(array({value}){order}){tail})"
        values = f"array_distinct({values})" if call.distinct else values
    elif call.distinct:
        values = f"collect_set({value}){tail}" if tail else f"array_agg(distinct {value})"
    else:
        values = f"array_agg({value}{order}){tail}"
    if call.distinct and call.order:  # BigQuery's one key is then the value itself.
        values = sorted_values(values, sort_key(call.order[0], value, keep_nulls))
    return limited(values, call.limit)


def _readers(value: Node, followed: frozenset[str] = frozenset()) -> Iterator[Node | None]:
    """Give what reads an array, through any select lists. None stands for a reader out of sight.

    BigQuery stores a NULL array as an empty one and refuses to store a NULL element, so an array
    that only reaches a table needs neither.
    """
    parent, query = value.parent, value.query
    while parent and parent.kind in ("parentheses", "alias"):
        value, parent = parent, parent.parent
    if not isinstance(parent, Select) or value not in parent.items:
        yield parent
        return
    whole, name = enclosed(parent), value.name.upper()
    is_value = whole.parent is not None and not isinstance(whole.tree.parent, _TABLE_HOLDERS)
    if not parent.placed or not query.utc or is_value or _is_named_outside(query, name):
        yield None
    if name and name not in followed:
        for use in query.columns(name):
            if use.select is not parent or not parent.clauses["SELECT"].holds(use):
                yield from _readers(use, followed | {name})
    if not followed and _reads_rows(query):
        yield None


def _is_named_outside(query: Query, name: str) -> bool:
    """Say whether the text around a macro or `set` block may read one of its columns."""
    region = query.variant.region
    around = f"{query.source[: region.start]} {query.source[region.end :]}"
    return name in re.findall(r"\w+", around.upper())


def _reads_rows(query: Query) -> bool:
    names = {source.name.upper() for select in selects_in(query) for source in select.sources}
    return any(is_row(use) for name in names - {""} for use in query.columns(name))


def _null_shows(value: Node) -> bool:
    """Say whether a NULL array would act differently here from an empty one."""
    return not all(r and (r.kind == "subscript" or r.call("UNNEST")) for r in _readers(value))


def _element_shows(value: Node) -> bool:
    """Say whether a NULL element would make a difference here."""
    joins = (r and r.call("ARRAY_TO_STRING") for r in _readers(value))
    return not all(isinstance(join, Call) and len(join.args) == 2 for join in joins)


def _or_null(call: Call, values: str, counted: str, tail: str) -> str:
    """Give NULL, as BigQuery does, where nothing is gathered."""
    select, over = call.select, call.over
    if over:
        has_rows = not {"ROWS", "RANGE"} & set(over.words) and over.words[-1] == ")"
    else:
        has_rows = bool(select and select.group) and not tail
    if (has_rows and counted == "*") or not (_null_shows(call.whole) or (tail and not over)):
        return values
    return f"if(count({counted}){tail} > 0, {values}, null)"


def array_of_group(call: Call, tail: str) -> str | None:
    """Spell ARRAY_AGG or ARRAY_CONCAT_AGG. `tail` is its OVER or FILTER clause."""
    operand = call.args[0]
    value = gathered(operand)
    if value is None or call.having:
        return None
    if call.function == "ARRAY_CONCAT_AGG":
        return _or_null(call, f"flatten({_array(call, value, tail, False)})", value, tail)
    whole = _never_null(operand)
    counted = value if ignores_nulls(call) and not whole else "*"
    # A NULL that LIMIT cuts off, or that a PIVOT's column holds, may never be stored.
    is_cut = bool(call.limit or (tail and not call.over))
    keeps_nulls = counted == "*" and not whole and (is_cut or _element_shows(call.whole))
    return _or_null(call, _array(call, value, tail, keeps_nulls), counted, tail)


@rule(
    "array-agg",
    on="ARRAY_AGG ARRAY_CONCAT_AGG",
    why="The Lakehouse's array_agg drops NULLs, gives an empty array for no rows, and takes no "
    "LIMIT, nor ORDER BY beside DISTINCT.",
    source="sql_functions/aggregate_functions/array_agg.md",
    examples=on_orders(
        """SELECT buyer, ARRAY_TO_STRING(ARRAY_AGG(status ORDER BY id DESC), ',', '-') AS a,
  ARRAY_AGG(qty IGNORE NULLS ORDER BY ABS(id) LIMIT 1) AS b,
  ARRAY_AGG(STRUCT(id, qty) ORDER BY qty DESC, id LIMIT 2) AS c,
  ARRAY_AGG(o ORDER BY id) AS d, ARRAY_AGG(qty IGNORE NULLS) IS NULL AS e
FROM orders AS o GROUP BY buyer""",
        """SELECT ARRAY_AGG(DISTINCT status ORDER BY status)[OFFSET(1)] AS a,
  ARRAY_AGG(DISTINCT status ORDER BY status DESC)[OFFSET(1)] AS b,
  ARRAY_AGG(DISTINCT qty ORDER BY qty NULLS LAST)[OFFSET(1)] AS c,
  ARRAY_AGG(DISTINCT qty ORDER BY qty DESC NULLS FIRST)[OFFSET(1)] AS d,
  ARRAY_AGG(DISTINCT qty IGNORE NULLS ORDER BY qty DESC LIMIT 2) AS e
FROM orders""",
        "SELECT n FROM (SELECT 1 AS n, ARRAY_AGG(qty) AS a FROM orders HAVING ARRAY_LENGTH(a) = 6)",
        "SELECT a IS NULL AS none FROM (SELECT ARRAY_AGG(id) AS a FROM orders WHERE id > 9)",
        "SELECT ARRAY_LENGTH(ARRAY_AGG(qty) OVER (ORDER BY id ROWS 1 PRECEDING)) AS a FROM orders",
        "SELECT ARRAY_CONCAT_AGG(IF(id = 1, NULL, [id, 0]) ORDER BY id LIMIT 2) AS a FROM orders",
    ),
)
def array_agg(call: Call) -> Answer:
    text = array_of_group(call, window_of(call))
    if text is None:
        return HAVING_MAX if call.having else UNKNOWN_ROW
    written = f"{'distinct ' * call.distinct}{call.args[0]}{order_by(call)}"
    if text == f"array_agg({written}){window_of(call)}" and not call.nulls:
        return SAME
    return rewrite((call.whole, text))


def string_of_group(call: Call, tail: str) -> str | None:
    """Spell STRING_AGG. `tail` is its OVER or FILTER clause."""
    value, *rest = call.args
    if call.having or any(arg.kind == "bytes" for arg in rest):
        return None
    is_literal = all(arg.kind in ("string", "tag") for arg in rest)
    if call.limit or not is_literal or (call.distinct and call.over):
        values = _array(call, str(value), tail, keep_nulls=False)
        joined = f"array_join({values}, {rest[0] if rest else repr(',')})"
        return f"if(count({value}){tail} > 0, {joined}, null)"
    separator = f" separator {rest[0]}" if rest else ""
    return f"group_concat({'distinct ' * call.distinct}{value}{order_by(call)}{separator}){tail}"


@rule(
    "string-agg",
    on="STRING_AGG",
    why="The Lakehouse calls it group_concat, which takes its separator last and has no LIMIT.",
    advice="Aggregate the hex text of the bytes, and apply unhex to the result.",
    source="sql_functions/aggregate_functions/group_concat.md",
    examples=on_orders(
        """SELECT buyer, STRING_AGG(status ORDER BY id) AS a,
  STRING_AGG(DISTINCT status, ' | ' ORDER BY status DESC) AS b,
  STRING_AGG(status, '' ORDER BY id DESC LIMIT 1) AS c,
  STRING_AGG(DISTINCT status ORDER BY status LIMIT 2) AS d
FROM orders GROUP BY buyer""",
        "SELECT id, STRING_AGG(status, '>') OVER (ORDER BY id) AS path FROM orders",
    ),
)
def string_agg(call: Call) -> Answer:
    if len(call.args) == 1 and not (call.limit or call.having or (call.distinct and call.over)):
        return rewrite(renamed(call, "group_concat"))
    text = string_of_group(call, window_of(call))
    if text is None:
        return HAVING_MAX if call.having else manual("The Lakehouse joins only text, not bytes.")
    return rewrite((call.whole, text))
