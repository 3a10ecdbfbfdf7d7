"""Folders, the summary, running again, and shards."""

import csv
import json
import shutil
from pathlib import Path

import pytest

from tests.batch.helpers import CONVERTED, HARD, PLAIN, batch, project, snapshot
from tests.changes.toy import Folder

pytestmark = pytest.mark.usefixtures("in_process")
PACK = "- {rule: ours, match: 'OURS(:x)', write: 'MD5(:x)', why: It is MD5.}\n"


def copy_of(result):
    return Folder(Path("out", result["copy"]).resolve(), {})


def rows(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_each_copy_is_what_convert_gives_alone(bq2lh, tmp_path):
    project("one/dbt")
    project("two/dbt", HARD, PLAIN)
    project("broken", **{"dbt_project.yml": "name: [\n"})
    before = {name: snapshot(name) for name in ("one", "two", "broken")}
    status, results, _ = batch(bq2lh, "one/dbt", "two/dbt", "broken", "absent", "./one/dbt/")
    assert status == 1
    assert [(source, result["status"]) for source, result in results.items()] == [
        ("absent", "failed"),
        ("broken", "failed"),
        ("two/dbt", "manual"),
        ("one/dbt", "converted"),
    ]
    assert "dbt_project.yml" in results["broken"]["error"]
    assert {name: snapshot(name) for name in before} == before
    for name in ("one", "two"):
        bq2lh("convert", f"{name}/dbt", "--out", f"alone/{name}")
        alone, copy = Folder(tmp_path / "alone" / name, {}), copy_of(results[f"{name}/dbt"])
        assert copy.tree() == alone.tree()
        for report in (".bq2lh/report.md", ".bq2lh/report.json"):
            assert copy[report] == alone[report]


def test_review_fails_only_a_strict_run(bq2lh):
    project("a", "{{ config(materialized='materialized_view') }}\nselect 1 as a\n")
    status, results, _ = batch(bq2lh, "a")
    assert (status, results["a"]["status"]) == (0, "review")
    assert batch(bq2lh, "a", "--strict")[0] == 1


def test_ranks_repositories_by_work_and_causes_by_reach(bq2lh):
    other = "select farm_fingerprint(a) as b from t\n"
    project("little", HARD)
    project("much", HARD, other, other, other)
    status, out, _ = bq2lh("batch", "little", "much", "--out", "out")
    assert (status, out.splitlines()[0]) == (1, "2 repositories: 2 with manual work.")
    ranked = [(row["source"], row["manual findings"]) for row in rows("out/summary.csv")]
    assert ranked == [("much", "4"), ("little", "1")]
    reach = [(row["repositories"], row["files"]) for row in rows("out/causes.csv")]
    assert reach == [("2", "2"), ("1", "3")]
    causes = json.loads(Path("out/summary.json").read_bytes())["causes"]
    assert causes[1]["repositories"] == ["much"]


def test_names_stay_text(bq2lh):
    names = ["=1+1", "@a", "2024-01-05", "--help", "a&amp;b é"]
    for name in names:
        project(name)
    _, results, _ = batch(bq2lh, "--", "<img src=x>", *names)
    assert [results[name]["status"] for name in names] == ["converted"] * 5
    cells = {row["source"] for row in rows("out/summary.csv")}
    assert cells == {"'=1+1", "'@a", "'2024-01-05", "'--help", "a&amp;b é", "<img src=x>"}
    page = Path("out/summary.html").read_text(encoding="utf-8")
    assert "&lt;img src=x&gt;" in page
    assert "<img" not in page
    link = f"./{results['=1+1']['copy']}/.bq2lh/report.html"
    assert f'href="{link}"' in page
    assert Path("out", link).is_file()


def test_running_again_redoes_only_what_failed_or_changed(bq2lh):
    project("same")
    edited, mended = project("edited"), project("mended", **{"dbt_project.yml": "["})
    batch(bq2lh, "same", "edited", "mended")
    edited["models/m0.sql"], mended["dbt_project.yml"] = HARD, "name: a\nprofile: a\n"
    _, results, err = batch(bq2lh, "same", "edited", "mended")
    assert [line for line in err.splitlines() if "earlier" in line] == [
        "[1/3] converted same (done earlier)"
    ]
    assert (results["edited"]["status"], results["mended"]["status"]) == ("manual", "converted")
    assert len(list(Path("out/repositories").iterdir())) == 3
    assert "earlier" not in batch(bq2lh, "same", "--dynamic-tables")[2]
    shutil.rmtree(copy_of(results["mended"]).root)
    assert copy_of(batch(bq2lh, "mended")[1]["mended"])["models/m0.sql"] == CONVERTED


def test_work_done_in_a_copy_is_never_lost(bq2lh):
    source = project("a")
    copy = copy_of(batch(bq2lh, "a")[1]["a"])
    copy["models/m0.sql"] = "mine"
    batch(bq2lh, "a")
    assert copy["models/m0.sql"] == "mine"
    source["models/new.sql"] = PLAIN
    assert "edited-1" in batch(bq2lh, "a")[1]["a"]["notes"][0]
    assert Path(f"{copy.root}.edited-1/models/m0.sql").read_text() == "mine"
    assert copy["models/m0.sql"] == CONVERTED


def test_shared_settings_apply_and_stay_with_each_copy(bq2lh, tmp_path):
    sql = "select OURS('a') as a, cast(null as string) as b\n"
    project("a", sql)
    project("own", sql, **{"bq2lh.yml": "string_type: varchar\n"})
    shared = {"bq2lh.yml": "string_type: string\nrule_packs: [x/ours.yml]\n", "x/ours.yml": PACK}
    Folder(tmp_path, shared)
    _, results, _ = batch(bq2lh, "a", "own")
    for result in results.values():
        assert copy_of(result)["models/m0.sql"] == sql.replace("OURS", "MD5")
    assert not copy_of(results["a"]).plan().writes
    assert copy_of(results["own"])["bq2lh.yml"] == "string_type: varchar\n"
    assert "not added" in results["own"]["notes"][0]
    Path("x/ours.yml").write_text(PACK.replace("MD5(", "SHA1("))
    assert "SHA1" in copy_of(batch(bq2lh, "a")[1]["a"])["models/m0.sql"]


def test_list_as_people_save_it(bq2lh, tmp_path):
    for name in ("lists/a b", "é", "c"):
        project(name)
    Folder(tmp_path, {"lists/all.txt": '\ufeff# Ours\r\n\r\n "a b" \r\né  # Paris\r\n'})
    assert set(batch(bq2lh, "--from", "lists/all.txt", "c")[1]) == {"a b", "é", "c"}
    assert bq2lh("batch", "--from", "-", stdin="c\n")[0] == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give folders"),
        (["a", "--out", "a/out"], "outside a"),
        (["a", "--out", "taken"], "in the way"),
        (["a", "--shard", "3/2"], "I/N"),
        (["a", "--branch=--force"], "plain name"),
        (["a", "--branch", "a..b"], "plain name"),
        (["a", "--config", "typo.yml"], "no rule 'nonsense'"),
        (["--from", "absent.txt"], "absent.txt"),
        (["--from", "https://a:s3cr3t@host/r"], "there is no host"),
        (["--merge", "a"], "no shard's summary"),
        (["--merge", "typo.yml"], "not the summary"),
    ],
)
def test_refusals_write_nothing(bq2lh, tmp_path, arguments, message):
    project("a")
    Folder(tmp_path, {"taken/summary.csv": "mine", "typo.yml": "skip_rules: [nonsense]"})
    before = sorted(tmp_path.rglob("*"))
    status, _, err = bq2lh("batch", *arguments)
    assert (status, message in err, err.count("\n")) == (2, True, 1)
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("folders", [("out", "out"), ("parts/1", "parts/2")])
def test_shards_merge_into_what_one_run_gives(bq2lh, folders):
    project("a")
    project("b", HARD)
    sources = ("a", "b", "absent")
    whole = batch(bq2lh, *sources, out="whole")[1]
    first = batch(bq2lh, *sources, "--shard", "1/2", out=folders[0])[1]
    status, _, err = batch(bq2lh, "--merge", folders[0])
    assert (status, "no results of shard 2/2" in err) == (1, True)
    second = batch(bq2lh, *reversed(sources), "--shard", "2/2", out=folders[1])[1]
    assert sorted([*first, *second]) == sorted(sources)
    merged = batch(bq2lh, "--merge", Path(folders[0]).parts[0])[1]
    assert copy_of(merged["a"])["models/m0.sql"] == CONVERTED
    assert [r | {"copy": ""} for r in merged.values()] == [r | {"copy": ""} for r in whole.values()]
    assert Path("out/causes.csv").read_bytes() == Path("whole/causes.csv").read_bytes()


def test_shards_of_different_lists_do_not_merge(bq2lh):
    batch(bq2lh, "a", "b", "--shard", "1/2")
    batch(bq2lh, "a", "c", "--shard", "2/2")
    status, _, err = bq2lh("batch", "--merge", "out")
    assert (status, "another list" in err) == (2, True)
