"""Writing and undoing lose nothing, whatever goes wrong."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from migrator.changes import disk, write
from migrator.changes.undo import undo, undo_interrupted
from migrator.changes.write import write_copy, write_in_place
from migrator.errors import CannotRunError
from tests.changes.toy import PROJECT, Folder

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes and links")

DIES_MIDWAY = """
import os, sys
import migrator.rewrite
from migrator.changes import write
from tests.changes import toy

def put(*arguments, done=[], real=write.put):
    if len(done) == int(sys.argv[2]):
        os._exit(9)
    done.append(real(*arguments))

migrator.rewrite.rewrite, write.put = toy.rewrite, put
write.write_in_place(toy.convert_project(sys.argv[1], dynamic_tables=True))
"""


def test_undo_goes_back_one_conversion_at_a_time(project):
    original = project.tree()
    project.convert()
    first = project.tree()
    project.convert(dynamic_tables=True)
    project.convert()
    undo(project.root)
    assert project.tree() == first
    undo(project.root)
    assert project.tree() == original
    with pytest.raises(CannotRunError, match="nothing to undo"):
        undo(project.root)


def test_undo_spares_an_edited_file_which_is_not_converted_twice_afterwards(project):
    project.convert(dynamic_tables=True)
    project["models/a.sql"] += "-- mine\n"
    converted = project.tree()
    assert undo(project.root).edited == ["models/a.sql"]
    assert project["models/b.sql"] == PROJECT["models/b.sql"]
    assert "studio" not in project
    project.convert()
    assert project.tree() == converted


def test_undo_can_be_finished_once_the_edit_is_gone(project):
    original = project.tree()
    project.convert()
    converted = project["models/a.sql"]
    project["models/a.sql"] = "mine"
    undo(project.root)
    project["models/a.sql"] = converted
    undo(project.root)
    assert project.tree() == original


@pytest.mark.parametrize("step", range(4))
@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.EACCES, "Denied")])
def test_failure_midway_changes_nothing(project, monkeypatch, step, error):
    original, calls = project.tree(), iter(range(9))

    def put(*arguments):
        if next(calls) == step:
            raise error
        disk.put(*arguments)

    monkeypatch.setattr(write, "put", put)
    with pytest.raises((KeyboardInterrupt, CannotRunError)):
        project.convert(dynamic_tables=True)
    assert project.tree() == original
    assert not list(project.root.glob(".bq2lh/*/*"))


@pytest.mark.parametrize("target", ["pathlib.Path.write_bytes", "os.fsync"])
def test_full_disk_changes_nothing(project, monkeypatch, target):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    original = project.tree()
    monkeypatch.setattr(target, full)
    with pytest.raises(CannotRunError, match=r"No space left on device\. Nothing was changed"):
        project.convert()
    assert project.tree() == original


@pytest.mark.parametrize(("step", "then"), [(0, "again"), (2, "again"), (3, "undo")])
def test_killed_run_can_be_undone_or_run_again(project, tmp_path, step, then):
    original = project.tree()
    command = [sys.executable, "-c", DIES_MIDWAY, project.root, str(step)]
    assert subprocess.run(command, cwd=Path(__file__).parents[2]).returncode == 9
    with pytest.raises(CannotRunError, match="interrupted"):
        project.plan()
    if then == "undo":
        undo(project.root)
        assert project.tree() == original
    else:
        whole = Folder(tmp_path / "whole")
        whole.convert(dynamic_tables=True)
        undo_interrupted(project.root)
        project.convert(dynamic_tables=True)
        assert project.tree() == whole.tree()


def test_of_two_runs_at_once_only_one_writes(project):
    one, other = project.plan(), project.plan()
    with disk.exclusive(project.root), pytest.raises(CannotRunError, match="Another bq2lh"):
        write_in_place(other)
    write_in_place(one)
    converted = project.tree()
    with pytest.raises(CannotRunError, match="changed during the run"):
        write_in_place(other)
    assert project.tree() == converted


def test_file_saved_during_the_run_is_not_overwritten(project):
    plan = project.plan()
    project["models/b.sql"] = "mine"
    with pytest.raises(CannotRunError, match=r"models/b\.sql changed during the run"):
        write_in_place(plan)
    assert (project["models/a.sql"], project["models/b.sql"]) == (PROJECT["models/a.sql"], "mine")


@posix
@pytest.mark.parametrize("mode", [0o444, 0o755, 0o600])
def test_mode_is_kept(project, mode):
    file = project.root / "models/a.sql"
    file.chmod(mode)
    project.convert()
    assert file.stat().st_mode & 0o777 == mode
    undo(project.root)
    assert file.stat().st_mode & 0o777 == mode


@posix
def test_links_lead_nowhere_outside(project, tmp_path):
    outside = Folder(tmp_path / "outside", {"x.sql": "select at(1), farm(hidden)"})
    project["models/c.sql"] = "select helper"
    links = {"models/x.sql": outside.root / "x.sql", "macros": outside.root}
    links |= {"models/loop.sql": "loop.sql", "models/up": "..", "models/twin.sql": "a.sql"}
    for link, target in links.items():
        (project.root / link).symlink_to(target)
    before = outside.tree()
    plan = project.convert()
    assert outside.tree() == before
    assert (project.root / "models/twin.sql").is_symlink()
    assert "at(2)" in project["models/twin.sql"]
    assert {f.path: f.rule for f in plan.open_findings} == {
        "macros": "unvisited-folder",
        "macros/new/helper.sql": "file-in-the-way",
        "models/b.sql": "toy-no-twin",
        "models/loop.sql": "unreadable-file",
        "models/x.sql": "unreadable-file",
    }
    again = project.plan()
    assert (again.writes, again.findings) == ([], plan.open_findings)


@posix
@pytest.mark.parametrize("name", [".bq2lh", "bq2lh.lock", "bq2lh.yml"])
def test_own_files_are_not_followed_as_links(project, tmp_path, name):
    (project.root / name).symlink_to(tmp_path / "elsewhere")
    with pytest.raises(CannotRunError, match="link"):
        project.convert()
    assert not (tmp_path / "elsewhere").exists()


def test_installed_and_built_files_are_left_alone(project):
    for folder in ("dbt_packages/p/macros", "target/compiled"):
        project[f"{folder}/m.sql"] = "select at(1), farm(k)"
    assert {file.path for file in project.plan().files} == set(PROJECT)


def test_users_file_is_not_replaced_by_a_generated_one(project):
    project["studio/tasks/a.sql"] = "mine"
    plan = project.convert(dynamic_tables=True)
    assert project["studio/tasks/a.sql"] == "mine"
    assert "file-in-the-way" in {finding.rule for finding in plan.open_findings}


def test_file_past_the_size_limit_is_reported(project, monkeypatch):
    monkeypatch.setattr("migrator.changes.files.LARGEST_TEXT", 100)
    project["models/a.sql"] = "select at(1)" + " " * 100
    plan = project.plan()
    assert [file.path for file in plan.changes] == ["models/b.sql"]
    assert "larger than the limit" in plan.open_findings[0].message


def test_copy_leaves_the_source_alone_and_overwrites_nothing(project, tmp_path):
    project["README.md"] = "Hello"
    original = project.tree()
    write_copy(project.plan(), tmp_path / "copy")
    assert project.tree() == original
    assert ".bq2lh" not in project
    for out, reason in ((tmp_path / "copy", "not an empty"), (project.root / "x", "outside")):
        with pytest.raises(CannotRunError, match=reason):
            write_copy(project.plan(), out)
    project.convert()
    assert Folder(tmp_path / "copy", {}).tree() == project.tree()
