"""GROUP BY ALL, grouping sets, and keys that the Lakehouse cannot compare."""

from collections.abc import Iterator
from itertools import combinations, product

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.rule import SAME, Answer, Outcome, manual, review, rewrite, rule
from migrator.sql.rules.queries.aliases import aliased, position_of
from migrator.sql.rules.queries.wording import (
    columns_in,
    conjuncts,
    in_place,
    on_orders,
    own_nodes,
    quoted,
    space_before,
)
from migrator.sql.scope import GROUPINGS
from migrator.sql.selects import Select, star_of
from migrator.sql.uses import is_aggregate

MOST_SETS = 64
_NESTED = ("ARRAY", "STRUCT")

Sets = list[list[Node]]


@rule(
    "grouping-sets",
    on="ROLLUP CUBE GROUPING_SETS",
    why="The Lakehouse takes ROLLUP, CUBE or GROUPING SETS only alone, so a mix is spelled out.",
    advice="Write the sets that you need in one GROUPING SETS.",
    source="groupby.md",
    examples=on_orders(
        "SELECT buyer, status, SUM(qty) AS n FROM orders GROUP BY buyer, ROLLUP (status)",
        """SELECT buyer, status, GROUPING(buyer) AS g, COUNT(*) AS n
FROM orders GROUP BY GROUPING SETS (CUBE (buyer, status), (id, buyer))""",
        "SELECT buyer, status, COUNT(*) AS n FROM orders GROUP BY CUBE (buyer, status)",
    ),
)
def grouping_sets(call: Call) -> Answer:
    keys = call.select.group if call.select else []
    if call not in keys or (len(keys) == 1 and not any(a.call(*GROUPINGS) for a in call.args)):
        return SAME
    sets = [[key for part in parts for key in part] for parts in product(*map(_sets, keys))]
    if len(sets) > MOST_SETS:
        return manual(f"This mixture stands for over {MOST_SETS} grouping sets.")
    written = ", ".join(f"({', '.join(map(str, keys))})" for keys in sets)
    return rewrite((keys[0].to(keys[-1]), f"grouping sets ({written})"))


def _sets(key: Node) -> Sets:
    call = key.call(*GROUPINGS)
    if call is None:
        return [key.operands if key.kind == "tuple" else [key]]
    if call.function == "GROUPING_SETS":
        return [keys for arg in call.args for keys in _sets(arg)]
    units = [_sets(arg)[0] for arg in call.args]
    sizes = range(min(len(units), MOST_SETS.bit_length()), -1, -1)
    chosen = (
        [units[:size] for size in range(len(units), -1, -1)]
        if call.function == "ROLLUP"
        else [list(some) for size in sizes for some in combinations(units, size)]
    )
    return [[key for unit in some for key in unit] for some in chosen]


def _is_key(item: Node) -> bool:
    computed = any(node.kind == "window" or is_aggregate(node) for node in own_nodes(item))
    return not computed and bool(columns_in(item) or item.bare.tags)


@rule(
    "group-by-all",
    on="select",
    needs="GROUP",
    why="BigQuery's GROUP BY ALL leaves window functions out, and its GROUP BY () makes one group; "
    "the Lakehouse documents neither.",
    advice="List the keys.",
    source="sql_data_transform_tips.md",
    examples=on_orders(
        "SELECT buyer, SUM(qty) AS n, RANK() OVER (ORDER BY buyer) AS r FROM orders GROUP BY ALL",
        "SELECT buyer, 'x' AS tag, SUM(qty) AS n FROM orders GROUP BY ALL",
        "SELECT buyer FROM orders GROUP BY ALL QUALIFY RANK() OVER (ORDER BY SUM(qty)) = 1",
        "SELECT SUM(qty) AS n FROM orders GROUP BY ()",
    ),
)
def group_by_all(select: Select) -> Answer:
    keys = select.group
    if len(keys) != 1 or not select.placed:
        return None
    if keys[0].words == ["(", ")"] and any(map(is_aggregate, select.walk())):
        return rewrite((select.clauses["GROUP"], ""), at=keys[0])
    # The window of a QUALIFY moves into the select list.
    listed = [select.clauses[word] for word in ("SELECT", "QUALIFY") if word in select.clauses]
    if keys[0].kind != "all" or not any("OVER" in clause.words for clause in listed):
        return None
    if not select.listed or any(map(star_of, select.items)):
        return review("GROUP BY ALL may take this list's window function for a key.", at=keys[0])
    positions = [str(position_of(select, item)) for item in select.items if _is_key(item)]
    change = (keys[0], ", ".join(positions)) if positions else (select.clauses["GROUP"], "")
    return rewrite(change, at=keys[0])


@rule(
    "nested-key",
    on="select",
    needs="[ ARRAY ARRAY_AGG ARRAY_CONCAT SPLIT STRUCT",
    why="An array or a struct cannot be a group or join key on the Lakehouse; its JSON text can.",
    advice="Use to_json of it as the key, and first_value to get the value back.",
    source="STRUCT.md",
    examples=on_orders(
        "SELECT STRUCT(buyer, status) AS k, COUNT(*) AS n FROM orders GROUP BY k",
        "SELECT DISTINCT buyer, STRUCT(LOWER(status) AS status) AS k FROM orders",
        """SELECT a.id, b.id AS other
FROM (SELECT id, STRUCT(buyer, id > 1 AS late) AS k FROM orders) AS a
JOIN (SELECT id, STRUCT(buyer, TRUE AS late) AS k FROM orders) AS b ON a.k = b.k""",
    ),
)
def nested_key(select: Select) -> Iterator[Outcome]:
    is_keyed = select.group or select.tree.args.get("joins") or "DISTINCT" in select.modifiers
    if not select.placed or not is_keyed:
        return
    yield from _group_keys(select)
    yield from _distinct_keys(select)
    for source in select.sources:
        for test in conjuncts(source.on) if source.on else ():
            if test.kind == "=" and test.left.kind == test.right.kind == "column":
                yield from _join_key(test)


def _is_nested(value: Node) -> bool:
    return value.placed and not star_of(value) and value.type.kind in _NESTED


def _picked(item: Node) -> str:
    return (
        f"first_value({item.bare}) as {quoted(item.name)}" if item.name else f"first_value({item})"
    )


def _group_keys(select: Select) -> Iterator[Outcome]:
    for key in select.group:
        position = key.integer if select.listed and not any(map(star_of, select.items)) else None
        item = select.items[position - 1] if position and position <= len(select.items) else None
        item = item or (aliased(key) if key.kind == "column" else None)
        value = item.bare if item else key
        if key.kind == "all" and any(_is_key(i) and _is_nested(i) for i in select.items):
            yield manual("GROUP BY ALL takes an array or a struct for a key here.", at=key)
        if key.kind == "tuple" or not _is_nested(value):
            continue
        same = [i for i in select.items if i.bare.words == value.words]
        readers = [i for i in select.items if i not in same and _reads(i, value)]
        if readers or "HAVING" in select.clauses:
            yield manual("This group key is an array or a struct.", at=key)
        else:
            picks = [in_place(i, _picked(i)) for i in same]
            yield rewrite((key, f"to_json({value})"), *picks, at=key)


def _reads(item: Node, value: Node) -> bool:
    if value.kind != "column" or any(map(is_aggregate, own_nodes(item))):
        return False
    return any(value.name in column.parts for column in columns_in(item))


def _distinct_keys(select: Select) -> Iterator[Outcome]:
    if select.modifiers != ["DISTINCT"] or not (nested := [*filter(_is_nested, select.items)]):
        return
    is_simple = all(_is_key(item) or not columns_in(item) for item in select.items)
    is_simple = is_simple and select.clauses.keys() - {"WHERE"} == {"SELECT", "FROM"}
    if not is_simple or not select.listed or any(map(star_of, select.items)):
        yield manual("SELECT DISTINCT compares an array or a struct here.", at=nested[0])
        return
    items, word_from = select.items, select.clauses["FROM"]
    keys = [f"to_json({i.bare})" if i in nested else str(n) for n, i in enumerate(items, 1)]
    listed = ",".join(f"{space_before(i)}{_picked(i) if i in nested else i}" for i in items)
    line = space_before(word_from)
    yield rewrite(f"select{listed}{line}{word_from.to(select)}{line}group by {', '.join(keys)}")


def _join_key(test: Node) -> Iterator[Outcome]:
    type_ = test.left.type
    if type_.kind not in _NESTED:
        return
    pairs = zip(type_.fields or (), test.right.type.fields or (), strict=False)
    tests = [
        f"{test.left}.{quoted(a)} = {test.right}.{quoted(b)}"
        for (a, field), (b, _) in pairs
        if a and b and not field.may(*_NESTED)
    ]
    if tests and len(tests) == len(type_.fields or ()):
        yield rewrite((test, " and ".join(tests)), at=test)
    else:
        yield manual("This join key is an array or a struct.", at=test)
