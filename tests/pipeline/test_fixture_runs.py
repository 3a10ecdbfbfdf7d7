"""The converted fixture under real dbt and the real adapter, with its SQL run on the stand-in."""

import pytest

from tests.pipeline.repository import FIXTURE, Converted, files_under
from tests.pipeline.spark_lakehouse import SparkLakehouse
from tests.recorder import Recorder

# Each check, and what Soda makes of it on the fixture's rows.
CHECKS = {
    "row_count between 1 and 5": "pass",
    "row_count between (5 and 9]": "fail",
    "missing_count(rider) = 0": "fail",
    "missing_count(rider) < 2": "pass",
    "missing_percent(rider) < 20%": "fail",
    "missing_count(rider) = 3:\n    missing values: [Bo]": "pass",
    "missing_count(rider):\n    warn: when > 0\n    fail: when > 1": "warn",
    "duplicate_count(rider) = 1": "pass",
    "duplicate_count(district, weekday) = 0": "fail",
    "duplicate_count(district, rider) = 0": "pass",
    "invalid_count(district) = 2:\n    valid values: [Harbour]": "pass",
    "invalid_count(district) = 0:\n    valid values: [Harbour, Old Town]": "pass",
    "invalid_count(weekday) = 0:\n    valid min: 0\n    valid max: 5": "fail",
    "invalid_count(rider) = 1:\n    valid regex: '^\\S{2,5}$'": "pass",
    "max(minutes) <= 31:\n    filter: extract(dayofweek from started_at) = 1": "pass",
    "sum(fare):\n    warn: when > 15": "warn",
    "min(fare) > 9:\n    filter: ride_id < 0": "pass",
    "freshness(started_at) < 1d": "fail",
    "freshness(started_at) < 36500d": "pass",
    "values in (district) must exist in docks (district)": "pass",
    "values in (district) must not exist in docks (district)": "fail",
    "values in (district, ride_id) must exist in docks (district, stands)": "fail",
    "failed rows:\n    fail condition: safe_divide(fare, minutes) > 0.2": "fail",
    "longest = 45:\n    longest query: select max(minutes) from fct_rides": "pass",
    "schema:\n    fail:\n      when wrong column type: {weekday: int64, rider: text}": "pass",
    "schema:\n    warn:\n      when wrong column type: {fare: integer}": "warn",
    "schema:\n    fail:\n      when required column missing: [tip]": "fail",
    "schema:\n    fail:\n      when forbidden column present: [rid%]": "fail",
    "schema:\n    fail:\n      when wrong column index: {ride_id: 0, rider: 2}": "pass",
}


def _with_name(check, number):
    line, _, options = check.partition(":\n")
    return f"- {line}:\n    name: check {number}\n{options}\n"


@pytest.fixture(scope="module")
def built(standin, tmp_path_factory):
    checks = "".join(_with_name(check, number) for number, check in enumerate(CHECKS))
    files = files_under(FIXTURE) | {
        "include/soda/checks/more.yml": f"checks for fct_rides:\n{checks}"
    }
    converted = Converted(files, dynamic_tables=True)
    assert not converted.messages()
    project = converted.write(tmp_path_factory.mktemp("pipeline")) / "dbt"
    lakehouse = SparkLakehouse(standin)
    lakehouse.dbt(project, "build", "--exclude-resource-type", "test")
    results = lakehouse.dbt(project, "test", succeeds=False).results
    return lakehouse, {result.node.name: str(result.status) for result in results}


def test_dynamic_tables_built_at_utc_plus_8_have_bigquerys_rows(built):
    lakehouse, _ = built
    assert lakehouse.relations["ws.main.district_days"] == "dynamic table"
    assert lakehouse.relations["ws.main.recent_days"] == "table"
    assert lakehouse.rows(
        "select string(day), district, rides, fares from district_days order by 1, 2"
    ) == [
        ["1999-12-31", "Old Town", 1, 1.0],
        ["2025-03-02", "Harbour", 2, 6.5],
        ["2025-03-03", "Harbour", 1, 6.25],
        ["2025-03-03", "Old Town", 1, 1.5],
    ]
    riders = lakehouse.rows("select rider, weekday from fct_rides order by ride_id")
    assert riders == [["Renée", 1], ["Bo", 1], ["Lund, Eva", 2], [None, 2], ["Bo", 6]]


@pytest.mark.parametrize("number", range(len(CHECKS)), ids=[c.partition(":")[0] for c in CHECKS])
def test_a_test_ends_as_its_soda_check_would(built, number):
    assert built[1][f"check_{number}"] == list(CHECKS.values())[number]


def test_the_fixtures_own_checks_pass(built):
    own = {name: status for name, status in built[1].items() if not name.startswith("check_")}
    assert len(own) == 11 and set(own.values()) == {"pass"}


def test_a_second_run_refreshes_and_a_full_refresh_deploys(tmp_path):
    files = {"dbt/models/one.sql": "select 1 as id"}
    project, recorder = Converted(files, dynamic_tables=True).write(tmp_path) / "dbt", Recorder()

    def sent(*flags):
        recorder.dbt(project, "run", *flags)
        return [sql.replace("`", "").partition(" ws.")[0] for sql in recorder.sent("one")]

    create, refresh = "create dynamic table", "refresh dynamic table"
    assert sent() == [create, refresh, refresh]
    assert sent() == [refresh]
    assert sent("--full-refresh") == ["drop dynamic table if exists", create, refresh, refresh]
