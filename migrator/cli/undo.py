"""`bq2lh undo`."""

from pathlib import Path
from typing import Annotated

import typer


def undo(path: Annotated[Path, typer.Argument(help="The folder that was converted.")]) -> None:
    """Restore what the last conversion changed, except files edited since."""
    from migrator.changes.undo import undo as undo_last
    from migrator.cli.output import show, status
    from migrator.report.causes import count
    from migrator.report.folder import remove_reports

    undone = undo_last(path)
    remove_reports(path)
    show([f"Restored {count(len(undone.restored), 'file')}."])
    for edited in undone.edited:
        status(f"{edited} was edited after the conversion, so it is left as it is.")
    raise typer.Exit(int(bool(undone.edited)))
