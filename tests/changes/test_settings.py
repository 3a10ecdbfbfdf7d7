"""`bq2lh.yml`, and accepting findings."""

import re

import pytest

from migrator.changes.selection import matches
from migrator.errors import CannotRunError
from migrator.settings import Acceptance, Settings
from migrator.settings_file import find_settings


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("", Settings()),
        ("# Nothing yet\nschemas:\n", Settings()),
        ("\ufeffstring_type: STRING\r\n", Settings(string_type="string")),
        ("{schemas: {no: yes, 2024: y24}}", Settings(schemas={"no": "yes", "2024": "y24"})),
        ("skip_rules: one", Settings(skip_rules=frozenset({"one"}))),
        (
            "accept:\n- &a {rule: r, path: p}\n- {<<: *a, path: q}\n- s",
            Settings(accept=(Acceptance("r", "p"), Acceptance("r", "q"), Acceptance("s"))),
        ),
    ],
)
def test_reading(project, text, settings):
    project["bq2lh.yml"] = text
    assert find_settings(project.root) == settings


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("skip: [a]", "unknown key 'skip'. The valid keys are version, string_type"),
        ("accept: [{rule: a, file: b}]", "The valid keys are rule, path"),
        ("accept: [{path: b}]", "needs a rule"),
        ("accept: [toy-no-twn]", "no rule 'toy-no-twn'. The nearest are toy-no-twin"),
        ("skip_rules: [shift]", "no rule 'shift'"),
        ("string_type: text", "varchar or string"),
        ("workspaces: {a: my-space}", "workspaces.a is 'my-space'"),
        ("workspaces: [a]", "must be a mapping"),
        ("schemas: {a: b}\nschemas: {c: d}", "line 2: the key 'schemas' is given twice"),
        ("a: [", "line 1"),
        ("version: 2", "only version 1"),
        ("rule_packs: [none.yml]", "none.yml cannot be read"),
        ("rule_packs: [../pack.yml]", "outside"),
        (b"\xff\xfea\x00", "not UTF-8"),
        pytest.param("a: " + "[" * 5000, "bq2lh.yml", id="deep"),
    ],
)
def test_mistakes_are_named_in_one_line(project, text, message):
    project["bq2lh.yml"] = text
    with pytest.raises(CannotRunError, match=re.escape(message)) as raised:
        project.plan()
    assert "\n" not in str(raised.value)


def test_skipped_rules_change_and_add_nothing(project):
    project["bq2lh.yml"] = "skip_rules: [toy-shift, toy-added]"
    plan = project.convert(dynamic_tables=True)
    assert [file.path for file in plan.changes] == ["models/a.sql"]
    assert project["models/a.sql"] == "select at(1), cast(x as varchar)\nfrom t\n"


@pytest.mark.parametrize(
    ("item", "accepts"),
    [
        ("toy-no-twin", True),
        ("{rule: toy-no-twin, path: 'models/*', contains: farm(k), reason: Unused}", True),
        ("{rule: toy-no-twin, path: models/a.sql}", False),
        ("{rule: toy-no-twin, contains: other}", False),
        ("toy-unsure", False),
    ],
)
def test_accepting_in_the_settings_changes_no_file(project, item, accepts):
    project.convert()
    project["bq2lh.yml"] = f"accept: [{item}]"
    plan = project.plan()
    assert not plan.writes
    assert plan.needs_a_person(strict=True) is not accepts


@pytest.mark.parametrize("after_converting", [False, True])
@pytest.mark.parametrize(
    ("old", "new", "accepts"),
    [
        ("farm(k),", "farm(k),  -- bq2lh: accept toy-no-twin", True),
        ("  farm", "  {# bq2lh: accept toy-unsure, toy-no-twin because #}\n  farm", True),
        ("farm(k),", "farm(k), /* bq2lh: accept toy-no-twin */\r", True),
        ("from t", "from t -- bq2lh: accept-file toy-no-twin", True),
        ("farm(k),", "farm(k),  -- bq2lh: accept toy-unsure", False),
        ("\n  farm", " -- bq2lh: accept toy-no-twin\n  farm", False),
    ],
)
def test_accepting_by_a_comment(project, old, new, accepts, after_converting):
    project["models/b.sql"] = "WIDE\n" + project["models/b.sql"]
    if after_converting:
        project.convert()
    project["models/b.sql"] = project["models/b.sql"].replace(old, new)
    for plan in (project.convert(), project.plan()):
        assert len(plan.open_findings) == (not accepts)
        assert sum(len(file.accepted) for file in plan.files) == accepts


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        *((p, True) for p in ("orders", "orders.sql", "ord*", "./models/", "models\\marts")),
        *((p, True) for p in ("models/**/*.sql", "**/marts", "models/marts/**/*.sql", ".")),
        *((p, False) for p in ("order", "model", "models/mart", "*.yml")),
    ],
)
def test_patterns(pattern, expected):
    assert matches(pattern, "models/marts/orders.sql") is expected
