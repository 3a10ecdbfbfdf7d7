"""CREATE, ALTER, DROP and TRUNCATE."""

import re
from collections.abc import Iterator

from migrator.sql.query import Statement
from migrator.sql.rule import Outcome, manual, review, rewrite, rule
from migrator.sql.rules.queries.definitions import columns, dropped, options, typed
from migrator.sql.rules.queries.names import name_at, parts_of, respelled
from migrator.sql.rules.queries.scripts import command_at
from migrator.sql.spans import Span

_KINDS = ("TABLE", "VIEW", "FUNCTION", "SCHEMA")
_INSTEAD = {
    "PROCEDURE": "Move the procedure's statements to a macro or a task.",
    "MODEL": "Train the model outside the warehouse, and call it as an external function.",
    "EXTERNAL": "Create a storage connection, then an external table or a volume over the files.",
    "SNAPSHOT": "Use CREATE TABLE ... CLONE.",
    "INDEX": "Create an inverted or vector index, which has other options.",
    "POLICY": "Until it is rebuilt, the rows are not protected: give readers a view that filters "
    "on current_user().",
    "AGGREGATE": "Write the aggregation out where it is used, or as a macro.",
    "TEMP": "Create it in a schema, and drop it afterwards; a CTE or a macro may do instead.",
}
_INSTEAD["TEMPORARY"] = _INSTEAD["TEMP"]
_MODIFIERS = frozenset("OR REPLACE MATERIALIZED ROW ACCESS ALL SEARCH VECTOR".split())
_CLAUSES = ("PARTITION", "CLUSTER", "OPTIONS", "AS")
_TIMED = re.compile(r"(CURRENT_|FORMAT_|PARSE_)?(DATE|TIME)|EXTRACT$")
_ALTERATIONS = (["RENAME", "TO"], ["RENAME", "COLUMN"], ["DROP", "COLUMN"])


@rule(
    "ddl",
    on="statement",
    why="The Lakehouse has its own type names, options and table layouts.",
    advice="Write the statement in the Lakehouse's syntax.",
    source="create-table-ddl.md",
    examples=[
        """CREATE TABLE IF NOT EXISTS `sales.orders` (
  id INT64 NOT NULL OPTIONS (description = 'Key'), tags ARRAY<STRUCT<k STRING, v NUMERIC>>, day DATE
) PARTITION BY day CLUSTER BY id OPTIONS (description = 'Orders')""",
        "CREATE OR REPLACE VIEW `sales.paid` OPTIONS (description = 'Paid') AS SELECT 1 AS id",
        "CREATE FUNCTION sales.twice(n INT64) RETURNS FLOAT64 AS (n * 2)",
        "CREATE FUNCTION sales.f(s STRING) RETURNS STRING LANGUAGE js AS 'return s'",
        "ALTER TABLE `sales.orders` ADD COLUMN note STRING, ADD COLUMN paid BOOL",
        "DROP TABLE IF EXISTS `sales.orders`",
    ],
)
def ddl(statement: Statement) -> Iterator[Outcome]:
    command, query = statement.command, statement.query
    if command not in ("CREATE", "ALTER", "DROP", "TRUNCATE", "UNDROP"):
        return
    words, index = query.tokens.words, command_at(statement) + 1
    while words[index] in _MODIFIERS:
        index += 1
    if "LANGUAGE" in statement.words and "FUNCTION" in words[index : index + 2]:
        yield manual(
            "The Lakehouse runs no JavaScript, and Python only as an external function.",
            "Rewrite the body in SQL, or deploy it as an external function in Python or Java.",
        )
        return
    kind = words[index]
    if kind not in _KINDS:
        is_adjective = words[index + 1] in _KINDS
        if not _is_own_function(statement, index):
            opening = " ".join(words[command_at(statement) : index + 1 + is_adjective])
            yield manual(f"The Lakehouse has no counterpart of {opening}.", _INSTEAD.get(kind, ""))
        return
    if words[index + 1] == "FUNCTION":
        kind, index = "FUNCTION", index + 1
    index += 1 if words[index + 1] != "IF" else 3 + (words[index + 2] == "NOT")
    name = name_at(query, index)
    if command != "ALTER":
        yield respelled(name, is_schema=kind == "SCHEMA")
    if command == "CREATE":
        yield from (_function if kind == "FUNCTION" else _relation)(statement, name)
    elif command == "ALTER":
        yield from _alter(statement, name, kind)
    elif command == "DROP" and kind == "SCHEMA":
        yield _drop_schema(statement)


def _is_own_function(statement: Statement, index: int) -> bool:
    """Say whether it creates a temporary function that the project's own rules take over."""
    query = statement.query
    if query.tokens.words[index + 1] != "FUNCTION":
        return False
    return query.world.knows(parts_of(name_at(query, index + 2))[-1].masked.lower())


def _drop_schema(statement: Statement) -> Outcome:
    last = statement.query.span(statement.last)
    if last.words == ["CASCADE"]:
        return rewrite(dropped(last), at=last)
    return manual(
        "BigQuery refuses to drop a dataset that holds tables; the Lakehouse drops them all.",
        "Make sure that the schema is empty, or that its tables may go.",
    )


def _function(statement: Statement, name: Span) -> Iterator[Outcome]:
    query, tokens = statement.query, statement.query.tokens
    closing = tokens.partner.get(name.last + 1)
    if closing is None:
        return
    if {"ANY", "TABLE"}.intersection(tokens.words[name.last + 1 : closing + 3]):
        yield manual(
            "The Lakehouse's functions take no ANY TYPE, and spell tables in another way.",
            "Name each parameter's type, and write RETURNS TABLE(column type, ...).",
        )
        return
    yield from columns(query, name.last + 1)
    if tokens.words[closing + 1] == "RETURNS":
        yield from typed(query, closing + 2)
    if option := tokens.find(("OPTIONS",), closing + 1, statement.last):
        yield rewrite(dropped(query.span(option, tokens.partner[option + 1])))


def _relation(statement: Statement, name: Span) -> Iterator[Outcome]:
    query, tokens = statement.query, statement.query.tokens
    words, after = tokens.words, name.last + 1
    if words[after] == "(":
        yield from columns(query, after)
    elif words[after] in ("LIKE", "CLONE", "COPY"):
        yield respelled(name_at(query, after + 1))
        if words[after] == "COPY":
            yield rewrite((query.span(after), "clone"))
    end = tokens.find(("AS",), after, statement.last) or statement.last + 1
    firsts = [i for i in tokens.level(after, end - 1) if words[i] in _CLAUSES]
    for first, stop in zip(firsts, [*firsts[1:], end], strict=False):
        if words[first] == "OPTIONS":
            yield from options(query, first)
            continue
        clause = query.span(first, stop - 1)
        yield review(
            f"{words[first]} BY is dropped. The rows are the same, but queries may scan more.",
            dropped(clause),
            advice="Add PARTITIONED BY or CLUSTERED BY to a CREATE TABLE that lists its columns.",
            at=clause,
        )._replace(spent=tuple(clause.tags))
    is_view = "VIEW" in words[statement.first : name.first]
    if is_view and query.utc and any(map(_TIMED.match, words[end : statement.last + 1])):
        yield review(
            "This view is converted for UTC, but is read in its reader's time zone.",
            advice="Make it a dbt model materialized as a view, or set its readers' zone to UTC.",
        )
    if "REPLACE TABLE" in " ".join(words[statement.first : name.first]):
        yield review(
            "The vendor's pages disagree on whether CREATE OR REPLACE TABLE exists.",
            advice="If the Lakehouse refuses it, run DROP TABLE IF EXISTS first.",
        )


def _alter(statement: Statement, name: Span, kind: str) -> Iterator[Outcome]:
    query, tokens = statement.query, statement.query.tokens
    words, after = tokens.words, name.last + 1
    action = words[after : after + 2]
    is_single = sum(words[i] == action[0] for i in tokens.level(after, statement.last)) == 1
    is_plain = "IF" not in words[after : statement.last]
    if action == ["SET", "OPTIONS"] and words[after + 3] == "DESCRIPTION":
        yield from options(query, after + 1)
    elif action == ["ADD", "COLUMN"] and is_plain:
        for index in tokens.level(after, statement.last):
            if words[index : index + 2] == action:
                yield from typed(query, index + 3)
                yield from [rewrite(dropped(query.span(index, index + 1)))] * (index > after)
            elif words[index] == "OPTIONS":
                yield from options(query, index)
    elif action not in _ALTERATIONS or not is_single or not is_plain:
        yield manual(f"The Lakehouse's ALTER {kind} has no such form.")
        return
    yield respelled(name, is_schema=kind == "SCHEMA")
