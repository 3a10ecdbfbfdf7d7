"""SUM and AVG over an array, which no plain function of the Lakehouse gives."""

from typing import TYPE_CHECKING

from migrator.sql import uses
from migrator.sql.calls import Call
from migrator.sql.rules.arrays.names import OUTER, columns, is_correlated, local_name, resolve
from migrator.sql.rules.arrays.rows import NoLambdaError
from migrator.sql.selects import Select, Source

if TYPE_CHECKING:
    from migrator.sql.rules.arrays.comprehension import Comprehension

MOST_TERMS = 24
# With one of these, a CTE that is read twice may give other rows the second time.
_UNSTEADY = frozenset("OVER LIMIT RAND GENERATE_UUID ANY_VALUE MAX_BY MIN_BY TABLESAMPLE".split())


def total(call: Call, values: str, owner: "Comprehension") -> str:
    select = owner.select
    if (
        not is_correlated(select)
        and "{" not in select.text
        and not any(map(_is_nested, select.outer()))
    ):
        raise NoLambdaError  # The aggregate itself will do.
    listed = owner.first.array.call("ARRAY_LITERAL") if owner.first.array else None
    if listed and len(select.sources) == 1 and not listed.spread and len(listed.args) <= MOST_TERMS:
        return _term_by_term(call, values, len(listed.args), local_name(owner.first, "vals"))
    if table := _table_to_read_again(select):
        return _looked_up(call, values, table)
    owner.lambdas.doubts.append("array_aggregate runs only where cz.sql.codegen.enable is true.")
    owner.lambdas.advice = (
        "Add the pre-hook `set cz.sql.codegen.enable = true`, or sum the rows of a LATERAL VIEW."
    )
    name, sum_ = local_name(owner.first, "val"), local_name(owner.first, "acc")
    # The start has the values' type, and is NULL if there are none.
    start = f"array_max({values}) * 0L"
    text = f"array_aggregate({values}, {start}, ({sum_}, {name}) -> {sum_} + coalesce({name}, 0))"
    return text if call.function == "SUM" else f"{text} / size(array_compact({values}))"


def _is_nested(select: Select) -> bool:
    return bool(select.sources) and all(source.array for source in select.sources)


def _term_by_term(call: Call, values: str, count: int, name: str) -> str:
    terms = " + ".join(f"coalesce({name}[{index}], 0L)" for index in range(max(count, 1)))
    result = terms if call.function == "SUM" else f"({terms}) / size({name})"
    result = f"if(size({name}) > 0, {result}, null)"
    return f"transform(array(array_compact({values})), {name} -> {result})[0]"


def _table_to_read_again(select: Select) -> Source | None:
    """Give the one table from which a subquery takes all its outer values."""
    outer = next(select.outer(), None)
    if outer is None or not outer.placed or select.group or not _takes_subquery(outer, select):
        return None
    tables: set[Source] = set()
    for column in columns(select):
        use = resolve(column)
        if use is None or use.role == OUTER:
            tables.update(source for source in outer.sources if not source.array)
        elif not select.holds(use.source.select):
            tables.add(use.source)
    table = tables.pop() if len(tables) == 1 else None
    if table not in outer.sources or table is None or table.array or table.node.kind == "call":
        return None
    is_derived = table.node.kind == "subquery" or select.query.scope.cte(table.node)
    if is_derived and not _UNSTEADY.isdisjoint(
        select.query.tokens.words[: outer.first] + table.node.words
    ):
        return None
    return None if any(tag.kind == "block" for tag in outer.clauses["FROM"].tags) else table


def _takes_subquery(outer: Select, select: Select) -> bool:
    """Say whether a subquery stands where a correlated one is documented."""
    where = outer.condition("WHERE")
    if where and where.holds(select):
        return True
    calls = (node for node in outer.walk() if isinstance(node, Call) and node.select is outer)
    aggregated = any(uses.aggregates(call) and call.holds(select) for call in calls)
    return outer.clauses["SELECT"].holds(select) and (aggregated or not outer.group)


def _looked_up(call: Call, values: str, table: Source) -> str:
    """Aggregate each distinct array of a table once, and find a row's own by its text."""
    key, position, value, view = map(call.query.fresh, ("val_list", "pos", "val", "vals"))
    text = f"cast(array_sort({values}) as string)"
    rows = (
        f"select distinct {text} as {key}, {position}, {value} from {table.span} "
        f"lateral view posexplode(array_sort({values})) {view} as {position}, {value}"
    )
    where = table.select.condition("WHERE")
    if where and len(table.select.sources) == 1 and not where.tags:
        rows += f" where {where}" * {"SELECT", *_UNSTEADY}.isdisjoint(where.words)
    return f"(select {call.function.lower()}({value}) from ({rows}) as {view} where {key} = {text})"
