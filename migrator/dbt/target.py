"""Points Jinja's `target` at the Lakehouse adapter's names, in a YAML value that is not SQL."""

import re

from migrator.changes.findings import MANUAL, Rule
from migrator.changes.patch import Patch
from migrator.template.code import read_code
from migrator.template.tags import find_tags

MENTION = re.compile(r"target\.(?:project|dataset|location|type)\b")

_RENAMED = {"target.project": "target.database", "target.dataset": "target.schema"}

TARGET_IN_YAML = Rule(
    "target-in-yaml",
    why="The Lakehouse target has the type `clickzetta`, and a `database` and a `schema` in "
    "place of `project` and `dataset`.",
    advice="Use a var: the Lakehouse target has no location.",
)


def retarget(patch: Patch) -> None:
    if not MENTION.search(patch.text):
        return
    for tag in find_tags(patch.text):
        for value in (inner for outer in read_code(tag) for inner in outer.walk()):
            name = ".".join(value.text.split(".")[:2]) if value.kind in ("name", "call") else ""
            if name in _RENAMED:
                patch.replace(TARGET_IN_YAML, value.start, value.start + len(name), _RENAMED[name])
            elif name == "target.location":
                patch.note(TARGET_IN_YAML, value.start, MANUAL, f"`{name}` renders as empty text.")
            elif value.text[1:-1] == "bigquery" and "target.type" in tag.code:
                patch.replace(TARGET_IN_YAML, value.start + 1, value.end - 1, "clickzetta")
