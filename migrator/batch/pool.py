"""Worker processes that are used again and again, and of which any one can be given up.

The standard pools cannot end a single task, and break as a whole when one worker dies.
"""

import gc
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import wait
from time import monotonic
from typing import Any, TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

WORN_MEGABYTES = 400  # Python gives little memory back, so a worker that grew this big retires.
_SECONDS_TO_START = 60
_TOO_BIG = 70  # A worker's exit status.


@dataclass(frozen=True)
class Limits:
    jobs: int
    seconds: float  # For one item.
    megabytes: int  # For one worker.


@dataclass(frozen=True)
class Lost:
    """Stands for the answer of a worker that was given up."""

    why: str


def in_workers(
    work: Callable[[Item], Answer],
    items: Iterable[Item],
    limits: Limits,
    tick: Callable[[], None] = lambda: None,
) -> Iterator[tuple[Item, Answer | Lost]]:
    """Give each item with its answer, as they come. `work` must be picklable."""
    waiting = deque(items)
    workers: list[_Worker] = []
    try:
        while waiting or workers:
            while waiting and len(workers) < limits.jobs:
                workers.append(_Worker(work, limits))
                workers[-1].give(waiting.popleft())
            wait([worker.pipe for worker in workers], timeout=0.2)
            for worker in [worker for worker in workers if worker.is_due()]:
                item, (answer, is_fit) = worker.item, worker.take()
                if is_fit and waiting:
                    worker.give(waiting.popleft())
                else:
                    worker.end()
                    workers.remove(worker)
                yield item, answer
            tick()
    finally:
        for worker in workers:
            worker.end()


class _Worker:
    def __init__(self, work: Callable[[Any], Any], limits: Limits) -> None:
        context = multiprocessing.get_context("spawn")
        self.limits, self.has_started = limits, False
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(work, theirs, limits.megabytes))
        self.process.start()
        theirs.close()

    def give(self, item: Any) -> None:
        self.item, self.deadline = item, monotonic() + self.limits.seconds
        self.deadline += 0 if self.has_started else _SECONDS_TO_START
        with suppress(OSError):  # If it has died, `take` says so.
            self.pipe.send(item)

    def is_due(self) -> bool:
        if not self.has_started and self.pipe.poll():
            with suppress(EOFError, OSError):
                self.has_started = self.pipe.recv()
                self.deadline = monotonic() + self.limits.seconds
        return self.pipe.poll() or monotonic() > self.deadline

    def take(self) -> tuple[Any, bool]:
        """Give the answer, and whether this worker can go on."""
        if not self.pipe.poll():
            return Lost(f"It took more than {self.limits.seconds:g} s (--timeout)."), False
        try:
            answer, is_fit = self.pipe.recv()
        except (EOFError, OSError):
            self.process.join(5)
            if self.process.exitcode == _TOO_BIG:
                return Lost(f"It took more than {self.limits.megabytes} MB (--max-memory)."), False
            return Lost(f"Its worker process died, with status {self.process.exitcode}."), False
        return answer, is_fit

    def end(self) -> None:
        assert self.process.pid
        _kill_with_children(self.process.pid)
        self.process.kill()  # It may not have got as far as leading a group.
        self.process.join()
        self.pipe.close()


def _serve(work: Callable[[Any], Any], pipe: Any, megabytes: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears Ctrl-C, and ends the workers.
    if sys.platform != "win32":
        os.setsid()  # Git and ssh then end with the worker, and have no terminal to prompt on.
    threading.Thread(target=_watch, args=(megabytes,), daemon=True).start()
    with suppress(EOFError, ConnectionError):
        pipe.send(True)
        while True:
            answer = work(pipe.recv())
            pipe.send((answer, _peak_megabytes() < min(WORN_MEGABYTES, megabytes / 2)))
            gc.collect(1)


def _watch(megabytes: int) -> None:
    parent = multiprocessing.parent_process()
    assert parent
    while not wait([parent.sentinel], timeout=0.1):
        if _peak_megabytes() > megabytes:
            os._exit(_TOO_BIG)
    _kill_with_children(os.getpid())


def _peak_megabytes() -> float:
    if sys.platform == "win32":
        return 0
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def _kill_with_children(pid: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(pid)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
