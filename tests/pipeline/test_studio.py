import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from migrator.pipeline.studio.cron import NoCronError, studio_cron
from tests.pipeline import fake_cz_cli
from tests.pipeline.repository import Converted

CRONS = {
    "@daily": "0 0 0 * * ? *",
    "@hourly": "0 0 * * * ? *",
    "@weekly": "0 0 0 ? * SUN *",
    "@monthly": "0 0 0 1 * ? *",
    "0 */6 * * *": "0 0 0-18/6 * * ? *",
    "0 6,18 * * *": "0 0 6-18/12 * * ? *",
    "5 9-17 * * mon-fri": "0 5 9-17/1 ? * MON,TUE,WED,THU,FRI *",
    "15,45 * * * *": "0 15/30 * * * ? *",
    "*/10 3 * * 0,7": "0 */10 3-3 ? * SUN *",
    "* * * * *": "0 */1 * * * ? *",
    "0 3 1-3,15 * *": "0 0 3 1,2,3,15 * ? *",
    "0 3 * * FRI-SUN": "0 0 3 ? * FRI,SAT,SUN *",
    "0 3 1 * 0-6": "0 0 3 * * ? *",
}
NO_CRON = [
    "@yearly",
    "0 3 1 */3 *",
    "0 1,2,7 * * *",
    "*/7 * * * *",
    "0 3 1 * MON",
    "0 3 L * *",
    "*/30 */2 * * *",
    "0 24 * * *",
    "[Dataset('x')]",
]
DAG = """
    from datetime import timedelta
    import pendulum
    from airflow import DAG
    from airflow.operators.bash import BashOperator

    with DAG("d", schedule={}, start_date=pendulum.datetime(2025, 1, 1, tz="Europe/Oslo")):
        BashOperator(task_id="run", bash_command="dbt run")
"""
MODELS = {"dbt/models/z.sql": "select 1 as id", "dbt/models/a.sql": "select * from {{ ref('z') }}"}


@pytest.mark.parametrize("schedule", CRONS)
def test_a_schedule_is_written_in_a_form_that_cz_cli_keeps(schedule):
    assert studio_cron(schedule) == CRONS[schedule]


@pytest.mark.parametrize("schedule", NO_CRON)
def test_a_schedule_that_cz_cli_would_mangle_is_refused(schedule):
    with pytest.raises(NoCronError):
        studio_cron(schedule)


@pytest.mark.parametrize(
    ("schedule", "cron", "finding"),
    [
        ("timedelta(hours=12)", "0 0 0-12/12 * * ? *", ["review"]),
        ("timedelta(hours=5)", None, ["manual"]),
        ("'@quarterly'", None, ["manual"]),
        ("None", None, []),
    ],
)
def test_the_tasks_take_the_dags_schedule(schedule, cron, finding):
    converted = Converted({**MODELS, "dags/d.py": DAG.format(schedule)}, dynamic_tables=True)
    assert json.loads(converted["studio/tasks.json"])["projects"][0]["cron"] == cron
    assert [f.level for f in converted.findings()] == finding
    assert ("Europe/Oslo" in converted.messages("review")) == bool(cron)


class Workspace:
    def __init__(self, root, files):
        self.root = Converted(files, dynamic_tables=True).write(root / "it's a $(repo)")
        self.file = root / "state.json"
        self.file.write_text(json.dumps({"last_id": 100, "folders": [], "tasks": []}))
        program = root / "cz-cli"
        program.write_text(f"#!{sys.executable} -S\n{Path(fake_cz_cli.__file__).read_text()}")
        program.chmod(0o755)

    @property
    def state(self):
        return json.loads(self.file.read_text())

    @property
    def tasks(self):
        return {task["task_name"]: task for task in self.state["tasks"]}

    def run(self, *arguments, status=0):
        environment = {**os.environ, "PATH": str(self.file.parent), "FAKE_CZ_STATE": str(self.file)}
        command = [sys.executable, "-S", self.root / "studio/tasks.py", *arguments]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    def compile(self, sql):
        nodes = {
            name: {
                "resource_type": "model",
                "package_name": "shop",
                "original_file_path": f"models/{name}.sql",
                "config": {"materialized": "dynamic_table"},
                "relation_name": f"ws.prod.{name}",
                "compiled_code": sql,
            }
            for name in "az"
        }
        (self.root / "dbt/target").mkdir()
        (self.root / "dbt/target/manifest.json").write_text(json.dumps({"nodes": nodes}))


posix = pytest.mark.skipif(os.name == "nt", reason="the fake cz-cli is a script with a #! line")


@posix
def test_set_up_and_tear_down_can_each_run_twice(tmp_path):
    workspace = Workspace(tmp_path, {**MODELS, "dags/d.py": DAG.format("'@daily'")})
    sql = "-- it's `odd`\nselect '$(touch x); é' as \"a\""
    workspace.compile(sql)
    workspace.run("setup", "--profile", "prod", "--vcluster", "etl")
    first, tasks = workspace.state, workspace.tasks
    assert tasks["refresh_a"]["sql"] == "REFRESH DYNAMIC TABLE ws.prod.a;\n"
    assert tasks["refresh_a"]["after"] == [tasks["refresh_z"]["task_id"]]
    assert [tasks["refresh_z"][key] for key in ("cron", "vc", "self_depends")] == [
        "0 0 0 * * ? *",
        "etl",
        1,
    ]
    assert tasks["create_z"]["sql"] == f"CREATE DYNAMIC TABLE ws.prod.z AS\n{sql}\n;\n"
    states = {name: task["task_edit_state"] for name, task in tasks.items()}
    assert states == {"create_a": 10, "create_z": 10, "refresh_a": 100, "refresh_z": 100}
    workspace.run("setup", "--vcluster", "etl")
    assert workspace.state == first
    for _ in range(2):
        workspace.run("teardown")
        assert workspace.state["tasks"] == workspace.state["folders"] == []


@posix
def test_without_a_schedule_tasks_stay_drafts_and_others_tasks_are_spared(tmp_path):
    workspace = Workspace(tmp_path, MODELS)
    state = workspace.state
    for number in range(101):  # More than a page.
        fake_cz_cli.run(state, ["task", "create-folder", f"other_{number}"])
    folder = fake_cz_cli.run(state, ["task", "create-folder", "shop_refresh"])
    fake_cz_cli.run(
        state, ["task", "create", "refresh_all", "--type", "SQL", "--folder", str(folder)]
    )
    workspace.file.write_text(json.dumps(state))
    assert "2 DDL drafts are left out" in workspace.run("setup")
    assert {task["task_edit_state"] for task in workspace.tasks.values()} == {10}
    assert "shop_refresh stays" in workspace.run("teardown")
    assert list(workspace.tasks) == ["refresh_all"]


@posix
def test_a_dry_run_prints_the_commands_and_runs_none(tmp_path):
    workspace = Workspace(tmp_path, MODELS)
    before = workspace.state
    lines = workspace.run("setup", "--dry-run", "--cron", "0 0 2 * * ? *").splitlines()
    lines += workspace.run("teardown", "--dry-run").splitlines()
    commands = [shlex.split(line)[2:4] for line in lines if line.startswith("cz-cli task")]
    order = [(verb, task) for verb, task in commands if "deploy" in verb and "refresh" in task]
    assert order == [
        ("deploy", "<refresh_z>"),
        ("deploy", "<refresh_a>"),
        ("undeploy", "<refresh_a>"),
        ("undeploy", "<refresh_z>"),
    ]
    assert workspace.state == before


@posix
def test_a_refusal_or_an_unknown_schema_stops_the_set_up(tmp_path):
    assert "INVALID_CRON" in Workspace(tmp_path, MODELS).run("setup", "--cron", "@daily", status=1)
    macro = "{% macro generate_schema_name(name, node) %}x{% endmacro %}"
    workspace = Workspace(tmp_path, {**MODELS, "dbt/macros/names.sql": macro})
    assert "run dbt compile" in workspace.run("setup", status=1)
    assert not workspace.tasks
