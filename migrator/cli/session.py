"""What `bq2lh convert` does before it plans and after it writes."""

import os
import sys
from pathlib import Path

from migrator.changes.diff import plan_diff
from migrator.changes.plan import Plan
from migrator.changes.undo import undo_interrupted
from migrator.cli.output import emit, show, status
from migrator.errors import CannotRunError
from migrator.report.folder import whole_migration, write_reports
from migrator.report.json_report import json_report
from migrator.report.sarif import sarif_report
from migrator.report.terminal import coloured_diff, summary


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def recover(root: Path) -> None:
    if undo_interrupted(root):
        status("The last conversion was interrupted. It has been taken back, and starts again.")


def patterns(root: Path, given: list[str] | None) -> list[str]:
    """Split lists, and accept a path as the shell completes it, which starts outside PATH."""
    found = []
    for text in given or ():
        is_path = (root / text).exists() or Path(text).exists()
        for pattern in [text] if is_path else text.replace(",", " ").split():
            typed = Path(pattern).resolve()
            inside = typed.exists() and typed.is_relative_to(root.resolve())
            if inside and (Path(pattern).is_absolute() or not (root / pattern).exists()):
                pattern = typed.relative_to(root.resolve()).as_posix()
            found.append(pattern)
    return found


def tell(plan: Plan, output: str, diff: bool, written: bool, report: Path | None) -> None:
    # The lock would end the diff with pages of hashes, and nobody applies a patch from a screen.
    on_screen = output == "text" and sys.stdout.isatty()
    patch, withheld = plan_diff(plan, with_lock=not on_screen) if diff else (b"", [])
    whole = whole_migration(plan, report) if written or report else plan
    folder = _reports(plan, report, whole) if written or report else None
    if output == "json":
        emit(json_report(plan, **({"diff": patch.decode(errors="replace")} if diff else {})))
    elif output == "sarif":
        emit(sarif_report(plan, written))
    elif patch and on_screen:
        show([coloured_diff(patch)])
    elif patch:
        emit(patch)
    show(summary(whole, written), err=diff or output != "text")
    for notice in plan.notices:
        status(notice)
    for path in withheld:
        status(f"{path} holds a secret, so the patch leaves it out. Convert it in place.")
    if folder:
        status(f"Report: {folder / 'report.html'} (and report.md, for a pull request)")


def _reports(plan: Plan, folder: Path | None, whole: Plan) -> Path:
    try:
        return write_reports(plan, folder, whole)
    except OSError as error:
        raise CannotRunError(f"The run is done, but its report failed: {error.strerror}.") from None
