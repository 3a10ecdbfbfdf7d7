"""The options that several commands take."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer


class TextOrJson(str, Enum):
    TEXT = "text"
    JSON = "json"


Config = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Settings to use in place of bq2lh.yml.")
]
Strict = Annotated[bool, typer.Option("--strict", help="Exit 1 on review findings too.")]
PlainFormat = Annotated[TextOrJson, typer.Option("--format", help="What stdout carries.")]
Catalog = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        help="Column types: dbt's catalog.json, or INFORMATION_SCHEMA.COLUMNS as CSV or JSON.",
    ),
]
DynamicTables = Annotated[
    bool | None,
    typer.Option(
        "--dynamic-tables/--no-dynamic-tables",
        help="Turn the models that qualify into dynamic tables. Later runs remember it.",
        show_default=False,
    ),
]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", "-j", min=1, metavar="N", help="Workers. [default: one a core]"),
]
