"""Configs before and after, in `config()`, `dbt_project.yml` and property files."""

from pathlib import Path

import pytest
import yaml

from migrator.changes.draft import Draft
from migrator.changes.files import MemoryFiles
from migrator.dbt.configs import rewrite_configs
from migrator.dbt.overrides import write_overrides
from migrator.dbt.overrides.library import DEFINITION, defined_name, library, macro_files
from migrator.dbt.repository import read_projects
from migrator.options import Options
from migrator.settings import Settings

CASES = yaml.safe_load(Path(__file__).with_name("cases.yml").read_text(encoding="utf-8"))
BASE = {"dbt_project.yml": "name: shop\n", "models/m.sql": "select 1\n"}


def rewritten(files, settings=None):
    draft, options = Draft(MemoryFiles({**BASE, **files})), Options(settings or Settings())
    [project] = read_projects(draft, options)
    rewrite_configs(draft, project, options)
    write_overrides(draft, project, options)
    return draft


@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize("name", CASES)
def test_case(name, line_end):
    case = CASES[name]
    path = case.get("path", "models/m.sql")
    files = {**case.get("beside", {}), path: case["before"]}
    draft = rewritten({name: text.replace("\n", line_end) for name, text in files.items()})
    patch = draft.patch(path)
    assert patch.result() == case.get("after", case["before"]).replace("\n", line_end)
    found = [f"{f.line} {f.level} {f.rule}" for f in patch.findings(path) if f.level != "converted"]
    assert found == case.get("open", [])
    assert patch.notes or not patch.edits


def test_names_follow_the_settings():
    settings = Settings(workspaces={"my-prod": "live"}, schemas={"raw": "landing"})
    draft = rewritten({"models/m.sql": "{{ config(project='my-prod', dataset='raw') }}"}, settings)
    result = draft.patch("models/m.sql").result()
    assert result == "{{ config(database='live', schema='landing') }}"


def generated(files):
    text = "".join(rewritten(files).created.values())
    return {defined_name(match) for match in DEFINITION.finditer(text)}


def test_a_plain_project_gets_only_the_pin():
    files = {"models/m.sql": "select date_trunc(d, month), cast(x as string) -- incremental"}
    assert generated(files) == {"bq2lh_pin_utc", "materialization_test_clickzetta"}


@pytest.mark.parametrize(
    ("files", "macro"),
    [
        ({"models/m.sql": "{{ dbt.datediff(a, b, 'day') }}"}, "bq2lh_truncate"),
        ({"models/m.sql": "{{- datediff(a, b, 'day') }}"}, "clickzetta__datediff"),
        ({"models/m.sql": "{% set t = type_int() %}"}, "clickzetta__type_int"),
        ({"models/m.sql": "{{ dbt_utils.type_float() }}"}, "clickzetta__type_float"),
        ({"models/m.sql": "{{ dbt_utils.date_spine('day', a, b) }}"}, "clickzetta__dateadd"),
        ({"models/m.sql": "{{ dbt_date.week_end('d') }}"}, "clickzetta__last_day"),
        ({"models/m.sql": "{% do run_query('a') %}"}, "statement"),
        (
            {
                "models/m.sql": "{{ config(post_hook='{{ each() }}') }}",
                "macros/each.sql": "{% macro each() %}{{ all | join(';') }}{% endmacro %}",
            },
            "statement",
        ),
        ({"models/m.sql": "{{ config(post_hook=var('hook')) }}"}, "statement"),
        (
            {"models/s.yml": "# - dbt_expectations.expect_it_to_match_regex"},
            "clickzetta__regexp_instr",
        ),
        ({"packages.yml": "packages: [{package: a/b}]"}, "materialization_incremental_clickzetta"),
    ],
)
def test_what_is_used_is_generated(files, macro):
    assert macro in generated(files)


@pytest.mark.parametrize("prefix", ["clickzetta", "bigquery", "default"])
def test_the_projects_own_macro_stands(prefix):
    own = f"{{% macro {prefix}__datediff(a, b, part) %}}0{{% endmacro %}}"
    files = {"macros/own.sql": own, "models/m.sql": "{{ dbt.datediff(a, b, 'day') }}"}
    assert "clickzetta__datediff" not in generated(files)


def test_python_models_keep_dbts_own_statement():
    draft = rewritten({"models/p.py": "", "models/m.sql": "{% do run_query('a') %}"})
    assert "macro statement" not in draft.created["macros/bq2lh/session.sql"]
    assert "macro-queries" in {note.rule for note in draft.patch("dbt_project.yml").notes}


def test_generated_files_go_in_the_macro_path_and_replace_nothing():
    project = "name: shop\nmacro-paths: [lib]\n"
    draft = rewritten({"dbt_project.yml": project, "lib/bq2lh/session.sql": "mine"})
    assert list(draft.created) == ["lib/bq2lh/session_more.sql"]


def test_the_library_is_whole():
    text = "".join(macro_files(library()).values())
    assert "@" not in text
    helpers = {call for macro in library().values() for call in macro.calls if "bq2lh" in call}
    assert helpers <= set(library())
