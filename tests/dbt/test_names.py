"""The mapping of GCP projects to workspaces, across profiles, sources, vars and SQL."""

import pytest

from migrator.dbt.yaml_text import read_yaml
from migrator.errors import CannotRunError
from tests.dbt.repository import Repository, profile

PROJECT = "name: shop\nprofile: shop\n"


def source(database):
    return f'sources:\n  - name: raw\n    project: "{database}"\n    dataset: raw\n'


def database_after(database, *projects, **settings):
    files = {"profiles.yml": profile(*projects), "models/s.yml": source(database)}
    [entry] = read_yaml(Repository(files, **settings).rewrite()["models/s.yml"])["sources"]
    assert "project" not in entry
    return entry["database"].data


@pytest.mark.parametrize(
    ("database", "projects", "after"),
    [
        ("my-shop", ["my-shop"], None),
        ("my-shop", ["my-shop", "my-shop-dev"], "my_shop"),
        ("my-lake", ["my-shop"], "my_lake"),
        ("{{ target.project }}", ["my-shop"], "{{ target.database }}"),
        ("{{ env_var('P') }}", ["\"{{ env_var('P', 'x-1') }}\""], None),
        ("{{ env_var('P', 'my-lake') }}", ["my-shop"], "{{ env_var('P', 'my_lake') }}"),
        ("{{ var('p', 'my-shop') }}", ["my-shop"], None),
        ("{{ var('p') }}", [], "{{ var('p') }}"),
        ("shop-{{ target.name }}", [], "shop_{{ target.name }}"),
        ("shop-{{ var('a-b') }}", ["my-shop"], "shop_{{ var('a-b') }}"),
        (
            "{{ 'a-prod' if target.name == 'eu-prod' else 'a-dev' }}",
            ["a-dev"],
            "{{ 'a_prod' if target.name == 'eu-prod' else 'a_dev' }}",
        ),
        (
            "{{ 'a-prod' if var('live') else target.project }}",
            [],
            "{{ 'a_prod' if var('live') else target.database }}",
        ),
        (
            "{% if target.type == 'bigquery' %}my-shop{% else %}a-b{% endif %}",
            ["my-shop"],
            "{% if target.type == 'clickzetta' %}{{ target.database }}{% else %}a-b{% endif %}",
        ),
    ],
)
def test_a_sources_project(database, projects, after):
    assert database_after(database, *projects) == after


def test_a_name_in_the_settings_holds_even_for_the_only_project():
    assert database_after("my-shop", "my-shop", workspaces={"my-shop": "sales"}) == "sales"


def test_names_that_would_collide_or_not_fit_are_told_apart():
    long = "a-project-with-a-long-name-00"
    names = Repository({"profiles.yml": profile(f"{long}1", f"{long}2", "sys")}).project.names
    assert list(names.workspaces.values()) == [
        "sys_2",
        "a_project_with_a_long_name_0",
        "a_project_with_a_long_name_2",
    ]


def test_an_invalid_name_in_the_settings_stops_the_run():
    with pytest.raises(CannotRunError, match="'my-ws' cannot be the workspace"):
        Repository({}, workspaces={"p": "my-ws"})


def test_one_review_for_each_project_and_none_for_the_only_one():
    sql = "select * from `my-lake.a.b` join `my-lake`.a.c using (id)"
    assert Repository({"models/a.sql": sql}).findings() == []
    both = Repository({"models/a.sql": sql, "profiles.yml": profile("my-shop", "my-shop")})
    assert [path for _, path, _ in both.findings()] == ["models/a.sql", "profiles.yml"]


@pytest.mark.parametrize(
    ("sql", "names_another"),
    [
        ("select * from my-lake.a.b", True),
        ("select * FROM\n  mylake.a.b", True),
        ("select * from t, `my-lake`.`a`.`b`", True),
        ("select * from `my-lake.{{ var('d') }}.b`", True),
        ("select * from `{{ env_var('LAKE') }}.a.b`", True),
        ("{{ config(database='my-lake') }}", True),
        ("{% if target.project == 'my-lake' %}{% endif %}", True),
        ("-- from `my-lake.a.b`\n/* `my-lake.a.b` */ {# `my-lake.a.b` #}", False),
        ("select * from `{{ target.project }}.a.b`", False),
        ("select * from `region-us`.INFORMATION_SCHEMA.JOBS", False),
        ("select * from `my-shop.region-us.INFORMATION_SCHEMA.JOBS`", False),
        ("select * from lake.INFORMATION_SCHEMA.COLUMNS", False),
        ("select extract(year from orders.a.b), x is distinct from orders.a.b", False),
        ("select (select 1 from orders.a.b) from t as orders", False),
        ("select `orders`.`a`.`b` from t as orders", False),
    ],
)
def test_projects_in_sql(sql, names_another):
    names = Repository({"models/a.sql": sql, "profiles.yml": profile("my-shop")}).project.names
    expected = ["my_shop", "d", "t"] if names_another else ["d", "t"]
    assert names.table_name(["my-shop", "d", "t"]) == expected


@pytest.mark.parametrize(
    ("projects", "held", "table"),
    [(["my-shop"], "{{ target.database }}", "d.t"), (["a-dev"], "my_shop", "my_shop.d.t")],
)
def test_vars_that_hold_a_project(projects, held, table):
    files = {
        "dbt_project.yml": PROJECT + "vars: {lake: my-shop, label: my-shop, t: my-shop.d.t}",
        "profiles.yml": profile(*projects),
        "models/s.yml": source("{{ var('lake') }}"),
    }
    after = read_yaml(Repository(files).rewrite()["dbt_project.yml"])["vars"].data
    assert after == {"lake": held, "label": "my-shop", "t": table}


def test_datasets_become_the_schemas_of_the_settings():
    files = {"models/s.yml": "sources:\n  - name: raw\n", "profiles.yml": profile("p-1")}
    repository = Repository(files, schemas={"raw": "bronze", "d": "gold"}).rewrite()
    assert repository["models/s.yml"] == "sources:\n  - name: raw\n    schema: bronze\n"
    assert "schema: gold" in repository["profiles.yml"]
    assert repository.project.names.table_name(["raw", "t"]) == ["bronze", "t"]
