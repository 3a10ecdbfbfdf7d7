"""Results go to stdout; progress and status go to stderr."""

import os
import sys
from collections.abc import Iterable
from time import monotonic

import typer

from migrator.report.text import plain

QUIET_SECONDS = 2.0


def show(lines: Iterable[str], err: bool = False) -> None:
    """Print lines that are safe already, in colour if a terminal wants it."""
    stream = sys.stderr if err else sys.stdout
    encoding = stream.encoding or "utf-8"
    text = "\n".join(lines).encode(encoding, "backslashreplace").decode(encoding)
    typer.echo(text, err=err, color=False if os.environ.get("NO_COLOR") else None)


def status(message: str) -> None:
    show([plain(message)], err=True)


def emit(data: bytes | str) -> None:
    """Write a result byte for byte, whatever the system's encoding and line ends."""
    typer.echo(data.encode() if isinstance(data, str) else data, nl=False)


class Progress:
    """Says what a run is doing once it has taken a while: on one line, or in a log now and then."""

    def __init__(self) -> None:
        self._started = monotonic()
        self._due = self._started + QUIET_SECONDS
        self._on_terminal = sys.stderr.isatty()
        self._shown = ""

    def __enter__(self) -> "Progress":
        return self

    def __call__(self, stage: str) -> None:
        if (now := monotonic()) < self._due:
            return
        self._due = now + (0.1 if self._on_terminal else 15)
        line = f"{stage} ({now - self._started:.0f} s)"
        if self._on_terminal:
            self._shown = line.ljust(len(self._shown))
            typer.echo(f"\r{self._shown}", err=True, nl=False)
        else:
            status(line)

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        self._due = float("inf")
        self.clear()

    def clear(self) -> None:
        if self._shown:
            typer.echo(f"\r{' ' * len(self._shown)}\r", err=True, nl=False)
            self._shown = ""
