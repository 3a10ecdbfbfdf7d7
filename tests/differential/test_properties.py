"""Constructs nested at random over edge values are converted rightly, or flagged.

BQ2LH_SEEDS=50 runs that many seeds in place of one.
"""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from migrator.verify.engines.judge import judge
from migrator.verify.engines.result import QueryError
from migrator.verify.engines.trial import THREADS
from tests.differential.nesting import edge_table, expressions
from tests.sql.checks import convert

SEEDS = range(int(os.environ.get("BQ2LH_SEEDS", "1")))
PER_SEED = 100
PER_QUERY = 12
TABLE = edge_table()
HEAD, TAIL = "SELECT id, ", " FROM t"


class Comparison:
    """Compares expressions over `t`. Unless `typed`, the converter is not shown that table."""

    def __init__(self, reference, standin, zone, typed):
        self.reference, self.standin, self.zone = reference, standin, zone
        self.shown = TABLE if typed else ""
        self.table = self.convert(f"{TABLE}SELECT 1")[0].removesuffix("SELECT 1")

    def convert(self, sql):
        return convert(sql, utc=self.zone == "UTC")

    def pairs(self, sources):
        """Give each select item and its conversion, if BigQuery runs it and it is not flagged."""
        for number, source in enumerate(sources):
            item = f"{source} AS c{number}"
            try:
                self.reference.run(f"{TABLE}{HEAD}{item}{TAIL}")
            except QueryError:
                continue
            converted, flags = self.convert(f"{self.shown}{HEAD}{item}{TAIL}")
            if not flags:
                yield item, converted.partition(HEAD)[2].removesuffix(TAIL)

    def failures(self, pairs):
        """Run many items in one query, and halve it to find those at fault."""
        before, after = (
            f"{HEAD}{', '.join(items)}{TAIL} ORDER BY id" for items in zip(*pairs, strict=True)
        )
        expected = self.reference.run(TABLE + before)
        verdict = judge(self.standin, expected, self.table + after, self.zone)
        if verdict.outcome == "right":
            return []
        if half := len(pairs) // 2:
            found = self.failures(pairs[:half]) + self.failures(pairs[half:])
            if found:
                return found
        return [f"{before}\n    became {after}\n    {verdict.outcome}: {verdict.reason}"]


@pytest.mark.parametrize("zone", ["UTC", "Asia/Shanghai"])
@pytest.mark.parametrize("typed", [True, False], ids=["typed", "untyped"])
@pytest.mark.parametrize("seed", SEEDS)
def test_right_or_flagged(reference, standin, seed, typed, zone):
    comparison = Comparison(reference, standin, zone, typed)
    pairs = list(comparison.pairs(expressions(f"{seed} {typed} {zone}", PER_SEED, typed)))
    batches = [pairs[at : at + PER_QUERY] for at in range(0, len(pairs), PER_QUERY)]
    with ThreadPoolExecutor(THREADS) as pool:
        failures = [line for found in pool.map(comparison.failures, batches) for line in found]
    assert not failures, "\n".join(failures)
    assert len(pairs) > PER_SEED * (0.8 if typed else 0.4), "Too few were left to compare."


def test_a_wrong_item_is_singled_out(reference, standin):
    comparison = Comparison(reference, standin, "UTC", typed=True)
    uncorrected = ("GREATEST(i, n) AS b", "greatest(i, n) AS b")
    (failure,) = comparison.failures([("i AS a", "i AS a"), uncorrected])
    assert "AS b" in failure
    assert "AS a" not in failure
