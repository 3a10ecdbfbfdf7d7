"""The report's files. A new one needs only a line in `REPORTS`."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from migrator.changes.disk import make_state_folder, save
from migrator.changes.journal import state_folder
from migrator.changes.plan import Plan
from migrator.report.html.record import RECORD, with_earlier_runs
from migrator.report.html.report import PAGE, html_report
from migrator.report.html.shell import data_in
from migrator.report.json_report import json_report
from migrator.report.markdown import markdown_report

# People read these, and they cover the whole migration, however many runs it took.
REPORTS: dict[str, Callable[[Plan], str]] = {"report.md": markdown_report, PAGE: html_report}
# Programs read this one. It tells of this run alone, as `--format json` does.
JSON = "report.json"


def remove_reports(root: Path) -> None:
    """Remove the reports of a conversion that has been undone."""
    for name in (*REPORTS, JSON):
        (state_folder(root) / name).unlink(missing_ok=True)


def write_reports(plan: Plan, folder: Path | None = None) -> Path:
    """Write every report to `folder`, or to the plan's `.bq2lh/`, and give the folder."""
    folder = folder or make_state_folder(plan.root)
    folder.mkdir(parents=True, exist_ok=True)
    whole = _whole_migration(plan, folder)
    texts = {JSON: json_report(plan)} | {name: render(whole) for name, render in REPORTS.items()}
    for name, text in texts.items():
        save(folder / name, text.encode(errors="backslashreplace"))
    return folder


def _whole_migration(plan: Plan, folder: Path) -> Plan:
    """Add what the newest readable page knows of earlier runs."""
    if plan.lock.before is None:
        return plan
    pages = [page for page in (folder / PAGE, state_folder(plan.root) / PAGE) if page.is_file()]
    for page in sorted(pages, key=lambda page: -page.stat().st_mtime):
        with suppress(OSError, LookupError, TypeError, ValueError):
            return with_earlier_runs(plan, data_in(page.read_bytes().decode(), RECORD))
    return plan
