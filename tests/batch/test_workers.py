"""Real worker processes: those that hang, die or grow, and a run that is killed."""

import subprocess
import sys
from pathlib import Path

from migrator.batch.pool import Limits, Lost, in_workers
from tests.batch.helpers import HARD, act, batch, project, repository, serving

PATIENCE = 120


def test_one_worker_serves_many_items():
    # The memory of the test run counts toward a new worker's on some systems.
    code = (
        "from migrator.batch.pool import *; from tests.batch.helpers import act\n"
        "print(len({pid for _, pid in in_workers(act, 'abcdef', Limits(2, 120, 2000))}))\n"
        "print(*(a for _, a in in_workers(act, ['grow', 'a'], Limits(1, 120, 200))), sep='\\n')"
    )
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, check=True)
    workers, grown, after = done.stdout.decode().splitlines()
    assert workers == "2"
    assert "200 MB" in grown or sys.platform == "win32"
    assert after.isdigit()


def test_worker_that_dies_costs_only_its_item():
    answers = dict(in_workers(act, ["die", "a"], Limits(1, PATIENCE, 100_000)))
    assert answers["die"] == Lost("Its worker process died, with status 3.")
    assert isinstance(answers["a"], int)


def test_hanging_server_is_given_up_and_the_rest_goes_on(bq2lh, tmp_path):
    project("a")
    batch(bq2lh, "a")
    with serving(tmp_path) as server:
        url = f"http://{server.host}/hangs"
        _, results, _ = batch(bq2lh, url, "a", "--timeout", "3", "--jobs", "1")
        assert server.dropped.wait(PATIENCE), "git was left running"
    assert (results[url]["status"], results["a"]["status"]) == ("failed", "converted")
    assert "--timeout" in results[url]["error"]
    assert not [path for path in Path("out/.bq2lh-batch").iterdir() if path.is_dir()]


def test_killed_run_leaves_nothing_running_and_is_finished_by_the_next(bq2lh, tmp_path):
    project("a", HARD)
    url = repository("b").root.as_uri()
    with serving(tmp_path) as server:
        sources = ["a", f"http://{server.host}/hangs", url]
        command = [sys.executable, "-m", "migrator", "batch", *sources, "--out=out", "--jobs=1"]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as run:
            is_midway = server.reached.wait(PATIENCE)
            run.kill()
        assert is_midway
        assert server.dropped.wait(PATIENCE), "git was left running"
    _, results, err = batch(bq2lh, "a", url, "--jobs=2")
    assert err.count("done earlier") == 1
    assert results == batch(bq2lh, "a", url, "--jobs=1", out="fresh")[1]
