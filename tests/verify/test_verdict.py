"""Which differences count."""

import pytest

from migrator.verify.checks.verdict import judge
from migrator.verify.engines.result import Column, Result
from migrator.verify.results import Check, Example, Verification
from migrator.verify.terminal import summary

ORIGINAL = [Column("id", "INT64"), Column("x", "FLOAT64"), Column("s", "STRING")]
CONVERTED = [Column("ID", "INTEGER"), Column("x", "DOUBLE"), Column("s", "STRING")]
ROWS = [[1, 0.3, "a,b"], [2, 0.0, None], [2, 0.0, None]]


def verdict(rows, columns=CONVERTED, others=()):
    check, reruns = Check("m"), [Result(ORIGINAL, other) for other in others or [ROWS]]
    judge(check, Result(ORIGINAL, ROWS), Result(columns, rows), lambda: reruns)
    return check


def test_order_and_float_noise_do_not_count():
    assert verdict([[2, 1e-16, None], [1, 0.1 + 0.2, "a,b"], [2, -0.0, None]]).result == "same"


@pytest.mark.parametrize(
    ("rows", "columns", "reason"),
    [
        (ROWS[:2], CONVERTED, "Expected 3 rows, got 2."),
        ([ROWS[0], *ROWS[:2]], CONVERTED, "1 of 3 rows differ"),
        ([[1, 0.3001, "a,b"], *ROWS[1:]], CONVERTED, "1 of 3 rows differ in x."),
        ([*ROWS[:2], [2, 0.0, ""]], CONVERTED, "1 of 3 rows differ in s."),
        ([[1, 0.3, "b,a"], *ROWS[1:]], CONVERTED, "1 of 3 rows differ in s."),
        (ROWS, [CONVERTED[1], CONVERTED[0], CONVERTED[2]], "Column 1: expected id, got x."),
        (ROWS, [Column("id", "DOUBLE"), *CONVERTED[1:]], "Type: expected INT64, got DOUBLE"),
    ],
)
def test_what_counts(rows, columns, reason):
    check = verdict(rows, columns)
    assert (check.result, check.reason[: len(reason)]) == ("different", reason)


def test_a_column_that_varies_on_bigquery_hides_no_fault_in_another():
    others = [[[1, 0.9, "a,b"], *ROWS[1:]]]
    check = verdict([[1, 0.7, "a,b"], *ROWS[1:]], others=others)
    assert check.result == "same"
    assert check.reason.endswith(": x.")
    assert verdict([[1, 0.7, "a,c"], *ROWS[1:]], others=others).result == "different"


def test_an_unordered_aggregate_must_still_hold_the_same():
    others = [[[1, 0.3, "b,a"], *ROWS[1:]]]
    assert verdict([[1, 0.3, ",ab"], *ROWS[1:]], others=others).result == "same"
    assert verdict([[1, 0.3, "a,c"], *ROWS[1:]], others=others).result == "different"


def test_differing_rows_are_shown_side_by_side_and_as_text():
    check = verdict([[1, 0.3, "\x1b[2J"], *ROWS[1:]])
    assert check.examples == [Example(ROWS[0], [1, 0.3, "\x1b[2J"])]
    line = next(line for line in summary(Verification("", [check])) if "* s" in line)
    assert line.split() == ["*", "s", '"a,b"', '"\\u001b[2J"']
