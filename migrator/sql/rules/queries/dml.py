"""INSERT, UPDATE, DELETE and MERGE."""

from collections.abc import Iterator

from migrator.sql.query import Statement
from migrator.sql.rule import Outcome, manual, review, rewrite, rule
from migrator.sql.rules.queries.names import name_at, respelled
from migrator.sql.rules.queries.scripts import command_at
from migrator.sql.tokens import is_string
from migrator.sql.uses import DATE_OR_TIME

_SECOND_WORD = {"INSERT": "INTO", "MERGE": "INTO", "DELETE": "FROM"}
_BEFORE_VALUE = ("(", ",", "=")


@rule(
    "dml",
    on="statement",
    why="The Lakehouse needs INTO and FROM, has fewer forms of MERGE and UPDATE, and does not "
    "turn text into dates when it writes.",
    source="MERGE.md",
    examples=[
        "INSERT `sales.orders` (id) VALUES (1), (2)",
        "DELETE sales.orders WHERE id = 1",
        """MERGE sales.orders AS t USING sales.changes AS s ON t.id = s.id
WHEN MATCHED THEN UPDATE SET qty = s.qty
WHEN NOT MATCHED BY TARGET THEN INSERT (id, qty) VALUES (s.id, s.qty)""",
        "UPDATE sales.orders AS t SET qty = s.qty FROM sales.changes AS s WHERE t.id = s.id",
    ],
)
def dml(statement: Statement) -> Iterator[Outcome]:
    command, query = statement.command, statement.query
    if command not in ("INSERT", "UPDATE", "DELETE", "MERGE"):
        return
    head, tokens = command_at(statement), query.tokens
    second = _SECOND_WORD.get(command)
    has_second = tokens.words[head + 1] in (second, "OVERWRITE")
    if second and not has_second:
        yield rewrite((query.span(head), f"{query.span(head)} {second.lower()}"))
    level = list(tokens.level(head, statement.last))
    if command == "INSERT":
        yield respelled(name_at(query, head + 1 + has_second))
    elif command == "MERGE":
        yield from _merge(statement, level)
    elif command == "UPDATE" and any(
        tokens.words[i] == "FROM" and tokens.words[i - 1] != "DISTINCT" for i in level
    ):
        yield manual(
            "The Lakehouse's UPDATE has no FROM.",
            "Write it as MERGE INTO ... USING ... WHEN MATCHED THEN UPDATE.",
        )
    yield from _text_as_date(statement, level)


def _merge(statement: Statement, level: list[int]) -> Iterator[Outcome]:
    query, words = statement.query, statement.query.tokens.words
    actions = [words[i] for i in level if words[i - 1] == "THEN"]
    for index in level:
        if words[index : index + 3] == ["MATCHED", "BY", "TARGET"]:
            yield rewrite((query.span(index, index + 2), str(query.span(index))))
        elif words[index : index + 3] == ["MATCHED", "BY", "SOURCE"]:
            yield manual(
                "The Lakehouse's MERGE has no NOT MATCHED BY SOURCE.",
                "Run that clause first as its own DELETE or UPDATE, with NOT EXISTS on the source.",
                at=query.span(index, index + 2),
            )
            return
        elif words[index : index + 2] == ["INSERT", "ROW"]:
            yield manual(
                "The Lakehouse's MERGE has no INSERT ROW.",
                "Write INSERT (columns) VALUES (the source's columns).",
                at=query.span(index, index + 1),
            )
    if actions.count("INSERT") > 1:
        yield manual(
            "The Lakehouse's MERGE takes one NOT MATCHED clause.",
            "Join the clauses, with a CASE for each value.",
        )
    if "DELETE" in actions and "UPDATE" in actions[actions.index("DELETE") :]:
        yield manual(
            "The Lakehouse's MERGE needs its UPDATE clauses before DELETE.",
            "Put UPDATE first, and add `(the DELETE's condition) IS NOT TRUE` to its condition.",
        )


def _text_as_date(statement: Statement, level: list[int]) -> Iterator[Outcome]:
    """Find a date written as plain text among the values that are stored."""
    query, tokens = statement.query, statement.query.tokens
    words, clause = tokens.words, ""
    for index in level:
        clause = (
            words[index]
            if words[index] in ("SET", "VALUES", "SELECT", "FROM", "WHERE", "WHEN")
            else clause
        )
        if clause not in ("SET", "VALUES", "SELECT"):
            continue
        is_row = clause == "VALUES" and words[index] == "("
        for at in tokens.level(index + 1) if is_row else [index]:
            is_whole = words[at - 1] in (*_BEFORE_VALUE, "SELECT") and is_string(words[at])
            if is_whole and DATE_OR_TIME.match(words[at][1:]):
                yield review(
                    "If this text goes into a date or time column, the Lakehouse refuses it.",
                    advice="Write it as a DATE, TIMESTAMP or TIMESTAMP_NTZ literal.",
                    at=query.span(at),
                )
                return
