"""The command line. Each command is a module, which imports its work only when it runs."""

import os
import sys

from migrator.errors import DEBUG, reason


def main() -> None:
    from migrator.cli.app import app
    from migrator.cli.output import status

    try:
        app(prog_name="bq2lh")
    except Exception as error:
        if os.environ.get(DEBUG):
            raise
        status(f"bq2lh: {reason(error)}")
        sys.exit(2)
