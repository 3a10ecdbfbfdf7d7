"""report.html as a person uses it, in Chromium."""

import json
import os

import pytest
from playwright.sync_api import expect

from migrator.report.folder import write_reports
from migrator.report.html import refresh_verification
from tests.changes.toy import SECRET

MARKUP = "</script><img src=x><!-- <b>$script &amp;"
GRAPH = {
    "models/plain.sql": [],
    "models/b.sql": ["models/plain.sql"],
    "models/a.sql": ["models/b.sql"],
}
RESULTS = {
    "version": 1,
    "models": [
        {"name": "plain", "result": "same", "reason": "", "path": "models/plain.sql", "rows": 3},
        {
            "name": "a",
            "result": "different",
            "reason": MARKUP,
            "path": "models/a.sql",
            "rules": ["toy-shift"],
            "columns": ["id", "total"],
            "examples": [
                {"expected": [1, float("nan")], "actual": [1, None]},
                {"expected": [2, 5], "actual": None},
            ],
        },
    ],
}


def report(project, graph=GRAPH, **options):
    plan = project.convert(**options)
    if plan.lock.before is None:
        plan.graph, plan.tables = graph, {"Names": [["Old", "New"], [MARKUP, "x"]]}
    return write_reports(plan)


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def test_opens_on_the_answer(project, visit):
    project["models/c.sql"] = "maybe(day), maybe(day)\nmaybe(n)"
    page = visit(report(project))
    assert texts(page, "h1, .lead") == [
        "3 of 5 files are ready",
        "1 file needs a person, blocking 2 of 3 models. "
        "1 file will run, but may give other results.",
    ]
    first, second = texts(page, ".first li")
    assert all(part in first for part in ("toy-no-twin", "Choose another hash.", "blocks 2 models"))
    assert "A catalog would settle 3 of 4 open findings." in second
    page.click(".first li >> nth=1")
    expect(page.locator(".column > summary")).to_have_text(["day 2 places", "n 1 place"])


def test_a_cause_leads_to_its_line(project, visit):
    project["models/b.sql"] = "at(1)\n" * 2000 + "farm(k)\n"
    page = visit(report(project))
    page.click(".first li")
    page.click(".place")
    expect(page.locator(".row.target")).to_be_in_viewport()
    assert texts(page, ".row.target .code") == ["farm(k)", "farm(k)"]
    expect(page.locator("article h3")).to_be_in_viewport()
    assert texts(page, ".entry .name") == ["b.sql"]
    assert texts(page, ".jumps a") == [" toy-no-twin, line 2001"]
    page.go_back()
    expect(page.locator(".cause[open] b >> nth=0")).to_have_text("toy-no-twin")


@pytest.mark.parametrize(
    "text",
    [
        "select at(1), STRING\n" + "x\n" * 9 + "WIDE, at(9)\nend\n",
        "\ufeffselect '😀😀', at(1)\r\n\tWIDE\r\n/* é\r\n*/ STRING",
        "WIDE",
        "at(1)\nWIDE WIDE\n\nat(1)\n\n",
        "{# never closed at(1)\n'STRING\n",
    ],
)
def test_each_side_is_the_whole_file(project, visit, text):
    project["models/x.sql"] = text
    page = visit(report(project), "files?file=models/x.sql")
    while page.locator(".gap").count():
        page.click(".gap")
    for place, whole in ((2, text), (4, project["models/x.sql"])):
        shown = texts(page, f".row > .code:nth-child({place}):not(.none)")
        assert shown == whole.removeprefix("\ufeff").splitlines()
    assert page.locator(".row:has(.old, .new):not(:has(.badge))").count() == 0


def test_a_change_names_its_rule_and_reason(project, visit):
    page = visit(report(project), "files?file=models/a.sql")
    assert texts(page, ".old mark") == ["1", "STRING"]
    assert texts(page, ".new mark") == ["2", "varchar"]
    assert texts(page, ".new .keyword") == ["select", "cast", "as"]
    assert texts(page, ".row .badge") == ["1", "2"]
    assert texts(page, ".note") == [
        "1toy-shift Indexes count from 1.",
        "2toy-text Text has another name.",
    ]


def test_filters(project, visit):
    project["models/deep/c.sql"] = "maybe(birthday), STRING"
    page = visit(report(project), "files")
    names = page.locator(".entry .name")
    page.select_option("#rule", "toy-text")
    expect(names).to_have_text(["c.sql", "a.sql"])
    page.select_option("#level", "converted")
    expect(names).to_have_text(["a.sql"])
    page.select_option("#folder", "models/deep/")
    expect(page.locator(".empty")).to_have_text("No files match these filters.")
    page.click("#clear")
    page.fill("#q", "varchar")
    expect(names).to_have_text(["c.sql", "a.sql"])
    page.fill("#q", "BIRTHDAY deep")
    expect(names).to_have_text(["c.sql"])
    page.click("#tabs >> text=Findings")
    expect(page.locator(".cause .named")).to_have_text(["1 column of unknown type"])


def test_keyboard(project, visit):
    page = visit(report(project))
    press, focused = page.keyboard.press, page.locator(":focus")
    press("j")
    press("Enter")
    expect(focused).to_contain_text("blocks 2 models")
    expect(page.locator(".cause[open]")).to_have_count(1)
    press("3")
    press("j")
    expect(page.locator("article h3")).to_have_text("models/a.sql")
    press("ArrowDown")
    expect(page.locator("article h3")).to_have_text("dbt_project.yml")
    press("k")
    press("n")
    expect(focused).to_contain_text("Indexes count from 1.")
    press("/")
    page.keyboard.type("plain")
    press("Enter")
    expect(page.locator(".entry .name")).to_have_text(["plain.sql"])
    press("?")
    expect(page.locator("#help")).to_be_visible()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_follows_the_system_theme_until_switched(project, visit, tab, scheme):
    tab.emulate_media(color_scheme=scheme)
    page = visit(report(project))

    def is_dark():
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(colour.removeprefix("rgb(").split(",")[0]) < 128

    assert is_dark() == (scheme == "dark")
    page.keyboard.press("t")
    assert is_dark() == (scheme == "light")


def test_graph_shows_what_is_blocked(project, visit):
    page = visit(report(project), "graph")
    assert texts(page, ".box") == ["plain", "b", "a"]
    assert texts(page, ".box.manual") == ["b"]
    assert texts(page, ".box.blocked") == ["b", "a"]
    page.click(".box >> nth=2")
    expect(page.locator(".about")).to_have_text("Waits for 1 model upstream: b.")


def test_large_graph_with_a_cycle_is_drawn_in_part(project, visit):
    graph = {f"m{n}.sql": ["models/b.sql"] if n < 900 else [] for n in range(1400)}
    graph |= {"models/b.sql": [], "x.sql": ["y.sql", "m0.sql"], "y.sql": ["x.sql"]}
    page = visit(report(project, graph), "graph")
    assert page.locator(".map .square").count() == 1403
    assert page.locator(".map .blocked").count() == 903
    assert texts(page, "button.box") == ["and 888 more"]
    assert page.locator(".entry").count() == 200


def test_findings_on_a_translated_file_colour_the_model_made_from_it(project, visit):
    plan = project.convert()
    plan.graph = {"models/plain.sql": [], "models/a.sql": ["models/plain.sql"]}
    plan.reach = {("models/b.sql", line): ["models/plain.sql"] for line in (0, 3)}
    page = visit(write_reports(plan), "graph")
    assert texts(page, ".box.manual") == ["plain"]
    assert texts(page, ".box.blocked") == ["plain", "a"]
    page.click("text=Open the file")
    expect(page.locator(".notice a")).to_have_text("models/b.sql")


def test_users_text_stays_text(project, visit):
    project["models/a&b=#'.sql"] = f"farm(1) {MARKUP} \u202e at(1)"
    page = visit(report(project))
    page.click(".tables summary")
    expect(page.locator(".tables td >> nth=0")).to_have_text(MARKUP)
    page.click(".first li")
    page.click(".place:has-text('a&b')")
    expect(page.locator(".code.old")).to_have_text(f"farm(1) {MARKUP} \\u202e at(1)")
    assert page.locator("img").count() == 0


def test_file_with_a_secret_shows_only_its_findings(project, visit):
    project["profiles.yml"] = f"token: {SECRET}\n"
    page = visit(report(project), "files?file=profiles.yml")
    assert "may hold a secret" in page.inner_text("article")
    assert "Was [hidden]." in page.inner_text(".note")


def test_edited_file_keeps_its_diff_and_moves_its_findings(project, visit):
    report(project)
    project["models/b.sql"] = "-- mine\n" + project["models/b.sql"]
    page = visit(report(project), "files?file=models/b.sql")
    assert "edited after its conversion" in page.inner_text(".notice")
    assert texts(page, ".hunk:has(.note.manual) .row") == ["4  farm(k),"]
    assert texts(page, ".new mark") == ["6"]


def test_verification_appears_and_goes_stale(project, visit):
    folder = report(project)
    assert "Not verified yet" in visit(folder, "verify").inner_text("main")
    project[".bq2lh/verify.json"] = json.dumps(RESULTS)
    assert refresh_verification(project.root) == folder / "report.html"
    page = visit(folder, "verify")
    assert texts(page, "h1") == ["1 of 2 models gave the same rows"]
    assert texts(page, ".rows mark") == ["NaN", "NULL", "2", "5"]
    assert MARKUP in page.inner_text(".result")
    assert "1 check differed or failed" in visit(folder).inner_text(".notice")
    assert texts(visit(report(project), "verify"), ".notice") == []
    os.utime(folder / "verify.json", (0, 0))
    assert "Files have changed since" in visit(report(project), "verify").inner_text(".notice")
