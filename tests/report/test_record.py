"""What the page holds and leaves out, and what survives later runs."""

import json
import shutil

import pytest

from migrator.report.folder import write_reports
from migrator.report.html import refresh_verification
from migrator.report.html.shell import data_in
from tests.changes.toy import SECRET

PAGE = ".bq2lh/report.html"


def run(project, **options):
    write_reports(project.convert(**options))
    return {file["path"]: file for file in data_in(project[PAGE], "migration")["files"]}


def test_later_runs_write_the_same_reports(project):
    project["models/c.sql"] = "helper, maybe(day)"
    project["models/d.sql"] = "farm(1)"
    plan = project.convert()
    plan.graph = {"models/b.sql": [], "models/a.sql": ["models/b.sql"]}
    plan.tables = {"Names": [["Old"], ["x"]]}
    write_reports(plan)
    first = project[PAGE], project[".bq2lh/report.md"]
    for _ in range(2):
        run(project)
        assert (project[PAGE], project[".bq2lh/report.md"]) == first
    assert json.loads(project[".bq2lh/report.json"])["summary"]["converted"] == 0


def test_stages_add_up(project):
    assert run(project, select=["models/a.sql"])["models/b.sql"]["status"] == "pending"
    files = run(project)
    assert files["models/a.sql"]["status"] == "converted"
    assert len(files["models/a.sql"]["rewrites"]) == len(files["models/a.sql"]["edits"]) == 2
    assert files["models/b.sql"]["edits"] == [[12, 13, "6", "toy-shift"]]


def test_mended_finding_does_not_come_back(project):
    assert run(project)["models/b.sql"]["status"] == "manual"
    project["models/b.sql"] = project["models/b.sql"].replace("farm", "hash")
    file = run(project)["models/b.sql"]
    assert (file["status"], file["open"], file["edited"]) == ("converted", [], True)


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "",
        lambda text: text[: text.index('"kinds"')],
        lambda text: text.replace('"version":1', '"version":2'),
        lambda text: text.replace('"files":[', '"files":[7,'),
    ],
)
def test_page_that_cannot_be_read_is_replaced(project, damage):
    run(project)
    project[PAGE] = damage(project[PAGE])
    file = run(project)["models/b.sql"]
    assert (file["status"], len(file["open"]), file["absent"]) == ("manual", 1, "unread")


def test_report_in_another_folder_is_as_full(project, tmp_path):
    run(project)
    write_reports(project.plan(), tmp_path / "out")
    assert (tmp_path / "out/report.html").read_bytes().decode() == project[PAGE]


def test_secrets_stay_out_in_every_run(project):
    project["profiles.yml"] = f"token: {SECRET}\n"
    project["models/c.sql"] = f"select at(1)\n\n\n\n\n'{SECRET}'"
    for _ in range(2):
        assert "text" not in run(project)["models/c.sql"]
        assert SECRET not in project[PAGE]
    shutil.rmtree(project.root / ".bq2lh")
    run(project)
    assert SECRET not in project[PAGE]


def test_key_on_a_line_of_sql_that_does_not_change_stays_out(project):
    project["models/c.sql"] = "{% set api_key = 'k3y-0123456789' %}\nselect at(1)"
    project["models/d.sql"] = "select at(1), password from t where token = 'none'"
    files = run(project)
    assert "k3y-0123456789" not in project[PAGE]
    assert "text" in files["models/d.sql"]


def test_damaged_verification_is_named_and_needs_a_page(project):
    project[".bq2lh/verify.json"] = "{"
    assert refresh_verification(project.root) is None
    run(project)
    assert data_in(project[PAGE], "verification")["unreadable"]
