"""Converts a BigQuery query, and runs it before and after."""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, NamedTuple

from migrator import convert_sql
from migrator.changes.findings import CONVERTED, Finding
from migrator.changes.patch import Patch
from migrator.lakehouse.outline import Outline
from migrator.sql.context import Context
from migrator.sql.convert import convert_query
from migrator.verify.engines.compare import shape_difference
from migrator.verify.engines.judge import Verdict, judge
from migrator.verify.engines.result import QueryError, Result

if TYPE_CHECKING:
    from migrator.verify.engines.reference.engine import Reference
    from migrator.verify.engines.standin.engine import StandIn

THREADS = 3  # Spark plans one query while Python converts or compares another.
_CLOCK = re.compile(r"\bcurrent_(?:date|time|datetime|timestamp)\b")
_CHANCE = re.compile(r"\b(?:rand|generate_uuid)\s*\(")


class Query(NamedTuple):
    name: str
    sql: str
    expected: Result | None = None  # ZetaSQL's result, where it is stored.


class Trial(NamedTuple):
    query: Query
    converted: str
    findings: Sequence[Finding]
    run: Verdict  # What the engines showed, whether or not the conversion is flagged.

    @property
    def flags(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.level != CONVERTED]

    @property
    def outcome(self) -> str:
        return "flagged" if self.flags else self.run.outcome


class Bench(NamedTuple):
    """Both engines, and the Lakehouse session's time zone."""

    reference: "Reference"
    standin: "StandIn"
    zone: str = "UTC"

    def trials(self, queries: Sequence[Query]) -> Iterator[Trial]:
        conversions = (self._convert(query.sql) for query in queries)
        with ThreadPoolExecutor(THREADS) as pool:
            yield from pool.map(self.trial, queries, conversions)

    def _convert(self, sql: str) -> tuple[str, Sequence[Finding]]:
        if self.zone == "UTC":
            conversion = convert_sql(sql)
            return conversion.sql, conversion.findings
        patch = Patch(sql)
        convert_query(patch, Context(utc=False))
        return patch.result(), patch.findings("<sql>")

    def trial(self, query: Query, conversion: tuple[str, Sequence[Finding]]) -> Trial:
        return Trial(query, *conversion, self._run(query, conversion[0]))

    def _run(self, query: Query, converted: str) -> Verdict:
        try:
            expected = query.expected or self.reference.run(query.sql)
        except QueryError as error:
            return Verdict("refused", str(error))
        verdict = judge(self.standin, expected, converted, self.zone)
        if verdict.outcome == "wrong" and not query.expected and self._varies(query.sql, expected):
            return judge(self.standin, expected, converted, self.zone, shape_difference)
        return verdict

    def _varies(self, sql: str, result: Result) -> bool:
        """Tell whether the values hang on chance or the clock, so that only the shape can agree."""
        text = Outline(sql).text
        if _CHANCE.search(text):
            return True
        return bool(_CLOCK.search(text)) and self.reference.run(sql).rows != result.rows
