"""The command: where the original comes from, what it prints, and why it may not start."""

import json
import subprocess
from unittest import mock

import pytest
from typer.testing import CliRunner

from migrator.cli.app import app
from migrator.errors import CannotRunError
from migrator.verify.engines import local
from migrator.verify.trees import find_trees
from tests.verify.projects import BASE, contents, converted


def test_json_exit_status_and_the_one_result_that_is_written(tmp_path, reference, standin):
    folder = converted(tmp_path, {"models/other.sql": "select 1 as n"})
    (folder / "models/other.sql").write_text("select 2 as n")
    before = contents(folder)
    engines = mock.Mock(reference=reference, standin=standin)
    with mock.patch.object(local, "LocalEngines", return_value=engines):
        done = CliRunner().invoke(
            app, ["verify", str(folder), "--select", "other", "--format", "json"]
        )
    assert done.exit_code == 1, done.exception
    (model,) = json.loads(done.stdout)["models"]
    assert (model["name"], model["result"]) == ("other", "different")
    assert model["examples"] == [{"expected": [1], "actual": [2]}]
    assert contents(folder) == {**before, folder / ".bq2lh/verify.json": done.stdout.encode()}


def test_the_original_comes_from_the_journal_a_folder_or_a_git_ref(tmp_path):
    folder, path = tmp_path / "repo" / "dbt", "models/orders.sql"
    (folder / "models").mkdir(parents=True)
    (folder / path).write_text("select 'committed'")
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Start"]):
        subprocess.run(["git", *command], cwd=folder.parent, check=True, capture_output=True)
    converted(folder, {})
    assert find_trees(folder, None).original.text(path) == BASE[path] != (folder / path).read_text()
    assert find_trees(folder / "models", None)[:2] == (folder.resolve(), "models")
    assert find_trees(folder, "HEAD").original.text(path) == "select 'committed'"
    assert f"dbt/{path}" in find_trees(folder, str(folder.parent)).original.paths
    with pytest.raises(CannotRunError, match="neither a folder nor a git ref"):
        find_trees(folder, "no-such-branch")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Convert it first"),
        (["--vars", "[1]"], "YAML mapping"),
        (["--live", "--spark", "x"], "together"),
    ],
)
def test_bad_requests(tmp_path, arguments, message):
    pytest.importorskip("pyspark", reason="needs the extra [verify], on Python 3.11 or later")
    error = CliRunner().invoke(app, ["verify", str(tmp_path), *arguments]).exception
    assert isinstance(error, CannotRunError)
    assert message in str(error)


def test_what_is_missing_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with pytest.raises(CannotRunError, match="Java 17"):
        local.require_java()
    monkeypatch.setattr(local, "find_spec", lambda name: None)
    with pytest.raises(CannotRunError, match=r"pip install 'bq2lh\[verify\]'"):
        local.require_extra()
