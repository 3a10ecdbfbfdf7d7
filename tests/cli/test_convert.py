"""`bq2lh convert` and `undo`: streams, exit status and reports."""

import json
import subprocess
import sys

import pytest

from tests.changes.toy import SECRET, Folder


@pytest.fixture
def run(project, bq2lh):
    return lambda command, *options, stdin="": bq2lh(command, project.root, *options, stdin=stdin)


def test_in_place_tells_what_is_left_and_what_is_next(project, run):
    status, out, err = run("convert")
    assert status == 1
    assert out.startswith("Changed 2 files.\nFiles: 1 converted, 1 with manual work, 2 unchanged")
    assert "models/b.sql:3:3: manual toy-no-twin" in out
    assert "1. Run `dbt build`." in out
    assert "report.md" in err
    assert project[".bq2lh/.gitignore"] == "*\n"
    assert json.loads(project[".bq2lh/report.json"])["summary"]["manual"] == 1
    assert run("undo")[:2] == (0, "Restored 2 files.\n")


def test_exit_status(project, run):
    project["models/b.sql"] = "select maybe(d)"
    steps = [["--check"], ["--diff"], [], ["--check"], ["--check", "--strict"]]
    assert [run("convert", *options)[0] for options in steps] == [1, 0, 0, 0, 1]


@pytest.mark.parametrize("option", ["--diff", "--check"])
def test_dry_runs_touch_nothing(project, run, tmp_path, option):
    before = project.tree()
    _, out, _ = run("convert", option, "--report", tmp_path / "report")
    assert out.startswith("--- a/models/a.sql\n" if option == "--diff" else "Would change 2")
    assert (project.tree(), ".bq2lh" in project) == (before, False)
    assert (tmp_path / "report/report.md").exists()


def test_json_on_stdout_is_the_report(project, run, tmp_path):
    _, out, _ = run("convert", "--format", "json", "--out", tmp_path / "copy")
    assert out == Folder(tmp_path / "copy", {})[".bq2lh/report.json"]
    assert json.loads(out)["findings"][0] == {
        "rule": "toy-shift",
        "level": "converted",
        "path": "models/a.sql",
        "line": 1,
        "column": 11,
        "message": "Indexes count from 1.",
        "advice": "",
        "source": "select at(1), cast(x as STRING)",
    }


@pytest.mark.parametrize(
    "options", [["--diff"], ["--format", "sarif"], ["--diff", "--format", "json"], ["-i"]]
)
def test_secret_reaches_no_output(project, run, tmp_path, options):
    project["profiles.yml"] = f"token: {SECRET}\n"
    _, out, err = run("convert", *options, "--report", tmp_path / "report", stdin="y\ny\ny\n")
    reports = [file.read_text("utf-8") for file in (tmp_path / "report").iterdir()]
    assert SECRET not in "".join([out, err, *reports])
    assert ("profiles.yml holds a secret" in err) is ("sarif" not in options)


@pytest.mark.parametrize(
    ("answers", "pending"),
    [("n\nwhat\ny\n", ["a"]), ("y\nq\n", ["b"]), ("a\n", []), ("", ["a", "b"])],
)
def test_interactive_leaves_skipped_files_pending(project, run, answers, pending):
    _, _, err = run("convert", "--interactive", stdin=answers)
    assert "+select at(2)" in err
    assert "converted toy-shift: Indexes count from 1." in err
    assert [file.path for file in project.plan().changes] == [f"models/{n}.sql" for n in pending]


def test_diff_on_a_terminal_is_coloured_and_leaves_out_the_lock(run, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    out = run("convert", "--diff")[1]
    [added] = [line for line in out.split("\n") if "+select at(2)" in line]
    assert added.startswith("\x1b[32m")
    assert "bq2lh.lock" not in out


def test_failing_check_says_how_to_accept_once_nothing_is_left_to_convert(run):
    assert "bq2lh: accept" not in run("convert", "--check")[2]
    run("convert")
    assert "bq2lh: accept" in run("convert", "--check")[2]


def test_select_takes_a_path_as_the_shell_completes_it(project, run, monkeypatch):
    monkeypatch.chdir(project.root.parent)
    assert run("convert", "--select", "project/models/a.sql,plain")[0] == 0
    assert [file.path for file in project.plan().changes] == ["models/b.sql"]


def test_no_project_is_one_line_and_writes_nothing(project, run):
    (project.root / "dbt_project.yml").unlink()
    status, out, err = run("convert")
    assert (status, out, err.count("\n"), ".bq2lh" in project) == (2, "", 1, False)


def test_crash_in_a_rewriter_writes_and_quotes_nothing(project, run, monkeypatch):
    monkeypatch.setattr("migrator.rewrite.rewrite", lambda draft, options: {}[SECRET])
    before = project.tree()
    status, _, err = run("convert")
    assert (status, project.tree()) == (2, before)
    assert "KeyError" in err
    assert SECRET not in err


@pytest.mark.parametrize("arguments", [["--help"], ["--version"], ["convert", ".", "--check"]])
def test_quick_commands_import_no_parser(project, arguments):
    project["bq2lh.yml"] = "accept: [toy-no-twin]"
    project.convert()
    command = [sys.executable, "-X", "importtime", "-m", "migrator", *arguments]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"sqlglot", "jinja2", "libcst", "rich"}
