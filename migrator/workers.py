"""Shares pure work between this process and others. The results do not depend on how many."""

import gc
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

BATCH_SIZE = 40_000  # Characters of input.
SMALLEST_SHARE = 250_000  # Less than this is done sooner than a process starts.

_work: Callable[[Any], Any]


def shared(
    work: Callable[[Item], Result],
    sizes: dict[Item, int],
    jobs: int,
    meanwhile: Callable[[], object] = lambda: None,
) -> Iterator[tuple[Item, Result]]:
    """Do some picklable work for each item. Neighbours tend to go to one process."""
    others = min(jobs, sum(sizes.values()) // SMALLEST_SHARE) - 1
    if others < 1:
        meanwhile()
        yield from ((item, work(item)) for item in sizes)
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # A fork saves sending the work and importing again, where that is safe.
    forks = sys.platform == "linux" and threading.active_count() == 1
    pool = ProcessPoolExecutor(others, get_context("fork" if forks else "spawn"), _start, (work,))
    try:
        # The others work from the end, and this process from the start until it meets them.
        batches = list(_batches(sizes))
        futures = [pool.submit(_do, batch) for batch in reversed(batches)]
        meanwhile()
        for batch, future in zip(batches, reversed(futures), strict=True):
            results = map(work, batch) if future.cancel() else future.result()
            yield from zip(batch, results, strict=True)
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Building trees makes little garbage, and looking for some takes as long as the building."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


def _batches(sizes: dict[Item, int]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    total = 0
    for item, size in sizes.items():
        batch.append(item)
        total += size
        if total >= BATCH_SIZE:
            yield batch
            batch, total = [], 0
    yield batch


def _start(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    gc.disable()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears Ctrl-C, and stops the pool.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    import multiprocessing
    import os

    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _do(batch: Sequence[Any]) -> list[Any]:
    return [_work(item) for item in batch]
