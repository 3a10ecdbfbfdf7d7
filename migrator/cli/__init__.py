"""The command line. Each command is a module, which imports its work only when it runs."""

import os
import sys

from migrator.errors import CannotRunError

DEBUG = "BQ2LH_DEBUG"


def main() -> None:
    from migrator.cli.app import app
    from migrator.cli.output import status

    try:
        app(prog_name="bq2lh")
    except Exception as error:
        if os.environ.get(DEBUG):
            raise
        status(f"bq2lh: {_reason(error)}")
        sys.exit(2)


def _reason(error: Exception) -> str:
    if isinstance(error, CannotRunError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    # The error's own text could quote a secret from the input.
    return f"stopped by an unexpected {type(error).__name__}. {DEBUG}=1 shows where."
