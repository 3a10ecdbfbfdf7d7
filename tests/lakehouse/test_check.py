"""The check of converted SQL."""

import random
from pathlib import Path

import pytest
import yaml

from migrator.lakehouse import forms
from migrator.lakehouse.check import bigquery_only, problems
from migrator.lakehouse.functions import documented_functions
from migrator.lakehouse.problem import Form


def load(name):
    return yaml.safe_load(Path(__file__).with_name(name).read_text(encoding="utf-8"))


REFUSED = load("refused.yml")
ACCEPTED = load("accepted.yml")


@pytest.mark.parametrize(
    ("what", "marked"), [(what, sql) for what, cases in REFUSED.items() for sql in cases]
)
def test_reports_one_problem_at_its_place(what, marked):
    expected = f"syntax {getattr(forms, what).name}" if what.isupper() else what
    for text in (marked, marked.replace(" from ", "\r\n\tFROM\r\n")):
        found = problems(text.replace("«", ""))
        assert [(f"{p.kind} {p.name}", p.offset) for p in found] == [(expected, text.index("«"))]


def test_every_form_has_a_case():
    assert {name for name, form in vars(forms).items() if isinstance(form, Form)} <= REFUSED.keys()


@pytest.mark.parametrize("sql", ACCEPTED)
def test_passes_lakehouse_sql(sql):
    assert problems(sql) == []


def test_problems_come_in_order_and_say_what_is_wrong():
    sql = "select countif(a), cast(b as int64), substr(c), concat(), if(a)"
    assert [(sql[p.offset : p.end], p.message) for p in problems(sql)] == [
        ("countif", "The Lakehouse documents no function named countif."),
        ("int64", "The Lakehouse has no type named INT64."),
        ("substr", "The Lakehouse's substr takes 2 or 3 arguments, not 1."),
        ("concat", "The Lakehouse's concat takes 1 or more arguments, not 0."),
        ("if", "The Lakehouse's if takes 2 or 3 arguments, not 1."),
    ]


def test_nesting_needs_no_recursion():
    sql = "cast(abs(" * 5000 + "countif(a)" + ") as bigint)" * 5000
    assert [problem.name for problem in problems(sql)] == ["countif"]


def test_scrambled_sql_gives_problems_within_the_text():
    pieces = " ".join([*ACCEPTED, *(sql for cases in REFUSED.values() for sql in cases)]).split()
    chance = random.Random(1)
    for _ in range(3000):
        sql = chance.choice(["", " "]).join(chance.choices(pieces, k=chance.randint(1, 12)))
        assert all(0 <= p.offset < p.end <= len(sql) for p in problems(sql)), sql


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("select cast(a as int64)", True),
        ("select safe_divide(a, b)", True),
        ("select format_date('%Y', d)", True),
        ("select date_diff(a, b, day)", True),
        ("select date(ts, 'UTC')", True),
        ("select string_agg(a, ',')", True),
        ("select * from `p.d.t`", True),
        ("select date_add(d, interval 1 day)", True),
        ("select a from t", False),
        ("select try_divide(a, b), initcap(c), my_udf(d)", False),
        ("select (a", False),
        ("select st_x(g), named_struct('a', 1)", False),
        ("select farm_fingerprint(cast(a as varchar))", False),
    ],
)
def test_knows_text_written_for_bigquery(sql, expected):
    assert bigquery_only(sql) is expected


def test_facts_give_arities_and_pages():
    functions = documented_functions()
    assert [functions["substr"].takes(count) for count in range(1, 5)] == [False, True, True, False]
    assert functions["coalesce"].takes(100)
    assert all(function.page.endswith(".md") for function in functions.values())
