"""Asks about each file's changes, for `--interactive`."""

import sys
from collections.abc import Callable

import typer

from migrator.changes.diff import file_diff
from migrator.changes.plan import FilePlan
from migrator.changes.secrets import Secrets
from migrator.cli.output import show, status
from migrator.report.terminal import coloured_diff, describe
from migrator.report.text import plain

CHOICES = "[y]es, [n]o, [a]ll the rest, [q]uit and skip the rest"


class Questions:
    def __init__(self, before_asking: Callable[[], None]) -> None:
        self._before_asking = before_asking
        self._answer = ""

    def __call__(self, file: FilePlan, secrets: Secrets) -> bool:
        if self._answer not in ("a", "q"):
            self._before_asking()
            _present(file, secrets)
            self._answer = _ask(file.path)
        return self._answer in ("y", "a")


def _present(file: FilePlan, secrets: Secrets) -> None:
    diff = file_diff(file)
    if secrets.shown_by(file.path, diff.decode(errors="replace")):
        status(f"{file.path} holds a secret, so its changes are not shown.")
    else:
        show([coloured_diff(diff)], err=True)
    show([describe(item.finding) for item in file.open], err=True)


def _ask(path: str) -> str:
    while True:
        typer.echo(f"Convert {plain(path)}? {CHOICES}: ", err=True, nl=False)
        line = sys.stdin.readline()
        answer = line.strip().lower()[:1] if line else "q"
        if answer in ("y", "n", "a", "q"):
            return answer
