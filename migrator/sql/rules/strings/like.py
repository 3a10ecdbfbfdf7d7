"""LIKE: its escapes, and patterns that come from an array."""

import re
from collections.abc import Iterator

from migrator.sql.literals import legible
from migrator.sql.nodes import Node
from migrator.sql.rule import Answer, Outcome, manual, rewrite, rule

_ESCAPE = re.compile(r"(\\[\\%_])|\\")


@rule(
    "like-escape",
    on="LIKE",
    why="In a LIKE pattern the Lakehouse documents a backslash only before %, _ and itself.",
    source="like.md",
    examples=[
        r"SELECT s LIKE r'a\.%\_' AS a, s NOT LIKE ALL ('%\\\\', r'\a%') AS b"
        r" FROM UNNEST(['a.b_', 'a.bc', 'b\\', 'b', NULL]) AS s"
    ],
)
def like_escape(like: Node) -> Iterator[Outcome]:
    right = like.right
    for pattern in right.operands if right.kind == "tuple" else [right.bare]:
        if pattern.kind == "string" and "\\" in pattern.text and not pattern.tags:
            text = _ESCAPE.sub(r"\1", pattern.string or "")
            if text != pattern.string:
                yield rewrite((pattern, legible(text)))


@rule(
    "like-any-array",
    on="LIKE",
    why="The Lakehouse's LIKE ANY and LIKE ALL take only a written list of patterns.",
    advice="Test the patterns with EXISTS or a join.",
    source="like.md",
    examples=["SELECT 'ab' LIKE ANY (SELECT 'a%') AS a"],
)
def like_any_array(like: Node) -> Answer:
    words = like.operator.words
    if words[-1] == "LIKE":
        return None
    if like.right.kind == "subquery":
        return manual("The Lakehouse's LIKE takes no subquery of patterns.")
    unnest = like.right.call("UNNEST")
    if unnest is None:
        return None
    array, each = unnest.args[0], like.query.fresh("pattern")
    # One pattern that gives this answer settles the whole test.
    settles = words[-1] != "ALL"
    test = f"{like.left} {'not like' if settles == (words[0] == 'NOT') else 'like'} {each}"
    found, unknown = (
        f"size(filter({array}, {each} -> {t})) > 0" for t in (test, f"({test}) is null")
    )
    yes, no = ("true", "false") if settles else ("false", "true")
    return f"case when {found} then {yes} when {unknown} then null else {no} end"
