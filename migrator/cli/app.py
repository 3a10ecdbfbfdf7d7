"""The `bq2lh` command. A new subcommand needs only its place in `COMMANDS`."""

from typing import Annotated

import typer

from migrator.cli.batch import batch
from migrator.cli.convert import convert
from migrator.cli.explain import explain
from migrator.cli.rules import rules
from migrator.cli.sql import sql
from migrator.cli.undo import undo
from migrator.cli.verify import verify
from migrator.version import __version__

COMMANDS = (convert, undo, verify, sql, batch, rules, explain)

# Help as plain text, because rich takes longer to import than all the rest.
app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"bq2lh {__version__}")
        raise typer.Exit


@app.callback()
def bq2lh(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Migrate dbt and Dataform projects from BigQuery to Singdata (ClickZetta) Lakehouse.

    Exit status: 0 done; 1 done, but a person must act; 2 could not run.
    """


for command in COMMANDS:
    app.command()(command)
