"""UNNEST in a FROM clause."""

import re
from collections.abc import Iterator

from sqlglot import exp

from migrator.lazy import lazy
from migrator.sql.calls import Call
from migrator.sql.rule import SAME, Answer, Change, Outcome, manual, review, rewrite, rule
from migrator.sql.rules.arrays.elements import Elements, Form
from migrator.sql.rules.arrays.names import is_correlated, paired_with
from migrator.sql.selects import Select, Source, star_of
from migrator.sql.spans import Span

NO_LAMBDA = (
    "The Lakehouse does not document a subquery over an outer row's array, and this one has no "
    "form in lambdas."
)
FLATTEN_FIRST = (
    "Flatten the array with LATERAL VIEW in a CTE, aggregate there by the row's key, and join back."
)
_JOIN = re.compile(r"\bjoin\b(?!\s+unnest\b)", re.IGNORECASE)
_LISTS = "(SELECT 1 AS id, [5, 6] AS a UNION ALL SELECT 2, [] UNION ALL SELECT 3, NULL) AS t"
_CARTS = "(SELECT 1 AS id, [STRUCT('p' AS sku, 2 AS n), ('q', 1)] AS a UNION ALL SELECT 2, []) AS t"
_OTHER = "(SELECT 1 AS k UNION ALL SELECT 5) AS u"


@rule(
    "unnest-join",
    on="select",
    why="An alias after UNNEST names a table there, and a struct's fields and the offset do not "
    "come with it. LATERAL VIEW gives each of them.",
    advice="Flatten the array in a CTE of its own with LATERAL VIEW, and join to that.",
    source="LATERALVIEW.md",
    examples=[
        "SELECT x, o FROM UNNEST([5, NULL]) AS x WITH OFFSET AS o",
        "SELECT * FROM UNNEST(['a', 'b']) AS x WITH OFFSET ORDER BY offset",
        "SELECT * FROM UNNEST([STRUCT(1 AS a, 'x' AS b), (2, 'y')])",
        "SELECT s, s.a, b FROM UNNEST([STRUCT(1 AS a, 'x' AS b)]) AS s",
        f"SELECT id, x, y FROM {_LISTS}, UNNEST(a) AS x CROSS JOIN t.a AS y",
        f"SELECT * FROM {_LISTS} LEFT JOIN UNNEST(a) AS x WITH OFFSET AS o",
        f"SELECT id, x FROM {_LISTS} LEFT JOIN UNNEST(a) AS x ON x > id + 4",
        f"SELECT id, x, o FROM {_LISTS} LEFT JOIN UNNEST(a) AS x WITH OFFSET o ON x > 5",
        f"SELECT id, a FROM {_LISTS}, UNNEST(a) AS a",
        f"SELECT id, x, k FROM {_LISTS}, UNNEST(a) AS x LEFT JOIN {_OTHER} ON k = x AND id = 1",
        f"SELECT id, sku FROM {_CARTS} LEFT JOIN UNNEST(a) ON n > 1",
        f"SELECT * EXCEPT (a) FROM {_CARTS}, UNNEST(a) AS x WITH OFFSET AS o",
        f"SELECT t.*, x.sku, k FROM {_CARTS}, UNNEST(a) AS x JOIN {_OTHER} ON k = x.n",
        f"SELECT x.sku, o, v.k FROM {_OTHER} JOIN {_CARTS} ON id = k LEFT JOIN UNNEST(a) AS x "
        "WITH OFFSET o LEFT JOIN (SELECT 2 AS k) AS v ON v.k = n",
        f"SELECT x FROM UNNEST(GENERATE_ARRAY(3, (SELECT MAX(k) FROM {_OTHER}))) AS x",
        f"SELECT x, y FROM {_LISTS}, UNNEST(a) x WITH OFFSET JOIN UNNEST([7]) y WITH OFFSET "
        "USING (offset)",
        f"SELECT k, x FROM {_OTHER} FULL JOIN UNNEST([1, 2]) AS x ON x = k",
    ],
)
def unnest_join(select: Select) -> Iterator[Outcome]:
    if not _may_flatten(select):
        return
    arrays = [source for source in select.sources if source.array and source.node.placed]
    if arrays:
        yield from _From(select, arrays).outcomes()


def _may_flatten(select: Select) -> bool:
    """Look cheaply for the word UNNEST, or for a dotted name that may be a path to an array."""
    if "UNNEST" in select.query.tokens.vocabulary:
        return True
    joins = select.tree.args.get("joins") or ()
    names = (join.this.this for join in joins if isinstance(join.this, exp.Table))
    return any(name.meta.get("end") != name.meta.get("start") for name in names)


@rule(
    "unnest-elsewhere",
    on="UNNEST",
    why="The Lakehouse has UNNEST only as a table in FROM.",
    advice="Use array_contains or exists to search an array, or LATERAL VIEW explode for its rows.",
    examples=[],
)
def unnest_elsewhere(call: Call) -> Answer:
    parent = call.parent
    return SAME if parent and parent.kind == "table" and call.args else manual()


class _From:
    """Chooses a form for each UNNEST of one SELECT."""

    def __init__(self, select: Select, arrays: list[Source]) -> None:
        self.select = select
        self.sources = select.sources
        self.elements = {source: Elements(source) for source in arrays}
        self.hidden: list[str] = []  # Columns that `*` must not show.
        self.last: list[str] = []  # Columns that `*` must show last.
        self.wrapped: list[Elements] = []
        self.commas: set[Source] = set()

    def outcomes(self) -> Iterator[Outcome]:
        changes: list[Change] = []
        doubts = []
        for source, elements in self.elements.items():
            if refusal := self._refusal(source):
                yield manual(*refusal, at=source.node)
                return
            changes += self._changes(source, elements) + elements.inner_changes()
            doubts += elements.doubts
        changes += [(source.joiner, self._cross(source)) for source in self.commas if source.joiner]
        changes += self._wrapping() + self._stars()
        at = next(iter(self.elements)).node
        if doubts:
            array = next(e.array for e in self.elements.values() if e.doubts)
            yield review(" ".join(doubts), *changes, at=at, untyped=array)
        else:
            yield rewrite(*changes, at=at)

    def _refusal(self, source: Source) -> tuple[str, str] | None:
        elements = self.elements[source]
        if source is self.sources[0] and reads_outer_array(self.select):
            return NO_LAMBDA, FLATTEN_FIRST
        is_lateral = _keeps_using(source) and not self._stands_alone(source)
        if (is_lateral and not elements.is_plain) or (paired_with(source) and elements.is_starred):
            return "USING has no counterpart in LATERAL VIEW.", "Write the condition with ON."
        is_by_position = not (
            elements.is_plain
            or self._stands_alone(source)
            or self._is_trailing(source)
            or self._can_wrap(source)
        )
        if is_by_position and elements.is_starred:
            return "* lists the columns of an UNNEST that other joins follow.", ""
        if source.on and "SELECT" in source.on.words and "UNNEST" not in source.on.words:
            return "The Lakehouse allows no subquery in a join condition.", ""
        return None

    def _changes(self, source: Source, elements: Elements) -> list[Change]:
        if self._stands_alone(source):
            form = elements.as_table()
            self._note_columns(form)
            bare_left = source.join in ("LEFT", "INNER") and not (source.on or source.using)
            return [(source.span, form.text + " on true" * bare_left)]
        if _keeps_using(source):
            self._chain(source)
            return [(source.span, elements.in_place())]
        if self._is_trailing(source) or (not elements.is_plain and self._can_wrap(source)):
            self.wrapped += [] if self._is_trailing(source) else [elements]
            form = elements.as_views(self._is_trailing(source))
            self._note_columns(form)
            return [(source.whole, _spaced(source, form.text))]
        self._chain(source)
        text = elements.in_place() if elements.is_plain else elements.by_position()
        join = "left join" if source.join == "LEFT" else "cross join"
        self.commas.discard(source)
        return [(source.whole, _spaced(source, f"{join} {text}"))]

    def _note_columns(self, form: Form) -> None:
        self.hidden += form.hidden
        self.last += form.last

    def _stands_alone(self, source: Source) -> bool:
        """Say whether an UNNEST is best written as a table that reads no other."""
        if not source.join or source.join in ("RIGHT", "FULL"):
            return True
        elements = self.elements[source]
        if paired_with(source) or is_correlated(elements.array) or self._may_read_row(elements):
            return False
        return bool(source.using or elements.subqueries) or not self._is_trailing(source)

    def _may_read_row(self, elements: Elements) -> bool:
        """Say whether Jinja may write a column of this query in an array."""
        return any(node.tag and node.select is self.select for node in elements.array.walk())

    def _is_trailing(self, source: Source) -> bool:
        """Say whether no join follows, in any Jinja branch."""
        later = self.sources[self.sources.index(source) + 1 :]
        if any(not s.array or _keeps_using(s) or s.join in ("RIGHT", "FULL") for s in later):
            return False
        tokens = self.select.query.tokens
        if tokens.words[self._last_token + 1] == ")" and self._last_token < self.select.last:
            return False  # A join in parentheses.
        rest = self.select.query.source[source.whole.end : tokens.starts[self._last_token + 1]]
        return not ("{%" in rest and _JOIN.search(re.sub(r"--.*", "", rest)))

    @lazy
    def _last_token(self) -> int:
        return self.sources[-1].whole.last

    def _can_wrap(self, source: Source) -> bool:
        """Say whether one named table and its UNNESTs can become a subquery under that name."""
        first, *between = self.sources[: self.sources.index(source)]
        if between or not first.node.placed or first in self.elements:
            return False
        in_blocks = any(tag.kind == "block" for tag in first.span.to(source.whole).tags)
        return not in_blocks and self.elements[source].can_be_wrapped

    def _chain(self, source: Source) -> None:
        """A comma binds looser than a join there, and would hide the tables before it."""
        self.commas.update(
            s for s in self.sources if s.join == "," and (s is source or not s.array)
        )

    def _cross(self, source: Source) -> str:
        return _spaced(source, "cross join")

    def _wrapping(self) -> list[Change]:
        if not self.wrapped:
            return []
        first, source = self.sources[0], self.wrapped[0].source
        name = first.alias or first.name or self.select.query.fresh("flattened")
        whole = first.span.to(source.whole)
        return [(whole, f"(select * from {whole}) as {name}")]

    def _stars(self) -> list[Change]:
        changes: list[Change] = []
        for item in self.select.items:
            star = star_of(item)
            path = star.head.words[:-2] if star and item.kind != "field" else None
            if star and path == [] and (self.hidden or self.last):
                changes += _reordered(star, self.hidden + self.last, self.last)
            elif star and self.wrapped and path == [self.sources[0].name.upper()]:
                changes += _reordered(star, self.wrapped[0].columns, [])
        return changes


def reads_outer_array(select: Select) -> bool:
    array = select.sources[0].array if select.sources else None
    return array is not None and any(select.outer()) and is_correlated(array)


def _keeps_using(source: Source) -> bool:
    return bool(source.using) and not paired_with(source)


def _spaced(source: Source, text: str) -> str:
    """Put a space where a comma followed the table before it directly."""
    start = (source.joiner or source.node).start
    return text if source.query.source[start - 1 : start].isspace() else f" {text}"


def _reordered(star: Call, hidden: list[str], last: list[str]) -> list[Change]:
    names, after = ", ".join(hidden), "".join(f", {name}" for name in last)
    end: Span = star.query.span(star.last)
    if star.query.tokens.words[star.head.last + 1] == "EXCEPT":
        opening = star.query.span(star.head.last + 2)
        return [(opening, f"{opening}{names}, "), (end, f"{end}{after}")]
    if star.last == star.head.last:
        return [(end, f"{end} except ({names}){after}")]
    return [(star.head, f"{star.head} except ({names})"), (end, f"{end}{after}")]
