"""Results go to stdout; progress and status go to stderr."""

import os
import sys
from collections.abc import Iterable
from threading import Event, Thread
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
        self._stage = ""
        self._stopped = Event()
        self._thread = Thread(target=self._tick, daemon=True)

    def __enter__(self) -> "Progress":
        self._thread.start()
        return self

    def __call__(self, stage: str) -> None:
        self._stage = stage

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join()

    def _tick(self) -> None:
        started, on_terminal = monotonic(), sys.stderr.isatty()
        pause, line = QUIET_SECONDS, ""
        while not self._stopped.wait(pause):
            line = f"{self._stage} ({monotonic() - started:.0f} s)".ljust(len(line) * on_terminal)
            typer.echo(f"\r{line}" if on_terminal else line, err=True, nl=not on_terminal)
            pause = 0.5 if on_terminal else 15
        if line and on_terminal:
            typer.echo(f"\r{' ' * len(line)}\r", err=True, nl=False)
