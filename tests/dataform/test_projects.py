"""Settings, the places of findings, and files as people save them."""

import pytest
import yaml

from migrator import convert_project
from migrator.changes.draft import Draft
from migrator.changes.files import MemoryFiles
from migrator.dataform.rewrite import rewrite_dataform
from migrator.options import Options
from tests.dataform.projects import ORDERS, SETTINGS, Converted, translated

HASHES = {
    "definitions/a.sqlx": """\
config {
  type: "table"
}
js { const n = 1; }
SELECT
  ${n} AS n,
  ${hashes.of(["x"])} AS b,
  FARM_FINGERPRINT('a') AS c
post_operations {
  DELETE FROM ${self()}
  WHERE FARM_FINGERPRINT('hook') = 0;
  INSERT INTO log SELECT COUNT(*) FROM ${self()}
}
""",
    "definitions/b.js": """\
// One.
publish("b").query((ctx) => `
SELECT 1 AS n,
  FARM_FINGERPRINT('b') AS b
FROM ${ctx.ref("a")}`);
""",
    "includes/hashes.js": "\nexports.of = (all) => `FARM_FINGERPRINT(${all.join()})`;\n",
}


def places(converted):
    return sorted((f.path, f.line) for f in converted.findings if f.rule == "farm-fingerprint")


@pytest.fixture(scope="module")
def hashes():
    return Converted(HASHES)


def test_findings_on_sql_point_at_the_dataform_line(hashes):
    assert places(hashes) == [
        ("definitions/a.sqlx", 8),
        ("definitions/a.sqlx", 11),
        ("definitions/b.js", 4),
        ("includes/hashes.js", 2),
    ]


def test_a_hook_may_read_its_table(hashes):
    assert {rule for rule, _, _ in hashes.open()} == {"farm-fingerprint"}


def test_the_graph_and_the_actions_reach_the_report(hashes):
    assert hashes.draft.graph["dbt/models/b.sql"] == ["dbt/models/a.sql"]
    assert ["shop.b", "definitions/b.js", "dbt/models/b.sql"] in hashes.draft.tables[
        "Dataform actions"
    ]
    assert not any(patch.edits for patch in hashes.draft.patches.values())


def test_windows_files_give_the_same_project_and_lines(hashes):
    files = {**SETTINGS, **HASHES}
    saved = Converted({path: "\ufeff" + text.replace("\n", "\r\n") for path, text in files.items()})
    assert saved.files == hashes.files
    assert places(saved) == places(hashes)


def test_old_settings_keep_their_suffix_and_prefix_apart_from_the_projects_vars():
    settings = """{"defaultDatabase": "acme-prod", "defaultSchema": "shop", "schemaSuffix": "ci",
        "tablePrefix": "old", "vars": {"table_prefix": "mine"}}"""
    files = {f"my etl/{path}": text for path, text in {"dataform.json": settings, **ORDERS}.items()}
    draft = Draft(MemoryFiles(files))
    rewrite_dataform(draft, Options())
    assert yaml.safe_load(draft.created["my etl/dbt/dbt_project.yml"])["vars"] == {
        "schema_suffix": "ci",
        "dataform_table_prefix": "old",
        "table_prefix": "mine",
    }
    assert "var('table_prefix'" not in draft.created["my etl/dbt/macros/dataform/names.sql"]


def test_actions_listed_in_yaml():
    listing = """actions:
      - declaration: {dataset: raw, name: users}
      - table: {filename: sums.sql, dataset: marts, dependencyTargets: [{name: users}]}
    """
    files = translated(
        {"definitions/actions.yaml": listing, "definitions/sums.sql": "SELECT '${x}'"}
    )
    assert files["models/sums.sql"].split("\n\n") == [
        "{{ config(materialized='table', schema='marts') }}",
        "-- depends_on: {{ source('raw', 'users') }}",
        "SELECT '${x}'\n",
    ]


@pytest.mark.parametrize(
    ("content", "rule", "line"),
    [
        ("SELECT 1\nconfig { type: 'view'", "unreadable-file", 2),
        ("config { type: 'view',, }", "dataform-javascript", 1),
        ("${" + "`${" * 5000, "unreadable-file", 1),
        ("SELECT 'é'".encode("latin-1"), "unreadable-file", 1),
    ],
    ids=["unclosed", "syntax", "deep", "latin-1"],
)
def test_a_bad_file_is_reported_and_the_rest_converted(content, rule, line):
    converted = Converted({**ORDERS, "definitions/bad.sqlx": content})
    assert converted.open() == [(rule, "manual", line)]
    assert [path for path in converted.files if "/models/" in path] == ["dbt/models/orders.sql"]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"workflow_settings.yaml": "warehouse: snowflake"}, "runs on snowflake"),
        ({"workflow_settings.yaml": ""}, "must be mappings"),
        ({"dbt/dbt_project.yml": "name: mine"}, "already holds a dbt project"),
    ],
)
def test_a_project_that_cannot_be_converted_gets_no_files(files, words):
    converted = Converted({**ORDERS, **files})
    assert not converted.files
    assert [(f.level, words in f.message) for f in converted.findings] == [("manual", True)]


def test_a_secret_var_is_neither_copied_nor_reported(tmp_path):
    (tmp_path / "definitions").mkdir()
    (tmp_path / "dataform.json").write_text(
        '{"vars": {"api_key": "hunter2hunter2", "sort_key": "day"}}'
    )
    (tmp_path / "definitions" / "a.sqlx").write_text(
        "SELECT '${dataform.projectConfig.vars.api_key}'"
    )
    plan = convert_project(tmp_path)
    written = b"".join(file.after for file in plan.changes).decode()
    assert "hunter2" not in written + str(plan.findings)
    assert "env_var('API_KEY', '')" in written
    assert "sort_key: day" in written
