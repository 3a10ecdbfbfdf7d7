import pytest

from migrator.pipeline.loads import rewrite
from tests.pipeline.repository import SOURCES, Converted

DAG = """\
from airflow import DAG
from airflow.decorators import task
from airflow.operators.bash import BashOperator
from airflow.providers.google.cloud.transfers.gcs_to_bigquery import GCSToBigQueryOperator
from airflow.providers.google.cloud.transfers.local_to_gcs import LocalFilesystemToGCSOperator

with DAG("d"):
    {before}
    up = LocalFilesystemToGCSOperator(task_id="up", src={src}, dst="in/", bucket=bucket())
    load = GCSToBigQueryOperator(
        task_id="load", bucket=bucket(), source_objects=["in/raw.csv"],
        destination_project_dataset_table="shop-prod:{table}", {options}
    )
    up >> load >> BashOperator(task_id="run", bash_command="cd /dbt && dbt run -s a -t dev")
"""
FIX = """\
@task
    def fix():
        df = pd.read_csv("data/dirty.csv", sep=";")
        df["at"] = pd.to_datetime(df["at"], format="%d.%m.%y", errors="coerce")
        {more}
        df.to_csv("data/raw.csv", index=False)
    fix()"""
SEED = "dbt/seeds/raw.csv"


def convert(
    data, options="", src='"/opt/airflow/data/raw.csv"', before="", table="main.raw", **more
):
    dag = DAG.format(options=options, src=src, before=before, table=table)
    files = {"dags/d.py": dag, "dbt/models/sources.yml": SOURCES, "data/raw.csv": data}
    files["dbt/models/a.sql"] = "select * from {{ source('main', 'raw') }}"
    return Converted({path: text for path, text in (files | more).items() if text is not None})


def types(converted):
    return converted.yaml()["seeds"][0]["config"]["column_types"]


@pytest.mark.parametrize(
    ("data", "options"),
    [
        ("id,name\r1,é\r2".encode(), ""),
        ("\ufeffid,name\r\n1,é\r\n \r\n2,\r\n".encode(), ""),
        ("id;name\n 01 ;é\n2;\n".encode("latin-1"), "encoding='ISO-8859-1', field_delimiter=';'"),
        ("Export\nid\tname\n1\té\n2\t\n".encode(), r"skip_leading_rows=2, field_delimiter='\t'"),
        (
            "1,é\n2,\n".encode(),
            "schema_fields=[{'name': 'id', 'type': 'INTEGER'}, {'name': 'name'}]",
        ),
    ],
)
def test_a_file_as_people_save_it_gives_one_seed(data, options):
    converted = convert(data, options)
    assert converted[SEED] == "id,name\n1,é\n2,\n"
    assert types(converted) == {"id": "bigint", "name": "varchar"}
    assert converted["dbt/models/a.sql"] == "select * from {{ ref('raw') }}"
    assert 'bash_command="cd /dbt && dbt seed --select raw -t dev"' in converted["dags/d.py"]
    assert "google" not in converted["dags/d.py"] and not converted.messages()


def test_types_are_detected_as_bigquery_does_unless_they_are_stated():
    data = b"a,b,c,d,e f,zip\n1.5,Yes,2025/1/2,2025-01-02T03:04:05+02:00,$1,007\n"
    converted = convert(
        data,
        **{"dbt/models/sources.yml": SOURCES + "        columns: [{name: ZIP, data_type: string}]"},
    )
    assert (
        list(types(converted).values()) == "double boolean date timestamp varchar varchar".split()
    )
    assert converted[SEED] == "a,b,c,d,e_f,zip\n1.5,true,2025-01-02,2025-01-02 01:04:05,$1,007\n"
    assert "a FLOAT64, b BOOL, c DATE, d TIMESTAMP." in converted.messages("review")


def test_a_pandas_fix_leaves_text_that_a_model_parses():
    dirty = {"data/dirty.csv": "at;n;who\n31.12.99;1;NA\n1.2.25;;x\n"}
    converted = convert(None, before=FIX.format(more=""), **dirty)
    assert converted[SEED] == "at,n,who\n31.12.99,1,\n1.2.25,,x\n"
    assert types(converted) == {"at": "varchar", "n": "double", "who": "varchar"}
    assert converted["dbt/models/a.sql"] == "select * from {{ ref('raw_parsed') }}"
    assert "from {{ ref('raw') }}" in converted["dbt/models/raw_parsed.sql"]
    assert "pd." not in converted["dags/d.py"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"data": None}, "not in the repository"),
        ({"data": None, "a/raw.csv": "x\n1", "b/raw.csv": "x\n2"}, "differ: a/raw.csv, b/raw.csv"),
        ({"data": "id\né".encode("latin-1")}, "as utf-8, which its line 2 is not"),
        ({"data": b"a,b\n1,2,3"}, "Line 2 of /opt/airflow/data/raw.csv has 3 fields"),
        ({"data": b"a;b\n1;2"}, "but it uses ';'"),
        ({"data": b"1,2\n3,4"}, "no header"),
        ({"data": b""}, "no header"),
        ({"data": b"x", "options": "schema_fields=[{'name': 'a', 'type': 'DATE'}]"}, "holds 'x'"),
        ({"data": b"a\n1", "options": "src_fmt_configs={'nullMarker': 'x'}"}, "src_fmt_configs"),
        ({"data": b"a\n1", "options": "source_format='PARQUET'"}, "one CSV file"),
        ({"data": b"a\n1", "table": "main.raw_{{ ds_nodash }}"}, "not constants"),
        ({"data": b"a\n1", "before": "download('x', to='data/raw.csv')"}, "Line 8 also uses"),
        ({"data": b"a\n1", "before": FIX.format(more="df = df.dropna()")}, "df = df.dropna()"),
    ],
)
def test_a_load_that_is_not_understood_stays_with_a_finding(given, message):
    converted = convert(**given)
    assert message in converted.messages()
    assert SEED not in converted.draft.created
    assert "source(" in converted["dbt/models/a.sql"]
    assert converted["dags/d.py"] == converted.draft.files.text("dags/d.py")


def test_a_file_of_the_same_name_elsewhere_is_taken_with_a_finding():
    converted = convert(None, **{"samples/raw.csv": "a\nx\n", "old/copy/raw.csv": "a\nx\n"})
    assert converted[SEED] == "a\nx\n"
    assert "The rows (1) of samples/raw.csv were taken" in converted.messages("review")


def test_every_kind_of_reader_follows_a_seed_that_had_to_be_renamed():
    readers = {
        "dbt/models/raw.sql": "select raw.a from `shop-prod.main.raw` where true -- from main.raw",
        "dbt/models/b.yml": "models: [{name: a, tests: [{x: {to: "
        '"source(\\"main\\", \\"raw\\")"}}]}]',
    }
    converted = convert(b"a\nx\n", **readers)
    assert (
        converted["dbt/models/raw.sql"]
        == "select raw.a from {{ ref('main_raw') }} as raw where true -- from main.raw"
    )
    assert 'to: "ref(\\"main_raw\\")"' in converted["dbt/models/b.yml"]
    assert converted.yaml("dbt/models/sources.yml") == {"sources": []}
    assert "main.raw is now the seed main_raw" in converted.messages("review")


def test_an_encoding_that_garbles_is_followed_with_a_finding():
    converted = convert("name\né\n".encode(), "encoding='ISO-8859-1'")
    assert converted[SEED] == "name\nÃ©\n" and "seems to be UTF-8" in converted.messages("review")
    dirty = {"data/dirty.csv": "at;name\n1.1.25;é\n"}
    converted = convert(None, "encoding='ISO-8859-1'", before=FIX.format(more=""), **dirty)
    assert "é" in converted[SEED] and "garbles accents" in converted.messages("review")


def test_a_sources_freshness_is_not_lost_silently():
    fresh = SOURCES + "        freshness: {warn_after: {count: 1, period: day}}\n"
    assert "now a seed" in convert(b"a\nx\n", **{"dbt/models/sources.yml": fresh}).messages()


def test_digits_that_went_through_pandas_are_text_as_pandas_wrote_them():
    fields = [{"name": "at", "type": "DATE"}, {"name": "zip"}, {"name": "n"}]
    dirty = {"data/dirty.csv": "at;zip;n\n1.1.25;007;1\n2.1.25;010;\n"}
    converted = convert(None, f"schema_fields={fields}", before=FIX.format(more=""), **dirty)
    assert converted[SEED] == "at,zip,n\n1.1.25,7,1.0\n2.1.25,10,\n"


def test_a_sources_tests_move_to_the_seed_converted():
    tests = "        columns:\n          - name: a\n            tests:\n"
    tests += "              - not_null: {config: {where: cast(1 as int64) > 0}}\n"
    converted = convert(b"a\nx\n", **{"dbt/models/sources.yml": SOURCES + tests})
    assert "cast(1 as bigint) > 0" in str(converted.yaml()["seeds"][0]["columns"])


@pytest.mark.parametrize(
    ("verb", "options", "largest"),
    [("overwrite", "", 5), ("into", "write_disposition='WRITE_APPEND'", 99)],
)
def test_a_large_or_appended_file_goes_through_a_volume(monkeypatch, verb, options, largest):
    monkeypatch.setattr(rewrite, "LARGEST_SEED", largest)
    converted = convert(b"id,name\n1,a\n", options)
    put, schema, table, copy, _ = converted["dags/loads/raw.sql"].split(";\n")
    assert put == "put '/opt/airflow/data/raw.csv' to user volume file 'bq2lh/main.raw/raw.csv'"
    assert schema.strip() == "create schema if not exists main"
    assert (
        table.split() == "create table if not exists main.raw ( id bigint, name varchar )".split()
    )
    assert copy.strip().startswith(
        f"copy {verb} main.raw\nfrom user volume (id bigint, name string)"
    )
    assert 'sql="loads/raw.sql"' in converted["dags/d.py"]
    assert "source(" in converted["dbt/models/a.sql"] and not converted.messages()


def test_copy_says_what_it_cannot_read(monkeypatch):
    monkeypatch.setattr(rewrite, "LARGEST_SEED", 5)
    converted = convert("name,day\né,2025/1/2\n".encode("latin-1"), "encoding='latin-1'")
    assert "The file is in latin-1" in converted.messages()
    assert "day holds values" in converted.messages()
