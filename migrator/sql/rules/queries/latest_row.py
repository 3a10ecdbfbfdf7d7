"""The idiom that keeps one whole row of each group, over a table whose columns are not known."""

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.rule import Answer, Change, rewrite, rule
from migrator.sql.rules.queries.collecting import gathered, order_by
from migrator.sql.rules.queries.elements import first_of
from migrator.sql.rules.queries.wording import in_block, readers_of, space_before, up_to
from migrator.sql.selects import Select, Source, branches

_CLAUSES = frozenset({"SELECT", "FROM", "WHERE", "GROUP"})


def _picked(select: Select) -> tuple[Node, Call] | None:
    """Find the item `ARRAY_AGG(row ...)[OFFSET(0)] AS name` in a list that has only keys beside."""
    if not select.group or not select.placed or "ARRAY_AGG" not in select.words:
        return None
    values = [item for item in select.items if item.kind != "column"]
    if len(values) != 1 or values[0].kind != "alias" or values[0].bare.kind != "subscript":
        return None
    call = first_of(values[0].bare)
    if not call or gathered(call.args[0]) or not select.clauses.keys() <= _CLAUSES:
        return None
    is_plain = len(select.sources) == 1 and not select.modifiers and select.listed
    has_names = all(key.integer is None and key.kind != "all" for key in select.group)
    is_whole = not in_block(select.clauses["GROUP"], select)
    return (values[0], call) if is_plain and has_names and is_whole else None


def _takes_name(source: Source, name: str) -> bool:
    """Say whether a reader only looks into the row, so that the table can take the row's name."""
    reader = source.select
    if not reader.placed or len(reader.sources) > 1 or source.alias:
        return False
    words = reader.query.tokens.words
    outside = [
        i
        for i in range(reader.first, reader.last + 1)
        if not source.node.first <= i <= source.node.last
    ]
    if any(item.words[0] == "*" for item in reader.items):
        return False
    named = [i for i in outside if words[i].strip("`").lower() in (name, source.name)]
    return all(words[i + 1] == "." and words[i].strip("`").lower() == name for i in named)


def _idiom(select: Select) -> tuple[Node, Call, list[Source]] | None:
    picked = _picked(select)
    readers = readers_of(select) if picked else []
    if picked and readers and all(_takes_name(s, picked[0].name.lower()) for s in readers):
        return *picked, readers
    return None


def reads_latest_row(reader: Select) -> bool:
    """Say whether the struct that a SELECT looks into becomes its one table."""
    if len(reader.sources) != 1 or not (table := reader.sources[0].node).placed:
        return False
    inner = branches(reader.query.scope.cte(table) or table)[0]
    return isinstance(inner, Select) and _idiom(inner) is not None


@rule(
    "latest-row",
    on="select",
    needs="ARRAY_AGG",
    why="A row cannot be made a struct without naming its columns, so the rows are numbered.",
    source="sql_functions/window_functions/row_number.md",
    examples=[
        """SELECT latest.* FROM (
  SELECT ARRAY_AGG(o ORDER BY updated_at DESC LIMIT 1)[OFFSET(0)] AS latest
  FROM sales.orders AS o GROUP BY id)"""
    ],
)
def latest_row(select: Select) -> Answer:
    idiom = _idiom(select)
    if idiom is None:
        return None
    (item, call, readers), query = idiom, select.query
    group, word_from = select.clauses["GROUP"], select.clauses["FROM"]
    keys, number = query.span(group.first + 2, group.last), query.fresh("row_in_group")
    window = f"row_number() over (partition by {keys}{order_by(call) or ' order by 1'})"
    line, rows = space_before(word_from), up_to(word_from.start, group)
    inner = f"{line if line != ' ' else ''}select *, {window} as {number}{line}{rows}"
    changes: list[Change] = [f"select * except ({number}) from ({inner}) where {number} = 1"]
    name = query.span(item.last)
    for source in readers:
        end = query.span(source.node.last)
        changes.append((end, f"{end} as {name.text}"))
    return rewrite(*changes, at=item)
