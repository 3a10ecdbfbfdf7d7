"""The commands with the real rewriters and rules."""

import json
from pathlib import Path

import migrator
from migrator.catalogue import all_rules
from migrator.report.reference import reference
from tests.changes.toy import Folder

PACK = """
- rule: our-hash
  match: OUR_HASH(:text)
  write: MD5(:text)
  why: Our own function is MD5.
  examples:
    - SELECT OUR_HASH('a')
"""


def test_sql_goes_from_stdin_to_stdout(bq2lh):
    sql = "select cast(null as int64) -- é\r\n"
    assert bq2lh("sql", stdin=sql) == (0, sql.replace("int64", "bigint"), "")


def test_sql_puts_findings_on_stderr(bq2lh):
    status, out, err = bq2lh("sql", stdin="select\n  farm_fingerprint(a) from t")
    assert (status, out) == (1, "select\n  farm_fingerprint(a) from t")
    assert err.startswith("<stdin>:2:3: manual ")


def test_sql_sets_the_zone_first_when_it_matters(bq2lh, monkeypatch):
    monkeypatch.setattr("migrator.query.depends_on_zone", lambda text, context: True)
    assert bq2lh("sql", stdin="select 1")[1] == "SET cz.sql.timezone = UTC;\nselect 1"
    assert migrator.convert_sql("select 1").sql == "select 1"


def test_sql_refuses_what_it_cannot_read(bq2lh, tmp_path):
    assert bq2lh("sql", tmp_path / "none.sql")[0] == 2
    status, _, err = bq2lh("sql", stdin=b"select '\xe9'")
    assert (status, "not UTF-8" in err) == (2, True)


def test_users_pack_is_listed_explained_and_applied(bq2lh, tmp_path):
    Folder(tmp_path, {"bq2lh.yml": "rule_packs: [ours.yml]", "ours.yml": PACK})
    config = ("--config", tmp_path / "bq2lh.yml")
    assert "Our own function is MD5." in bq2lh("rules", *config)[1]
    assert "- SELECT OUR_HASH('a')\n+ SELECT MD5('a')" in bq2lh("explain", "our-hash", *config)[1]
    assert bq2lh("sql", *config, stdin="SELECT OUR_HASH(b) FROM t")[1] == "SELECT MD5(b) FROM t"


def test_rules_lists_the_modules_constants(bq2lh):
    names = {rule["name"] for rule in json.loads(bq2lh("rules", "--format", "json")[1])["rules"]}
    assert {"unreadable-file", "file-in-the-way"} < names == set(all_rules())


def test_unknown_rule_names_the_nearest(bq2lh):
    status, _, err = bq2lh("explain", "unreadable")
    assert (status, "unreadable-file" in err) == (2, True)


def test_check_catches_bigquery_sql_that_comes_back(bq2lh, tmp_path):
    model = "models/a.sql"
    files = {
        "dbt_project.yml": "name: shop\nprofile: shop\n",
        model: "select cast(null as int64) a",
    }
    project = Folder(tmp_path, files)
    assert bq2lh("convert", tmp_path)[0] == 0
    assert project[model] == "select cast(null as bigint) a"
    assert bq2lh("convert", tmp_path, "--check")[0] == 0
    for path in ("models/new.sql", model):
        project[path] = "select safe_cast(null as float64) a"
        status, out, _ = bq2lh("convert", tmp_path, "--check")
        assert (status, path in out) == (1, True)


def test_rule_reference_is_current():
    page = Path(__file__).parents[2] / "docs/rules.md"
    is_current = page.read_text(encoding="utf-8") == reference()
    assert is_current, "Run: python -m migrator.report.reference docs/rules.md"
