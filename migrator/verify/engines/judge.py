"""Gives one converted query its verdict."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, NamedTuple

from migrator.lakehouse.functions import documented_functions
from migrator.verify.engines.compare import difference
from migrator.verify.engines.result import QueryError, Result
from migrator.verify.engines.standin.respell import MODELLED
from migrator.verify.engines.standin.undocumented import called_functions, undocumented

if TYPE_CHECKING:
    from migrator.verify.engines.standin.engine import StandIn

Outcome = Literal[
    "right",  # The same rows, column and field names, and type families.
    "flagged",  # The converter said that a person must look.
    "wrong",  # Ran, and gave something else.
    "broken",  # Spark refused it.
    "undocumented",  # Right, but uses what the Lakehouse does not document.
    "unrunnable",  # Calls a documented function that the stand-in lacks.
    "refused",  # ZetaSQL gave no result for the original.
]
SILENT_FAILURES: tuple[Outcome, ...] = ("wrong", "broken", "undocumented")


class Verdict(NamedTuple):
    outcome: Outcome
    reason: str = ""


def judge(
    standin: "StandIn",
    expected: Result,
    sql: str,
    zone: str = "UTC",
    compare: Callable[[Result, Result], str | None] = difference,
) -> Verdict:
    """Run Lakehouse SQL, and hold its result against BigQuery's."""
    try:
        actual = standin.run(sql, zone)
    except QueryError as error:
        if lacking := lacking_functions(sql):
            return Verdict("unrunnable", ", ".join(lacking))
        return Verdict("broken", str(error)[:300])
    if reason := compare(expected, actual):
        return Verdict("wrong", reason)
    if unknown := undocumented(sql):
        return Verdict("undocumented", ", ".join(sorted(unknown)))
    return Verdict("right")


def lacking_functions(sql: str) -> list[str]:
    """List the documented functions that a query calls and the stand-in does not have."""
    functions = documented_functions()
    names = called_functions(sql) & functions.keys() - MODELLED
    return sorted(name for name in names if not functions[name].in_spark)
