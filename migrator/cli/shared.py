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
