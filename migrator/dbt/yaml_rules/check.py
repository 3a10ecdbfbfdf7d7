"""Reads rewritten YAML again, as edits from several rewriters meet in one file."""

from migrator.changes.draft import Draft
from migrator.changes.findings import CONVERTED, MANUAL, Rule
from migrator.dbt.layout import YAML
from migrator.dbt.yaml_rules.columns import API_TYPE
from migrator.dbt.yaml_text import read_yaml
from migrator.errors import UnreadableError
from migrator.sql.column_type import COLUMN_TYPE

# These are checked one scalar at a time, and are all that most files have.
_CHECKED = (COLUMN_TYPE.name, API_TYPE.name)

WOULD_BREAK = Rule(
    "yaml-would-break",
    why="A YAML file whose rewrite would not parse is left as it is.",
    advice="Write out the anchors and aliases around what has to change, and convert again.",
)


def check_yaml(draft: Draft) -> None:
    for path, patch in draft.patches.items():
        if not path.endswith(YAML) or all(edit.rule in _CHECKED for edit in patch.edits):
            continue
        if (fault := _fault(patch.result())) and not _fault(patch.text):
            patch.edits.clear()
            patch.notes[:] = [note for note in patch.notes if note.level != CONVERTED]
            patch.note(WOULD_BREAK, 0, MANUAL, f"{WOULD_BREAK.why} After it: {fault}")


def _fault(text: str) -> str:
    try:
        read_yaml(text)
    except UnreadableError as error:
        return error.message
    return ""
