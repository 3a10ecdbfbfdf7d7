"""Comma joins, and subqueries in join conditions."""

from collections.abc import Iterator

from migrator.sql.nodes import Node
from migrator.sql.rule import Outcome, manual, rewrite, rule
from migrator.sql.rules.arrays.row_source import reads_arrays
from migrator.sql.rules.queries.aliases import outer_columns
from migrator.sql.rules.queries.wording import (
    between,
    columns_in,
    conjuncts,
    in_block,
    on_orders,
    own_nodes,
    quoted,
    space_before,
)
from migrator.sql.selects import Select, Source, branches
from migrator.sql.spans import Gap


@rule(
    "comma-before-join",
    on="select",
    needs="JOIN",
    why="BigQuery joins from left to right, commas included. In standard SQL a comma binds last, "
    "and hides the tables before it from a later JOIN.",
    source="JOIN.md",
    examples=on_orders(
        "SELECT a.id, c.qty FROM orders AS a, (SELECT 1 AS n) AS b "
        "LEFT JOIN orders AS c ON c.id = a.id + b.n"
    ),
)
def comma_before_join(select: Select) -> Iterator[Outcome]:
    if len(select.tree.args.get("joins") or ()) < 2:
        return
    sources = select.sources
    for index, source in enumerate(sources):
        comma, later = source.joiner, sources[index + 1 :]
        is_joined = any((other.on or other.using) and not other.array for other in later)
        if comma and source.join == "," and not source.array and is_joined:
            space = "" if select.query.source[comma.start - 1].isspace() else " "
            after = "" if select.query.source[comma.end].isspace() else " "
            yield rewrite((comma, f"{space}cross join{after}"), at=comma)


def _subqueries(test: Node) -> list[Select]:
    """List the subqueries of a condition that stay subqueries."""
    if "SELECT" not in test.words:
        return []
    found = [node for node in own_nodes(test) if isinstance(node, Select)]
    return [select for select in found if not reads_arrays(select)]


@rule(
    "subquery-in-join",
    on="select",
    needs="ON",
    why="The Lakehouse allows no subquery in a join condition.",
    advice="Compute the subquery's value as a column of a joined table, and compare that.",
    source="JOIN.md",
    examples=on_orders(
        """SELECT a.id, b.id AS other FROM orders AS a
LEFT JOIN orders AS b ON a.buyer = b.buyer AND b.id IN (SELECT qty FROM orders)""",
        """SELECT a.id, b.id AS other FROM orders AS a
JOIN orders AS b ON a.buyer = b.buyer AND a.id + b.id > (SELECT MAX(qty) FROM orders)
WHERE a.id = 3 OR b.id = 5""",
        """SELECT a.id, b.id AS other FROM orders AS a
LEFT JOIN orders AS b ON a.id = b.id AND a.qty = (SELECT MAX(qty) FROM orders)""",
    ),
)
def subquery_in_join(select: Select) -> Iterator[Outcome]:
    if not select.tree.args.get("joins"):
        return
    has_filtered = False
    for source in select.sources:
        if not source.on or not source.on.placed or "SELECT" not in source.on.words:
            continue
        tests = [test for test in conjuncts(source.on) if _subqueries(test)]
        if not tests:
            continue
        outcome = None
        if in_block(source.on, source.span):
            outcome = _filter_table_in_block(source, tests)
        elif select.placed and not source.array:
            outcome = _filter_table(source, tests) or _join_values(source, tests)
            if not outcome and not has_filtered:
                outcome, has_filtered = _filter_result(source, tests), True
        yield outcome or manual("This join condition holds a subquery.", at=tests[0])


def _remaining(source: Source, tests: list[Node]) -> str:
    assert source.on
    others = [str(test) for test in conjuncts(source.on) if test not in tests]
    return " and ".join(others) or "true"


def _table_read(source: Source, tests: list[Node]) -> Source | None:
    """Give the one table that tests read, if they can be applied to it before the join."""
    columns = [column for test in tests for column in columns_in(test)]
    columns += [c for test in tests for inner in _subqueries(test) for c in outer_columns(inner)]
    names = {column.parts[0].lower() if column.parts[1:] else None for column in columns}
    joined = source.select.sources[: source.select.sources.index(source) + 1]
    # An inner join drops the first table's rows too, unless an outer join has padded them.
    is_inner = source.join == "INNER" and not any(s.join in ("RIGHT", "FULL") for s in joined)
    read = joined[0] if is_inner and names == {joined[0].name} else source
    if source.join not in ("INNER", "LEFT") or not source.on or not names <= {read.name}:
        return None
    is_whole = not in_block(read.span, read.span.to(source.span))
    return read if read.name and not read.array and is_whole else None


def _filtered(table: Source, condition: str) -> str:
    return f"(select * from {table.span} where {condition}) as {table.alias or quoted(table.name)}"


def _filter_table(source: Source, tests: list[Node]) -> Outcome | None:
    table, on = _table_read(source, tests), source.on
    if not table or not on:
        return None
    filtered = _filtered(table, " and ".join(map(str, tests)))
    text = f"{filtered}{between(table.span, on)}{_remaining(source, tests)}"
    return rewrite((table.span.to(on), text), at=tests[0])


def _filter_table_in_block(source: Source, tests: list[Node]) -> Outcome | None:
    """Move a whole `{% if %} AND ... {% endif %}` from the end of a condition to its table."""
    query, on = source.query, source.on
    assert on
    for block in query.variant.blocks:
        moved = Gap(query, block.start, block.end)
        is_tail = (
            moved.words[:1] == ["AND"] and moved.first <= tests[0].first <= moved.last == on.last
        )
        if (
            not is_tail
            or len(block.branches) > 1
            or any(t.kind == "block" for t in moved.tags[1:-1])
        ):
            continue
        if table := _table_read(source, [test for test in conjuncts(on) if moved.holds(test)]):
            kept = query.source[table.span.end : block.start]
            # A comment on the last line kept must not swallow what follows the block.
            is_open = any(query.tokens.comments(query.tokens.ends[moved.first - 1], block.start))
            rest = Gap(
                query, table.span.end, table.span.end + len(kept if is_open else kept.rstrip())
            )
            text = f"{_filtered(table, f'true {moved}')}{rest}"
            return rewrite((Gap(query, table.span.start, block.end), text), at=tests[0])
    return None


def _join_values(source: Source, tests: list[Node]) -> Outcome | None:
    """Join each single value that depends on no row as a table of one row."""
    select, joiner = source.select, source.joiner
    inner = [subquery for test in tests for subquery in _subqueries(test)]
    values = [node for subquery in inner if (node := subquery.parent) and _is_scalar(node)]
    has_star = not select.listed or any(item.words[0] == "*" for item in select.items)
    if len(values) < len(inner) or any(map(outer_columns, inner)) or has_star or not joiner:
        return None
    if source.join not in ("INNER", "LEFT") or not source.on:
        return None
    joins, text, at = "", "", joiner.start
    for value in sorted(values, key=lambda node: node.first):
        name = select.query.fresh(
            f"scalar_{select.sources.index(source)}_{values.index(value) + 1}"
        )
        joins += f"cross join (select {value} as {name}){space_before(joiner)}"
        text += f"{Gap(select.query, at, value.start)}{name}"
        at = value.end
    return rewrite((Gap(select.query, joiner.start, at), joins + text), at=tests[0])


def _is_scalar(node: Node) -> bool:
    is_set = node.query.tokens.words[node.first - 1] in ("IN", "ANY", "ALL", "SOME")
    return node.kind == "subquery" and not is_set and len(branches(node)) == 1


def _filter_result(source: Source, tests: list[Node]) -> Outcome | None:
    """Move an inner join's tests to WHERE."""
    select, on = source.select, source.on
    later = select.sources[select.sources.index(source) :]
    if not on or source.join != "INNER" or any(s.join in ("RIGHT", "FULL") for s in later):
        return None
    tables, where = select.clauses["FROM"], select.condition("WHERE")
    end = where or tables
    if in_block(on, select) or in_block(select.query.span(end.last), select):
        return None
    moved = " and ".join(map(str, tests))
    if any(on.last < hole <= select.last for hole in select.query.unplaced):
        return None
    if where:
        rest = f"{between(on, where)}{moved} and {where}"
    else:
        joins = Gap(select.query, on.end, tables.end) if on.end < tables.end else ""
        rest = f"{joins}{space_before(tables)}where {moved}"
    return rewrite((on.to(end), _remaining(source, tests) + rest), at=tests[0])
