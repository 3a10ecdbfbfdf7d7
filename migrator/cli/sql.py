"""`bq2lh sql`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from migrator.cli.shared import Config, PlainFormat, Strict, TextOrJson
from migrator.errors import CannotRunError, UnreadableError

# Unquoted, because the Python connector keeps quotes as part of the value.
SET_UTC = "SET cz.sql.timezone = UTC;"


def sql(
    file: Annotated[Path, typer.Argument(help="BigQuery SQL; - is stdin.")] = Path("-"),
    output: PlainFormat = TextOrJson.TEXT,
    strict: Strict = False,
    config: Config = None,
) -> None:
    """Convert one query or script to stdout, with findings on stderr."""
    from migrator.changes.findings import CONVERTED, MANUAL
    from migrator.cli.output import emit, show
    from migrator.query import convert_sql
    from migrator.report.json_report import FORMAT, as_json
    from migrator.report.terminal import describe
    from migrator.settings_file import find_settings

    name = "<stdin>" if str(file) == "-" else str(file)
    converted = convert_sql(_read(file, name), find_settings(Path(), config), name)
    text = converted.sql
    if converted.needs_utc:
        text = SET_UTC + ("\r\n" if "\r\n" in text else "\n") + text
    remaining = [finding for finding in converted.findings if finding.level != CONVERTED]
    if output is TextOrJson.JSON:
        findings = [as_json(finding) for finding in converted.findings]
        emit(json.dumps({"version": FORMAT, "sql": text, "findings": findings}) + "\n")
    else:
        emit(text)
        if remaining:
            show(map(describe, remaining), err=True)
    raise typer.Exit(int(any(strict or finding.level == MANUAL for finding in remaining)))


def _read(file: Path, name: str) -> str:
    from migrator.changes.files import LARGEST_TEXT, decode

    with sys.stdin.buffer if str(file) == "-" else file.open("rb") as stream:
        try:
            return decode(stream.read(LARGEST_TEXT + 1))
        except UnreadableError as error:
            raise CannotRunError(f"{name}: {error}") from None
