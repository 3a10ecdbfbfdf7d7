"""Model-written BigQuery queries, with ZetaSQL's results, converted and run on the stand-in."""

from pathlib import Path

import pytest
import yaml

from migrator.verify.engines.differential import describe, read_queries
from migrator.verify.engines.judge import SILENT_FAILURES
from tests.differential.examples import INVOLVES_TIME

HERE = Path(__file__).parent
LEAST_RIGHT = {"cases": 0.93, "more_cases": 0.93, "hard_cases": 0.88}
SETS = {n: read_queries((HERE / f"{n}.jsonl").read_text(encoding="utf-8")) for n in LEAST_RIGHT}
CASES = [case for cases in SETS.values() for case in cases]
CORRECTIONS = yaml.safe_load((HERE / "corrections.yml").read_text(encoding="utf-8"))


def corrected(case, reference):
    if fault := CORRECTIONS.get(case.name):
        sql = case.sql.replace(fault["written"], fault["equal"])
        return case._replace(expected=reference.run(sql))
    return case


@pytest.mark.parametrize("zone", ["UTC", "Asia/Shanghai"])
@pytest.mark.parametrize("name", SETS)
def test_nearly_all_are_right_and_none_fails_silently(bench, name, zone):
    cases = [case for case in SETS[name] if zone == "UTC" or INVOLVES_TIME.search(case.sql)]
    trials = list(bench._replace(zone=zone).trials([corrected(c, bench.reference) for c in cases]))
    failures = [describe(trial) for trial in trials if trial.outcome in SILENT_FAILURES]
    assert not failures, "\n".join(failures)
    others = [trial.query.name for trial in trials if trial.outcome != "right"]
    assert 1 - len(others) / len(trials) >= LEAST_RIGHT[name], ", ".join(others)


def test_stored_results_are_the_references(reference):
    assert [case.name for case in CASES if reference.run(case.sql) != case.expected] == []


@pytest.mark.parametrize("name", CORRECTIONS)
def test_a_correction_is_still_needed(reference, name):
    (case,) = (case for case in CASES if case.name == name)
    assert corrected(case, reference).expected != case.expected, CORRECTIONS[name]["reason"]
