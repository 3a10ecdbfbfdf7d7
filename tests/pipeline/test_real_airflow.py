"""Loads the converted fixture in real Airflow with Cosmos. It is slow, so it runs only on request.

BQ2LH_AIRFLOW_PYTHON names a Python that has apache-airflow, astronomer-cosmos and dbt-clickzetta.
"""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.pipeline.repository import FIXTURE, Converted, files_under

PYTHON = os.environ.get("BQ2LH_AIRFLOW_PYTHON", "")
pytestmark = pytest.mark.skipif(not PYTHON, reason="set BQ2LH_AIRFLOW_PYTHON to run it")

LOAD = """
import json, runpy, sys
from airflow.sdk.definitions._internal.contextmanager import DagContext
sys.path.insert(0, "dags")
DagContext.current_autoregister_module_name = "__main__"
runpy.run_path(sys.argv[1])
[(dag, _)] = DagContext.autoregistered_dags
publish = dag.get_task("publish")
print(json.dumps({
    "after": {task.task_id: sorted(task.upstream_task_ids) for task in dag.tasks},
    "sql": publish.render_template(publish.sql, {"ds": "2025-03-04"}),
}))
"""
MARTS = {
    "marts.fct_rides.run": ["scan"],
    "marts.fct_rides.test": ["marts.fct_rides.run"],
    "marts.district_days.run": ["marts.fct_rides.test"],
    "marts.district_days.test": ["marts.district_days.run"],
    "marts.recent_days_run": ["marts.district_days.test"],
    "publish": ["marts.recent_days_run"],
    "create_dataset": [],
}
SEEDED = {
    "seed_docks": ["create_dataset"],
    "seed_rides": ["create_dataset"],
    "scan": ["seed_docks", "seed_rides"],
}


@pytest.mark.parametrize(
    ("dynamic_tables", "start"), [(False, SEEDED), (True, {"scan": ["create_dataset"]})]
)
def test_the_converted_dag_loads_with_its_tasks_and_edges(tmp_path, dynamic_tables, start):
    root = Converted(files_under(FIXTURE), dynamic_tables).write(tmp_path / "repository")
    login = ["SERVICE", "INSTANCE", "WORKSPACE", "USERNAME"]
    environment = {
        **{f"CLICKZETTA_{name}": "unused" for name in login},
        "DBT_ENV_SECRET_CLICKZETTA_PASSWORD": "unused",
        "PATH": str(Path(PYTHON).parent),
        "HOME": str(tmp_path),
        "AIRFLOW_HOME": str(tmp_path / "airflow"),
        "AIRFLOW__COSMOS__ENABLE_CACHE": "false",
        "AIRFLOW__COSMOS__ENABLE_TELEMETRY": "false",
        "DO_NOT_TRACK": "1",
    }
    command = [PYTHON, "-c", LOAD, root / "dags/bike_hire.py"]
    done = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    loaded = json.loads(done.stdout.splitlines()[-1])
    assert loaded["after"] == MARTS | start
    assert "date '2025-03-04' - interval 1 day" in loaded["sql"]
