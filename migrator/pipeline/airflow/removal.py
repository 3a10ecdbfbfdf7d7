"""Removes pieces of Python, with the commas and blank lines that belong to them."""

import re
from collections.abc import Collection, Mapping, Sequence

import libcst as cst

from migrator.changes.findings import Rule
from migrator.pipeline.airflow.script import Script, Statement

_REST_OF_LINE = re.compile(r"[^\n]*\n?")
_BLANK_LINES = re.compile(r"(?:[ \t]*\r?\n)*")


def remove_items(
    script: Script, rule: Rule, items: Sequence[cst.CSTNode], staying: Collection[cst.CSTNode]
) -> None:
    """Remove items with the commas or shifts between them. One at least stays."""
    spans = [script.span(item) for item in items]
    last = max(index for index, item in enumerate(items) if item in staying)
    for index, item in enumerate(items):
        if item not in staying and index < last:
            script.patch.edit(rule, spans[index][0], spans[index + 1][0], "")
        elif item not in staying:
            script.patch.edit(rule, spans[index - 1][1], spans[index][1], "")


def remove_statements(script: Script, going: Mapping[Statement, Rule]) -> None:
    """Remove whole lines. The blank lines after them go too, if some come before."""
    text, follows_blank, last_end = script.text, False, -1
    deleted = {e.start: e.end for e in script.patch.edits if e.start < e.end and not e.text}
    for statement in sorted(going, key=script.start):
        start, end = script.span(statement)
        siblings: Sequence[Statement] = getattr(script.parents[statement], "body", [statement])
        if statement is siblings[-1] and all(other in going for other in siblings):
            script.patch.edit(going[statement], start, end, "pass")
            continue
        start = text.rfind("\n", 0, start) + 1
        end = _REST_OF_LINE.match(text, end).end()  # type: ignore[union-attr]
        if start > last_end:
            above = text[text.rfind("\n", 0, max(start - 1, 0)) + 1 : start]
            follows_blank = not above.strip() or statement is siblings[0]
        script.patch.edit(going[statement], start, end, "")
        while end in deleted:
            end = deleted[end]
        if follows_blank:
            start, end = _BLANK_LINES.match(text, end).span()  # type: ignore[union-attr]
            script.patch.edit(going[statement], start, end, "")
        last_end = end
