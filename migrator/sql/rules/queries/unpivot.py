"""UNPIVOT, as a lateral view over an array with one struct for each row that it makes."""

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.rule import Answer, Change, manual, rule
from migrator.sql.rules.queries.reshaping import Reshape, joined_as_loop
from migrator.sql.rules.queries.wording import as_written, copied, on_orders, quoted


@rule(
    "unpivot",
    on="UNPIVOT",
    why="The Lakehouse has no UNPIVOT; a lateral view makes the same rows.",
    advice="Write the list of columns as a for loop, with one column in each turn.",
    source="sql_functions/table_functions/inline.md",
    examples=on_orders(
        "SELECT * FROM orders UNPIVOT (amount FOR measure IN (id, qty))",
        """SELECT u.id, u.label, u.buyer
FROM orders UNPIVOT INCLUDE NULLS (buyer FOR label IN (buyer AS 'who', status 'how')) AS u""",
        """SELECT * FROM orders
UNPIVOT ((n, word) FOR pair IN ((id, buyer), (qty, status))) WHERE pair != 'x'""",
        "SELECT * FROM orders UNPIVOT EXCLUDE NULLS (amount FOR slot IN (id AS 1, qty AS 2))",
    ),
)
def unpivot(call: Call) -> Answer:
    shape = Reshape(call)
    changes: list[Change] = []
    for entry in shape.entries:
        row = _looped(entry) if shape.is_listed_by_tag(entry) else _row(entry)
        if row is None:
            return manual("One Jinja tag may give several of this UNPIVOT's columns.")
        changes.append((as_written(entry), row))
    made = (*_columns(shape.values[0]), shape.key)
    outputs = [str(as_written(node)) for node in made]
    inputs = {column.name.lower() for entry in shape.entries for column in _columns(entry)}
    # An output may take the name of an input, which is still in scope beside the lateral view.
    clashes = any(node.name.lower() in inputs for node in made if node.name)
    names = (
        [call.query.fresh(f"unpivoted_{n}") for n in range(len(outputs))] if clashes else outputs
    )
    select = f"select * except ({_without_labels(shape)})"
    if clashes:
        renamed = ", ".join(f"{old} as {new}" for old, new in zip(names, outputs, strict=True))
        select = f"{select[:-1]}, {', '.join(names)}), {renamed}"
    view = f"inline(array({shape.inside})) {call.query.fresh('unpivoted')} as {', '.join(names)}"
    lines = [select, f"from {shape.input}", f"lateral view {view}"]
    if call.words[1] != "INCLUDE":
        lines.append("where " + " or ".join(f"{name} is not null" for name in names[:-1]))
    return shape.outcome(lines, changes)


def _columns(entry: Node) -> list[Node]:
    entry = entry.bare
    return [column.bare for column in entry.operands] if entry.kind == "tuple" else [entry]


def _row(entry: Node) -> str:
    columns = _columns(entry)
    label = f"'{'_'.join(column.name for column in columns)}'"
    if entry.kind == "alias":
        label = str(entry.query.span(entry.last))
    return f"struct({', '.join(str(as_written(column)) for column in columns)}, {label})"


def _looped(entry: Node) -> str | None:
    return joined_as_loop(entry, lambda name: f"struct({name}, '{name}')")


def _without_labels(shape: Reshape) -> str:
    """Copy the list, with any Jinja that writes it, as bare column names."""
    inside = shape.inside
    if not inside.tags:
        names = (quoted(column.name) for entry in shape.entries for column in _columns(entry))
        return shape.wrapped(list(dict.fromkeys(names)))
    names_of = (", ".join(column.text for column in _columns(entry)) for entry in shape.entries)
    return copied(inside, zip(shape.entries, names_of, strict=True))
