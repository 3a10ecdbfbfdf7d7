"""Ways of reading a table: samples, past versions, pseudo-columns and recursion."""

from collections.abc import Iterator

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.query import Query
from migrator.sql.rule import Answer, Outcome, manual, review, rewrite, rule
from migrator.sql.rules.queries.wording import selects_in
from migrator.sql.selects import Select, Source
from migrator.sql.spans import Span

_LOAD_TIME = "Store the time of loading in a column, partition by it, and read that."
_PSEUDO_COLUMNS = {
    "_TABLE_SUFFIX": "Load the shards into one table with the suffix in a column, and read that.",
    "_PARTITIONTIME": _LOAD_TIME,
    "_PARTITIONDATE": _LOAD_TIME,
    "_FILE_NAME": "Store each file's name in a column when loading it.",
}


def _alias_words(source: Source) -> Span | None:
    return source.alias and Span(source.query, source.node.last + 1, source.alias.last)


@rule(
    "table-sample",
    on="select",
    needs="TABLESAMPLE",
    why="The Lakehouse's TABLESAMPLE takes a bare percentage, and comes before the table's alias.",
    source="tablesample.md",
    examples=["SELECT o.id FROM sales.orders AS o TABLESAMPLE SYSTEM (10 PERCENT)"],
)
def table_sample(select: Select) -> Iterator[Outcome]:
    query = select.query
    for source in select.sources:
        at = source.span.last + 1
        if query.tokens.words[at] != "TABLESAMPLE":
            continue
        closing, alias = query.tokens.partner[at + 2], _alias_words(source)
        if query.tokens.words[closing - 1] == "PERCENT":
            sample = f"{query.span(at, closing - 2)})"
            whole = Span(query, alias.first if alias else at, closing)
            yield rewrite((whole, f"{sample} {alias}" if alias else sample), at=whole)


@rule(
    "time-travel",
    on="SYSTEM_TIME",
    why="The Lakehouse spells FOR SYSTEM_TIME AS OF as TIMESTAMP AS OF.",
    advice="Raise the table's data_retention_days if the query looks further back.",
    source="query-syntax.md",
    examples=["SELECT * FROM sales.orders AS o FOR SYSTEM_TIME AS OF TIMESTAMP '2024-01-01'"],
)
def time_travel(call: Call) -> Answer:
    sources = call.select.sources if call.select else []
    alias = next((_alias_words(s) for s in sources if s.span.last == call.first - 1), None)
    text = f"timestamp {call.query.span(call.first + 2, call.last)}"
    return review(
        "The Lakehouse keeps one day of history by default, and none from before the migration.",
        (alias.to(call), f"{text} {alias}") if alias else (call.to(call), text),
    )


@rule(
    "pseudo-column",
    on="text",
    why="The Lakehouse has none of BigQuery's pseudo-columns.",
    examples=["SELECT id FROM sales.orders WHERE _PARTITIONDATE = '2024-01-01'"],
)
def pseudo_column(query: Query) -> Iterator[Outcome]:
    words = query.tokens.words
    for word in sorted(_PSEUDO_COLUMNS.keys() & query.tokens.vocabulary):
        for index in (i for i, found in enumerate(words) if found == word):
            message = f"The Lakehouse has no {word}."
            yield manual(message, _PSEUDO_COLUMNS[word], at=query.span(index))


def _names_itself(table: Node) -> bool:
    """Say whether a table is named like the CTE that it stands in, or like a later one."""
    if table.first != table.last or table.query.scope.cte(table):
        return False
    words = table.query.tokens.words
    return any(words[i : i + 3] == [*table.words, "AS", "("] for i in range(len(words)))


@rule(
    "recursive-cte",
    on="text",
    needs="RECURSIVE",
    why="The Lakehouse has no recursive queries.",
    advice="Write out one CTE for each level up to a fixed depth (a Jinja loop can), use "
    "explode(sequence(...)) for a series, or iterate in a Python model.",
    source="WITH.md",
    examples=[
        "WITH RECURSIVE t AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM t WHERE n < 3) "
        "SELECT n FROM t",
        "WITH RECURSIVE t AS (SELECT 1 AS n) SELECT n FROM t",
    ],
)
def recursive_cte(query: Query) -> Answer:
    index = query.tokens.words.index("RECURSIVE")
    tables = (s.node for select in selects_in(query) for s in select.sources)
    if any(table.kind == "table" and table.placed and _names_itself(table) for table in tables):
        return manual("This query reads its own result.", at=query.span(index))
    word = query.span(index - 1)
    return rewrite((query.span(index - 1, index), str(word)), at=word)
