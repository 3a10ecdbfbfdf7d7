"""The lines that end a run of `batch`."""

from collections.abc import Iterator

from typer import style

from migrator.batch.results import FAILED, Result
from migrator.batch.summary import Summary
from migrator.changes.findings import MANUAL, REVIEW
from migrator.report.causes import count
from migrator.report.terminal import COLOURS, MOST_SHOWN
from migrator.report.text import plain

MOST_REPOSITORIES = 20


def describe(result: Result) -> str:
    work = (f"{n:,} {level}" for level in (MANUAL, REVIEW) if (n := result.findings(level)))
    detail = result.error or ", ".join(work)
    return f"{_label(result.status)} {plain(result.source)}{': ' * bool(detail)}{plain(detail)}"


def summary_lines(summary: Summary) -> Iterator[str]:
    """Show all that failed, and of the others those with the most work."""
    yield style(summary.headline, bold=True)
    shown = summary.results[: summary.totals[FAILED] + MOST_REPOSITORIES]
    for result in shown:
        yield describe(result)
        yield from (f"{'':10}{plain(text)}" for text in result.remarks if text != result.error)
    if rest := len(summary.results) - len(shown):
        yield f"{'':10}and {rest:,} more"
    if summary.causes:
        yield from ("", style("Widest causes", bold=True))
    for reach in summary.causes[:MOST_SHOWN]:
        spread = (
            f"{count(reach.files, 'file')} in {len(reach.places):,} of {len(summary.results):,}"
        )
        yield f"{_label(reach.level)} {plain(reach.rule)}: {spread}"


def _label(status: str) -> str:
    return style(plain(status).ljust(9), fg=COLOURS.get(status, "red"), bold=status == FAILED)
