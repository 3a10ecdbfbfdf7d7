"""Every rule's examples give the same result before and after conversion."""

import pytest

from migrator.changes.findings import Finding
from migrator.verify.engines.differential import describe
from migrator.verify.engines.trial import Query
from tests.differential.examples import INVOLVES_TIME, examples, fault


@pytest.mark.parametrize("zone", ["UTC", "Asia/Shanghai"])
def test_examples_agree(bench, zone):
    bench = bench._replace(zone=zone)
    queries = [query for query in examples() if zone == "UTC" or INVOLVES_TIME.search(query.sql)]
    faults = [
        f"{describe(trial)}\n    from: {trial.query.sql}\n    fault: {reason}"
        for trial in bench.trials(queries)
        if (reason := fault(bench, trial))
    ]
    assert queries
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(
    ("sql", "converted", "finding", "reason"),
    [
        ("select 1", "select 1", "", None),
        ("select 1", "select 2", "r converted", "wrong"),
        ("select 1", "select 1L", "other converted", "the rule is not among"),
        ("select 1", "select 2", "r review", None),
        ("select 1", "select nope", "r review", "broken"),
        ("select a from t", "select a from t", "r review", None),
        ("select uper('a')", "select upper('a')", "r review", "ZetaSQL refuses"),
        ("select st_x(g) from t", "select st_x(g) from t", "r manual", None),
        ("select st_x(g from t", "select st_x(g from t", "r manual", "not BigQuery's syntax"),
        ("select contains_substr('a', 'a')", "select contains('a', 'a')", "r converted", None),
        ("select contains_substr('a', 'a')", "select contains('a')", "r converted", "broken"),
        ("select contains_sbstr('a', 'a')", "select true", "r converted", "ZetaSQL refuses"),
        ("select * from `d.t`", "select * from d.t", "r converted", None),
        ("with t as (select 1) select * from tt", "select 1", "r converted", "ZetaSQL refuses"),
        ("select rand() as r", "select rand() as r", "", None),
        ("select rand() as r", "select 'a' as r", "r converted", "wrong"),
        ("select current_timestamp()", "select now()", "r converted", None),
        ("select current_date() > '2000-01-01'", "select false", "r converted", "wrong"),
    ],
)
def test_a_bad_example_is_caught(bench, sql, converted, finding, reason):
    findings = [Finding(*finding.split(), "", 1, 1, "", "")] if finding else []
    found = fault(bench, bench.trial(Query("r", sql), (converted, findings)))
    assert found is None if reason is None else found.startswith(reason)
