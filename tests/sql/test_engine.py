"""What the engine does for every rule, shown with a pack of made-up functions."""

import pytest

from migrator import convert_sql
from migrator.errors import CannotRunError
from migrator.settings import Settings
from tests.sql.checks import convert, converts, flagged

PACK = """
- {rule: ratio, why: w, match: 'RATIO(:a, :b)', write: ':a / :b'}
- {rule: swap, why: w, match: 'SWAP(:a, :b)', write: 'concat(:b, :a)'}
- {rule: join, why: w, match: 'GLUE(:a, :b)', write: 'concat(:a, :b)'}
- {rule: twice, why: w, match: 'TWICE(:a)', write: 'concat(:a, :a)'}
- {rule: first, why: w, match: 'PICK(:a, :b)', write: 'abs(:a)'}
- {rule: minus, why: w, match: 'MINUS(:a)', write: '-:a'}
- {rule: dated, why: w, match: 'NEXT(:a)', when: {a: DATE}, write: 'date_add(:a, 1)'}
- {rule: other, why: w, match: 'NEXT(:a)'}
- {rule: bad, why: w, match: 'BAD(:a)', write: 'no_such_function(:a)'}
- {rule: new, why: w, rename: {OLD: concat}}
"""
WITH_PACK = {"settings": Settings(rule_packs=(PACK,))}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("select ratio(a + 1, b * c)", "select (a + 1) / (b * c)"),
        ("select ratio(a * b, c) * 2", "select a * b / c * 2"),
        ("select 2 / ratio(a, b)", "select 2 / (a / b)"),
        ("select ratio(a, ratio(b, c))", "select a / (b / c)"),
        ("select a-minus(b), minus(-b)", "select a-(-b), -(-b)"),
        ("select ratio(a, b)as c", "select a / b as c"),
        ("SELECT SWAP(a, b), swap(c, d)", "SELECT CONCAT(b, a), concat(d, c)"),
        ("select safe.old(a), SAFE.SWAP(a, b)", "select concat(a), CONCAT(b, a)"),
        ("select glue(\n  a, -- one\n  b\n)", "select concat(\n  a, -- one\n  b\n)"),
        ("select swap(a, /* one */ b)", "select /* one */ concat(b, a)"),
        ("  select swap(a, -- one\n b)", "  select -- one\n  concat(b, a)"),
        ("select twice(rand())", "select transform(array(rand()), v -> concat(v, v))[0]"),
        ("select ratio({{ a }}, b)", "select ({{ a }}) / b"),
        ("select swap(a{{ n }}, '{{ b }}')", "select concat('{{ b }}', a{{ n }})"),
        (
            "select swap({% if p %}ratio(a, b){% else %}old(c){% endif %}, d)",
            "select concat(d, {% if p %}a / b{% else %}concat(c){% endif %})",
        ),
        (
            "select old({% for c in l %}{{ c }}{% if not loop.last %}, {% endif %}{% endfor %})",
            "select concat({% for c in l %}{{ c }}{% if not loop.last %}, {% endif %}{% endfor %})",
        ),
        ("{% macro m() %}ratio(a, b){% endmacro %}", "{% macro m() %}(a / b){% endmacro %}"),
        ("{% set s %}where old(a){% endset %}", "{% set s %}where concat(a){% endset %}"),
        ("{% set s %}, old(a) as b{% endset %}", "{% set s %}, concat(a) as b{% endset %}"),
        (
            "{% set s %}c as (select old(a)){% endset %}",
            "{% set s %}c as (select concat(a)){% endset %}",
        ),
        ("select old(a) from t {{ group_by(1) }}", "select concat(a) from t {{ group_by(1) }}"),
        ("with c as ({{ q() }}) select old(a)", "with c as ({{ q() }}) select concat(a)"),
        (
            "{{ ctes() }}, c as (select 1) select old(a)",
            "{{ ctes() }}, c as (select 1) select concat(a)",
        ),
        ("{{ f('swap(a, b)') }}", "{{ f('concat(b, a)') }}"),
        ("{% set s = 'swap(' ~ a ~ ', b)' %}", "{% set s = 'concat(b, ' ~ a ~ ')' %}"),
        ("{{ f(\"swap('\\\\n', b)\") }}", "{{ f(\"concat(b, '\\\\n')\") }}"),
        ("{{ log('swap(a, b)') }} select 1", "{{ log('swap(a, b)') }} select 1"),
        ("{% set s %}#ff0000{% endset %}", "{% set s %}#ff0000{% endset %}"),
        (
            "{% set s = 'swap({a}, {b})'.format(a=1, b=2) %}",
            "{% set s = 'concat({b}, {a})'.format(a=1, b=2) %}",
        ),
        ("{{ f('old(' + (i + 1) | string + ')') }}", "{{ f('concat(' ~ (i + 1) | string ~ ')') }}"),
        ("{% set s %}title: see (a{% endset %}", "{% set s %}title: see (a{% endset %}"),
        ("select 'old(a)', t.old -- old(a)\nfrom t", "select 'old(a)', t.old -- old(a)\nfrom t"),
    ],
)
def test_conversion(before, after):
    converts(before, after, **WITH_PACK)


@pytest.mark.parametrize(
    ("sql", "rule"),
    [
        ("select pick(a, {{ b }})", "first"),
        ("select {% if p %}swap(a,{% else %}swap(b,{% endif %} c)", "swap"),
        ("select swap({% for c in l %}{{ c }}, {% endfor %} a)", "unknown-function"),
        ("select no_such_function(a)", "unknown-function"),
        ("{{ f('swap(%s, %s)' % (a, b)) }}", "positional-format-slots"),
        ("select bad(a)", "undocumented-sql"),
        ("select old(a) from from", "unparsed-sql"),
        ("select " + "old(" * 5000 + "1" + ")" * 5000, "unparsed-sql"),
        ("select " + "case when a then " * 5000 + "1" + " end" * 5000, "unparsed-sql"),
        ("select " + "not " * 50000 + "a", "unparsed-sql"),
    ],
    ids=lambda value: value[:40],
)
def test_what_cannot_be_converted_stays_as_written(sql, rule):
    assert flagged(sql, "manual", rule, **WITH_PACK) == sql


def test_a_branch_that_does_not_parse_leaves_the_others_converted():
    sql = "select {% if p %} old(a) {% else %} a ::: b {% endif %}"
    assert flagged(sql, "manual", "unparsed-sql", **WITH_PACK) == sql.replace("old", "concat")


def test_branches_that_need_different_rewrites_are_reported():
    sql = "select next({% if p %}date '2024-01-01'{% else %}1{% endif %})"
    flagged(sql, "review", "branches-disagree", **WITH_PACK)


def test_nested_repeats_grow_slowly():
    result, notes = convert("select " + "twice(" * 40 + "a" + ")" * 40, **WITH_PACK)
    assert not notes
    assert len(result) < 5000


def test_long_chains_convert():
    terms = " + ".join(["ratio(a, b)"] * 3000)
    query = " union all ".join([f"select {terms}", *["select old(a)"] * 3000])
    result, notes = convert(query, **WITH_PACK)
    assert not [note for note in notes if note.level == "manual"]
    assert result == query.replace("ratio(a, b)", "a / b").replace("old", "concat")


@pytest.mark.parametrize(
    ("pack", "message"),
    [
        ("rule: a", "must be a list"),
        ("- rule: a", "needs `rule` and `why`"),
        ("- {rule: a, why: w, mach: 'F(:a)'}", "unknown key `mach`"),
        ("- {rule: a, why: w, match: 'F(:a)', write: 'g(:b)'}", "a :slot that `match` lacks"),
        ("- {rule: a, why: w, match: 'F(:a)', when: {a: TEXT}}", "BigQuery type names"),
        ("- {rule: a, why: w, match: 'F(:a'}", "is not SQL"),
    ],
)
def test_a_faulty_pack_names_its_fault(pack, message):
    with pytest.raises(CannotRunError, match=message):
        convert("select f(1)", settings=Settings(rule_packs=(pack,)))


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_line_ends_change_nothing_else(line_end):
    sql = "-- one\n{{ config() }}\nselect countif(a), # two\n'''x\ny'''\nfrom t"
    expected = "-- one\n{{ config() }}\nselect count_if(a), -- two\n'x\\ny'\nfrom t"
    assert convert_sql(sql.replace("\n", line_end)).sql == expected.replace("\n", line_end)
