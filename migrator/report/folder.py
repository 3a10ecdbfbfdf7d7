"""The report's files. A new one needs only a line in `REPORTS`."""

from collections.abc import Callable
from pathlib import Path

from migrator.changes.disk import make_state_folder, save
from migrator.changes.journal import state_folder
from migrator.changes.plan import Plan
from migrator.report.html.earlier import with_earlier_runs
from migrator.report.html.report import PAGE, html_report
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


def whole_migration(plan: Plan, folder: Path | None = None) -> Plan:
    """Give the plan with the diffs, graph and tables that earlier runs' reports hold."""
    if plan.lock.before is None:
        return plan
    own = state_folder(plan.root)
    return with_earlier_runs(plan, {own / PAGE, (folder or own) / PAGE})


def write_reports(plan: Plan, folder: Path | None = None, whole: Plan | None = None) -> Path:
    """Write every report to `folder`, or to the plan's `.bq2lh/`, and give the folder."""
    whole = whole or whole_migration(plan, folder)
    folder = folder or make_state_folder(plan.root)
    folder.mkdir(parents=True, exist_ok=True)
    texts = {JSON: json_report(plan)} | {name: render(whole) for name, render in REPORTS.items()}
    for name, text in texts.items():
        save(folder / name, text.encode(errors="backslashreplace"))
    return folder
