"""Asks about each file's changes, for `--interactive`."""

import sys
from collections.abc import Callable

import typer

from migrator.changes.diff import file_diff
from migrator.changes.findings import CONVERTED
from migrator.changes.plan import FilePlan
from migrator.changes.secrets import Secrets
from migrator.cli.output import show, status
from migrator.report.terminal import COLOURS, coloured_diff, describe
from migrator.report.text import plain

CHOICES = "[y]es, [n]o, [a]ll the rest, [q]uit and skip the rest"
LONGEST_NEW_FILE = 30  # Lines shown of a file that is added.


class Questions:
    def __init__(self, before_asking: Callable[[], None]) -> None:
        self._before_asking = before_asking
        self._answer = ""

    def __call__(self, file: FilePlan, secrets: Secrets) -> bool:
        if self._answer not in ("a", "q"):
            self._before_asking()
            _present(file, secrets)
            self._answer = _ask(f"{_verb(file)} {plain(file.path)}?")
        return self._answer in ("y", "a")


def _present(file: FilePlan, secrets: Secrets) -> None:
    diff = file_diff(file)
    if secrets.shown_by(file.path, diff.decode(errors="replace")):
        status(f"{file.path} holds a secret, so its changes are not shown.")
    else:
        lines = coloured_diff(diff).split("\n")
        if file.before is None and (rest := len(lines) - LONGEST_NEW_FILE) > 1:
            lines[LONGEST_NEW_FILE:] = [f"and {rest:,} more lines"]
        show(["", *lines], err=True)
    reasons = {finding.rule: finding.message for finding in reversed(file.rewrites)}
    told = [_reason(rule, message) for rule, message in sorted(reasons.items())]
    show([*told, *dict.fromkeys(describe(item.finding) for item in file.open)], err=True)


def _reason(rule: str, message: str) -> str:
    return f"{typer.style(CONVERTED, fg=COLOURS[CONVERTED])} {plain(rule)}: {plain(message)}"


def _verb(file: FilePlan) -> str:
    return "Add" if file.before is None else "Remove" if file.after is None else "Convert"


def _ask(question: str) -> str:
    while True:
        typer.echo(f"{question} {CHOICES}: ", err=True, nl=False)
        line = sys.stdin.readline()
        answer = line.strip().lower()[:1] if line else "q"
        if answer in ("y", "n", "a", "q"):
            return answer
