"""The process that holds V8. A request comes on stdin, and each run's result goes out as a line."""

import json
import sys
from pathlib import Path
from typing import Any

from py_mini_racer import JSOOMException, JSTimeoutException, MiniRacer

RUNTIME = "".join(
    Path(__file__).with_name(name).read_text(encoding="utf-8")
    for name in ("modules.js", "actions.js", "runtime.js")
)


def run(project: str, settings: dict[str, Any], seconds: float, megabytes: int) -> str:
    """Evaluate the project, again without each file that passes a limit."""
    while True:
        with MiniRacer() as engine:
            engine.set_hard_memory_limit(megabytes * 2**20)
            start = f"globalThis.bq2lh = start({project}, {json.dumps(settings)})"
            try:
                code = f"(() => {{ {RUNTIME}\n{start}; return bq2lh.run() }})()"
                return str(engine.eval(code, timeout_sec=seconds))
            except JSTimeoutException:
                reason = f"It ran for over {seconds:g} seconds."
            except JSOOMException:
                reason = f"It took over {megabytes} MB of memory."
            engine.set_hard_memory_limit(0)
            culprit = str(engine.eval("bq2lh.running", timeout_sec=seconds))
        if culprit in settings["skip"]:
            sys.exit(reason)
        settings["skip"][culprit] = reason


def main() -> None:
    request = json.load(sys.stdin.buffer)
    project = json.dumps(request["project"])
    always: dict[str, str] = {}
    for index, settings in enumerate(request["runs"]):
        skip = dict(always) if index else always
        result = run(project, {**settings, "skip": skip}, request["seconds"], request["megabytes"])
        sys.stdout.buffer.write(result.encode() + b"\n")


if __name__ == "__main__":
    main()
