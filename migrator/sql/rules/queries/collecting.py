"""Aggregates that gather a group's values into an array or a string."""

from migrator.sql.nodes import Call, Node
from migrator.sql.rule import SAME, Answer, manual, renamed, rewrite, rule
from migrator.sql.rules.queries.wording import on_orders, quoted
from migrator.sql.selects import Select
from migrator.sql.spans import Span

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
    return f" {Span(query, query.tokens.back(('ORDER',), last), last)}"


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
    fields = ", ".join(f"'{name}', {value.text}.{quoted(name)}" for name in names or ())
    return f"named_struct({fields})" if names and all(names) else None


def _never_null(value: Node) -> bool:
    value = value.bare
    is_literal = value.kind in ("string", "number", "boolean", "tuple")
    return is_literal or bool(value.call("STRUCT")) or is_row(value)


def _sorted(values: str, call: Call, has_nulls: bool) -> str:
    """Sort distinct values. BigQuery's one key is then the value itself."""
    if not call.order:
        return values
    key = call.order[0]
    if not has_nulls or key.nulls_first != key.descending:
        return f"array_sort_reverse({values})" if key.descending else f"sort_array({values})"
    return f"reverse(array_sort({values}))" if key.descending else f"array_sort({values})"


def _limited(values: str, call: Call) -> str:
    return f"slice({values}, 1, {call.limit})" if call.limit else values


def _array(call: Call, value: str, tail: str, keep_nulls: bool) -> str:
    order = "" if call.distinct else order_by(call)
    if keep_nulls:
        values = f"flatten(array_agg(array({value}){order}){tail})"
        values = f"array_distinct({values})" if call.distinct else values
    elif call.distinct:
        values = f"collect_set({value}){tail}" if tail else f"array_agg(distinct {value})"
    else:
        values = f"array_agg({value}{order}){tail}"
    return _limited(_sorted(values, call, keep_nulls) if call.distinct else values, call)


def _null_shows(value: Node) -> bool:
    """Say whether a NULL array would act differently here from an empty one.

    BigQuery stores a NULL array as an empty one, so what only reaches a table needs no NULL.
    """
    parent = value.parent
    while parent and parent.kind == "parentheses":
        value, parent = parent, parent.parent
    if parent is None or parent.kind == "subscript" or parent.call("UNNEST"):
        return False
    select = parent.parent if parent.kind == "alias" else parent
    if not isinstance(select, Select):
        return True
    holder = select.parent
    is_value = holder and holder.kind == "subquery" and holder.tree.arg_key != "this"
    if not select.placed or not value.query.utc or is_value:
        return True
    name = (parent if parent.kind == "alias" else value).name.upper()
    later = (use for use in value.query.columns(name) if use.first > select.last) if name else ()
    return any(map(_null_shows, later))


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
    return _or_null(call, _array(call, value, tail, counted == "*" and not whole), counted, tail)


@rule(
    "array-agg",
    on="ARRAY_AGG ARRAY_CONCAT_AGG",
    why="The Lakehouse's array_agg drops NULLs, gives an empty array for no rows, and takes no "
    "LIMIT, nor ORDER BY beside DISTINCT.",
    source="sql_functions/aggregate_functions/array_agg.md",
    examples=on_orders(
        """SELECT buyer, ARRAY_AGG(status ORDER BY id DESC) AS a,
  ARRAY_AGG(qty IGNORE NULLS ORDER BY id LIMIT 1) AS b,
  ARRAY_AGG(STRUCT(id, qty) ORDER BY qty DESC, id LIMIT 2) AS c,
  ARRAY_AGG(o ORDER BY id) AS d, ARRAY_AGG(qty IGNORE NULLS) IS NULL AS e
FROM orders AS o GROUP BY buyer""",
        """SELECT ARRAY_AGG(DISTINCT status ORDER BY status) AS a,
  ARRAY_AGG(DISTINCT status ORDER BY status DESC) AS b,
  ARRAY_AGG(DISTINCT status ORDER BY status NULLS LAST) AS c,
  ARRAY_AGG(DISTINCT status ORDER BY status DESC NULLS FIRST) AS d,
  ARRAY_AGG(DISTINCT qty IGNORE NULLS ORDER BY qty DESC LIMIT 2) AS e
FROM orders""",
        "SELECT a IS NULL AS none FROM (SELECT ARRAY_AGG(id) AS a FROM orders WHERE id > 9)",
        "SELECT id, ARRAY_AGG(qty) OVER (ORDER BY id ROWS 1 PRECEDING) AS a FROM orders",
        "SELECT ARRAY_CONCAT_AGG(IF(id = 1, NULL, [id, qty]) ORDER BY id LIMIT 2) AS a FROM orders",
    ),
)
def array_agg(call: Call) -> Answer:
    text = array_of_group(call, window_of(call))
    if text is None:
        return HAVING_MAX if call.having else UNKNOWN_ROW
    if text == f"array_agg({call.args[0]}{order_by(call)}){window_of(call)}" and not call.nulls:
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
