"""Times every command but `verify` and `batch`, and the library, on each project given.

Usage: python -m benchmarks.commands PROJECT...
"""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import Cost, bq2lh, measure

QUERY = "SELECT DATE_DIFF(DATE '2024-03-01', DATE '2024-01-31', MONTH) AS months"


def without_a_project(scratch: Path) -> Iterator[tuple[str, Cost]]:
    query = scratch / "query.sql"
    query.write_text(QUERY, encoding="utf-8")
    yield "--help", bq2lh("--help")
    yield "sql", bq2lh("sql", query)
    yield "rules", bq2lh("rules")
    yield "explain", bq2lh("explain", "date-diff")
    yield "convert_sql()", python(f"migrator.convert_sql({QUERY!r})")


def on_a_project(source: Path, scratch: Path) -> Iterator[tuple[str, Cost]]:
    project = shutil.copytree(source, scratch / "project")
    yield "convert --diff", bq2lh("convert", project, "--diff")
    yield "convert_project()", python(f"migrator.convert_project({str(project)!r})")
    yield "convert --out", bq2lh("convert", project, "--out", scratch / "out")
    yield "convert", bq2lh("convert", project)
    yield "convert --check, converted", bq2lh("convert", project, "--check")
    yield "undo", bq2lh("undo", project)


def python(code: str) -> Cost:
    return measure(sys.executable, "-c", f"import migrator; {code}", worst_status=0)


def show(costs: Iterator[tuple[str, Cost]]) -> None:
    for name, cost in costs:
        print(f"  {name:28}{cost.seconds:6.2f} s {cost.megabytes:6.0f} MB")


def main() -> None:
    with TemporaryDirectory() as scratch:
        show(without_a_project(Path(scratch)))
    for project in map(Path, sys.argv[1:]):
        print(project.name)
        with TemporaryDirectory() as scratch:
            show(on_a_project(project, Path(scratch)))


if __name__ == "__main__":
    main()
