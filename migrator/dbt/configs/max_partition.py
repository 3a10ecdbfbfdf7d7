"""Replaces `_dbt_max_partition`, a variable that only dbt-bigquery declares."""

import re

from migrator.changes.findings import MANUAL, Rule
from migrator.changes.patch import Patch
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
    """Jinja renders no tag inside a string, so the string is cut and joined to `this`."""
    column = f"max({field})" if field else f"max(' ~ {_CONFIGURED} ~ ')"
    for tag in find_tags(patch.text):
        if VARIABLE not in tag.code:
            continue
        for value in (inner for outer in read_code(tag) for inner in outer.walk()):
            if value.kind == "string" and (uses := list(_USE.finditer(value.text))):
                mark = value.text[0]
                subquery = f"(select {column} from ' ~ this ~ ')".replace("'", mark)
                patch.edit(MAX_PARTITION, value.start, value.start, "(")
                patch.edit(MAX_PARTITION, value.end, value.end, ")")
                for use in uses:
                    start = value.start + use.start()
                    patch.replace(MAX_PARTITION, start, start + len(VARIABLE), subquery)
