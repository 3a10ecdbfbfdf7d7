"""Replaces `_dbt_max_partition`, a variable that only dbt-bigquery declares."""

import re

from migrator.changes.findings import CONVERTED, MANUAL, Rule
from migrator.changes.patch import Edit, Patch
from migrator.dbt.overrides.statements import code_only
from migrator.dbt.resources import Resource
from migrator.template.code import read_code
from migrator.template.tags import find_tags

VARIABLE = "_dbt_max_partition"

MAX_PARTITION = Rule(
    "max-partition",
    why="`_dbt_max_partition` is the greatest value of the partition field in the existing table.",
    advice="Select the greatest value of the partition field from {{ this }} in a CTE, and join "
    "that CTE: the Lakehouse takes no subquery in a join condition.",
)

_USE = re.compile(rf"(?<![\w.]){VARIABLE}\b")
_STRING = re.compile(r"""(?s)"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""")
_CLAUSE = re.compile(r"(?i)\b(?:on|where|select|having|qualify)\b")
_FIELD = re.compile(r"""partition_by\s*=\s*\{[^{}]*?["']field["']\s*:\s*["'](\w+)["']\s*[,}]""")
_CONFIGURED = "config.get('partition_by').field"


def rewrite_max_partition(patch: Patch, node: Resource) -> None:
    field = _field(patch.text, node)
    code = code_only(patch.text)
    subquery = f"(select max({field or '{{ ' + _CONFIGURED + ' }}'}) from {{{{ this }}}})"
    for use in _USE.finditer(code):
        if [word.lower() for word in _CLAUSE.findall(code, 0, use.start())][-1:] == ["on"]:
            patch.note(MAX_PARTITION, use.start(), MANUAL, f"`{VARIABLE}` is never declared.")
        else:
            patch.replace(MAX_PARTITION, *use.span(), subquery)
    _rewrite_in_strings(patch, field)


def _field(text: str, node: Resource) -> str | None:
    """Name the partition field, if that is certain. It may be an argument of a config macro."""
    partition = node.value("partition_by")
    fields = set(_FIELD.findall(text if node.open_config else f"partition_by={partition}"))
    return fields.pop() if len(fields) == 1 else None


def _rewrite_in_strings(patch: Patch, field: str | None) -> None:
    for tag in (tag for tag in find_tags(patch.text) if VARIABLE in tag.code):
        for value in (inner for outer in read_code(tag) for inner in outer.walk()):
            if value.kind != "string" or not _USE.search(value.text):
                continue
            patch.note(MAX_PARTITION, value.start, CONVERTED)
            # The rules for SQL may have written the string anew already.
            around = [e for e in patch.edits if e.start <= value.start and value.end <= e.end]
            rewritten = [e for e in around if tag.start < e.start and _USE.search(e.text)]
            for edit in rewritten:
                patch.edits.remove(edit)
            for start, end, text, _ in rewritten or [Edit(value.start, value.end, value.text, "")]:
                joined = _STRING.sub(lambda match: _joined(match[0], field), text)
                patch.edit(MAX_PARTITION, start, end, joined)


def _joined(literal: str, field: str | None) -> str:
    """Jinja renders no tag inside a string, so the string is cut and joined to `this`."""
    mark = literal[0]
    column = field or f"{mark} ~ {_CONFIGURED} ~ {mark}"
    joined = _USE.sub(f"(select max({column}) from {mark} ~ this ~ {mark})", literal)
    return literal if joined == literal else f"({joined})"
