"""A project's JavaScript reaches nothing outside it, and cannot run away."""

import pytest

from migrator.dataform.javascript import sandbox
from migrator.errors import CannotRunError
from tests.dataform.projects import ORDERS, Converted, translated


def test_scripts_see_no_host():
    names = "process fetch XMLHttpRequest WebSocket Deno WebAssembly ArrayBuffer Uint8Array".split()
    script = f"publish('seen').query({names}.filter((name) => name in globalThis).join() || 'none')"
    assert translated({"definitions/a.js": script})["models/seen.sql"].endswith("\nnone\n")


def test_only_the_projects_visible_files_can_be_required():
    wanted = ["fs", "child_process", "../../outside", "../.df-credentials.json"]
    files = {f"etl/definitions/{n}.js": f"require('{name}')" for n, name in enumerate(wanted)}
    files |= {"etl/dataform.json": "{}", "etl/.df-credentials.json": "{}", "outside.js": ""}
    messages = [f.message for f in Converted(files).findings if f.rule == "dataform-javascript"]
    assert ["is no file of the project" in message for message in messages] == [True] * len(wanted)


@pytest.mark.parametrize(
    ("limit", "script", "words"),
    [
        (("SECONDS", 2), "while (true) {}", "over 2 seconds"),
        (("MEGABYTES", 40), "const all = []; for (;;) all.push({n: all.length})", "over 40 MB"),
        (("MEGABYTES", 40), "publish('a', function again() { return again() })", "call stack"),
    ],
    ids=["time", "memory", "stack"],
)
def test_a_file_past_a_limit_is_reported_and_the_rest_converted(limit, script, words, monkeypatch):
    monkeypatch.setattr(sandbox, *limit)
    converted = Converted({**ORDERS, "definitions/a.js": script})
    (finding,) = (f for f in converted.findings if f.level == "manual")
    assert finding.path == "definitions/a.js"
    assert words in finding.message
    assert "dbt/models/orders.sql" in converted.files


def test_without_the_engine_one_line_says_what_to_install(monkeypatch):
    monkeypatch.setattr(sandbox, "find_spec", lambda name: None)
    with pytest.raises(CannotRunError, match=r"\A[^\n]*\[dataform\][^\n]*\Z"):
        Converted(ORDERS)
