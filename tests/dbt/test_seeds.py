"""Seeds keep the types that dbt-bigquery gave them."""

import pytest

from migrator.dbt.seed_data import inferred_type
from migrator.dbt.seeds.short_years import short_year_format
from migrator.dbt.yaml_text import read_yaml
from tests.dbt.repository import Repository

PROJECT = "name: shop\nseeds:\n  shop:\n    s:\n      +column_types: {%s}\n"
COLUMNS = [
    ["1", "-20", "007"],
    ["1.5", "2"],
    ["1.0", "2"],
    ["1e3"],
    ["1e-3"],
    ["1,000", "$5", "10%"],
    ["2024-01-31", "null"],
    ["2024-02-31"],
    ["2024-01-31 10:00:00"],
    ["2024-01-31T10:00:00.5Z"],
    ["2024-01-31", "2024-01-31 10:00:00"],
    ["2024-01-31 10:00:00.5"],
    ["12/1/10"],
    ["10-12-01"],
    ["TRUE", "false"],
    ["yes", "no"],
    ["NULL"],
]


@pytest.mark.parametrize("values", COLUMNS, ids="|".join)
def test_inference_agrees_with_dbts_own_reader(values):
    helper = pytest.importorskip("dbt_common.clients.agate_helper")
    table = helper.table_from_rows([[value] for value in values], ["c"])
    kind = type(table.column_types[0]).__name__
    if kind == "Number" and table.aggregate(helper.agate.MaxPrecision(0)):
        kind = "Float"
    names = {"Integer": "INT64", "Number": "INT64", "Float": "FLOAT64", "Text": "STRING"}
    names |= {"ISODateTime": "DATETIME", "Boolean": "BOOL"}
    assert inferred_type(values) == names.get(kind, kind.upper())


def test_columns_come_from_the_csv_and_column_types():
    files = {"dbt_project.yml": PROJECT % "id: string", "seeds/s.csv": "id,n\r1,2.5\r3"}
    project = Repository(files).project
    assert project.columns(project.ref("s")) == ({"id": "string", "n": "FLOAT64"}, True)


def test_column_types_are_converted_wherever_they_are_set():
    repository = Repository(
        {
            "dbt_project.yml": PROJECT % "a: integer, b: numeric",
            "seeds/s.csv": "a,b,c\n1,2,3\n",
            "seeds/s.yml": "seeds: [{name: s, config: {column_types: {c: float}}}]",
        }
    ).rewrite()
    assert repository["dbt_project.yml"] == PROJECT % 'a: bigint, b: "decimal(38,9)"'
    assert "{c: double}" in repository["seeds/s.yml"]


@pytest.mark.parametrize(
    "properties",
    [None, "seeds:\n- name: s\n", "seeds:\n- name: s\n  config:\n    column_types:\n"],
)
def test_inferred_date_times_stay_free_of_the_zone(properties):
    files = {"seeds/s.csv": "sold at,n\n2024-01-31 10:00:00,1\n"}
    repository = Repository(files | ({"seeds/s.yml": properties} if properties else {})).rewrite()
    path = "seeds/s.yml" if properties else "seeds/_lakehouse_seeds.yml"
    config = {"column_types": {"sold at": "timestamp_ntz"}, "quote_columns": True}
    assert read_yaml(repository[path])["seeds"].data == [{"name": "s", "config": config}]


@pytest.mark.parametrize(
    ("values", "form"),
    [
        (["12/1/10 8:26"], "%m/%d/%y %H:%M"),
        (["1/2/99", "31/1/10"], "%d/%m/%y"),
        (["99-12-31"], "%y-%m-%d"),
        (["1/2/1999"], None),
        (["1/2/99", "1999-01-02"], None),
    ],
)
def test_short_year_format(values, form):
    assert short_year_format(values) == form


SHORT = {"seeds/s.csv": "id,day\n1,1/2/99\n2,\n", "models/a.sql": "select * from {{ ref('s') }}"}


def test_readers_of_two_digit_years_still_see_a_date():
    repository = Repository({**SHORT, "dbt_project.yml": PROJECT % "day: date"}).rewrite()
    assert repository["dbt_project.yml"] == PROJECT % "day: varchar"
    assert repository["models/a.sql"] == "select * from {{ ref('s_parsed') }}"
    assert repository["models/s_parsed.sql"].endswith(" as day\nfrom {{ ref('s') }}\n")
    assert repository.findings() == [("seed-two-digit-year", "seeds/s.csv", 1)]


def test_two_digit_years_that_were_text_on_bigquery_stay_so():
    repository = Repository({**SHORT, "dbt_project.yml": "name: shop"}).rewrite()
    assert (repository.draft.created, repository.findings("converted")) == ({}, [])


def test_the_word_null_in_a_text_column_is_reported():
    files = {"dbt_project.yml": "name: shop", "seeds/s.csv": "a\nx\nNULL\n"}
    assert Repository(files).rewrite().findings() == [("seed-null-text", "seeds/s.csv", 1)]


@pytest.mark.parametrize(
    ("before", "after", "reviews"),
    [
        (
            "{{ 'numeric' if target.type == 'bigquery' else 'float' }}",
            "{{ 'decimal(38,9)' if target.type == 'clickzetta' else 'float' }}",
            0,
        ),
        (
            "{% if x %}int64{% else %} bool {% endif %}",
            "{% if x %}bigint{% else %} boolean {% endif %}",
            0,
        ),
        ("{{ var('t') }}", "{{ var('t') }}", 1),
    ],
)
def test_a_type_that_jinja_chooses(before, after, reviews):
    repository = Repository({"dbt_project.yml": PROJECT % f'a: "{before}"'}).rewrite()
    assert repository["dbt_project.yml"] == PROJECT % f'a: "{after}"'
    assert len(repository.findings()) == reviews
