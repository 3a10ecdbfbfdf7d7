"""The reports: what they say, how large they get, and that users' text stays text."""

import json

import pytest
from markdown_it import MarkdownIt

from migrator.report.markdown import markdown_report
from migrator.report.sarif import sarif_report
from migrator.report.terminal import summary
from migrator.report.text import code, prose, table

MARKUP = [
    "<script>alert(1)</script> &amp; <!-- x",
    "a | b \\| c",
    "``` `x` ``",
    "[a](b) ![c](d) *e* _f_ ~~g~~",
    "# one\n\n- two",
    "ends in \\",
]


def test_markdown_groups_by_cause_and_by_untyped_column(project):
    project["models/c.sql"] = "select farm(1),\n maybe(day),\n maybe(day), maybe(n)"
    text = markdown_report(project.plan())
    assert "### `toy-no-twin`: 2 places in 2 files" in text
    assert "- `models/b.sql:3`: `farm(k),`" in text
    assert "A catalog would settle 3 of 5 open findings" in text
    assert text.index("`day`, 2 places") < text.index("`n`, 1 place")
    assert "| `toy-shift` | 2 | 2 |" in text
    assert text.count("Choose another hash.") == text.count("the Lakehouse gives NULL") == 1


@pytest.mark.parametrize("tables", [1, 900])
def test_markdown_fits_a_pull_request(project, tables):
    project["models/c.sql"] = f"farm({'é' * 280})\n" * 1000
    plan = project.plan()
    plan.tables = {f"Table {n}": [["Model"], ["m" * 80]] for n in range(tables)}
    text = markdown_report(plan)
    assert len(text.encode()) < 65_536
    assert "1,001 places" in text
    assert "`report.html` has" in text


@pytest.mark.parametrize("text", MARKUP)
@pytest.mark.parametrize("escape", [code, prose])
def test_text_stays_text_in_markdown(text, escape):
    page = "\n".join(table(["a", "b"], [[escape(text), "end"]]))
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(f"x {escape(text)}\n\n{page}")
    inline = [token for token in tokens if token.type == "inline"]
    assert [token.content for token in inline[4:]] == ["end"]
    assert {part.type for token in inline for part in token.children} <= {"text", "code_inline"}


def test_markdown_ranks_causes_and_quotes_the_part_of_a_long_line_that_matters(project):
    project["models/c.sql"] = f"  {'x' * 150} farm(long) {'y' * 130}"
    plan = project.plan()
    plan.graph = {"models/b.sql": [], "models/c.sql": [], "models/a.sql": ["models/c.sql"]}
    text = markdown_report(plan)
    assert "**3 of 5 files are ready.** 2 files need a person, blocking 3 of 3 models." in text
    assert text.index("models/c.sql:1") < text.index("models/b.sql:3")
    assert f"`…{'x' * 18} farm(long) {'y' * 90}…`" in text


def test_mentions_and_addresses_are_not_live():
    assert (
        prose("Ask @team about https://x.example/a.") == "Ask `@team` about `https://x.example/a`."
    )


def test_terminal_spells_out_control_characters(project):
    project["models/b.sql"] = "farm(\x1b[2J\u202e)"
    assert "farm(\\x1b[2J\\u202e)" in "\n".join(summary(project.plan(), written=False))


def test_summary_shows_one_place_once_though_two_of_its_columns_are_untyped(project):
    project["models/b.sql"] = "maybe(day)"
    plan = project.plan()
    (file,) = (file for file in plan.files if file.open)
    file.open.append(file.open[0]._replace(finding=file.open[0].finding._replace(untyped="n")))
    assert "\n".join(summary(plan, written=True)).count("models/b.sql:1:1") == 1


def test_summary_stays_short(project):
    for number in range(40):
        project[f"models/m{number}.sql"] = "farm(at(1)), maybe(d)"
    text = "\n".join(summary(project.plan(), written=True))
    assert "41 places in 41 files" in text
    assert text.count("\n") < 12


@pytest.mark.parametrize(("written", "line"), [(False, 2), (True, 3)])
def test_sarif_points_at_the_file_on_disk(project, written, line):
    project["models/b.sql"] = "select 1"
    project["models/my é.sql"] = "WIDE\nfarm(k)"
    (result,) = json.loads(sarif_report(project.plan(), written))["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (result["ruleId"], result["level"]) == ("toy-no-twin", "error")
    assert place["artifactLocation"]["uri"] == "models/my%20%C3%A9.sql"
    assert place["region"] == {"startLine": line}
