"""The names of tables, columns and users' functions."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from migrator.lakehouse.calls import NAMESPACES
from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.query import Query
from migrator.sql.rule import SAME, Answer, Outcome, manual, review, rewrite, rule
from migrator.sql.rules.queries.wording import KEYWORDS, quoted
from migrator.sql.spans import Gap, Span
from migrator.template.variants import HOLE

_PART = re.compile(r"[^.:`\s](?:[^.:`]*[^.:`\s])?")
_NOT_IN_NAME = re.compile(r"[- ]")
_METADATA = re.compile(r"INFORMATION_SCHEMA\b|__(TABLES|TABLES_SUMMARY|PARTITIONS_SUMMARY)__")
_OWN_NAME = re.compile(r"\b(this|target|ref|source)\b|schema|dataset")
_TAG = re.compile(r"(\{\{.*?\}\}|\{%.*?%\})", re.DOTALL)


class Part(NamedTuple):
    span: Gap
    masked: str  # Its text, with each tag spelled in HOLE.


def parts_of(name: Span) -> list[Part]:
    """Cut a dotted name into its parts, however it is quoted."""
    tokens = name.query.tokens
    masked = tokens.text[name.start - tokens.base : name.end - tokens.base]
    return [
        Part(Gap(name.query, name.start + match.start(), name.start + match.end()), match[0])
        for match in _PART.finditer(masked)
    ]


def _identifier(part: str) -> str:
    """Spell one part of a name. A tag may render to several parts, so it is never quoted."""
    pieces = _TAG.split(part)
    pieces[::2] = [_NOT_IN_NAME.sub("_", piece) for piece in pieces[::2]]
    return "".join(pieces) if pieces[1:] else quoted(pieces[0])


def respelled(name: Span, is_schema: bool = False) -> Outcome:
    """Give the change, if any, that makes a `[project.]dataset.table` a Lakehouse name."""
    parts = parts_of(name)
    old = [part.span.text for part in parts]
    table_name = name.query.context.table_name
    mapped: Sequence[str] = table_name([*old, "t"])[:-1] if is_schema else table_name(old)
    new = [_identifier(part) for part in mapped]
    quoted_paths = (w for w in name.words if w[0] == "`" and ("." in w or HOLE in w))
    if [part.strip("`") for part in new] == old and not any(quoted_paths):
        return SAME
    kept = {part.span.text: str(part.span) for part in parts if HOLE in part.masked}
    change = (Span(name.query, name.first, name.last), ".".join(kept.get(p, p) for p in new))
    outcome = rewrite(change, at=name)
    if len(new) == 3 - is_schema and "-" in _TAG.sub("", mapped[0]):
        outcome = review(
            f"A workspace's name takes no hyphen, so project {mapped[0]} is now {new[0]}.",
            change,
            advice="Create that workspace, or name another under `workspaces` in bq2lh.yml.",
            at=name,
        )
    elif _may_name_project(name, parts):
        message = (
            "If this tag renders a project or a hyphen, the Lakehouse will not find the table."
        )
        advice = "Make it render [workspace.]schema.table, or use ref() or source()."
        outcome = review(message, change, advice=advice, at=name)
    return outcome._replace(spent=tuple(name.tags))


def _may_name_project(name: Span, parts: list[Part]) -> bool:
    """Say whether the tag that begins a short name may bring a project along."""
    if len(parts) > 2 or parts[0].masked.strip(HOLE):
        return False
    tag = name.tags[0]
    if renderings := name.query.world.renderings(tag):
        return any("-" in text for text in renderings)
    return not _OWN_NAME.search(tag.code)


def _is_array_path(table: Node) -> bool:
    select = table.select
    return bool(select and any(source.node is table and source.array for source in select.sources))


@rule(
    "table-name",
    on="table",
    why="Backticks quote only one part of a name on the Lakehouse, names take no hyphen, and a "
    "project is a workspace.",
    source="object_identifier.md",
    examples=["SELECT * FROM `shop.sales.orders`", "SELECT * FROM `sales.order-lines`"],
)
def table_name(table: Node) -> Answer:
    word = table.words[0]
    if table.first == table.last and (word[0] != "`" or table.query.scope.cte(table)):
        return None
    if table.operands or _is_array_path(table) or _missing(table):
        return None
    return respelled(table)


def _missing(table: Node) -> Outcome | None:
    text = "".join(table.words).rstrip("`")
    if _METADATA.search(text):
        return manual(
            "The Lakehouse's metadata views have other names, columns and scopes.",
            "Read information_schema.tables, columns, views or job_history of the workspace, "
            "filter on table_schema, and map the columns.",
        )
    if text.endswith("*"):
        return manual(
            "The Lakehouse has no wildcard tables.",
            "Load the shards into one table, partitioned by a column that holds the suffix.",
        )
    if re.search(r"[$@]-?\d", text):
        return manual(
            "The Lakehouse has no partition or snapshot decorators.",
            "Filter on the partition column, or use TIMESTAMP AS OF.",
        )
    return None


@rule(
    "bigquery-table",
    on="table",
    why="Wildcard tables, decorators and BigQuery's metadata views do not exist on the Lakehouse.",
    examples=["SELECT * FROM `shop.ga.events_*`", "SELECT * FROM sales.INFORMATION_SCHEMA.COLUMNS"],
)
def bigquery_table(table: Node) -> Answer:
    is_simple = table.first == table.last and table.words[0][0] != "`"
    return None if is_simple or table.operands else _missing(table)


@rule(
    "quoted-path",
    on="text",
    why="Backticks quote only one part of a name on the Lakehouse, and some names that BigQuery "
    "leaves free are keywords there.",
    source="object_identifier.md",
    examples=[
        "SELECT `sales.orders`.id FROM `sales.orders`",
        "SELECT minus, t.semi FROM (SELECT 1 AS minus, 2 semi) AS t",
    ],
)
def quoted_path(query: Query) -> Iterator[Outcome]:
    words = query.tokens.words
    for word in sorted(KEYWORDS & query.tokens.vocabulary):
        for index in (i for i, found in enumerate(words) if found == word):
            if words[index - 1] != "." and words[index + 1] != "(":
                yield rewrite((query.span(index), f"`{query.span(index)}`"), at=query.span(index))
    if "`." not in query.tokens.text:
        return
    for word in sorted({w for w in words if w[:1] == "`" and ("." in w or "-" in w)}):
        for column in query.columns(word):
            table = query.span(column.first)
            if column.last > column.first and table.words == [word] and not _is_alias(column, word):
                yield rewrite((table, _identifier(parts_of(table)[-1].span.text)), at=table)


def _is_alias(column: Node, word: str) -> bool:
    sources = column.select.sources if column.select else []
    return any(source.alias and source.alias.words == [word] for source in sources)


def _is_defined(call: Call) -> bool:
    """Say whether the text itself creates a function."""
    name = parts_of(call.head)[-1].masked.upper()
    heads = (s.words[:12] for s in call.query.statements if s.command == "CREATE")
    return any(
        "FUNCTION" in words and name in re.findall(r"\w+", " ".join(words)) for words in heads
    )


@rule(
    "dataset-function",
    on="call",
    why="A dataset's functions do not move with the queries that call them.",
    advice="Create it on the Lakehouse under this name; `bq2lh sql` converts a CREATE FUNCTION "
    "whose body is SQL.",
    source="create-sql-function.md",
    examples=["SELECT `bqutil.fn.median`([1, 2]) AS m"],
)
def dataset_function(call: Call) -> Answer:
    name = call.query.span(call.first + 2 * call.safe, call.head.last)
    parts = [part.masked.lower() for part in parts_of(name)]
    if call.query.tokens.words[name.last + 1] != "(" or parts[0] in NAMESPACES:
        return None
    if parts[0] in ("bqutil", "carto-os", "carto-un", "bigfunctions"):
        return manual(
            f"{name.text} is a public function that only BigQuery can reach.",
            "Write it as a SQL function on the Lakehouse, or inline its logic.",
        )
    if len(parts) == 1:
        return SAME if _is_defined(call) else None
    outcome = respelled(name)
    if _is_defined(call):
        return outcome
    message = f"{name.text} is not built in, and must exist on the Lakehouse before this runs."
    return review(message, *outcome.changes)._replace(spent=outcome.spent)


def name_at(query: Query, first: int) -> Span:
    """Give the dotted or hyphenated name that begins at a token."""
    tokens, last = query.tokens, first
    while tokens.touching(last + 1) and tokens.words[last + 1] not in ("(", ")", ",", ";"):
        last += 1
    return query.span(first, last)
