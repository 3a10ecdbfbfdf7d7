"""The rule authors' command."""

import pytest

from migrator.verify.engines.differential import read_queries, report
from migrator.verify.engines.trial import Query


@pytest.mark.parametrize(
    ("text", "queries"),
    [
        ("select ';';\n\nselect\n\n2; -- end\n", ["select ';'", "select\n\n2"]),
        ("select (\n\n1)\r\n \r\nselect '''\n\n'''\n", ["select (\n\n1)", "select '''\n\n'''"]),
        ('{"sql": "select 1"}\n\n{"id": "b", "sql": "select 2"}\n', ["select 1", "select 2"]),
        ("", []),
    ],
)
def test_reads_queries(text, queries):
    assert [query.sql for query in read_queries(text)] == queries


def test_prints_verdicts_and_totals(bench, capsys):
    assert report(bench.trials([Query("one", "select 1 as a")]))
    assert capsys.readouterr().out == "one: right\n    select 1 as a\nright 1\n"


def test_prints_the_first_difference(bench, capsys):
    assert not report([bench.trial(Query("one", "select 1"), ("select 2", []))], quiet=True)
    assert "! values: expected [1], got [2]" in capsys.readouterr().out
