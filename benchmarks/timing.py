"""Runs a command, and measures its wall time and the memory of its largest process."""

import os
import subprocess
import sys
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measure(*command: object, worst_status: int = 1) -> Cost:
    start = time.perf_counter()
    quiet = {
        "stdin": subprocess.DEVNULL,
        "stdout": subprocess.DEVNULL,
        "stderr": subprocess.DEVNULL,
    }
    with subprocess.Popen(list(map(str, command)), **quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if not 0 <= os.waitstatus_to_exitcode(status) <= worst_status:
        raise SystemExit(f"This failed: {' '.join(map(str, command))}")
    return Cost(seconds, usage.ru_maxrss / 1024)


def bq2lh(*arguments: object) -> Cost:
    return measure(sys.executable, "-m", "migrator", *arguments)
