import pytest

from migrator.changes.patch import Patch
from migrator.pipeline.writing import template
from migrator.sql.convert import check_template
from tests.pipeline.repository import SOURCES, Converted

MODEL = {"dbt/models/orders.sql": "select 1 as id, 'a' as kind"}
UNIQUE = "checks for orders:\n  - duplicate_count(id) = 0\n  - row_count > 0\n"


def convert(checks, **files):
    return Converted({**MODEL, "soda/checks.yml": checks, **files})


def only_test(converted):
    [model] = converted.yaml()["models"]
    [test] = model.get("data_tests") or model["columns"][0]["data_tests"]
    [(kind, body)] = test.items()
    assert body["config"].pop("tags") == ["soda_checks"]
    return kind, body.get("arguments", {}), body["config"]


@pytest.mark.parametrize(
    ("check", "expected"),
    [
        ("missing_count(id) < 1", ("not_null", {}, {})),
        ("missing_count(id): {warn: when > 0}", ("not_null", {}, {"severity": "warn"})),
        (
            "duplicate_count(id): {fail: when between (2 and 9), warn: when = 1}",
            ("unique", {}, {"error_if": "between 3 and 8", "warn_if": "= 1"}),
        ),
        (
            "invalid_count(kind) = 0: {valid values: [a, b]}",
            ("accepted_values", {"values": ["a", "b"]}, {}),
        ),
        (
            'invalid_count(kind) = 0: {valid values: ["it\'s"], '
            'filter: "ifnull(id, 0) > cast(1 as int64)"}',
            (
                "soda_rows",
                {"condition": "not (kind in ('it\\'s'))"},
                {"where": "ifnull(id, 0) > cast(1 as bigint)"},
            ),
        ),
        (
            "values in id must exist in orders id",
            ("relationships", {"to": "ref('orders')", "field": "id"}, {}),
        ),
        (
            "freshness(id): {warn: when > 1d6h}",
            ("soda_freshness", {"minutes": 1800}, {"severity": "warn"}),
        ),
    ],
)
def test_a_check_keeps_its_threshold_filter_and_level(check, expected):
    assert only_test(convert(f"checks for ORDERS:\n  - {check}\n")) == expected


@pytest.mark.parametrize(
    ("check", "message"),
    [
        ("anomaly detection for row_count", "no dbt counterpart"),
        ("change for row_count < 5", "no dbt counterpart"),
        ("row_count same as other", "no dbt counterpart"),
        ("row_count > ${LEAST}", "not a fixed number"),
        ("percentile(id, 0.9) < 5", "plain columns"),
        ("invalid_count(kind) = 0: {valid format: email}", "which values are valid"),
        ("missing_count(kind) = 0: {missing format: email}", "`missing format`"),
        ("schema: {warn: {when schema changes: any}}", "when schema changes"),
        ("values in (id) must exist in nowhere (id)", "No dbt resource is called nowhere"),
        ("failed rows: {fail query: 'select * from nowhere'}", "No dbt resource is called nowhere"),
        ("failed rows: {fail condition: \"kind = '{{'\"}", "as Jinja"),
        ("row_count", "no threshold"),
    ],
)
def test_any_other_check_is_manual_and_adds_nothing(check, message):
    converted = convert(f"checks for orders:\n  - {check}\n")
    [finding] = converted.findings()
    assert (finding.level, finding.path, finding.line) == ("manual", "soda/checks.yml", 2)
    assert message in finding.message
    assert not [path for path in converted.draft.created if "soda" in path or "pipeline" in path]


def test_partitions_column_settings_and_variables_apply():
    converted = convert(
        """
        filter orders [daily]:
          where: kind = '${KIND}'
        configurations for orders:
          missing values for kind: [N/A]
        checks for orders [daily]:
          - missing_count(kind) = 0:
              filter: id > 0 or id is null
        """
    )
    where = "(id > 0 or id is null) and (kind = '{{ var(\"KIND\") }}')"
    condition = "kind is null or kind in ('N/A')"
    assert only_test(converted) == ("soda_rows", {"condition": condition}, {"where": where})
    assert "KIND" in converted.messages("review")


def test_a_failed_rows_query_reads_through_ref_and_source():
    checks = """
        checks:
          - failed rows:
              name: No orphans
              warn: when > 5
              fail query: |
                with seen as (select id from `shop-prod.main.raw`)  -- from orders
                select extract(year from orders), 'from orders' from orders, seen;
    """
    converted = convert(checks, **{"dbt/models/sources.yml": SOURCES})
    text = converted["dbt/tests/soda/no_orphans.sql"]
    assert "config(severity='warn', warn_if='> 5', tags=['soda_checks'])" in text
    assert "from {{ source('main', 'raw') }})  -- from orders\n" in text
    assert text.endswith("'from orders' from {{ ref('orders') }}, seen\n")
    assert text.count("ref(") == 1


def test_a_table_that_dbt_does_not_know_becomes_a_source():
    connection = "data_source shop:\n  type: bigquery\n  dataset: landing\n"
    converted = convert(
        "checks for feed:\n  - row_count > 0\n  - row_count < 9\n",
        **{"soda/config.yml": connection},
    )
    [source] = converted.yaml()["sources"]
    [table] = source["tables"]
    assert (source["schema"], table["name"], len(table["data_tests"])) == ("landing", "feed", 2)


@pytest.mark.parametrize(
    "entry",
    [
        "models:\n  - name: orders  # mine\n",
        "models:\n- name: orders\n  tests:\n  - mine\n- name: other\n",
        "models:\n  - name: orders\n    columns:\n      - name: ID\n        tests: [not_null]",
        "models:\r\n    -   name: orders\r\n        columns:\r\n            - name: kind\r\n",
        "models: [{name: orders, columns: [{name: id}]}]\n",
        "models:\n  - name: other\n    columns: &c\n      - name: id\n"
        "  - name: orders\n    columns: *c\n",
    ],
)
def test_tests_join_an_existing_entry_and_disturb_nothing(entry):
    converted = convert(UNIQUE, **{"dbt/models/schema.yml": entry.encode()})
    models = {model["name"]: model for model in converted.yaml("dbt/models/schema.yml")["models"]}
    assert str(models["orders"]).count("soda_checks") == 2
    assert "soda" not in str(models.get("other"))
    written = iter(converted["dbt/models/schema.yml"])
    assert all(character in written for character in entry)
    assert not converted.findings()


def test_a_seeds_new_entry_also_takes_its_other_configs():
    seed = {"dbt/seeds/days.csv": "at\n2025-01-01 10:00:00\n"}
    converted = convert("checks for days:\n  - row_count > 0\n", **seed)
    [entry] = converted.yaml()["seeds"]
    assert entry["config"]["column_types"] == {"at": "timestamp_ntz"} and entry["data_tests"]
    assert not [path for path in converted.draft.created if "_lakehouse_seeds" in path]


def test_a_file_that_cannot_be_read_is_reported():
    assert [f.rule for f in convert("checks for orders:\n  - [").findings()] == ["unreadable-file"]


def test_the_generic_tests_use_only_documented_sql():
    patch = Patch(template("soda_checks.sql"))
    check_template(patch)
    assert not patch.notes
