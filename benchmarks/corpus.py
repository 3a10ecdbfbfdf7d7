"""Converts copies of dbt projects, and prints how much is left to a person, as Markdown.

Usage: python -m benchmarks.corpus PROJECT...
"""

import re
import shutil
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from migrator import convert_project
from migrator.changes.plan import FilePlan
from migrator.changes.write import write_in_place

COMMENT = re.compile(rb"""'[^'\n]*'|"[^"\n]*"|(?:--|#)([^\r\n]*)|/\*(.*?)\*/""", re.DOTALL)


def lost_comments(file: FilePlan) -> list[bytes]:
    """Give the words of the comments in a file that are no longer in it."""
    comments = (b" ".join(parts) for parts in COMMENT.findall(file.before or b""))
    words = {word for comment in comments for word in comment.split() if word.isalpha()}
    return sorted(word for word in words if word not in (file.after or b""))


def main(projects: list[Path]) -> None:
    totals: Counter[str] = Counter()
    print("| Project | SQL files | No `manual` | With `review` | Commonest `manual` (files) |")
    print("|---|--:|--:|--:|---|")
    for project in projects:
        with TemporaryDirectory() as scratch:
            copy = shutil.copytree(project, Path(scratch, "project"))
            plan = convert_project(copy, jobs=2)
            write_in_place(plan)
            totals["files changed by a second run"] += len(convert_project(copy).changes)
        files = [f for f in plan.files if f.path.endswith(".sql") and f.before is not None]
        statuses = Counter(file.status for file in files)
        rules = ({x.rule for x in file.findings if x.level == "manual"} for file in files)
        causes = Counter(rule for found in rules for rule in sorted(found)).most_common(3)
        listed = ", ".join(f"`{rule}` {count}" for rule, count in causes)
        clear = len(files) - statuses["manual"]
        print(f"| {project} | {len(files)} | {clear} | {statuses['review']} | {listed} |")
        totals.update({"SQL files": len(files), "with no manual finding": clear})
        for file in (file for file in plan.changes if file.before and lost_comments(file)):
            totals["files that lost a comment"] += 1
            print(f"{file.path} lost {lost_comments(file)}", file=sys.stderr)
    totals["files that lost a comment"] += 0
    print(*(f"\n{name}: {count}" for name, count in totals.items()))


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))
