"""Times a whole `bq2lh convert --diff` beside transpilers that translate the SQL alone.

Usage: python -m benchmarks.peers PROJECT [--fork-python PYTHON] [--runs N]

PYTHON has the vendor's `sqlglot-clickzetta` installed. `polyglot-sql` is timed if it is here.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from benchmarks.timing import bq2lh
from migrator.errors import UnreadableError
from migrator.template.blocks import read_template
from migrator.template.variants import HOLE, Variants


def masked_queries(project: Path) -> list[str]:
    """Give one variant of each model, with a plain name for each Jinja expression."""
    queries = []
    for path in sorted((project / "models").rglob("*.sql")):
        try:
            template = read_template(path.read_text(encoding="utf-8-sig", errors="replace"))
        except UnreadableError:
            continue
        variant = next(Variants(template, template.root, lambda tag: None).covering())
        queries.append(re.sub(f"{HOLE}+", "jinja", variant.text))
    return queries


def peer(python: str, name: str, queries: Path) -> float:
    command = [python, str(Path(__file__).with_name("peer.py")), name, str(queries)]
    return float(json.loads(subprocess.check_output(command))["seconds"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("--fork-python")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    pythons = {
        "fork": args.fork_python,
        "sqlglot-typed": sys.executable,
        "sqlglot": sys.executable,
        "polyglot": find_spec("polyglot_sql") and sys.executable,
    }
    with tempfile.TemporaryDirectory() as folder:
        queries = Path(folder, "queries.json")
        queries.write_text(json.dumps(masked_queries(args.project)), encoding="utf-8")
        rivals = {"bq2lh convert --diff": lambda: bq2lh("convert", args.project, "--diff").seconds}
        rivals |= {name: partial(peer, py, name, queries) for name, py in pythons.items() if py}
        # In turn, so that a change in the machine's load falls on all alike.
        rounds = [[run() for run in rivals.values()] for _ in range(args.runs)]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for name, seconds in zip(rivals, medians, strict=True):
        print(f"{name:24}{seconds:7.2f} s   bq2lh takes {medians[0] / seconds:.2f} of this")


if __name__ == "__main__":
    main()
