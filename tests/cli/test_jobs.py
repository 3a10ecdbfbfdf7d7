"""The output is the same for any number of workers, however they are started."""

import subprocess
import sys
from pathlib import Path

import pytest

FIXTURE = Path(__file__).parents[2] / "fixtures" / "events" / "before"
# Small batches make even this project worth sharing. With a second thread, nothing is forked.
SCRIPT = """
import sys, threading
from migrator import workers
from migrator.cli import main

workers.BATCH_SIZE = workers.SMALLEST_SHARE = 1
if sys.argv.pop(1) == "spawn":
    threading.Thread(target=threading.Event().wait, daemon=True).start()
main()
"""


def diff(method, jobs):
    command = [sys.executable, "-c", SCRIPT, method, "convert", FIXTURE, "--diff", "--jobs", jobs]
    return subprocess.run(command, capture_output=True, check=True).stdout


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_give_what_one_process_gives(method):
    alone = diff(method, "1")
    assert b"count_if(" in alone
    assert diff(method, "3") == alone
