"""What a later run, with the real rules, says of files that people have edited."""

import pytest

from tests.changes.toy import Folder

SCHEMA = """\
models:
  - name: orders
    columns:
      - name: id
        data_type: int64
        data_tests:
          - dbt_utils.expression_is_true:
              expression: "> safe_cast('1' as int64)"
sources:
  - name: raw
    project: acme-prod
    tables:
      - name: orders
"""
PROFILES = """\
shop:
  target: dev
  outputs:
    dev:
      type: bigquery
      project: acme-prod
      dataset: shop
"""
FILES = {
    "dbt_project.yml": "name: shop\nprofile: shop\n",
    "profiles.yml": PROFILES,
    "models/orders.sql": "select split('a b', ' ')[offset(0)] as id\n",
    "models/schema.yml": SCHEMA,
}
YML, PROJECT = "models/schema.yml", "dbt_project.yml"
COLUMN = "        columns: [{name: a, %s}]\n"
SOURCE = "  - name: other\n    %s\n"
CREEPS = [
    (YML, COLUMN % "data_type: INT64", "column-type"),
    (YML, COLUMN % "data_type: 'array<float64>'", "column-type"),
    (YML, COLUMN % "data_type: datetime", "column-type"),
    (YML, COLUMN % "data_type: numeric", "column-type"),
    (YML, COLUMN % "policy_tags: [pii]", "policy-tags"),
    (YML, COLUMN % "tests: [{not_null: {where: 'safe_divide(a, 2) > 1'}}]", "undocumented-sql"),
    (YML, "        loaded_at_field: timestamp_add(a, interval 1 day)\n", "undocumented-sql"),
    (YML, "        identifier: events_*\n", "wildcard-source"),
    (YML, SOURCE % "project: acme", "project-and-dataset-config"),
    (YML, SOURCE % "dataset: raw", "project-and-dataset-config"),
    (YML, SOURCE % "database: acme-prod", "gcp-project"),
    (YML, SOURCE % "database: \"{{ 'a-dev' if target.name == 'dev' else 'b' }}\"", "gcp-project"),
    (PROJECT, "  +post-hook: select countif(a) from t\n", "undocumented-sql"),
    (PROJECT, "  +hours_to_expiration: 6\n", "expiry-config"),
    (PROJECT, "seeds: {shop: {+column_types: {a: float64}}}\n", "column-type"),
    (PROJECT, "on-run-end: ['select safe_cast(a as bigint) from t']\n", "undocumented-sql"),
    ("profiles.yml", "    prod: {type: bigquery, dataset: shop}\n", "bigquery-profile"),
    ("profiles.yml", "    prod: {type: clickzetta, workspace: acme-prod}\n", "gcp-project"),
]
FINE = [
    (YML, "# data_type: int64\n"),
    *(
        (YML, COLUMN % f"data_type: '{t}'")
        for t in ("int", "string", "numeric(9,2)", "map<int,int>")
    ),
    (YML, COLUMN % "description: safe_cast(a as int64), meta: {project: a-b, data_type: int64}"),
    (YML, COLUMN % "tests: [{not_null: {where: 'try_cast(a as bigint) > 1'}}]"),
    (YML, SOURCE % "database: acme_prod"),
    (YML, SOURCE % "database: \"{{ env_var('THE-WORKSPACE') }}\""),
    (PROJECT, "  project: {+tags: [a]}\n"),
    (PROJECT, "seeds: {shop: {+column_types: {project: varchar}}}\n"),
    ("profiles.yml", "    local: {type: duckdb, database: my-file}\n"),
    ("chart.yml", "{{- if .Values.on }}\n: [\n"),
]


@pytest.fixture
def shop(tmp_path):
    folder = Folder(tmp_path, {**FILES, "chart.yml": ""})
    assert not folder.convert().open_findings
    return folder


@pytest.mark.parametrize(("path", "added", "rule"), CREEPS)
def test_bigquery_in_edited_yaml_is_found_on_its_line(shop, path, added, rule):
    shop[path] += added
    plan = shop.plan()
    found = [(finding.path, finding.line, finding.rule) for finding in plan.open_findings]
    assert found == [(path, shop[path].count("\n"), rule)]
    assert not plan.writes


@pytest.mark.parametrize(("path", "added"), FINE)
def test_lakehouse_yaml_passes(shop, path, added):
    shop[path] += added
    assert shop.plan().open_findings == []


def test_finding_in_yaml_can_be_accepted_by_a_comment(shop):
    shop[YML] += SOURCE % "database: acme-prod  # bq2lh: accept gcp-project"
    assert not shop.plan().needs_a_person(strict=True)


def test_finding_in_a_profile_quotes_no_secret(shop):
    shop["profiles.yml"] += "    prod: {type: bigquery, pass: opensesame}\n"
    [finding] = shop.plan().open_findings
    assert "opensesame" not in str(finding)


def test_renamed_and_edited_model_keeps_its_index(shop):
    text = shop["models/orders.sql"].replace(" as id", " as word, safe_cast('1' as int64) as id")
    shop["models/words.sql"] = text
    (shop.root / "models/orders.sql").unlink()
    plan = shop.convert()
    assert shop["models/words.sql"] == text
    assert {(f.path, f.rule) for f in plan.open_findings} == {
        ("models/words.sql", "undocumented-sql")
    }


def test_renamed_and_edited_yaml_is_only_checked(shop):
    shop["models/all.yml"] = shop[YML] + COLUMN % "data_type: int64"
    (shop.root / YML).unlink()
    plan = shop.plan()
    assert not plan.changes
    assert [(f.path, f.rule) for f in plan.open_findings] == [("models/all.yml", "column-type")]
