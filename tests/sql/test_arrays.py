"""Arrays, structs and UNNEST where types are unknown or Jinja is involved."""

from pathlib import Path

import pytest
import yaml

import migrator
from tests.sql.checks import convert, converts, flagged, unchanged

CASES = yaml.safe_load(Path(__file__).with_name("arrays.yml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", CASES["converts"])
def test_converts(name):
    converts(*CASES["converts"][name])


@pytest.mark.parametrize("name", CASES["unchanged"])
def test_near_misses(name):
    unchanged(CASES["unchanged"][name])


@pytest.mark.parametrize("name", CASES["flagged"])
def test_flagged(name):
    sql, level, rule, *after = CASES["flagged"][name]
    assert flagged(sql, level, rule) == (after[0] if after else sql)


def test_a_json_field_in_a_lambda_gets_no_alias():
    result, _ = convert("select array(select j.a from unnest([parse_json(s)]) j) as v from t")
    assert result.count(" as ") == 1


@pytest.mark.parametrize(
    ("materialized", "expected"),
    [("table", "array_size(coalesce(tags, array()))"), ("view", "array_size(tags)")],
)
def test_a_table_gave_an_empty_array_for_null(tmp_path, materialized, expected):
    (tmp_path / "models").mkdir()
    files = {
        "dbt_project.yml": "name: shop\nprofile: shop\n",
        "models/a.sql": f"{{{{ config(materialized='{materialized}') }}}}\nselect tags from s.t\n",
        "models/b.sql": "with c as (select * from {{ ref('a') }})\n"
        "select array_length(tags) as n from c\n",
    }
    for path, text in files.items():
        (tmp_path / path).write_text(text, encoding="utf-8")
    plans = {plan.path: plan for plan in migrator.convert_project(tmp_path).files}
    assert f"select {expected} as n".encode() in plans["models/b.sql"].after
