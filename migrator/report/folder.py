"""The report's files. A new one needs only a line in `REPORTS`."""

from collections.abc import Callable
from pathlib import Path

from migrator.changes.disk import make_state_folder, save
from migrator.changes.journal import state_folder
from migrator.changes.plan import Plan
from migrator.report.json_report import json_report
from migrator.report.markdown import markdown_report

REPORTS: dict[str, Callable[[Plan], str]] = {
    "report.md": markdown_report,
    "report.json": json_report,
}


def remove_reports(root: Path) -> None:
    """Remove the reports of a conversion that has been undone."""
    for name in REPORTS:
        (state_folder(root) / name).unlink(missing_ok=True)


def write_reports(plan: Plan, folder: Path | None = None) -> Path:
    """Write every report to `folder`, or to the plan's `.bq2lh/`, and give the folder."""
    folder = folder or make_state_folder(plan.root)
    folder.mkdir(parents=True, exist_ok=True)
    for name, render in REPORTS.items():
        save(folder / name, render(plan).encode(errors="backslashreplace"))
    return folder
