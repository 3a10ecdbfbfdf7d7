"""The text that date rules write, where types are unknown or Jinja has a say."""

from pathlib import Path

import pytest
import yaml

from migrator.sql.world import World
from tests.sql.checks import convert, converts, flagged, unchanged

CASES = yaml.safe_load(Path(__file__).with_name("dates.yml").read_text(encoding="utf-8"))


class KnownVariables(World):
    def renderings(self, tag):
        return {"start": ["'2024-01-01'"], "span": ["3 DAY"]}.get(tag.code, ())


def query(expression):
    return f"select {expression} as r from t"


@pytest.mark.parametrize("expression", CASES["unchanged"])
def test_unchanged(expression):
    unchanged(query(expression), world=KnownVariables())


@pytest.mark.parametrize("expression", CASES["unchanged in views"])
def test_unchanged_in_views(expression):
    unchanged(query(expression), utc=False)


@pytest.mark.parametrize(("before", "after"), CASES["converted"])
def test_converted(before, after):
    converts(query(before), query(after), world=KnownVariables())


@pytest.mark.parametrize(("before", "after"), CASES["converted in views"])
def test_converted_in_views(before, after):
    converts(query(before), query(after), utc=False)


@pytest.mark.parametrize(("expression", "level", "rule"), CASES["flagged in views"])
def test_flagged_in_views(expression, level, rule):
    flagged(query(expression), level, rule, utc=False)


def test_parses_the_iso_shorthand(standin):
    """The local ZetaSQL build cannot parse %F, so no example can cover it."""
    sql, _ = convert("select cast(parse_date('%F', '2024-2-29') as string) as d")
    assert [list(row) for row in standin.run(sql).rows] == [["2024-02-29"]]
