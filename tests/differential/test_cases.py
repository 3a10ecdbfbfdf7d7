"""Model-written BigQuery queries, with ZetaSQL's results, converted and run on the stand-in."""

from pathlib import Path

import pytest

from migrator.verify.engines.differential import describe, read_queries
from migrator.verify.engines.judge import SILENT_FAILURES
from tests.differential.examples import INVOLVES_TIME

CASES = read_queries(Path(__file__).with_name("cases.jsonl").read_text(encoding="utf-8"))
LEAST_RIGHT = 0.93


@pytest.fixture(scope="module", params=["UTC", "Asia/Shanghai"])
def trials(request, bench):
    zone = request.param
    cases = [case for case in CASES if zone == "UTC" or INVOLVES_TIME.search(case.sql)]
    return list(bench._replace(zone=zone).trials(cases))


def test_no_case_fails_silently(trials):
    failures = [describe(trial) for trial in trials if trial.outcome in SILENT_FAILURES]
    assert not failures, "\n".join(failures)


def test_nearly_all_cases_are_right(trials):
    others = [trial.query.name for trial in trials if trial.outcome != "right"]
    assert 1 - len(others) / len(trials) >= LEAST_RIGHT, ", ".join(others)


def test_stored_results_are_the_references(reference):
    assert [case.name for case in CASES if reference.run(case.sql) != case.expected] == []
