"""What a later run does with each kind of file."""

import json
import re
import shutil

import pytest

from migrator import convert_project
from migrator.changes.originals import originals
from migrator.errors import CannotRunError
from tests.changes.toy import PROJECT, Folder

A = "select at(2), cast(x as varchar)\nfrom t\n"
A_AS_STRING = "select at(2), cast(x as string)\nfrom t\n"
CATALOG = json.dumps({"metadata": {}, "nodes": {}, "sources": {}})


def opens(plan):
    return [(finding.path, finding.line, finding.rule) for finding in plan.open_findings]


def test_planning_writes_nothing(project):
    before = project.tree()
    plan = project.plan()
    assert [(file.path, file.status) for file in plan.files] == [
        ("dbt_project.yml", "unchanged"),
        ("models/a.sql", "converted"),
        ("models/b.sql", "manual"),
        ("models/plain.sql", "unchanged"),
    ]
    assert project.tree() == before
    assert ".bq2lh" not in project


def test_second_run_repeats_open_findings_without_the_rewriters(project, monkeypatch):
    first = project.convert()
    monkeypatch.delattr("migrator.rewrite.rewrite")
    second = project.plan()
    assert project["models/a.sql"] == A
    assert not second.writes
    assert second.findings == first.open_findings != []
    assert second.next_steps == ["Run `dbt build`."]


def test_line_ends_changed_by_a_checkout_are_no_edit(project):
    project.convert()
    for path in ("models/a.sql", "bq2lh.lock"):
        project[path] = project[path].replace("\n", "\r\n")
    assert not project.plan().writes
    project["bq2lh.yml"] = "string_type: string"
    project.convert()
    assert project["models/a.sql"] == A_AS_STRING.replace("\n", "\r\n")


def test_renamed_file_keeps_its_findings_and_its_original(project):
    project.convert()
    (project.root / "models/b.sql").rename(project.root / "models/c.sql")
    (project.root / "models/a.sql").rename(project.root / "models/z.sql")
    assert not project.plan().writes
    assert opens(project.plan()) == [("models/c.sql", 3, "toy-no-twin")]
    project["bq2lh.yml"] = "string_type: string"
    project.convert()
    assert project["models/z.sql"] == A_AS_STRING
    assert "models/a.sql" not in project


@pytest.mark.parametrize("name", ["models/marts/b.sql", "models/other.sql"])
def test_moved_and_edited_file_is_not_converted_twice(project, name):
    project.convert()
    project[name] = project["models/b.sql"] + "-- STRING\n"
    (project.root / "models/b.sql").unlink()
    plan = project.plan()
    assert not plan.writes
    assert (name, 3, "toy-no-twin") in opens(plan)


LONG = "select\n  first_name,\n  at(1) as street_name,\n  last_name\nfrom customers\n"
MORE = "where cast(y as STRING) = z\n"
EDITS = {
    "appended": lambda text: text + MORE,
    "reformatted": lambda text: " ".join(text.upper().split()) + "\n" + MORE,
    "alias changed": lambda text: text.replace("street_name", "road") + MORE,
    "neighbour changed": lambda text: text.replace("first_name", "title") + MORE,
    "in part": lambda text: "select 0,\n" + text.partition(",\n")[2] + MORE,
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
@pytest.mark.parametrize("is_moved", [True, False], ids=["moved", "copied"])
def test_converted_text_under_a_new_name_is_only_checked(project, edit, is_moved):
    project["models/long.sql"] = LONG
    project.convert()
    shutil.rmtree(project.root / ".bq2lh")  # As in a fresh checkout.
    project["models/other.sql"] = text = edit(project["models/long.sql"])
    if is_moved:
        (project.root / "models/long.sql").unlink()
    plan = project.convert()
    assert project["models/other.sql"] == text
    assert ("models/other.sql", text.count("\n"), "toy-text") in opens(plan)
    assert any("converted in models/long.sql" in notice for notice in plan.notices) != is_moved


@pytest.mark.parametrize("is_moved", [True, False], ids=["moved", "copied"])
def test_naming_a_converted_file_does_not_convert_it_again(project, is_moved):
    project["models/long.sql"] = LONG
    project.convert()
    project["models/other.sql"] = project["models/long.sql"] + "-- Edited\n"
    if is_moved:
        (project.root / "models/long.sql").unlink()
    assert not project.plan(select=["other"]).changes


def test_moved_file_that_lost_every_trace_is_known_by_its_original(project):
    project["models/long.sql"] = LONG.replace("from", "  , city, zip, country, phone, email\nfrom")
    project.convert()
    project["models/other.sql"] = project["models/long.sql"].replace("_name", "") + MORE
    project["models/other.sql"] += "and first_name > last_name\n"
    (project.root / "models/long.sql").unlink()
    plan = project.plan()
    assert not plan.changes
    assert "may hold text that was converted in models/long.sql" in plan.notices[0]
    assert project.plan(select=["other"]).changes


def test_very_short_file_is_recognised_too(project):
    project["models/short.sql"] = "select at(1) from t\n"
    project.convert()
    project["models/other.sql"] = project["models/short.sql"] + MORE
    (project.root / "models/short.sql").unlink()
    assert not project.plan().changes


def test_converted_file_moved_onto_a_pending_one_is_not_converted_again(project):
    project["models/long.sql"] = LONG
    project.convert(exclude=["plain"])
    project["models/plain.sql"] = project["models/long.sql"] + "-- Edited\n"
    (project.root / "models/long.sql").unlink()
    assert not project.plan().changes


def test_pending_file_that_is_moved_and_edited_is_still_converted(project):
    project.convert(exclude=["plain"])
    (project.root / "models/plain.sql").unlink()
    project["models/marts/plain.sql"] = "select at(7)\n"
    project.convert()
    assert project["models/marts/plain.sql"] == "select at(8)\n"


def test_edited_original_under_a_new_name_is_still_converted(project):
    project["models/long.sql"] = LONG
    project.convert()
    (project.root / "models/long.sql").unlink()
    project["models/other.sql"] = LONG + MORE
    project.convert()
    assert project["models/other.sql"] == (LONG + MORE).replace("1", "2").replace(
        "STRING", "varchar"
    )


def test_lock_without_traces_still_opens(project):
    project.convert()
    project["bq2lh.lock"], removed = re.subn(r', "traces": "[^"]*"', "", project["bq2lh.lock"])
    assert removed == 2
    assert not project.plan().changes


def test_reverted_file_is_converted(project):
    project.convert()
    project["models/a.sql"] = PROJECT["models/a.sql"]
    assert [file.path for file in project.convert().writes] == ["models/a.sql"]
    assert project["models/a.sql"] == A


def test_edited_file_is_only_checked(project):
    project.convert()
    project["models/a.sql"] = A + "where cast(y as STRING) = at(3)\n"
    plan = project.plan(select=["models/a.sql"])
    assert not plan.writes
    assert opens(plan) == [("models/a.sql", 3, "toy-text"), ("models/b.sql", 3, "toy-no-twin")]


def test_edited_file_keeps_the_findings_whose_lines_survive(project):
    project["models/b.sql"] = "select WIDE,\n  maybe(d),\n  farm(k)\nfrom t\n"
    project.convert()
    project["models/b.sql"] = "-- Note\n" + project["models/b.sql"].replace("farm", "hash")
    assert opens(project.plan()) == [("models/b.sql", 4, "toy-unsure")]
    assert project.plan().findings[0].source == "  guess(d),"


def test_new_file_is_converted_only_if_it_is_bigquerys_or_is_named(project):
    project.convert()
    project["models/old_habits.sql"] = "select at(1), cast(y as STRING)"
    project["models/native.sql"] = "select at(7)"
    project.convert(select=["models"])
    assert project["models/old_habits.sql"] == "select at(2), cast(y as varchar)"
    assert project["models/native.sql"] == "select at(7)"
    assert not project.plan().writes
    project.convert(select=["native"])
    project.convert(select=["native"])
    assert (project["models/native.sql"], project["models/a.sql"]) == ("select at(8)", A)


def test_project_added_later_is_converted_whole(tmp_path, project):
    repository = Folder(tmp_path / "repo", {f"one/{path}": text for path, text in PROJECT.items()})
    repository.convert()
    Folder(repository.root / "two", {"dbt_project.yml": "name: two", "m.sql": "select at(7)"})
    repository.convert()
    assert (repository["two/m.sql"], repository["one/models/a.sql"]) == ("select at(8)", A)


def test_stages_add_up_to_one_conversion(project, tmp_path):
    project["models/c.sql"] = "select helper"
    whole = Folder(tmp_path / "whole", {**PROJECT, "models/c.sql": "select helper"})
    whole.convert()
    plan = project.convert(select=["a"])
    assert [file.path for file in plan.changes] == ["models/a.sql"]
    assert [f.path for f in plan.files if f.pending] == [
        "dbt_project.yml",
        "macros/new/helper.sql",
        *("models/b.sql", "models/c.sql", "models/plain.sql"),
    ]
    assert not opens(plan)
    assert not project.plan(select=["a"]).writes
    project.convert(exclude=["macros/*"])
    project.convert()
    assert project.tree() == whole.tree()


def test_pending_file_is_converted_even_after_an_edit(project):
    project.convert(choose=lambda file, secrets: file.path != "models/b.sql")
    project["models/b.sql"] = "select at(8)"
    project.convert()
    assert project["models/b.sql"] == "select at(9)"


def test_selection_that_matches_nothing_is_an_error(project):
    with pytest.raises(CannotRunError, match="'modles' matches no file"):
        project.plan(select=["modles"])


@pytest.mark.parametrize("source", ["journal", "git"])
def test_new_settings_convert_again_from_the_original(project, source):
    project.commit()
    project.convert()
    if source == "git":
        project.commit()
    shutil.rmtree(project.root / (".bq2lh" if source == "git" else ".git"))
    project["bq2lh.yml"] = "string_type: string"
    project.convert()
    assert project["models/a.sql"] == A_AS_STRING
    assert not project.plan().writes


def test_without_originals_nothing_is_converted_again(project):
    project.convert()
    shutil.rmtree(project.root / ".bq2lh")
    project["bq2lh.yml"] = "string_type: string"
    plan = project.plan()
    assert not plan.writes
    assert "original of models/a.sql, models/b.sql" in plan.notices[0]
    assert opens(plan) == [("models/b.sql", 3, "toy-no-twin")]


def test_new_version_converts_again(project, monkeypatch):
    project.convert()
    monkeypatch.setattr("migrator.changes.inputs.__version__", "9.0")
    monkeypatch.setattr("migrator.rewrite.rewrite", lambda draft, options: None)
    project.convert()
    assert project["models/a.sql"] == PROJECT["models/a.sql"]


def test_new_settings_spare_edits_and_reach_unselected_files_later(project):
    project["models/c.sql"] = "select STRING"
    project["models/d.sql"] = "select 1, STRING"
    project.convert()
    project["models/c.sql"] = "select varchar -- mine"
    project["bq2lh.yml"] = "string_type: string"
    plan = project.convert(exclude=["a"])
    assert [file.path for file in plan.changes] == ["models/d.sql"]
    assert "models/c.sql" in plan.notices[0]
    project.convert()
    assert project["models/a.sql"] == A_AS_STRING
    assert project["models/c.sql"] == "select varchar -- mine"


@pytest.mark.parametrize("given", [True, False])
def test_catalog_settles_findings_and_is_remembered(project, tmp_path, given):
    project["models/a.sql"] = "select maybe(d), STRING"
    project.convert()
    catalog = tmp_path / "columns.json" if given else project.root / "target/catalog.json"
    catalog.parent.mkdir(exist_ok=True)
    catalog.write_text(CATALOG)
    project.convert(catalog=catalog if given else None)
    assert project["models/a.sql"] == "select typed(d), varchar"
    catalog.unlink()
    assert not project.plan().writes
    project["bq2lh.yml"] = "string_type: string"
    project.convert()
    assert project["models/a.sql"] == "select typed(d), string"


def test_dynamic_tables_are_remembered_and_their_files_removed_when_not_needed(project):
    project.convert(dynamic_tables=True)
    assert not project.plan().writes
    project["bq2lh.yml"] = "string_type: string"
    project.convert()
    assert project["studio/tasks/a.sql"] == "refresh a -- string\n"
    project.convert(dynamic_tables=False)
    assert "studio" not in project


@pytest.mark.parametrize("dynamic_tables", [True, False])
def test_edited_generated_file_is_kept(project, dynamic_tables):
    project.convert(dynamic_tables=True)
    project["studio/tasks/a.sql"] = "mine"
    project["bq2lh.yml"] = "string_type: string"
    project.convert(dynamic_tables=dynamic_tables)
    assert project["studio/tasks/a.sql"] == "mine"


def test_deleted_files_stay_deleted(project):
    project.convert(dynamic_tables=True)
    for path in ("studio/tasks/a.sql", "models/b.sql"):
        (project.root / path).unlink()
    project["bq2lh.yml"] = "string_type: string"
    plan = project.convert()
    assert [file.path for file in plan.changes] == ["models/a.sql"]
    assert not opens(plan)


def test_unreadable_file_is_converted_once_mended(project):
    project["models/a.sql"] = "select at(1), 'é'".encode("latin-1")
    (finding,) = (f for f in project.convert().findings if f.path == "models/a.sql")
    assert (finding.level, "not UTF-8" in finding.message) == ("manual", True)
    assert finding in project.plan().findings
    project["models/a.sql"] = "select at(1), 'é'"
    project.convert()
    assert project["models/a.sql"] == "select at(2), 'é'"


def test_folder_above_or_below_a_conversion_is_not_converted_again(project, tmp_path):
    project.convert()
    with pytest.raises(CannotRunError, match="converted on its own"):
        convert_project(tmp_path)
    other = Folder(tmp_path / "other")
    Folder(tmp_path, {}).convert()
    assert project["models/a.sql"] == other["models/a.sql"] == A
    with pytest.raises(CannotRunError, match="converted as part of"):
        other.plan()


def test_originals_give_the_bigquery_tree(project):
    project.convert(dynamic_tables=True)
    project["models/plain.sql"] = "select 2"
    project["models/later.sql"] = "select 3"
    found = originals(project.root)
    assert {path: found.files.text(path) for path in found.files.paths} == PROJECT
    assert found.missing == []


def test_branches_that_convert_neighbouring_files_merge(project):
    project.convert(exclude=["models"])
    project.commit()
    project.git("branch", "other")
    project.convert(select=["a"])
    project.commit()
    project.git("switch", "other")
    project.convert(select=["b"])
    project.commit()
    project.git("merge", "-", "--no-edit")
    assert project["models/a.sql"] == A
    assert [file.path for file in project.plan(select=["a", "b"]).files if file.pending] == [
        "models/plain.sql"
    ]
    assert not project.plan().changes
