"""`bq2lh verify`."""

from datetime import datetime, timezone
from pathlib import Path
from typing import Annotated, Any

import typer

from migrator.cli.shared import PlainFormat, TextOrJson
from migrator.errors import CannotRunError

RESULT_FILE = "verify.json"


def _option(help_text: str, metavar: str | None = None, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help_text, show_default=False)


def verify(
    path: Annotated[Path, typer.Argument(help="A folder that has been converted.")],
    original: Annotated[
        str | None, _option("The BigQuery project, if not from the journal.", "DIR_OR_GIT_REF")
    ] = None,
    data: Annotated[Path | None, _option("A CSV or Parquet file per source table.", "DIR")] = None,
    catalog: Annotated[Path | None, _option("Column types, as for convert.", "FILE")] = None,
    select: Annotated[
        list[str] | None, _option("What to verify, as in dbt: +orders, tag:daily.", "SELECTOR")
    ] = None,
    exclude: Annotated[list[str] | None, _option("What to leave out.", "SELECTOR")] = None,
    target: Annotated[str | None, _option("The profile's target.", "NAME")] = None,
    variables: Annotated[str, _option("dbt's vars.", "YAML", "--vars")] = "{}",
    now: Annotated[datetime | None, _option("What both clocks show, in UTC.", "TIME")] = None,
    seed: Annotated[int, _option("Generate other rows.", "N")] = 0,
    emit_tests: Annotated[
        bool, _option("Write the inputs and results as dbt unit tests.", None, "--emit-tests")
    ] = False,
    live: Annotated[
        bool, _option("Use the profile's Lakehouse, in <schema>_tests.", None, "--live")
    ] = False,
    spark: Annotated[str | None, _option("Use a Spark Connect server.", "URL")] = None,
    form: PlainFormat = TextOrJson.TEXT,
) -> None:
    """Run the original and the converted project on this machine, and compare their rows."""
    from contextlib import closing

    from migrator.cli.output import Progress, emit, show
    from migrator.verify.engines.local import LocalEngines, require_extra, require_java
    from migrator.verify.request import CLOCK, Request
    from migrator.verify.terminal import summary
    from migrator.verify.trees import find_trees

    if live and spark:
        raise CannotRunError("--live and --spark cannot be used together.")
    request = Request(
        *(original, data, catalog, select or (), exclude or (), target, _variables(variables)),
        now=now.replace(tzinfo=timezone.utc) if now else CLOCK,
        seed=seed,
        emit_tests=emit_tests,
        live=live,
        spark=spark,
    )
    require_extra()
    trees = find_trees(path, original)
    with Progress() as progress, closing(LocalEngines()) as engines:
        progress("Starting")
        if not live and not spark:
            require_java()
            engines.start_spark()
        from migrator.verify.run import Run

        found = Run(request, trees, engines, progress).verify()
    _save(trees.root, found.to_json())
    emit(found.to_json()) if form is TextOrJson.JSON else show(summary(found))
    raise typer.Exit(int(not found.passed))


def _variables(text: str) -> dict[str, Any]:
    import yaml

    try:
        variables = yaml.safe_load(text)
    except yaml.YAMLError:
        variables = None
    if not isinstance(variables, dict):
        raise CannotRunError("--vars takes a YAML mapping, such as '{start_date: 20240101}'.")
    return variables


def _save(root: Path, result: str) -> None:
    from migrator.changes.disk import make_state_folder, save
    from migrator.cli.output import status
    from migrator.report.html import refresh_verification

    try:
        save(make_state_folder(root) / RESULT_FILE, result.encode())
        refresh_verification(root)
    except OSError as error:
        status(f"The result could not be saved: {error.strerror}.")
