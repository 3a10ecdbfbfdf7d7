import pytest

from tests.pipeline.fake_airflow import Loaded
from tests.pipeline.repository import FIXTURE, Converted, files_under

HEAD = """\
from airflow import DAG
from airflow.providers.google.cloud.operators.bigquery import (
    BigQueryCheckOperator,
    BigQueryCreateEmptyTableOperator,
    BigQueryExecuteQueryOperator,
    BigQueryInsertJobOperator,
)
dag = DAG("d")
"""
QUERY = "BigQueryExecuteQueryOperator(task_id='q', use_legacy_sql=False, gcp_conn_id='g', sql={})"
JOB = "BigQueryInsertJobOperator(task_id='q', retries=3, configuration={})"
CHECKS = {
    "soda/checks/orders.yml": "checks for orders:\n  - row_count > 0\n",
    "dbt/models/orders.sql": "select 1",
}


def convert(code, **files):
    return Converted({"dags/d.py": (HEAD + code + "\n").encode(), **files})


def task(converted, name="q"):
    assert not converted.messages()
    return Loaded(converted["dags/d.py"]).tasks[name]


@pytest.mark.parametrize(
    ("before", "code", "sql"),
    [
        (
            "",
            '"select cast(null as int64) from `shop-prod.d.t`"',
            "select cast(null as bigint) from d.t",
        ),
        (
            "",
            "'select cast(\\'{{ ds }}\\' as datetime)'",
            "select cast('{{ ds }}' as timestamp_ntz)",
        ),
        (
            "",
            "('select cast(null ' \"as int64) \" + 'from d.t')",
            "select cast(null as bigint) from d.t",
        ),
        (
            "S = r'''select r'\\d', cast(null as int64)'''\n",
            "S",
            "select r'\\d', cast(null as bigint)",
        ),
        (
            "P, T = 'x', 't'\nGCP = 'shop-prod'\n",
            "f\"select cast(null as int64), '{{{{ ds }}}}' from `{GCP}.d.{T}`\"",
            "select cast(null as bigint), '{{ ds }}' from d.t",
        ),
        (
            "",
            "['select 1', 'select cast(null as int64)']",
            ["select 1", "select cast(null as bigint)"],
        ),
    ],
)
def test_sql_is_converted_in_the_string_that_holds_it(before, code, sql):
    made = task(convert(before + QUERY.format(code)))
    assert (made.kind, made.arguments) == ("LakehouseSqlOperator", {"task_id": "q", "sql": sql})


@pytest.mark.parametrize(
    "code",
    [
        QUERY.format("'sql/q.sql'"),
        JOB.format("""{'query': {'query': "{% include 'q.sql' %}", 'useLegacySql': False}}"""),
        "with open('/opt/airflow/dags/sql/q.sql') as f:\n    S = f.read()\n" + QUERY.format("S"),
    ],
)
def test_sql_is_converted_in_the_file_that_holds_it(code):
    file = (
        "select cast(null as int64) from {{ params.table }} where d = '{{ macros.ds_add(ds, -1) }}'"
    )
    converted = convert(code, **{"dags/sql/q.sql": file})
    assert converted["dags/sql/q.sql"] == file.replace("int64", "bigint")
    assert "dags/lakehouse_operator.py" in converted.draft.created and not converted.findings()


def test_a_jobs_destination_and_the_tasks_own_settings_are_kept():
    table = "{'projectId': 'shop-prod', 'datasetId': 'd', 'tableId': 't_{{ ds_nodash }}'}"
    query = f"'query': 'select 1', 'useLegacySql': False, 'destinationTable': {table}"
    made = task(
        convert(JOB.format(f"{{'query': {{{query}, 'writeDisposition': 'WRITE_TRUNCATE'}}}}"))
    )
    assert made.arguments == {
        "task_id": "q",
        "sql": "select 1",
        "destination": "d.t_{{ ds_nodash }}",
        "write_disposition": "WRITE_TRUNCATE",
        "retries": 3,
    }


def test_an_empty_table_gets_its_ddl():
    fields = [
        {"name": "id", "type": "INTEGER", "mode": "REQUIRED"},
        {"name": "order", "type": "FLOAT", "mode": "REPEATED"},
    ]
    table = f"dataset_id='d', table_id='t', schema_fields={fields}"
    code = f"BigQueryCreateEmptyTableOperator(task_id='q', {table})"
    ddl = "create table if not exists d.t ( id bigint not null, `order` array<double> )"
    assert task(convert(code)).arguments["sql"].split() == ddl.split()


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("BigQueryCheckOperator(task_id='q', sql='select 1 from [p:d.t]')", "legacy SQL"),
        (QUERY.format("build_sql()"), "put together while the DAG runs"),
        (QUERY.format("'select {}'.format(1)"), "put together while the DAG runs"),
        (QUERY.format("'gone.sql'"), "gone.sql"),
        (QUERY.format("'select @a', query_params=[1]"), "query_params"),
        (JOB.format("{'copy': {}}"), "one query"),
        (
            "from airflow.providers.google.cloud.sensors import gcs\ngcs.Sensor(task_id='q')",
            "Sensor still calls",
        ),
        (
            "from airflow.providers.google import Hook\ndef f():\n    return Hook()",
            "Hook still calls",
        ),
    ],
)
def test_anything_else_of_googles_stays_with_one_finding(code, message):
    converted = convert(code, **{"requirements.txt": "apache-airflow-providers-google\n"})
    [finding] = converted.findings()
    assert finding.level == "manual" and message in finding.message
    assert converted["dags/d.py"].endswith(code + "\n")
    assert converted["requirements.txt"] == "apache-airflow-providers-google\n"


def test_sql_that_may_be_legacy_and_googles_command_line_are_reported():
    converted = convert("BigQueryCheckOperator(task_id='q', sql='select count(*) from d.t')")
    assert task(converted).arguments["check"] is True
    assert [finding.rule for finding in converted.findings()] == ["maybe-legacy-sql"]
    assert "`bq`" in convert("Bash(task_id='q', bash_command='cd x && bq load d.t f')").messages()


def test_a_dag_is_never_run_and_a_broken_one_is_reported(tmp_path):
    convert(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert not list(tmp_path.iterdir())
    assert [finding.rule for finding in convert("def (").findings()] == ["unreadable-file"]
    assert "bare CR" in Converted({"dags/d.py": "x = 1\r" + HEAD.replace("\n", "\r")}).messages()


def test_a_profile_mapping_gives_way_to_a_new_profile():
    code = """
        from cosmos import ProfileConfig
        from cosmos.profiles import GoogleCloudOauthProfileMapping
        mapping = GoogleCloudOauthProfileMapping(conn_id="g", profile_args={"dataset": "marts"})
        config = ProfileConfig(profile_name="default", target_name="live", profile_mapping=mapping)
    """
    files = {"dags/d.py": code, "dags/own/dbt_project.yml": "name: own\n"}
    converted = Converted(files)
    assert converted["dags/d.py"].split() == [
        *"from cosmos import ProfileConfig from pathlib import Path".split(),
        *'config = ProfileConfig(profile_name="default", target_name="live",'.split(),
        *'profiles_yml_filepath=Path(__file__).parents[0] / "own/profiles.yml")'.split(),
    ]
    assert "live" in converted.yaml("dags/own/profiles.yml")["default"]["outputs"]
    assert "built in the dataset marts" in converted.messages("review")


@pytest.mark.parametrize(
    ("run", "scan", "left"),
    [
        ("dbt build", "soda scan -d x soda/checks", None),
        (
            "dbt run",
            "cd /x && soda scan soda/checks/orders.yml",
            "dbt test --select tag:soda_orders",
        ),
        ("dbt build", "soda scan checks && ./notify.sh", "soda scan checks && ./notify.sh"),
    ],
)
def test_a_scan_goes_only_if_dbt_already_runs_its_tests(run, scan, left):
    tasks = (
        f"BashOperator(task_id='{name}', bash_command='{command}')"
        for name, command in [("run", run), ("scan", scan), ("end", "true")]
    )
    converted = convert(
        "from airflow.operators.bash import BashOperator\n" + " >> ".join(tasks), **CHECKS
    )
    loaded = Loaded(converted["dags/d.py"])
    assert ("run", "end") in loaded.order(["run", "end"])
    assert (
        loaded.tasks["scan"].arguments["bash_command"] if "scan" in loaded.tasks else None
    ) == left
    assert bool(converted.messages()) == ("notify" in scan)


def test_each_call_of_a_scanning_function_keeps_its_own_task_id():
    code = "from airflow.decorators import task\nfrom lib.soda import check\n"
    code += "@task\ndef scan(what):\n    check(what)\n"
    converted = convert(
        code + "scan('orders') >> scan('orders') >> scan.override(task_id='last')('orders')",
        **CHECKS,
    )
    assert Loaded(converted["dags/d.py"]).edges == {("scan", "scan__1"), ("scan__1", "last")}
    assert (
        "still reads BigQuery"
        in convert(code + "scan.expand(what=['orders'])", **CHECKS).messages()
    )


def test_with_dynamic_tables_a_run_does_not_recreate_their_seeds():
    assert "DbtSeedLocalOperator(" in Converted(files_under(FIXTURE))["dags/bike_hire.py"]
    converted = Converted(files_under(FIXTURE), dynamic_tables=True)
    assert "EmptyOperator" not in converted["dags/bike_hire.py"]
    assert "create_dataset >> check_raw >> marts >> publish" in converted["dags/bike_hire.py"]


def test_a_dag_with_a_bom_crlf_tabs_and_accents_converts_alike():
    def saved(text):
        return text.replace("    ", "\t").replace("Billing", "Büro 😀").replace("\n", "\r\n")

    files, path = files_under(FIXTURE), "dags/bike_hire.py"
    odd = files | {path: saved(files[path].decode()).encode("utf-8-sig")}
    assert Converted(odd)[path] == saved(Converted(files)[path])


def test_requirements_and_images_get_the_new_adapter():
    files = {
        "requirements.txt": "dbt-bigquery==1.8.2  # dbt\napache-airflow[google,s3]\n"
        "# dbt-bigquery\npandas",
        "Dockerfile": "RUN pip install dbt-bigquery>=1.5,<2 && deactivate\n",
    }
    converted = convert(QUERY.format("'select 1'") + "\nVENV = ['dbt-bigquery==1.8']", **files)
    assert "VENV = ['dbt-clickzetta']" in converted["dags/d.py"]
    kept = (
        "dbt-clickzetta  # dbt\napache-airflow[s3]\n# dbt-bigquery\npandas\nclickzetta-connector\n"
    )
    assert converted["requirements.txt"] == kept
    assert converted["Dockerfile"] == "RUN pip install dbt-clickzetta && deactivate\n"


@pytest.mark.parametrize(
    ("order", "kind"), [("{0}\n{1}", "DbtTestLocalOperator"), ("{1}\n{0}", "BashOperator")]
)
def test_a_new_dbt_task_copies_cosmos_settings_only_once_they_exist(order, kind):
    settings = "HOW = ExecutionConfig(dbt_executable_path='/venv/dbt')"
    scan = "scan = BashOperator(task_id='scan', bash_command='soda scan checks')"
    group = "DbtTaskGroup(group_id='g', project_config=ProjectConfig('/dbt'), profile_config=P,"
    code = f"{order.format(settings, scan)}\nscan >> {group} execution_config=HOW)"
    converted = convert(code, **CHECKS)
    assert f"scan = {kind}(" in converted["dags/d.py"]
    is_copied = "dbt_executable_path=HOW.dbt_executable_path" in converted["dags/d.py"]
    assert is_copied == (kind != "BashOperator") == (not converted.findings())
