"""Python models get the mechanical changes, and findings for the rest."""

import pytest

from tests.dbt.repository import Repository

BEFORE = """\
import pyspark.sql.functions as F  # é
from pyspark.sql import Window
from pyspark.ml import Pipeline

def model(dbt, session):
    dbt.config(
        materialized="table",
        submission_method="cluster",
        dataproc_cluster_name="c"  # ours
    )
    dbt.config(timeout=5, tags=["a"])
    near, far = dbt.ref("near"), dbt.ref("far")
    if dbt.is_incremental:
        return dbt.source("s", "t")
"""
AFTER = """\
import clickzetta.zettapark.functions as F  # é
from clickzetta.zettapark import Window
from pyspark.ml import Pipeline

def model(dbt, session):
    dbt.config(
        materialized="table",
        # ours
    )
    dbt.config(tags=["a"])
    near, far = dbt.ref("near"), dbt.ref("far")
    if dbt.is_incremental:
        return dbt.source("s", "t")
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_python_model(line_end):
    repository = Repository(
        {
            "dbt_project.yml": "name: shop",
            "models/p.py": BEFORE.replace("\n", line_end),
            "models/near.sql": "",
            "models/far.sql": "{{ config(schema='other') }}",
            "models/s.yml": "sources: [{name: s, tables: [{name: t}]}]",
        }
    ).rewrite()
    assert repository["models/p.py"] == AFTER.replace("\n", line_end)
    assert [(rule, line) for rule, _, line in repository.findings("manual")] == [
        ("python-spark-import", 3),
        ("python-model", 5),
        ("python-relation", 12),
        ("python-relation", 13),
    ]


def test_malformed_python_is_left_with_a_finding():
    repository = Repository({"dbt_project.yml": "name: shop", "models/p.py": "def model("})
    assert repository.rewrite().findings() == [("unreadable-file", "models/p.py", 1)]
