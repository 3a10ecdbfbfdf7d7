"""Runs the engine in a process of its own, so that nothing a script does can end the conversion."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from migrator.errors import CannotRunError, UnreadableError

SECONDS = 20.0  # For one evaluation of a whole project.
MEGABYTES = 512
SECONDS_IN_ALL = 180


def evaluate(project: dict[str, Any], runs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Evaluate a project once for each set of settings. runtime.js says what goes in and out."""
    if not find_spec("py_mini_racer"):
        raise CannotRunError(
            "Dataform projects need a JavaScript engine: install bq2lh's [dataform] extra, "
            "or run `pip install mini-racer`."
        )
    request = {"project": project, "runs": runs, "seconds": SECONDS, "megabytes": MEGABYTES}
    try:
        # Run by its path, so that nothing is imported from the folder being converted.
        child = subprocess.run(
            [sys.executable, str(Path(__file__).with_name("engine.py"))],
            input=json.dumps(request).encode(),
            capture_output=True,
            env={**os.environ, "TZ": "UTC"},
            timeout=SECONDS_IN_ALL,
            check=True,
        )
    except subprocess.TimeoutExpired:
        message = f"The project's JavaScript ran for over {SECONDS_IN_ALL} seconds in all."
        raise UnreadableError(message) from None
    except subprocess.CalledProcessError:
        message = "The project's JavaScript stopped the engine, as a huge array or string does."
        raise UnreadableError(message) from None
    return [json.loads(line) for line in child.stdout.splitlines()]
