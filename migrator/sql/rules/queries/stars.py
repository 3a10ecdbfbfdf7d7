"""`* REPLACE` and `t.* EXCEPT` over tables."""

from migrator.sql.calls import Call
from migrator.sql.derived import visible
from migrator.sql.rule import SAME, Answer, manual, review, rewrite, rule
from migrator.sql.rules.queries.latest_row import reads_latest_row
from migrator.sql.rules.queries.wording import (
    bracketed,
    copied,
    enclosed,
    on_orders,
    quoted,
    readers_of,
    space_before,
)
from migrator.sql.selects import Select, Source, excepted, replacements, star_of
from migrator.sql.spans import Span

_LIST_THEM = "List the columns, or convert again with --catalog."


@rule(
    "star-beside-using",
    on="STAR",
    why="After JOIN ... USING, `table.*` may put the key first, where BigQuery kept its place.",
    advice=f"{_LIST_THEM} Or join with ON.",
    source="JOIN.md",
    examples=[
        "SELECT a.*, b.n FROM (SELECT 'x' AS v, 1 AS k) AS a JOIN (SELECT 1 AS k, 2 AS n) AS b "
        "USING (k)",
        "SELECT b.* FROM (SELECT 1 AS k) AS a LEFT JOIN (SELECT 1 AS k, 2 AS n) AS b USING (k)",
    ],
)
def star_beside_using(star: Call) -> Answer:
    select = star.select
    is_plain = star.head.first < star.head.last == star.last
    if not (is_plain and select and "USING" in star.query.tokens.vocabulary):
        return None
    keys = list(dict.fromkeys(key for source in select.sources for key in source.using))
    sources = _starred(star, select) if keys and star in select.stars else []
    if not sources:
        return None
    names = star.query.scope.of_source(sources[0]).names()
    is_first = sources[0] is select.sources[0] and len(select.sources) == 2
    if names and is_first and [name.lower() for name in names[: len(keys)]] == keys:
        return None
    if (columns := _columns(star, sources)) is not None:
        return f",{space_before(star)}".join(columns)
    return review("") if _order_reaches(select) else None


@rule(
    "star-modifier",
    on="STAR",
    why="The Lakehouse has no `* REPLACE`, and documents EXCEPT only after a bare `*`.",
    advice=_LIST_THEM,
    source="query-syntax.md",
    examples=on_orders(
        "SELECT * EXCEPT (buyer) REPLACE (qty * 2 AS qty, -id AS id) FROM orders",
        "SELECT o.* EXCEPT (status), 1 AS one FROM orders AS o",
        """SELECT a.* EXCEPT (id), b.* EXCEPT (buyer) REPLACE (n + 1 AS n)
FROM orders AS a JOIN (SELECT buyer, COUNT(*) AS n FROM orders GROUP BY 1) AS b USING (buyer)""",
        """SELECT * REPLACE (UPPER(buyer) AS buyer)
FROM orders JOIN (SELECT 1 AS one, 'bo' AS buyer) USING (buyer)""",
    ),
)
def star_modifier(star: Call) -> Answer:
    head, select = star.head, star.select
    is_qualified = head.first < head.last
    if star.last == head.last or not (is_qualified or star.operands):
        return SAME
    sources = _starred(star, select) if select and star in select.items else []
    if select is None:
        return None
    if select.placed and not sources and reads_latest_row(select):
        sources = select.sources
    if select.placed and not sources and star.operands:
        return manual("The Lakehouse has no `* REPLACE`, and this star's fields are not known.")
    is_sole = len(visible(select)) == 1 and bool(sources)
    prefix = "*" if is_sole else str(head)
    if not star.operands and is_sole:
        return rewrite((head, prefix))
    if (columns := _columns(star, sources)) is not None and not star.spread:
        return f",{space_before(star)}".join(columns)
    if not star.operands:
        return review("The Lakehouse's pages show EXCEPT after `*`, but never after `table.*`.")
    return _appended(star, select, prefix)


def _starred(star: Call, select: Select) -> list[Source]:
    sources = visible(select)
    if star.head.first == star.head.last:
        return sources
    path = [word.strip("`").lower() for word in star.head.words[:-2:2]]
    return [source for source in sources if [source.name] == path and not source.array]


def _columns(star: Call, sources: list[Source]) -> list[str] | None:
    """Spell out a star, if all its columns are known."""
    found: list[tuple[str, str]] = []
    for source in sources:
        names = None if source.array else star.query.scope.of_source(source).names()
        if not names or not all(names):
            return None
        table = source.alias.text if source.alias else quoted(source.name)
        is_joined = len(visible(source.select)) > 1 and source.name
        found += [(name, f"{table}." if is_joined else "") for name in names]
        shared = source.using if source is not sources[0] else []
        found = [(name, "") for name in shared] + [f for f in found if f[0].lower() not in shared]
    replaced = {value.name.lower(): str(value) for value in replacements(star)}
    dropped = excepted(star)
    if not found or any(span.tags for span in _except_list(star)) or "{" in "".join(replaced):
        return None
    kept = [(name, table) for name, table in found if name.lower() not in dropped]
    return [replaced.get(name.lower(), table + quoted(name)) for name, table in kept]


def _except_list(star: Call) -> list[Span]:
    tokens, at = star.query.tokens, star.head.last + 1
    return [bracketed(star.query, tokens.partner[at + 1])] if tokens.words[at] == "EXCEPT" else []


def _appended(star: Call, select: Select, prefix: str) -> Answer:
    """Take the replaced columns out of the star, and put their new values after it."""
    values = replacements(star)
    line = space_before(values[0])
    if any(value.kind != "alias" for value in values):
        return manual("A Jinja tag writes this REPLACE list, and the Lakehouse has no `* REPLACE`.")
    names = [star.query.span(value.last).text for value in values]
    moved, replaced = f",{line}".join(map(str, values)), ", ".join(names)
    if star.spread:
        moved, replaced = str(star.inside), copied(star.inside, zip(values, names, strict=True))
    text = f"{prefix} except ({', '.join([*map(str, _except_list(star)), replaced])}),{line}{moved}"
    match _order_reaches(select):
        case "position":
            return manual(
                "`* REPLACE` over columns that are not known would change their order, and they "
                "are matched by position."
            )
        case "result":
            return review("The replaced columns now come last, as the others are not known.", text)
    return text


def _order_reaches(select: Select) -> str:
    """Follow a select list's order through stars: to a "position", the "result", or nothing."""
    parent = enclosed(select).parent
    if parent and parent.kind == "union":
        return "position"
    readers = [source.select for source in readers_of(select)]
    if not readers:
        inserts = any(s.command == "INSERT" and s.holds(select) for s in select.query.statements)
        return "position" if inserts else "result"
    passing = [r for r in readers if not r.listed or any(map(star_of, r.items))]
    reached = {_order_reaches(reader) for reader in passing}
    return "position" if "position" in reached else "result" * ("result" in reached)
