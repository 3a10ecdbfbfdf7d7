"""Queries that make or open structs: SELECT AS STRUCT, `s.*`, and a table's name as a value."""

from collections.abc import Iterator

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.rule import Answer, Change, Outcome, manual, review, rewrite, rule
from migrator.sql.rules.arrays.literals import field_names, field_value, named_struct
from migrator.sql.rules.arrays.membership import without_modifier
from migrator.sql.rules.arrays.names import is_used_as_scalar
from migrator.sql.rules.arrays.rows import NoLambdaError
from migrator.sql.rules.arrays.select_lists import identifier, list_span, row_struct, starred_fields
from migrator.sql.rules.arrays.shapes import gives_values, whole_query
from migrator.sql.rules.queries.latest_row import reads_latest_row
from migrator.sql.selects import Select, Source, star_of

_PEOPLE = "(SELECT 1 AS id, STRUCT('a' AS name, 30 AS age, STRUCT('x' AS city) AS home) AS p)"
_SERIALISERS = frozenset({"TO_JSON", "TO_JSON_STRING", "FORMAT"})
_NEEDS_COLUMNS = "Give the columns in YAML or with --catalog, or list them by hand."


@rule(
    "select-as-struct",
    on="select",
    needs="STRUCT VALUE",
    why="The Lakehouse has no SELECT AS STRUCT or AS VALUE. A table of structs is a table of "
    "their fields, and a single one is a named_struct.",
    advice="Select named_struct('name', value, ...), or list the fields as columns.",
    source="STRUCT.md",
    examples=[
        f"SELECT (SELECT AS STRUCT id + 1 AS a, p.name) AS s FROM {_PEOPLE}",
        "WITH t AS (SELECT 1 AS a, 2 AS b) SELECT (SELECT AS STRUCT * FROM t) AS s, "
        "(SELECT AS STRUCT a AS c, b FROM t ORDER BY c LIMIT 1) AS u",
        f"SELECT (SELECT AS STRUCT p.* EXCEPT (home) REPLACE (id AS age)) AS s FROM {_PEOPLE}",
        "SELECT a, t.b FROM (SELECT AS STRUCT 1 AS a, 2 AS b) AS t",
        f"SELECT name FROM (SELECT AS VALUE p FROM {_PEOPLE})",
        "SELECT b FROM (SELECT AS VALUE STRUCT(1 AS a, 2 AS b))",
        "SELECT t FROM (SELECT AS VALUE 1) AS t",
    ],
)
def select_as_struct(select: Select) -> Answer:
    if not {"STRUCT", "VALUE"} & set(select.modifiers) or not select.items:
        return None
    top = whole_query(select)
    holder, is_value = top.parent, gives_values(select)
    if holder and holder.kind == "IN" and holder.left.bare.kind in ("tuple", "call"):
        return None  # The rule for tuples takes it.
    if "VALUE" in select.modifiers:
        return rewrite(without_modifier(select)) if is_value else _value_table(select, top)
    if not is_value:
        return rewrite(without_modifier(select))
    if holder and holder.call("ARRAY"):
        return None  # The rule for ARRAY takes it.
    try:
        return _one_struct(select, top)
    except NoLambdaError:
        return manual("The names of this struct's fields are not all known.", _NEEDS_COLUMNS)


def _one_struct(select: Select, top: Node) -> Outcome:
    text, changes = row_struct(select, str, star_prefix)
    if select.clauses.keys() == {"SELECT"} and top.kind == "subquery" and top.left is select:
        return rewrite((top, text), *changes)
    return rewrite(
        without_modifier(select), (list_span(select), text), *changes, *unaliased(select)
    )


def star_prefix(star: Call) -> str:
    return f"{star.query.span(star.first, star.head.last - 1)}" if star.head.words[1:] else ""


def unaliased(select: Select) -> Iterator[Change]:
    """Write out the ordinals and aliases that a select list will no longer answer."""
    keys = [*select.group, *(key.value for key in select.order)]
    if any(key.kind == "all" for key in keys):
        raise NoLambdaError
    for key in keys:
        if key.integer is not None:
            yield key, f"{field_value(select.items[key.integer - 1])}"
    for clause in [*keys, *filter(None, map(select.condition, ("HAVING", "QUALIFY")))]:
        for node in clause.walk():
            reference = select.query.scope.reference(node) if node.kind == "column" else None
            if reference and reference.item and not reference.fields:
                yield node, f"{reference.item.left}"


def _value_table(select: Select, top: Node) -> Outcome:
    item = select.items[0]
    value, modifier = item.bare, without_modifier(select)
    if (struct := value.call("STRUCT")) and not struct.type_name:
        return rewrite(modifier, (item, f"{struct.inside}"))
    if not value.type.may("STRUCT"):
        name = top.tree.args.get("alias") or (top.tree.parent and top.tree.parent.args.get("alias"))
        index = name.this.meta.get("start", -1) if name else -1
        named = [(item, f"{value} as {select.query.span(index)}")] if index >= 0 else []
        return rewrite(modifier, *named)
    if value.kind == "column" and _table_named(value):
        return rewrite(modifier, (item, f"{select.query.span(value.first).text}.*"))
    if value.type.fields:
        names = map(identifier, field_names([name for name, _ in value.type.fields]))
        return rewrite(
            modifier, (item.to(item), ", ".join(f"{value}.{name} as {name}" for name in names))
        )
    return manual(
        "The fields of this value are not known, so they cannot be listed.", _NEEDS_COLUMNS
    )


@rule(
    "struct-star",
    on="select",
    why="Only a table's star is documented there, so a struct's fields are listed.",
    advice="List the struct's fields, or give its `data_type` in YAML or with --catalog.",
    source="STRUCT.md",
    examples=[
        f"SELECT id, p.* FROM {_PEOPLE}",
        f"SELECT t.p.* EXCEPT (home) REPLACE (p.age + 1 AS age), p.home.* FROM {_PEOPLE} AS t",
        "SELECT (SELECT AS STRUCT n AS x, n + 1 AS y).* FROM (SELECT 1 AS n)",
        "SELECT a[OFFSET(0)].* FROM (SELECT [STRUCT(1 AS x, 2 AS y)] AS a)",
        "SELECT x.* EXCEPT (b) FROM UNNEST([STRUCT(1 AS a, 2 AS b)]) AS x WITH OFFSET",
    ],
)
def struct_star(select: Select) -> Iterator[Outcome]:
    for item in select.stars:
        star = star_of(item)
        if star is None or not item.placed or item.words[0] == "*":
            continue
        if item.kind != "field" and not _is_struct_path(star, select):
            continue
        if "STRUCT" in select.modifiers and gives_values(select):
            return  # The whole list has become one struct.
        prefix = f"{item.left}." if item.kind == "field" else star_prefix(star)
        try:
            fields = starred_fields(item, star, prefix)
        except NoLambdaError:
            if item.kind != "field" and (_source_named(star, select) or reads_latest_row(select)):
                continue  # The UNNEST, or the row, becomes a table of its fields.
            message = "The Lakehouse may not expand a struct's star, and its fields are not known."
            yield review(message, at=item) if item.kind != "field" else manual(message, at=item)
            continue
        is_path = item.kind != "field"
        texts = [
            text
            if is_path and text.endswith(f"{prefix}{name}")
            else f"{text} as {identifier(name)}"
            for name, text in fields
        ]
        yield rewrite((item.to(item), ", ".join(texts)), at=item)


def _source_named(star: Call, select: Select) -> Source | None:
    path = [word.strip("`").lower() for word in star.head.words[:-2:2]]
    scopes = (select, *select.outer())
    return next((s for scope in scopes for s in scope.sources if [s.name] == path), None)


def _is_struct_path(star: Call, select: Select) -> bool:
    if len(star.head.words) < 3 or not select.placed or star.head.tags or not select.sources:
        return False
    if source := _source_named(star, select):
        return bool(source.array)
    # A table that Jinja names may have any name.
    return len(star.head.words) > 3 or (
        not any(s.node.tags and not s.name and not s.array for s in select.sources)
        and "{%" not in select.clauses["FROM"].text
    )


@rule(
    "table-as-value",
    on="select",
    why="In BigQuery a table's name stands for its row as a struct.",
    advice="Write named_struct('column', t.column, ...), or give the table's columns in YAML or "
    "with --catalog.",
    source="STRUCT.md",
    examples=[
        "SELECT t, t.a FROM (SELECT 1 AS a, 'x' AS b) AS t",
        "WITH u AS (SELECT 1 AS a) SELECT [u][OFFSET(0)].a AS b FROM u",
    ],
)
def table_as_value(select: Select) -> Iterator[Outcome]:
    for source in select.sources if select.placed and "VALUE" not in select.modifiers else ():
        nodes = list(_bare_uses(source)) if _is_worth_a_look(source) else []
        for node in () if any(map(is_used_as_scalar, nodes)) else nodes:
            if node.parent and node.parent.call("ARRAY_AGG", "ANY_VALUE"):
                continue  # The aggregate's own rule writes the row.
            names = select.query.scope.of_source(source).names()
            if names is None:
                yield manual(
                    f"{node.text} is a whole row here, and its columns are not known.", at=node
                )
                continue
            text = named_struct((f"'{n}'", f"{node.text}.{identifier(n)}") for n in names)
            is_item = node.select is not None and node in node.select.items
            yield rewrite((node, f"{text} as {node.text}" if is_item else text), at=node)


def _is_worth_a_look(source: Source) -> bool:
    """Finding the name of a `ref` is slow, and only a serialiser is given one as a row."""
    if source.alias or not source.node.placed or not source.node.tag:
        return True
    return not _SERIALISERS.isdisjoint(source.query.tokens.vocabulary)


def _bare_uses(source: Source) -> Iterator[Node]:
    """Give the places where a table's name is a value."""
    for node in source.query.columns(source.name.upper(), bare=True):
        if source.select.holds(node) and _table_named(node) is source:
            yield node


def _table_named(node: Node) -> Source | None:
    reference = node.query.scope.reference(node)
    source = reference.source if reference and reference.whole else None
    if source is None or source.array or reference is None or reference.fields:
        return None
    inner = (
        source.node.left if source.node.kind == "subquery" else node.query.scope.cte(source.node)
    )
    return (
        None
        if isinstance(inner, Select) and "VALUE" in inner.modifiers and not inner.type.may("STRUCT")
        else source
    )
