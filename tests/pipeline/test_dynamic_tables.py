import json
import subprocess
import sys

import pytest

from tests.pipeline.repository import FIXTURE, SOURCES, Converted

MACROS = """
    {% macro steady(x) %}upper({{ x }}){% endmacro %}
    {% macro outer() %}{{ adapter.dispatch('inner')() }}{% endmacro %}
    {% macro default__inner() %}current_date(){% endmacro %}
    {% macro from_view() %}select * from {{ ref('a_view') }}{% endmacro %}
"""
AROUND = {
    "dbt/macros/all.sql": MACROS,
    "dbt/models/sources.yml": SOURCES + "      - name: lake\n        external: {location: x}\n",
    "dbt/models/a_view.sql": "{{ config(materialized='view') }} select 1 as id",
    "dbt/models/merged.sql": "{{ config(materialized='incremental') }} select 1 as id",
    "dbt/models/plain.sql": "select 1 as id",
    "dbt/models/stamped.sql": "select current_timestamp() as at",
    "dbt/models/inlined.sql": "{{ config(materialized='ephemeral') }} "
    "select * from {{ ref('plain') }}",
    "dbt/models/risky.sql": "{{ config(materialized='ephemeral') }} select rand() as r",
    "dbt/seeds/codes.csv": "id\n1\n",
}
TAKEN = [
    "select * from {{ source('main', 'raw') }}",
    "select * from {{ ref('plain') }} join {{ ref('merged') }} using (id)",
    "select * from {{ ref('inlined') }} join {{ ref('codes') }} using (id)",
    "select {{ steady('a') }}, {{ dbt_utils.generate_surrogate_key(['a']) }} from main.t",
    "-- not current_date\nselect brand(1), is_current_date {# var('x') #} from main.t",
    "{{ config(materialized='table', post_hook='grant select on {{ this }} to r') }} select 1",
    "{{ config(pre_hook=[]) }} select '{{ target.name }}'",
]
REFUSED = {
    "select CURRENT_DATE": "current_date",
    "select generate_uuid()": "generate_uuid",
    "select {{ dbt.dateadd('day', 1, 'current_date') }}": "current_date",
    "select {{ dbt.current_timestamp() }}": "current_timestamp",
    "select {{ dbt_utils.star(ref('plain')) }} from main.t": "dbt_utils.star",
    "select {{ var('day') }}": "uses var",
    "select '{{ run_started_at }}'": "run_started_at",
    "select {{ outer() }}": "calls outer, which calls inner, which uses current_date",
    "select * from `shop-prod.main.a_view`": "reads a_view, a view",
    "{{ from_view() }}": "reads a_view, a view",
    "select * from {{ ref('stamped') }}": "reads stamped, a table that each dbt run recreates",
    "select * from {{ ref('risky') }}": "inlines risky, which uses rand",
    "select * from {{ ref('elsewhere') }}": "not in the repository",
    "select * from {{ source('main', 'lake') }}": "an external table",
    "{% set n = 'plain' %} select * from {{ ref(n) }}": "name of an input",
    "{{ config(pre_hook='select 1') }} select 1": "pre-hook",
    "{{ config(post_hook='delete from {{ this }} where true') }} select 1": "post-hook",
    "{{ config(contract={'enforced': true}) }} select 1": "contract",
    "{{ config(full_refresh=false) }} select 1": "--full-refresh",
    "{{ config(materialized='view') }} select 1": "materialized as view",
}


@pytest.fixture(scope="module")
def converted():
    models = {f"dbt/models/m{n}.sql": sql for n, sql in enumerate([*TAKEN, *REFUSED])}
    return Converted(AROUND | models, dynamic_tables=True)


@pytest.mark.parametrize("sql", [*TAKEN, *REFUSED])
def test_a_model_is_taken_only_if_it_is_safe_and_the_report_says_why(converted, sql):
    name = f"m{[*TAKEN, *REFUSED].index(sql)}"
    [(taken, why)] = [row[1:] for row in converted.draft.tables["Dynamic tables"] if row[0] == name]
    assert (
        (taken == "yes")
        == (sql in TAKEN)
        == ("dynamic_table" in converted[f"dbt/models/{name}.sql"])
    )
    assert REFUSED.get(sql, "only on its inputs") in why


@pytest.mark.parametrize("statement", ["delete from", "update", "insert into", "merge into"])
def test_a_table_that_another_node_changes_is_not_taken(statement):
    hook = f"{{{{ config(post_hook=\"{statement} {{{{ ref('plain') }}}} where true\") }}}} select 1"
    rows = Converted(AROUND | {"dbt/models/w.sql": hook}, dynamic_tables=True).draft.tables
    [(taken, why)] = [row[1:] for row in rows["Dynamic tables"] if row[0] == "plain"]
    assert (taken, "written to" in why) == ("no", True)


def test_seeds_get_one_finding_and_tasks_see_through_inlined_models(converted):
    assert [f.rule for f in converted.findings("review")].count("dynamic-table-reads-seed") == 1
    [project] = json.loads(converted["studio/tasks.json"])["projects"]
    after = {task["name"]: task["after"] for task in project["tasks"]}
    assert after["refresh_m1"] == after["refresh_m2"] == ["refresh_plain"]
    assert list(after).index("refresh_plain") < list(after).index("refresh_m1")
    assert converted["studio/refresh/m1.sql"] == "REFRESH DYNAMIC TABLE main.m1;\n"


@pytest.mark.parametrize(
    ("before", "start"),
    [
        (
            "config(materialized='table', tags=['a'])",
            "config(materialized='dynamic_table', on_conf",
        ),
        (
            'config(\n  materialized = "table"\n)',
            'config(\n  materialized = "dynamic_table",\n  on_',
        ),
        ("config({'materialized': 'table'})", "config({'materialized': 'dynamic_table', 'on_conf"),
    ],
)
def test_a_models_own_config_is_edited_in_its_style(before, start):
    converted = Converted({"dbt/models/a.sql": f"{{{{ {before} }}}} select 1"}, dynamic_tables=True)
    assert converted["dbt/models/a.sql"].startswith("{{ " + start)
    assert converted["dbt/models/a.sql"].count("config(") == 1


def test_without_the_flag_the_models_are_only_listed():
    converted = Converted(AROUND)
    [[_, *rows]] = [rows for title, rows in converted.draft.tables.items() if "dynamic" in title]
    assert rows == [["plain", "dbt/models/plain.sql"]]
    assert converted["dbt/models/plain.sql"] == "select 1 as id"
    assert not any(path.startswith("studio/") for path in converted.draft.created)


def test_a_long_chain_and_a_cycle_are_judged():
    chain = {f"dbt/models/m{n}.sql": f"select 1 from {{{{ ref('m{n + 1}') }}}}" for n in range(400)}
    cycle = {f"dbt/models/{a}.sql": f"select 1 from {{{{ ref('{b}') }}}}" for a, b in ("xy", "yx")}
    converted = Converted({**chain, **cycle, "dbt/models/m400.sql": "select 1"})
    assert len(converted.draft.tables["Models that --dynamic-tables would take"]) == 1 + 401


def test_a_project_with_no_dag_never_imports_libcst():
    code = (
        "import sys; from tests.pipeline.repository import Converted;"
        "Converted({'dbt/models/a.sql': 'select 1', 'tool.py': 'import os'}, dynamic_tables=True);"
        "sys.exit('libcst' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=FIXTURE.parents[2]).returncode == 0
