"""Migrate dbt projects from BigQuery to Singdata (ClickZetta) Lakehouse."""

from importlib import import_module
from typing import TYPE_CHECKING

from migrator.version import __version__

if TYPE_CHECKING:
    from migrator.convert import convert_project
    from migrator.query import convert_sql

__all__ = ["__version__", "convert_project", "convert_sql"]

_HOMES = {"convert_project": "migrator.convert", "convert_sql": "migrator.query"}


def __getattr__(name: str) -> object:
    """Import on first use, so that `bq2lh --help` does not wait for a SQL parser."""
    if name not in _HOMES:
        raise AttributeError(f"module 'migrator' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
