"""PIVOT, as one filtered aggregate for each column that it makes."""

import re
from collections.abc import Callable

from migrator.changes.findings import REVIEW
from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.rule import Answer, Change, manual, rule
from migrator.sql.rules.queries.aggregates import average_of_group, correlation_of_group
from migrator.sql.rules.queries.collecting import array_of_group, string_of_group
from migrator.sql.rules.queries.elements import any_of_group
from migrator.sql.rules.queries.reshaping import STEP, Reshape, joined_as_loop
from migrator.sql.rules.queries.wording import (
    as_written,
    columns_in,
    on_orders,
    quoted,
    space_before,
)

# The aggregates whose conversion is more than one call, so that FILTER must go inside it.
_SPELLERS: dict[str, Callable[[Call, str], str | None]] = {
    "ANY_VALUE": any_of_group,
    "ARRAY_AGG": array_of_group,
    "ARRAY_CONCAT_AGG": array_of_group,
    "AVG": average_of_group,
    "CORR": correlation_of_group,
    "STRING_AGG": string_of_group,
}
MOST_NAMED = 6  # A star reads better than more names than this.
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


@rule(
    "pivot",
    on="PIVOT",
    why="The Lakehouse has no PIVOT, so each of its columns becomes a filtered aggregate.",
    advice="Write each column as `sum(x) filter (where key = value)`, and group by the rest.",
    source="filter-clause.md",
    examples=on_orders(
        """SELECT * FROM (SELECT buyer, status, qty FROM orders)
PIVOT (SUM(qty) FOR status IN ('paid', 'open' AS pending, NULL))""",
        """SELECT p.* FROM (SELECT buyer, id, status FROM orders)
PIVOT (COUNT(*) AS n, ANY_VALUE(status) s FOR id IN (1, 4 four, -1)) AS p WHERE n_1 = 0""",
        """SELECT * FROM (SELECT buyer, qty, id FROM orders)
PIVOT (ARRAY_AGG(qty IGNORE NULLS ORDER BY id) FOR buyer IN ('ann', 'cy'))""",
        """SELECT * FROM (SELECT DATE '2024-01-02' AS day, qty FROM orders)
PIVOT (MAX(qty) FOR day IN (DATE '2024-01-02', '2024-01-03'))""",
    ),
)
def pivot(call: Call) -> Answer:
    shape = Reshape(call)

    written = [
        _looped(shape, e) if shape.is_listed_by_tag(e) else _columns(shape, e)
        for e in shape.entries
    ]
    if not all(written):
        return manual(
            "The name that BigQuery gives a column of this PIVOT is not clear from its value.",
            "Give each value an alias; write a list that one tag renders as a for loop.",
        )
    changes: list[Change] = []
    if shape.inside.tags or any(call.query.tokens.comments(shape.inside.start, shape.inside.end)):
        listing = shape.listing()
        for entry, columns in zip(shape.entries, written, strict=True):
            changes.append((as_written(entry), f",{space_before(entry)}".join(columns)))
    else:
        line = f"\n{shape.margin}{STEP * 2}" if shape.is_tall else " "
        listing = ",".join(line + column for columns in written for column in columns)
    kept, group = _rest(shape)
    outcome = shape.outcome([f"select{kept}{listing}", f"from {shape.input}", *group], changes)
    if _tags_read(shape):
        message = "Each Jinja tag that this PIVOT reads is taken for the name of one column."
        return outcome._replace(level=REVIEW, message=message)
    return outcome


def _tags_read(shape: Reshape) -> list[Node]:
    return [n for node in (shape.key, *shape.values) for n in node.walk() if n.kind == "tag"]


def _rest(shape: Reshape) -> tuple[str, list[str]]:
    """Give the select items and any GROUP BY for the columns that a PIVOT does not read."""
    read = (column for node in (shape.key, *shape.values) for column in columns_in(node))
    used = list(dict.fromkeys([*map(shape.column_of, read), *(t.text for t in _tags_read(shape))]))
    others = shape.other_columns(used)
    if others is None or len(others) > MOST_NAMED:
        return f" * except ({', '.join(used)}),", ["group by all"]
    return "".join(f" {name}," for name in others), [f"group by {', '.join(others)}"] * bool(others)


def _columns(shape: Reshape, entry: Node) -> list[str]:
    """Spell the columns for one value; none if their names are not known."""
    value = entry.left if entry.kind == "alias" else entry
    test = f"{shape.key} is null" if value.kind == "null" else f"{shape.key} = {value}"
    names = [_column_name(aggregate, entry, shape.key) for aggregate in shape.values]
    pairs = zip(shape.values, names, strict=True) if all(names) else ()
    return [f"{_filtered(aggregate.bare, test)} as {name}" for aggregate, name in pairs]


def _looped(shape: Reshape, entry: Node) -> list[str]:
    def columns(text: str) -> str:
        test = f"{shape.key} = '{text}'"
        return ", ".join(f"{_filtered(a.bare, test)} as `{_prefix(a)}{text}`" for a in shape.values)

    loop = joined_as_loop(entry, columns) if entry.kind == "string" else None
    return [loop] if loop else []


def _prefix(aggregate: Node) -> str:
    return f"{aggregate.name}_" if aggregate.kind == "alias" else ""


def _filtered(aggregate: Node, test: str) -> str:
    clause = f" filter (where {test})"
    spell = _SPELLERS.get(aggregate.function) if isinstance(aggregate, Call) else None
    if spell and isinstance(aggregate, Call) and (text := spell(aggregate, clause)):
        return text
    return f"{as_written(aggregate)}{clause}"


def _column_name(aggregate: Node, entry: Node, key: Node) -> str | None:
    prefix = _prefix(aggregate)
    if entry.kind == "alias":
        return _name(prefix + entry.name) if prefix else str(entry.query.span(entry.last))
    literal = entry.call("DATE_LITERAL")
    text = (literal.args[0] if literal else entry).string
    if text and _DAY.fullmatch(text) and (literal or key.type.may("DATE")):
        return (prefix or "_") + text.replace("-", "_")
    if entry.kind == "string":
        return _name(prefix + (text or entry.text.strip("'\"")))
    if (number := entry.integer) is not None:
        return f"{prefix}minus_{-number}" if number < 0 else f"{prefix or '_'}{number}"
    return _name(prefix + entry.words[0].lower()) if entry.kind in ("null", "boolean") else None


def _name(name: str) -> str | None:
    return None if not name or "`" in name else quoted(name)
