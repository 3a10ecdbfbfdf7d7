"""Finds the tasks that run Soda, and which files of checks each of them scans."""

import posixpath
import re
from collections.abc import Collection

from migrator.changes.findings import Rule
from migrator.pipeline.airflow.script import Script
from migrator.pipeline.airflow.steps import Step
from migrator.pipeline.airflow.values import strings_in, value

SODA_STEP = Rule(
    "soda-task",
    why="This task's checks are now dbt tests.",
    advice="Run `dbt test` with the checks' tags in its place, once each check has a test.",
)

_SODA = re.compile(r"(?:^|\.)soda(?:_\w+)?(?:\.|$)")
SCAN = re.compile(r"\bsoda\s+scan\b")
_OTHER_COMMAND = re.compile(r"(?:^|[;&|\n])\s*(?!cd |source |\. |export |set |\S*soda\s)[\w/.]")


def is_sodas(dotted: str) -> bool:
    return bool(_SODA.search(dotted))


def soda_use(script: Script, step: Step) -> str:
    """Give `only` for a task that does nothing but scan, `also` for one that does more."""
    command = value(script, step.arguments.get("bash_command"))
    if isinstance(command, str) and SCAN.search(command):
        return "also" if _OTHER_COMMAND.search(command.replace("\\\n", " ")) else "only"
    runs = step.arguments.get("python_callable")
    if is_sodas(script.dotted(runs or step.call)) and not step.function:
        return "only"
    calls = [c for c in script.calls if step.function and script.is_within(c, step.function.body)]
    sodas = [call for call in calls if is_sodas(script.dotted(call))]
    # The methods of a scan, and what reports on it.
    others = [
        call
        for call in calls
        if call not in sodas
        and not re.fullmatch(
            r"\w*(scan|log)\w*\..*|print|str|\w*(Error|Exception)|.*\.join",
            script.dotted(call),
            re.I,
        )
    ]
    return ("also" if others else "only") if sodas else ""


def scanned(script: Script, step: Step, paths: Collection[str]) -> list[str]:
    """Give the files that its strings name, or whose folder they name; else all of them."""
    given = [text for arg in step.call.args for text in strings_in(script, arg.value)]
    inside = strings_in(script, step.function) if step.function else []
    for texts in (given, inside):
        words = [word.strip("/'\"") for text in texts for word in text.split()]
        # A folder of all the checks may be only the first part of a path.
        matches = [found for word in words if (found := _named(word, paths))]
        files = [found for found in matches if len(found) < len(paths)] or matches
        if files:
            return sorted({path for found in files for path in found})
    return sorted(paths)


def _named(word: str, paths: Collection[str]) -> list[str]:
    """A worker's path and the repository's differ at the start, so the longest end decides."""
    parts = [part for part in word.split("/") if part not in ("", ".", "*", "*.yml")]
    for start in range(len(parts)):
        tail = "/" + "/".join(parts[start:])
        found = [
            p
            for p in paths
            if f"{tail}/" in f"/{p}/" or f"/{posixpath.splitext(p)[0]}".endswith(tail)
        ]
        if found:
            return found
    return []
