"""Typed literals, and string literals that BigQuery reads as dates and times."""

import re

from migrator.sql.calls import Call
from migrator.sql.literals import quote
from migrator.sql.nodes import Node
from migrator.sql.rule import SAME, Answer, review, rule
from migrator.sql.rules.dates.clocks import Zone, as_timestamp, instant, is_timestamp, minutes_east
from migrator.sql.rules.dates.coercion import TEMPORAL, Use, is_text, use_of
from migrator.sql.rules.dates.time_text import time_literal
from migrator.template.variants import HOLE

STAMP = re.compile(r"(\d{4}-\d\d?-\d\d?)(?:[ Tt](\d\d?:\d\d?(?::\d\d?(?:\.\d+)?)?) ?(.*))?")
_DOCUMENTED_ZONE = re.compile(r".*\d(Z| UTC|[-+]\d\d(:\d\d)?)")
_MAY_BE_TEMPORAL = re.compile(rf"""[rR]?['"]+(\d{{4}}-|\d\d?:\d|\d*{HOLE})""")
_KEYWORDS = {"DATE": "date", "DATETIME": "timestamp_ntz", "TIMESTAMP": "timestamp"}


def typed(text: Node, kind: str) -> str:
    """Write a string literal as a value of a date or time type."""
    if kind == "TIME":
        return time_literal(text)
    match = None if text.tags else STAMP.fullmatch(text.string or "")
    if match is None:
        if kind == "TIMESTAMP" and not text.query.utc:
            return as_timestamp(text)
        keyword = _KEYWORDS[kind]
        return f"{keyword} {text}" if text.kind == "string" else f"cast({text} as {keyword})"
    if kind == "TIMESTAMP" and match[3] and minutes_east(match[3]) is None:
        return instant(f"timestamp '{match[1]} {match[2]}'", Zone(quote(match[3])), text.query)
    spelt = _respelt(match, zoned=kind == "TIMESTAMP" and not text.query.utc)
    return f"{_KEYWORDS[kind]} {text if spelt == match[0] else quote(spelt)}"


def _respelt(match: re.Match[str], zoned: bool) -> str:
    """Give the text in a form that the Lakehouse documents, with a zone if it needs one."""
    day, time, zone = match.groups()
    wall = f"{day} {time or '00:00:00'}"
    if not zone:
        return wall + "Z" if zoned else match[0].upper()
    if _DOCUMENTED_ZONE.fullmatch(match[0]) and "t" not in match[0]:
        return match[0]
    minutes = minutes_east(zone) or 0
    return f"{wall}{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}"


def reads_alike(text: Node, kind: str) -> bool:
    """Say whether the Lakehouse would read a string literal as BigQuery does."""
    keyword = _KEYWORDS.get(kind)
    return typed(text, kind) in (f"{text}", f"{keyword} {text}", f"cast({text} as {keyword})")


@rule(
    "date-time-literal",
    on="DATE_LITERAL DATETIME_LITERAL TIMESTAMP_LITERAL TIME_LITERAL",
    why="DATETIME is timestamp_ntz there, TIME is held as text, and a timestamp with no zone is "
    "read in the session's zone, not in UTC.",
    source="data-types-timestamp-ntz.md",
    examples=[
        "SELECT DATE '2024-2-9' AS d, DATETIME '2024-02-29t1:02:03.5' AS dt, "
        "CAST(TIME '9:05:00.25' AS STRING) AS t",
        "SELECT TIMESTAMP '2024-02-29' AS a, TIMESTAMP '2024-02-29 23:00:00-8' AS b, "
        "TIMESTAMP '2024-07-01 12:00:00 Europe/Paris' AS c, "
        "TIMESTAMP '2024-02-29 23:00:00 UTC' AS d, TIMESTAMP '2024-02-29T23:00:00+0530' AS e",
    ],
)
def typed_literal(call: Call) -> Answer:
    kind, text = call.function.removesuffix("_LITERAL"), call.args[0]
    if kind == "DATE" or (kind == "TIMESTAMP" and reads_alike(text, kind)):
        return SAME
    return typed(text, kind)


@rule(
    "text-as-date",
    on="string tag",
    why="BigQuery reads this text as a date or time, in UTC. The Lakehouse may leave it text, or "
    "read it in the session's zone.",
    source="datatype-conversion.md",
    examples=[
        "SELECT COALESCE(d, '9999-12-31') AS a, IF(d IS NULL, '2020-01-01', d) AS b, "
        "CASE WHEN d > '2024-01-01' THEN d ELSE '2024-01-01' END AS c, "
        "LAG(d, 1, '1900-01-01') OVER (ORDER BY d) AS e, [DATE '2024-01-01', '2024-01-02'] AS f "
        "FROM (SELECT DATE '2024-02-29' AS d UNION ALL SELECT '2023-01-01' UNION ALL SELECT NULL)",
        "SELECT ts >= '2024-01-01' AS a, IFNULL(ts, '2024-01-01 10:00:00') AS b, "
        "ts IN ('2023-12-31 15:00:00 America/New_York') AS c, TIME(ts) > '9:00:00' AS d "
        "FROM (SELECT TIMESTAMP '2023-12-31 20:00:00' AS ts UNION ALL SELECT NULL)",
        "SELECT * FROM UNNEST(ARRAY<STRUCT<d DATE, ts TIMESTAMP>>[('2024-02-01', '2024-02-01')])",
    ],
)
def text_as_date(node: Node) -> Answer:
    if not _may_be_temporal(node):
        return None
    use = use_of(node)
    if use is None or not use.type.may(*TEMPORAL):
        return None
    kind = use.type.kind
    if kind is None:
        return _beside_untyped(node, use)
    return None if use.compared and reads_alike(node, kind) else typed(node, kind)


def _may_be_temporal(node: Node) -> bool:
    if node.kind == "tag" and node.tag:
        texts = node.query.world.renderings(node.tag)
        return is_text(node) and any(map(_MAY_BE_TEMPORAL.match, texts))
    return _MAY_BE_TEMPORAL.match(node.query.tokens.words[node.first]) is not None


def _beside_untyped(node: Node, use: Use) -> Answer:
    """The Lakehouse fits the text to the other value; only a TIMESTAMP would need it in UTC."""
    if node.query.utc or not use.type.may("TIMESTAMP") or use.beside is None:
        return None
    match = None if node.tags else STAMP.fullmatch(node.string or "")
    if (match and match[3]) or not (match or _is_dated(node, use)):
        return None
    if match and use.compared and use.beside.kind == "column" and not use.beside.tags:
        return f"if({is_timestamp(use.beside.text)}, {quote(_respelt(match, True))}, {node})"
    return review(
        "If the value beside this text is a TIMESTAMP, the text is read in the reader's time zone, "
        "not in UTC.",
        untyped=use.beside,
    )


def _is_dated(node: Node, use: Use) -> bool:
    """Say whether text that Jinja writes may well be a date."""
    if node.kind == "tag" or not node.tags:
        return node.kind == "tag"
    tags = [tag for tag in node.tags if tag.kind == "expression"]
    known = [text for tag in tags[:1] for text in node.query.world.renderings(tag)]
    if known and not isinstance(node.pieces[0], str):
        return any(STAMP.match(text) for text in known)
    parent = node.parent
    ordered = parent is not None and parent.kind in ("<", "<=", ">", ">=", "BETWEEN")
    return ordered or not use.type.may("STRING")
