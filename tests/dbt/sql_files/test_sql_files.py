"""SQL files in a project: branches, macros, call sites and types through the graph."""

import pytest

from migrator import convert_project

PROJECT = (
    "name: shop\nprofile: shop\nmodels: {shop: {+materialized: table}}\nvars: {grain: month}\n"
)
SOURCES = """sources:
  - name: raw
    tables:
      - name: orders
        columns: [{name: amount, data_type: float64}, {name: note}]
"""


@pytest.fixture
def converted(tmp_path):
    def convert(**files):
        named = {name.replace("__", "/", 1) + ".sql": text for name, text in files.items()}
        for path, text in {"dbt_project.yml": PROJECT, "models/s.yml": SOURCES, **named}.items():
            (tmp_path / path).parent.mkdir(exist_ok=True)
            (tmp_path / path).write_text(text)
        plan = convert_project(tmp_path)
        texts = {file.path.split("/")[-1][:-4]: file.after.decode() for file in plan.files}
        return texts, [(f.level, f.rule) for f in plan.open_findings if f.path in named]

    return convert


def test_the_bigquery_branch_is_taken_and_the_others_are_untouched(converted):
    other = "{% elif target.type in ('snowflake', 'duckdb') %} x::int, countif(a) {% endif %}"
    texts, flags = converted(
        models__a=f"select {{% if target.type == 'bigquery' %}} countif(a) {other}"
    )
    assert texts["a"] == f"select {{% if target.type == 'clickzetta' %}} count_if(a) {other}"
    assert not flags


def test_a_model_for_another_warehouse_is_untouched(converted):
    sql = "{{ config(enabled=(target.type == 'snowflake')) }} select x:y::int, countif(a)"
    texts, flags = converted(models__a=sql)
    assert (texts["a"], flags) == (sql, [])


def test_a_bigquery_macro_gets_a_converted_twin(converted):
    default = "{% macro default__n(c) %}countif({{ c }}::bool){% endmacro %}\n"
    original = "{% macro bigquery__n(c) %}countif({{ c }}){% endmacro %}"
    texts, flags = converted(macros__n=default + original)
    twin = "{% macro clickzetta__n(c) %}count_if({{ c }}){% endmacro %}"
    assert (texts["n"], flags) == (f"{default}{original}\n\n{twin}", [])


def test_target_fields_are_renamed_inside_a_converted_string(converted):
    texts, _ = converted(
        macros__m="{% do run_query('select countif(a) from ' ~ target.dataset ~ '.t') %}"
    )
    assert texts["m"] == "{% do run_query('select count_if(a) from ' ~ target.schema ~ '.t') %}"


@pytest.mark.parametrize(
    ("tag", "flag"),
    [
        ("{{ target.location }}", ("manual", "bigquery-target")),
        ("{{ adapter.parse_partition_by(p) }}", ("manual", "bigquery-adapter-method")),
        ("{{ 1 if c.data_type == 'INT64' else 2 }}", ("review", "column-type-in-jinja")),
    ],
)
def test_what_only_dbt_bigquery_has_is_reported(converted, tag, flag):
    assert converted(models__a=f"select {tag}")[1] == [flag]


def test_a_declared_type_reaches_models_downstream(converted):
    texts, flags = converted(
        models__a="select amount * 2 as doubled, * from {{ source('raw', 'orders') }}",
        models__b="with c as (select * from {{ ref('a') }}) select cast(doubled as int64) from c",
        models__c="select count(*) as n from {{ ref('a') }}",
        models__d="select cast(n as int64) from {{ ref('c') }}",
    )
    assert "cast(round(doubled) as bigint)" in texts["b"]
    assert "cast(n as bigint)" in texts["d"]
    assert not flags


def test_one_source_column_gets_one_treatment(converted):
    key = "select cast(seen as string) as k from "
    texts, flags = converted(
        models__a="select * from {{ source('raw', 'orders') }}",
        models__b=key + "{{ source('raw', 'orders') }}",
        models__c=key + "{{ ref('a') }} where unix_seconds(seen) > 0",
    )
    assert "+00" in texts["b"]
    assert texts["b"].split(" from ")[0] == texts["c"].split(" from ")[0]
    assert not flags


def test_a_date_part_is_resolved_from_call_sites(converted):
    texts, flags = converted(
        macros__m="{% macro floor(part='year') %}date_trunc(date '2024-05-06', {{ part }}){% endmacro %}",
        models__a="select {{ floor(var('grain')) }}, {{ floor() }}",
    )
    assert "{% if part == 'month' %}trunc(date '2024-05-06', 'MONTH')".lower() in texts["m"].lower()
    assert "{% elif part == 'year' %}" in texts["m"]
    assert "raise_compiler_error" in texts["m"]
    assert not flags


def test_a_date_part_with_an_unknown_call_site_is_reported(converted):
    macro = "{% macro floor(part) %}date_trunc(date '2024-05-06', {{ part }}){% endmacro %}"
    texts, flags = converted(macros__m=macro, models__a="select {{ floor(env_var('P')) }}")
    assert texts["m"] == macro
    assert [level for level, _ in flags] == ["manual"]


def test_a_loop_gives_the_types_of_its_columns(converted):
    texts, flags = converted(
        models__a="{% set names = ['amount'] %} select {% for c in names %} cast({{ c }} as int64),"
        " {% endfor %} from {{ source('raw', 'orders') }}"
    )
    assert "cast(round({{ c }}) as bigint)" in texts["a"]
    assert not flags
