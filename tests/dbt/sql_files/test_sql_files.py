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


@pytest.mark.parametrize("asks", ["target['type']", "target.get('type')", "adapter.type()"])
def test_every_way_to_ask_the_targets_type_is_known(converted, asks):
    sql = f"select {{% if {asks} == 'bigquery' %}} countif(a) {{% else %}} x::int {{% endif %}}"
    texts, flags = converted(models__a=sql)
    assert texts["a"] == sql.replace("bigquery", "clickzetta").replace("countif", "count_if")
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
        ("{{ (this | string).split('`')[1] }}", ("review", "relation-names-as-values")),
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
        macros__m="{% macro floor(part='year') %}date_trunc(date '2024-05-06', {{ part }})"
        "{% endmacro %}",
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


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "select {{ m('countif(cast(1 as ' ~ dbt.type_int() ~ ') > 0)') }}",
            "select {{ m('count_if(cast(1 as ' ~ dbt.type_int() ~ ') > 0)') }}",
        ),
        (
            "select {{ m(\"date '2024-02-28' + 2\") }}",
            "select {{ m(\"date '2024-02-28' + interval 2 day\") }}",
        ),
        ("{% set f = 'countif({})' %} select 1", "{% set f = 'count_if({})' %} select 1"),
        (
            "select 1 from{{ ref('b') }}x join {{ ref('b') }}y on true",
            "select 1 from {{ ref('b') }} x join {{ ref('b') }} y on true",
        ),
        (
            "select countif(a) from x {{ how }} {{ other }} y using (id)",
            "select count_if(a) from x {{ how }} {{ other }} y using (id)",
        ),
        (
            "{% set c %}{{ n }} as (select countif(a) from t), {{ o }} as (select 1){% endset %}",
            "{% set c %}{{ n }} as (select count_if(a) from t), {{ o }} as (select 1){% endset %}",
        ),
        (
            "{% set w = target.type %}select countif(a), {{ 1 if w == 'bigquery' }},"
            " {% if w == 'bigquery' %}1{% else %}iff(a, 1, 2){% endif %}",
            "{% set w = target.type %}select count_if(a), {{ 1 if w == 'clickzetta' }},"
            " {% if w == 'clickzetta' %}1{% else %}iff(a, 1, 2){% endif %}",
        ),
        (
            "{% set ws = ['bigquery'] %}select {% if target.type in ws %}1{% else %}a::b"
            "{% endif %}",
            "{% set ws = ['clickzetta'] %}select {% if target.type in ws %}1{% else %}a::b"
            "{% endif %}",
        ),
        (
            "select {{ {'bigquery': 1}[target.type] }} from {{ target['dataset'] }}.t",
            "select {{ {'clickzetta': 1}[target.type] }} from {{ target['schema'] }}.t",
        ),
        (
            "select cast(1 as {{ api.Column.translate_type('float') }})",
            "select cast(1 as {{ api.Column.translate_type('double') }})",
        ),
        (
            "{% set t = '`north-shop.raw.sales`' %}select 1 from {{ t }}",
            "{% set t = 'raw.sales' %}select 1 from {{ t }}",
        ),
        (
            "{% set p = 'north-shop' %}select 1 from `{{ p }}.raw.sales`",
            "{% set p = target.database %}select 1 from {{ p }}.raw.sales",
        ),
    ],
)
def test_jinja_shapes_are_converted(converted, before, after):
    texts, flags = converted(models__a=before, models__b="select 1 as id")
    assert (texts["a"], flags) == (after, [])


@pytest.mark.parametrize(
    "sql",
    [
        "select '{{ m('Cost / unit of sale') }}', '{{ m('Due - 3 days, or later') }}'",
        "{{ m('k', ['user:ann-reader@north-shop.iam.example.com', '1.5 * 2']) }}",
        "{{ m('k', ['Item #3', '#1 (new)', '0x1f', 'https://a.example/?b=1#c']) }}",
        "{% set now = kind == 'current_datetime' %} select 1",
        "{% set site = 'my-shop.example.com' %} select '{{ site }}'",
        "{% set source_system = 'bigquery' %} select '{{ source_system }}', '{{ target.type }}'",
        "{{ config(enabled=target.type == 'redshift') }}"
        "{% if var('on') %} select a::int {% else %}{{ config(enabled=false) }}{% endif %}",
    ],
)
def test_jinja_that_only_looks_like_work_is_untouched(converted, sql):
    texts, flags = converted(models__a=sql)
    assert (texts["a"], flags) == (sql, [])


@pytest.mark.parametrize("label", ["Time (min)", "Date - 1"])
def test_a_label_that_reads_as_sql_is_kept_and_reported(converted, label):
    sql = f"{{% set labels = ['{label}'] %}} select 1"
    texts, flags = converted(models__a=sql)
    assert (texts["a"], flags) == (sql, [("review", "label-or-sql")])


def test_types_given_to_packages_are_renamed(converted):
    columns = "{% macro get_a_columns() %}{{ return([{'name': 'n', 'datatype': 'TYPE'}]) }}"
    texts, _ = converted(
        models__a="{{ dbt_utils.unpivot(ref('b'), cast_to='float64') }}",
        models__b="{{ dbt_utils.union_relations(all, column_override={'n': 'numeric'}) }}",
        macros__c=columns.replace("TYPE", "int") + "{% endmacro %}",
    )
    assert "cast_to='double'" in texts["a"]
    assert "{'n': 'decimal(38,9)'}" in texts["b"]
    assert columns.replace("TYPE", "bigint") in texts["c"]


def test_a_type_from_a_macro_is_resolved(converted):
    texts, flags = converted(
        macros__m="{% macro money() -%} float64 {%- endmacro %}",
        models__a="select cast(1 as {{ money() }})",
    )
    assert "{% if money() == 'float64' %}cast(1 as double)" in texts["a"]
    assert not flags


def test_projects_in_generate_database_name_become_workspaces(converted):
    macro = (
        "{%% macro generate_database_name(name, node) %%}{%% if target.name == 'eu-live' %%}%s"
        "{%% else %%}{{ var('other-one', '%s') }}{%% endif %%}{%% endmacro %%}"
    )
    texts, _ = converted(macros__m=macro % ("shop-live", "shop-test"))
    assert texts["m"] == macro % ("shop_live", "shop_test")


def test_a_project_in_any_other_string_is_reported(converted):
    texts, flags = converted(
        models__a="select 1 from `north-shop.raw.sales`", models__b="{{ copy('north-shop.raw.t') }}"
    )
    assert (texts["b"], flags) == ("{{ copy('north-shop.raw.t') }}", [("review", "gcp-project")])


def test_a_default_macro_that_only_other_warehouses_call_is_untouched(converted):
    others = (
        "{% macro default__n() %}iff(a, 1, 2){% endmacro %}"
        "{% macro redshift__n() %}{{ default__n() }}{% endmacro %}"
    )
    texts, flags = converted(macros__n=others + "{% macro bigquery__n() %}1{% endmacro %}")
    assert texts["n"].startswith(others)
    assert not flags


def test_sql_in_a_dictionary_of_configs_is_converted_once(converted):
    texts, flags = converted(
        models__a="{% set c = {'materialized': 'incremental', 'unique_key': 'id', "
        "'incremental_predicates': [\"at > timestamp(date_sub(date('\" ~ var('d') ~ \"'), "
        'interval 1 day))"]} %}{{ config(**c) }} select 1 as id'
    )
    assert "date_sub(date(" not in texts["a"]
    assert ("manual", "clashing-edits") not in flags
