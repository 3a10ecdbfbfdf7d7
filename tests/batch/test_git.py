"""Git sources: `file://` URLs, folders that are repositories, and a server on this machine."""

from pathlib import Path

import pytest

from migrator.batch.sources import read_source
from tests.batch.helpers import (
    BRANCH,
    CONVERTED,
    PLAIN,
    batch,
    git,
    repository,
    serving,
    snapshot,
)

pytestmark = pytest.mark.usefixtures("in_process")
SECRET = "t0p/s3cr3t@9"


def one(bq2lh, source, *arguments, out="out"):
    [result] = batch(bq2lh, source, *arguments, out=out)[1].values()
    return result, Path(out, result["copy"])


def script(path, text):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(f"#!/bin/sh\n{text}\n")
    Path(path).chmod(0o755)


@pytest.mark.parametrize("as_url", [True, False])
def test_one_commit_on_a_new_branch_and_no_push(bq2lh, as_url):
    source = repository("a repo")
    before = snapshot(source.root)
    result, copy = one(bq2lh, source.root.as_uri() if as_url else "a repo")
    assert snapshot(source.root) == before
    assert (result["status"], result["branch"], result["pushed"]) == ("converted", BRANCH, False)
    assert git(copy, "branch", "--show-current") == BRANCH
    assert git(copy, "rev-parse", "HEAD~") == git(source.root, "rev-parse", "HEAD")
    assert git(copy, "show", "HEAD:models/m0.sql") == CONVERTED.strip()
    assert git(copy, "status", "--porcelain") == ""
    assert (copy / ".bq2lh/report.md").read_text().startswith("# Migration")
    source.convert()
    source.git("add", ".")
    assert git(copy, "rev-parse", "HEAD^{tree}") == git(source.root, "write-tree")


def test_new_commit_at_the_source_is_converted_again(bq2lh):
    source = repository("a")
    first, copy = one(bq2lh, source.root.as_uri())
    assert "done earlier" in batch(bq2lh, source.root.as_uri())[2]
    source["models/new.sql"] = PLAIN
    source.commit()
    second, _ = one(bq2lh, source.root.as_uri())
    assert (second["commit"] != first["commit"], second["notes"]) == (True, [])
    assert (copy / "models/new.sql").read_text() == CONVERTED


def test_converted_repository_needs_no_commit_until_its_settings_change(bq2lh):
    source = repository("a", "select cast(null as string) as a\n")
    source.convert()
    source.commit()
    assert one(bq2lh, source.root.as_uri())[0]["commit"] == ""
    Path("bq2lh.yml").write_text("string_type: string")
    _, copy = one(bq2lh, source.root.as_uri())
    assert "as string" in git(copy, "show", "HEAD:models/m0.sql")


def test_uncommitted_work_is_converted_but_never_committed(bq2lh):
    repository("a")["models/draft.sql"] = PLAIN
    result, copy = one(bq2lh, "a")
    assert (result["status"], result["commit"]) == ("converted", "")
    assert "models/draft.sql" in result["uncommitted"]
    assert (copy / "models/draft.sql").read_text() == CONVERTED
    assert one(bq2lh, "a", "--push")[0]["status"] == "failed"


def test_ignored_and_stray_files_stay_out_of_the_commit_but_the_lock_goes_in(bq2lh):
    repository("a", **{".gitignore": "profiles.yml\n*.lock\n"})["key.json"] = "{}"
    result, copy = one(bq2lh, "a")
    committed = git(copy, "show", "--name-only", "--format=").split()
    assert {"bq2lh.lock", "models/m0.sql"} <= set(committed)
    assert not {"profiles.yml", "key.json"} & set(committed)
    assert "profiles.yml" in result["notes"][0]


def test_push_creates_the_branch_and_can_be_repeated_from_scratch(bq2lh):
    source = repository("a")
    one(bq2lh, source.root.as_uri())
    for out in ("out", "elsewhere"):
        result, _ = one(bq2lh, source.root.as_uri(), "--push", out=out)
        assert (result["status"], result["pushed"]) == ("converted", True)
        assert git(source.root, "rev-parse", BRANCH) == result["commit"]


@pytest.mark.parametrize("is_default", [True, False])
def test_push_never_moves_a_branch(bq2lh, is_default):
    source = repository("a")
    source.git("branch", *["-m"] * is_default, "release")
    before = git(source.root, "for-each-ref")
    result, _ = one(bq2lh, source.root.as_uri(), "--push", "--branch", "release")
    assert (result["status"], "--branch" in result["error"]) == ("failed", True)
    assert git(source.root, "for-each-ref") == before


def test_refused_push_fails_and_is_tried_again(bq2lh):
    source = repository("a")
    script("a/.git/hooks/pre-receive", "echo Frozen until Monday; exit 1")
    result, _ = one(bq2lh, source.root.as_uri(), "--push")
    assert (result["status"], "Frozen until Monday" in result["error"]) == ("failed", True)
    Path("a/.git/hooks/pre-receive").unlink()
    assert one(bq2lh, source.root.as_uri(), "--push")[0]["pushed"]


@pytest.mark.parametrize("as_url", [True, False])
def test_nothing_of_the_repository_runs(bq2lh, tmp_path, as_url):
    source = repository("a", **{".gitattributes": "* filter=mark\n"})
    mark = f"touch '{(tmp_path / 'ran').as_posix()}'"
    for hook in ("post-checkout", "pre-commit", "post-index-change", "reference-transaction"):
        script(f"a/hooks/{hook}", mark)
    source.commit()
    source.git("config", "core.fsmonitor", mark)
    Path("gitconfig").write_text(
        f'[core]\nhooksPath = hooks\n[filter "mark"]\nclean = {mark}\nsmudge = {mark}\n'
        f"[commit]\ngpgsign = true\n[user]\nname = Team\nemail = team@example.com\n"
    )
    result, copy = one(bq2lh, source.root.as_uri() if as_url else "a")
    assert (result["status"], Path("ran").exists()) == ("converted", False)
    assert git(copy, "log", "-1", "--format=%ae") == "team@example.com"


@pytest.mark.parametrize(
    ("login", "accepted", "status"),
    [
        ("alice:t0p%2Fs3cr3t@9@", f"alice:{SECRET}", "converted"),
        ("s3cr3t@", "s3cr3t:", "converted"),
        ("alice:s3cr3t@", "alice:other", "failed"),
        ("", "alice:other", "failed"),
    ],
)
def test_credentials_log_in_and_reach_no_output(bq2lh, tmp_path, login, accepted, status):
    repository("served/a").git("update-server-info")
    script("ask", f"touch '{tmp_path.as_posix()}/asked'")
    stored = "[credential]\nhelper = store --file " + (tmp_path / "stored").as_posix()
    asks = f"[core]\naskPass = {tmp_path.as_posix()}/ask\n"
    Path("gitconfig").write_text(asks + stored * (":" in login))
    with serving(tmp_path / "served", accepted.encode()) as server:
        _, results, err = batch(bq2lh, f"http://{login}{server.host}/a/.git")
    assert results[f"http://{server.host}/a/.git"]["status"] == status
    assert "s3cr3t" not in err
    assert not [path for path, data in snapshot(tmp_path).items() if b"s3cr3t" in data]
    assert not Path("asked").exists()


@pytest.mark.parametrize(
    ("text", "shown", "url"),
    [
        ("HTTPS://a:s3cr3t@host/r.git", "https://host/r.git", "https://host/r.git"),
        ("ssh://git:s3cr3t@host/r", "ssh://host/r", "ssh://git@host/r"),
        ("git@host:team/r.git", "git@host:team/r.git", "git@host:team/r.git"),
        ("file:///a@b/../..", "file:///a@b/../..", "file:///a@b/../.."),
        ("https://a:s3/cr3t@host/r", "https://host/r", ""),
        ("https://host/r?token=s3cr3t", "https://host/r", ""),
        ("git+https://a:s3cr3t@host/r", "git+https://host/r", ""),
        ("alice:s3cr3t@host/r", "host/r", ""),
        ("ext::program", "ext::program", ""),
        ("--upload-pack=program:x", "--upload-pack=program:x", ""),
    ],
)
def test_reading_an_address(text, shown, url):
    source = read_source(text)
    assert (source.shown, source.url, bool(source.problem)) == (shown, url, not url)
    assert "s3cr3t" not in repr(source)
    assert source.name.replace("-", "").isalnum()
    assert source.name[0] != "-"
