"""What is asked of a rule's examples, including those that ZetaSQL cannot run."""

import re

from migrator.catalogue import all_rules
from migrator.changes.findings import MANUAL
from migrator.verify.engines.result import QueryError
from migrator.verify.engines.standin.undocumented import undocumented
from migrator.verify.engines.trial import Query

INVOLVES_TIME = re.compile(r"time|date|unix_|interval|\d-\d\d-\d\d[ T]\d", re.IGNORECASE)
# BigQuery has these and ZetaSQL's evaluator does not. They are named so that a typo is not excused.
LACKING = re.compile(
    r"(Function not found|Unsupported built-in function): \W*(safe\.)?(contains_substr|session_user"
    r"|approx_(count_distinct|quantiles|top_count|top_sum)|hll_count\.(init|merge\w*|extract))\b",
    re.IGNORECASE,
)
# A stored table has a dataset in its name; a misspelt CTE does not.
NEEDS_A_WAREHOUSE = re.compile(r"Table not found: \S+\.\S|Statement not supported")
# An example for review may read any table, which is how it gets a column of unknown type.
MAY_STAY_UNPROVED = re.compile(r"Table not found|Statement not supported|cannot be compared")


def examples():
    """Give each example as a query named after its rule."""
    return [Query(name, sql) for name, rule in all_rules().items() for sql in rule.examples]


def fault(bench, trial):
    """Say what is amiss with an example's trial, if anything."""
    rule, sql = trial.query.name, trial.query.sql
    rules = {finding.rule for finding in trial.findings}
    if (trial.converted != sql or trial.flags) and rule not in rules:
        return f"the rule is not among the findings, which are {sorted(rules)}"
    if trial.flags and rule not in {flag.rule for flag in trial.flags}:
        return "only other rules flag it"
    if trial.run.outcome == "refused":
        return _fault_without_reference(bench, trial)
    if any(flag.level == MANUAL for flag in trial.flags):
        return None
    # A conversion marked for review may differ, but it must run.
    allowed = ("right", "wrong", "unrunnable") if trial.flags else ("right",)
    return None if trial.run.outcome in allowed else ": ".join(trial.run)


def _fault_without_reference(bench, trial):
    """No values can be compared, so ask for all that is left: syntax, names, and a run."""
    try:
        bench.reference.parse(trial.query.sql)
    except QueryError as error:
        return f"not BigQuery's syntax: {error}"
    if any(flag.level == MANUAL for flag in trial.flags):
        return None
    if LACKING.search(trial.run.reason):
        try:
            bench.standin.run(trial.converted, bench.zone)
        except QueryError as error:
            return f"broken: {str(error)[:300]}"
    elif not (MAY_STAY_UNPROVED if trial.flags else NEEDS_A_WAREHOUSE).search(trial.run.reason):
        return f"ZetaSQL refuses it: {trial.run.reason}"
    elif not trial.converted.lower().lstrip("( \n").startswith(("select", "with")):
        return None  # The stand-in reads only queries; the converter's own check passed this.
    unknown = undocumented(trial.converted)
    return f"undocumented: {sorted(unknown)}" if unknown else None
