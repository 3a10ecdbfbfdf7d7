"""A team's own test of a script, with all that the script depends on, runs in `bq2lh verify`."""

import shutil
from pathlib import Path

import pytest

from migrator import convert_project
from migrator.changes.write import write_in_place

FIXTURE = Path(__file__).parents[2] / "fixtures" / "dataform" / "before"


@pytest.fixture
def project(tmp_path):
    root = shutil.copytree(FIXTURE, tmp_path / "project")
    write_in_place(convert_project(root))
    return root


@pytest.fixture
def verify(reference, standin):
    from migrator.verify.engines.local import LocalEngines
    from migrator.verify.request import Request
    from migrator.verify.run import Run
    from migrator.verify.trees import find_trees

    request = Request(select=["+tag:unit_tests"], variables={"schema_suffix": "unit"})
    engines = LocalEngines(reference, standin)
    return lambda root: Run(request, find_trees(root, None), engines).verify()


def results(found):
    return {item.name: item.result for item in found}


def test_it_passes(project, verify):
    outcome = verify(project)
    assert outcome.passed
    assert results(outcome.models)["daily_takings"] == "same"
    tests = results(outcome.tests)
    assert tests["takings_are_as_expected"] == tests["station_plans_counts_each_plan"] == "same"


def test_it_fails_once_an_upstream_view_is_changed(project, verify):
    view = project / "definitions" / "staging" / "rides.sqlx"
    view.write_text(view.read_text().replace("WHERE ", "WHERE plan = 'member' AND "))
    write_in_place(convert_project(project))
    outcome = verify(project)
    assert not outcome.passed
    assert [name for name, result in results(outcome.tests).items() if result != "same"] == [
        "takings_are_as_expected"
    ]
