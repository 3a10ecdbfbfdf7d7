"""What real dbt and dbt-clickzetta send for a converted project."""

import shutil
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest

from migrator import convert_project
from migrator.changes.write import write_in_place
from tests.recorder import Recorder

FIXTURE = Path(__file__).parents[2] / "fixtures" / "dataform" / "before"
MORE = """
publish("idle", {type: "table", disabled: true}).query("SELECT 1 AS id");
publish("after_idle", (ctx) => `SELECT * FROM ${ctx.ref("idle")}, ${ctx.resolve("raw_rides")}`);
operate("nothing", "-- Nothing yet.");
const yesterday = new Date(Date.now() - 864e5).toISOString().slice(0, 10);
operate("dated", `DELETE FROM a.b WHERE d = '${yesterday}'`);
publish("log", {type: "incremental"}).query("SELECT '{{' AS id")
  .postOps((ctx) => ctx.when(ctx.incremental(), "SELECT 'later'", "SELECT 'first'"));
"""


class ScriptRecorder(Recorder):
    def answer(self, sql):
        return super().answer(sql.replace("IF NOT EXISTS ", ""))


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Give the statements of a first and a second run, with a suffix and a prefix, by node."""
    root = shutil.copytree(FIXTURE, tmp_path_factory.mktemp("dataform") / "project")
    (root / "definitions" / "more.js").write_text(MORE)
    write_in_place(convert_project(root))
    recorder, found = ScriptRecorder(), []
    for selection in (["--exclude", "test_type:unit"], ["--select", "fares", "log"]):
        variables = "{schema_suffix: ci, table_prefix: pr7}"
        recorder.dbt(root / "dbt", "build", "--vars", variables, *selection)
        names = dict.fromkeys(s.node.split(".")[2] for s in recorder.statements if s.node)
        sent = {name: [sql.replace("`", "") for sql in recorder.sent(name)] for name in names}
        found.append(sent)
    return found


def test_a_script_is_sent_one_statement_at_a_time(runs):
    starts = [" ".join(sql.split()[:2]) for sql in runs[0]["daily_takings"]]
    assert starts == [
        "CREATE TABLE",
        "DROP TABLE",
        "CREATE TABLE",
        "DELETE FROM",
        "INSERT INTO",
        "DROP TABLE",
    ]


def test_scripts_and_assertions_keep_their_place_in_the_graph(runs):
    wanted = [
        "rides",
        "no_rows_no_ride_lasts_a_day_",
        "fares",
        "daily_takings",
        "takings_are_as_expected",
    ]
    assert [name for name in runs[0] if name in wanted] == wanted


def test_the_suffix_and_prefix_reach_every_table_but_sources(runs):
    view = runs[0]["after_idle"][-1]
    assert "view ws.main_ci.pr7_after_idle" in view
    assert "FROM ws.main_ci.pr7_idle, ws.bikes_raw_ci.pr7_raw_rides" in view
    assert any("FROM ws.telemetry.dock_events" in sql for sql in runs[0]["dock_activity"])


def test_disabled_and_empty_actions_send_nothing(runs):
    assert not runs[0].get("idle")
    assert not runs[0].get("nothing")


def test_the_checkpoint_reads_the_table_only_once_it_exists(runs):
    assert ["MAX(started_at)" in " ".join(run["fares"]) for run in runs] == [False, True]


def test_a_post_hook_knows_whether_the_run_was_incremental(runs):
    assert [run["log"][-1] for run in runs] == ["SELECT 'first'", "SELECT 'later'"]
    assert "SELECT '{{' AS id" in " ".join(runs[0]["log"])


def test_a_date_from_the_clock_is_that_of_the_run(runs):
    now = datetime.now(timezone.utc)
    days = (now - timedelta(days=1, minutes=minutes) for minutes in (0, 30))
    assert runs[0]["dated"][0] in [f"DELETE FROM a.b WHERE d = '{day:%Y-%m-%d}'" for day in days]
