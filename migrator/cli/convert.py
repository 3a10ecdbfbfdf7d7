"""`bq2lh convert`."""

import gc
from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from migrator.cli.shared import Catalog, Config, DynamicTables, Jobs, Strict

HOW_TO_ACCEPT = (
    "To live with a finding, name its rule under `accept` in bq2lh.yml, or in a comment on its "
    "line: bq2lh: accept RULE"
)


class Format(str, Enum):
    TEXT = "text"
    JSON = "json"
    SARIF = "sarif"


def convert(
    path: Annotated[
        Path, typer.Argument(help="A dbt or Dataform project, or a repository that holds some.")
    ],
    diff: Annotated[
        bool, typer.Option("--diff", help="Print a patch for `git apply`; change nothing.")
    ] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Exit 1 if a file would change; change nothing.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a converted copy to a new folder.")
    ] = None,
    catalog: Catalog = None,
    dynamic_tables: DynamicTables = None,
    select: Annotated[
        list[str] | None,
        typer.Option(
            "--select",
            "-s",
            metavar="WHAT",
            help="Only this path, glob, model, +model+ or tag:name. Repeatable.",
        ),
    ] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="WHAT", help="Leave this path, glob or model pending. Repeatable."),
    ] = None,
    interactive: Annotated[
        bool, typer.Option("--interactive", "-i", help="Accept or skip each file's changes.")
    ] = False,
    output: Annotated[Format, typer.Option("--format", help="What stdout carries.")] = Format.TEXT,
    report: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where the reports go. [default: .bq2lh]")
    ] = None,
    jobs: Jobs = None,
    strict: Strict = False,
    config: Config = None,
) -> None:
    """Convert a project, in place unless --diff, --check or --out is given."""
    from migrator.changes.write import check_destination, write_copy, write_in_place
    from migrator.cli import session
    from migrator.cli.interactive import Questions
    from migrator.cli.output import Progress, status
    from migrator.convert import convert_project
    from migrator.settings_file import load_settings
    from migrator.workers import collector_paused

    written = not (diff or check)
    if out and not written:
        raise typer.BadParameter("--out writes a copy, so it cannot go with --diff or --check.")
    if diff and output is Format.SARIF:
        raise typer.BadParameter("stdout can carry either --diff or SARIF.")
    if out:
        check_destination(path, out)
    elif written:
        session.recover(path)
    with Progress() as progress, collector_paused():
        plan = convert_project(
            path,
            settings=load_settings(config) if config else None,
            catalog=catalog,
            dynamic_tables=dynamic_tables,
            select=session.patterns(path, select),
            exclude=session.patterns(path, exclude),
            jobs=jobs or session.cores(),
            for_copy=bool(out),
            choose=Questions(progress.stop) if interactive else None,
            progress=progress,
        )
        progress("Writing")
        if out:
            plan = write_copy(plan, out)
        elif written:
            write_in_place(plan)
        progress.stop()
        session.tell(plan, output.value, diff=diff, written=written, report=report)
        gc.freeze()  # The process ends here, sooner if nothing is searched for garbage.
    if check and not plan.changes and plan.needs_a_person(strict):
        status(HOW_TO_ACCEPT)
    raise typer.Exit(int(plan.needs_a_person(strict) or (check and bool(plan.changes))))
