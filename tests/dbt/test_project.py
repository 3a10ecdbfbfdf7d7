"""Reading a project: its files, configs, graph and declared columns."""

import pickle

import pytest

from migrator.dbt.yaml_text import read_yaml
from migrator.errors import CannotRunError
from tests.dbt.repository import Repository, profile

PROJECT = """\
name: shop
models:
  shop:
    +materialized: table
    staging:
      materialized: view
      kept: {+materialized: incremental}
"""


@pytest.mark.parametrize(
    ("path", "sql", "materialized", "utc"),
    [
        ("a", "select 1", "table", True),
        ("staging/a", "select 1", "view", False),
        ("staging/kept", "select 1", "incremental", True),
        ("staging/described", "select 1", "ephemeral", False),
        ("described", "{{ config(materialized='table') }}", "table", True),
        ("a", "{{ config({'materialized': 'view', 'x': {'y': {}}}) }}", "view", False),
        ("a", "{# {{ config(materialized='view') }} #}", "table", True),
        ("a", "{{ config(materialized=var('m')) }}", None, False),
        ("a", "{{ config(**shared()) }}", None, False),
        ("a", "{{ as_view() }}", None, False),
        ("a", "{% if x %}{{ config(materialized='table') }}{% endif %}", None, False),
        ("a", "{{ config(materialized='materialized_view') }}", "materialized_view", False),
    ],
)
def test_effective_materialization(path, sql, materialized, utc):
    project = Repository(
        {
            "dbt_project.yml": PROJECT,
            f"models/{path}.sql": sql,
            "models/p.yaml": "models: [{name: described, config: {materialized: ephemeral}}]",
            "macros/m.sql": "{% macro as_view() %}{{ config(materialized='view') }}{% endmacro %}",
        }
    ).project
    [model] = project.of_kind("model")
    assert (model.materialized, project.context(model).utc) == (materialized, utc)


def test_a_setting_knows_its_place_and_a_project_survives_pickling():
    project = Repository({"dbt_project.yml": PROJECT, "models/staging/a.sql": ""}).project
    project = pickle.loads(pickle.dumps(project))
    setting = project.ref("a").config["materialized"]
    assert read_yaml(PROJECT).at(setting.offset).parent.key == "staging"


def test_a_dynamic_table_is_free_of_the_zone():
    project = Repository({"dbt_project.yml": PROJECT, "models/a.sql": ""}).project
    project.mark_dynamic(project.ref("a"))
    assert not project.context(project.ref("a")).utc


def test_files_that_dbt_reads():
    names = [
        *("sql/a.sql", "sql/old/b.sql", "sql/.c.sql", "models/d.sql", "sql/data/e.csv"),
        *("tests/f.sql", "tests/generic/g.sql", "analyses/h.sql", "target/sql/i.sql"),
    ]
    repository = Repository(
        {
            "my dbt/dbt_project.yml": "name: a\nmodel-paths: [./sql/]\nseed-paths: [sql/data]",
            "my dbt/.dbtignore": "sql/old/\r\n",
            "my dbt/dbt_packages/p/dbt_project.yml": "not: [read",
            "my dbt/snapshots/s.sql": "{% snapshot j %}{% endsnapshot %}"
            "{%- snapshot k -%}{% endsnapshot %}",
            **{f"my dbt/{name}": "" for name in names},
        }
    )
    assert {(r.name, r.kind) for p in repository.projects for r in p.resources} == {
        *(("a", "model"), ("e", "seed"), ("f", "test"), ("g", "generic_test")),
        *(("h", "analysis"), ("j", "snapshot"), ("k", "snapshot")),
    }


def test_graph_reaches_into_a_local_package():
    repository = Repository(
        {
            "app/dbt_project.yml": "name: app\nmodels: {lib: {+materialized: view}}",
            "app/packages.yml": "packages: [{local: ../lib}, {package: dbt-labs/dbt_utils}]",
            "app/models/a.sql": "{{ ref('lib', \"b\") }} {# {{ ref('c') }} #} {{ ref('p', v=1) }}",
            "app/models/p.py": "def model(dbt, session):\n    return dbt.ref('c')\n",
            "lib/dbt_project.yml": "name: lib\nmodels: {+materialized: table}",
            "lib/models/b.sql": "",
            "lib/models/c.sql": "",
        }
    )
    assert repository.draft.graph["app/models/a.sql"] == ["lib/models/b.sql", "app/models/p.py"]
    assert repository.draft.graph["app/models/p.py"] == ["lib/models/c.sql"]
    assert [package.name for package in repository.project.packages] == ["lib", "dbt_utils"]
    assert repository.project.ref("b").materialized is None


def test_a_project_of_another_warehouse_is_left_out():
    other = {
        "b/dbt_project.yml": "name: b\nprofile: b",
        "b/profiles.yml": "b: {outputs: {dev: {type: snowflake}}}",
    }
    ours = {"a/dbt_project.yml": "name: a\nprofile: shop", "a/profiles.yml": profile("p-1")}
    assert [project.name for project in Repository(other | ours).projects] == ["a"]
    assert [project.name for project in Repository(other).projects] == ["b"]
    migrated = {
        "c/dbt_project.yml": "name: c\nprofile: shop\nmodels: {materialized: dynamic_table}"
    }
    assert [project.name for project in Repository(migrated | ours).projects] == ["a"]


def test_documented_columns_with_nested_fields():
    columns = """\
    models:
      - name: a
        columns:
          - {name: id, data_type: integer}
          - {name: note}
          - {name: lines, data_type: array}
          - {name: lines.price, data_type: float}
          - {name: lines.by, data_type: record}
          - {name: lines.by.id, data_type: string}
    """
    project = Repository({"models/a.sql": "", "models/a.yml": columns}).project
    lines = "ARRAY<STRUCT<`price` FLOAT64, `by` STRUCT<`id` string>>>"
    assert project.columns(project.ref("a")) == ({"id": "INT64", "note": "", "lines": lines}, False)


def test_a_seed_that_stands_for_a_source_gives_it_types():
    project = Repository({"models/s.yml": "sources: [{name: s, tables: [{name: t}]}]"}).project
    project.add_seed("seeds/t.csv", {"at": "TIMESTAMP"}, [project.source("s", "t")])
    assert project.columns(project.source("s", "t")) == ({"at": "TIMESTAMP"}, True)


def test_a_broken_file_gets_a_finding_and_the_rest_is_read():
    repository = Repository({"models/a.yml": "models: [", "models/b.sql": ""})
    assert [rule for rule, *_ in repository.findings()] == ["unreadable-file"]
    assert repository.project.ref("b")


@pytest.mark.parametrize("text", ["name: [a", "", "- a"])
def test_a_broken_project_file_stops_the_run(text):
    with pytest.raises(CannotRunError, match=r"dbt_project\.yml cannot be read"):
        Repository({"dbt_project.yml": text})


def test_a_ref_means_the_model_that_was_enabled_on_bigquery():
    project = Repository(
        {
            "dbt_project.yml": "name: shop\nmodels: {shop: {x: {+enabled: "
            "\"{{ (target.type in ['duckdb'] and var('a')) | as_bool }}\"}}}",
            "models/bigquery/a.sql": "{{ config(enabled=target.type == 'bigquery') }}",
            "models/snowflake/a.sql": "{{ config(enabled=(target.type != 'bigquery')) }}",
            "models/x/a.sql": "",
        }
    ).project
    assert project.ref("a").path == "models/bigquery/a.sql"
