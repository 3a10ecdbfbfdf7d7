"""What users have stored opens in this release. The samples are never regenerated."""

import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest

from migrator.changes import journal, lock
from migrator.changes.undo import undo
from migrator.errors import CannotRunError
from migrator.settings_file import find_settings
from tests.changes.toy import PROJECT, Folder

SAMPLES = Path(__file__).parent / "samples"


@pytest.mark.parametrize("version", range(1, max(lock.FORMAT, journal.FORMAT) + 1))
def test_stored_conversion_opens_and_can_be_undone(project, tmp_path, version):
    stored = Folder(Path(shutil.copytree(SAMPLES / f"version-{version}", tmp_path / "stored")), {})
    (stored.root / "state").rename(stored.root / ".bq2lh")
    assert find_settings(stored.root).workspaces == {"acme-prod": "prod"}
    plan = stored.plan()
    assert not plan.changes
    assert [(f.path, f.line, f.advice) for f in plan.open_findings] == [
        ("models/b.sql", 3, "Choose another hash.")
    ]
    undo(stored.root)
    assert {path: stored[path] for path in PROJECT} == PROJECT
    assert "studio" not in stored


def test_lock_survives_a_round_trip(project):
    project["models/é.sql"] = "select maybe(d) -- \u2028 'é'"
    data = project.plan(exclude=["a"], dynamic_tables=True).lock.after
    assert lock.parse_lock(data).dump() == data
    assert b"toy-shift" not in data


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "damaged"),
        ("[1, 2]", "damaged"),
        ('{"bq2lh_lock": 1}\n{"inp', "damaged"),
        ('{"bq2lh_lock": 99}', "newer bq2lh"),
        ('{"bq2lh_lock": 1}\n<<<<<<< HEAD\n', "merge conflict"),
    ],
)
def test_bad_lock_stops_the_run(project, text, message):
    project["bq2lh.lock"] = text
    with pytest.raises(CannotRunError, match=message):
        project.plan()


@pytest.mark.parametrize("path", ["../outside.sql", "C:/outside.sql", ".git/config"])
def test_journal_that_names_a_path_outside_is_refused(project, path):
    project.convert()
    manifest = f'{{"version": 1, "folders": [], "files": [{{"path": "{path}", '
    with ZipFile(project.root / ".bq2lh/journal/000002.zip", "w") as archive:
        archive.writestr("manifest.json", manifest + '"before": null, "after": null}]}')
    with pytest.raises(CannotRunError, match="damaged"):
        undo(project.root)
