"""A large project drops its parsed SQL as it goes, which must not change the result."""

from pathlib import Path

from migrator import convert_project
from migrator.dbt.sql_files import rewrite
from migrator.dbt.sql_files.world import Library

EVENTS = Path(__file__).parents[2] / "fixtures/events/before"


def test_dropping_parsed_sql_after_each_file_changes_nothing(monkeypatch):
    kept = convert_project(EVENTS)
    dropped, forget = [], Library.forget
    monkeypatch.setattr(rewrite, "MOST_KEPT", 0)
    monkeypatch.setattr(Library, "forget", lambda self: dropped.append(forget(self)))
    plan = convert_project(EVENTS)
    assert dropped
    assert [file.after for file in plan.files] == [file.after for file in kept.files]
    assert plan.open_findings == kept.open_findings
