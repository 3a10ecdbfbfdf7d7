"""Makes the migration's page, and puts `verify`'s results into it."""

import json
from contextlib import suppress
from pathlib import Path

from migrator.changes.disk import save
from migrator.changes.journal import state_folder
from migrator.changes.plan import Plan
from migrator.report.html.record import RECORD, record_of
from migrator.report.html.shell import asset, page, with_data

PAGE = "report.html"
_VERIFICATION = "verification"
_STYLES = ("split", "report", "diff", "graph")
_SCRIPTS = "model filters overview causes highlight align diff files lineage graph verify app"


def html_report(plan: Plan) -> str:
    results = _results(plan.root)
    return page(
        f"{plan.root.name}: migration report",
        asset("report.html"),
        [asset(f"{name}.css") for name in _STYLES],
        [asset(f"{name}.js") for name in _SCRIPTS.split()],
        {
            RECORD: record_of(plan),
            _VERIFICATION: results and {**results, "stale": _changed_since_verified(plan)},
        },
    )


def refresh_verification(root: Path) -> Path | None:
    """Bring `.bq2lh/verify.json` into the page beside it, and give the page if there is one."""
    file = state_folder(root) / PAGE
    try:
        text = with_data(file.read_bytes().decode(), _VERIFICATION, _results(root))
    except (FileNotFoundError, ValueError):
        return None
    save(file, text.encode())
    return file


def _results_file(root: Path) -> Path:
    return state_folder(root) / "verify.json"


def _results(root: Path) -> dict[str, object] | None:
    try:
        # A browser reads no JSON that holds a bare NaN or Infinity.
        results = json.loads(_results_file(root).read_bytes(), parse_constant=str)
    except FileNotFoundError:
        return None
    except (OSError, ValueError):
        results = None
    return results if isinstance(results, dict) else {"unreadable": True}


def _changed_since_verified(plan: Plan) -> bool:
    verified = _results_file(plan.root).stat().st_mtime
    for file in plan.files:
        with suppress(OSError):
            if (plan.root / file.path).stat().st_mtime > verified:
                return True
    return bool(plan.changes)
