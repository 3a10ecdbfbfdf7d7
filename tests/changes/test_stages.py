"""Migrating in stages, with the real rewriters."""

import pytest

from migrator.errors import CannotRunError
from tests.changes.toy import Folder

SELECT = "select cast(null as int64) as a"
FILES = {
    "dbt_project.yml": "name: shop\nprofile: shop\nmodels: {shop: {marts: {+tags: daily}}}\n",
    "models/base.sql": SELECT,
    "models/middle.sql": SELECT + " from {{ ref('base') }}",
    "models/middle.yml": "models: [{name: middle, columns: [{name: a, data_type: int64}]}]\n",
    "models/marts/top.sql": SELECT + " from {{ ref('middle') }}",
    "models/apart.sql": "{{ config(tags=['daily', 'x']) }}\n" + SELECT,
}


@pytest.mark.parametrize(
    ("select", "exclude", "expected"),
    [
        (["+middle"], [], "base.sql middle.sql middle.yml"),
        (["middle+"], [], "marts/top.sql middle.sql middle.yml"),
        (["+top"], ["+base"], "marts/top.sql middle.sql middle.yml"),
        (["tag:daily"], [], "apart.sql marts/top.sql"),
        (["tag:x", "path:models/marts"], [], "apart.sql marts/top.sql"),
    ],
)
def test_dbts_selectors(tmp_path, select, exclude, expected):
    plan = Folder(tmp_path, FILES).plan(select=select, exclude=exclude)
    assert [file.path.removeprefix("models/") for file in plan.changes] == expected.split()


def test_mistyped_model_names_the_nearest(tmp_path):
    with pytest.raises(CannotRunError, match="Did you mean middle"):
        Folder(tmp_path, FILES).plan(select=["+midle"])


def test_stage_names_what_its_models_still_rely_on(tmp_path):
    project = Folder(tmp_path, FILES)
    [notice] = project.convert(select=["base"]).notices
    assert "dbt_project.yml" in notice
    assert "middle" not in notice
    assert not project.convert(select=["dbt_project.yml", "profiles.yml", "macros"]).notices
