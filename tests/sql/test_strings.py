"""String, regular expression and JSON rules: near misses, unknown types and Jinja."""

from pathlib import Path

import pytest
import yaml

from migrator.sql.query import plain_query
from migrator.sql.rules.strings.re2 import read_pattern
from migrator.sql.world import World
from tests.sql.checks import convert, converts, unchanged

CASES = yaml.safe_load(Path(__file__).with_name("strings.yml").read_text(encoding="utf-8"))


def query(expression):
    return f"select {expression} from t"


class CallSites(World):
    def __init__(self, *texts):
        self.texts = texts

    def renderings(self, tag):
        return self.texts


@pytest.mark.parametrize("expression", CASES["unchanged"])
def test_unchanged(expression):
    unchanged(query(expression))


@pytest.mark.parametrize(("before", "after"), CASES["converted"])
def test_converted(before, after):
    converts(query(before), query(after))


@pytest.mark.parametrize(("level", "rule", "expression"), CASES["flagged"])
def test_flagged(level, rule, expression):
    _, notes = convert(query(expression))
    assert {(note.level, note.rule) for note in notes} == {(level, rule)}


@pytest.mark.parametrize(
    ("pattern", "facts"),
    [
        (r"\d+", ""),
        (r"[]()]\(\Q(\E(?i)(?:a)", ""),
        (r"a{0,2}|b", "empty"),
        (r"^\b$", "empty"),
        (r"(?P<n>a+?)", "grouped"),
        (r"a(b|)", "grouped group_empty"),
        (r"(?:x(a*))?b", "grouped group_empty group_optional"),
        (r"(a)|b", "grouped group_optional"),
        (r"(?:a|b)(c){2}", "grouped"),
    ],
)
def test_what_a_pattern_can_match(pattern, facts):
    read = read_pattern(plain_query(f"select r'{pattern}'").statements[0].body.items[0])
    found = [name for name, value in read._asdict().items() if value]
    assert (found if read.grouped else found[: read.empty]) == facts.split()


def test_a_pattern_is_read_from_its_call_sites():
    before = query("regexp_extract(s, r'{{ p }}')")
    after = query("nullif(regexp_extract(s, r'{{ p }}'), '')")
    converts(before, after, world=CallSites("a(b)", r"(\d+)"))
    _, notes = convert(before, world=CallSites("a(b)", r"\d+"))
    assert [note.level for note in notes] == ["review"]


def test_a_replacement_with_plain_renderings_stays_short():
    before = query(r"regexp_replace(s, '(a)', r'\1{{ x }}')")
    converts(before, before.replace(r"\1", "$1"), world=CallSites("-"))


def test_elements_keep_their_quotes_unless_only_looked_into():
    source = "from t, unnest(json_query_array(lower(j))) as e"
    assert "zip_with" not in convert(f"select json_value(e, '$.a') {source}")[0]
    for items in ("e", "*", "json_value(e)", "json_value(e, '$.a'), {{ quoted('e') }}"):
        assert "zip_with" in convert(f"select {items} {source}")[0]


def test_a_set_block_that_is_no_sql_keeps_its_hash():
    text = "{% set colour %}#ff0000{% endset %}select 1"
    assert convert(text)[0] == text


def test_like_over_an_array(standin):
    sql, notes = convert(
        "select s like any unnest(p), s like all unnest(p), s not like all unnest(p) from ("
        "select 1 as n, 'ab' as s, ['a%', '%b'] as p union all select 2, 'x', ['a%', null]"
        " union all select 3, 'ac', ['a%', '%b'] union all select 4, 'x', null) order by n"
    )
    assert not notes
    assert list(map(list, standin.run(sql).rows)) == [
        [True, True, False],
        [None, False, None],
        [True, False, False],
        [False, True, True],
    ]


def test_contains_substr_ignores_case(standin):
    sql, _ = convert(
        "select contains_substr('Été 1', 'éTÉ'), contains_substr(120, '12'),"
        " contains_substr(('a', 'B'), 'b'), contains_substr('a', 'b')"
    )
    assert list(standin.run(sql).rows[0]) == [True, True, True, False]


@pytest.mark.parametrize("places", [0, 1, 2, 3, 6])
def test_format_rounds_near_ties_as_c_does(standin, places):
    values = [(n * 37 + 0.5) / 10**places for n in range(-60, 60)]
    listed = ", ".join(f"{value:.17e}" for value in values)
    sql, _ = convert(f"select f, format('%.{places}f', f) from unnest([{listed}]) as f")
    found = dict(map(tuple, standin.run(sql).rows))
    assert found == {value: f"{value:.{places}f}" for value in values}


def test_floats_nested_in_json_read_as_on_bigquery(reference, standin):
    sql = (
        "SELECT TO_JSON_STRING([STRUCT(f AS f)]) FROM"
        " UNNEST([25.0, -0.001, 0.00001, 12345678.5, 1e20, NULL]) AS f WITH OFFSET AS n ORDER BY n"
    )
    converted, notes = convert(sql)
    assert [(note.rule, note.level) for note in notes] == [("to-json", "review")]
    assert standin.run(converted, "UTC").rows == reference.run(sql).rows
