"""Writes scalars, and converts the SQL in one, keeping its quoting and its layout."""

import json
import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from migrator.changes.findings import Rule
from migrator.changes.patch import Edit, Patch, apply
from migrator.dbt.yaml_text.compose import read_yaml
from migrator.dbt.yaml_text.nodes import Scalar, plain_value
from migrator.errors import UnreadableError

_WORD = re.compile(r"[A-Za-z_+][\w.]*")
# One character of a value, as each style writes it. White space is matched apart.
_WRITTEN = {
    "'": re.compile(r"''|\S"),
    '"': re.compile(r"\\(?:x..|u.{4}|U.{8}|.)|\S", re.DOTALL),
}
_VISIBLE = re.compile(r"\S")
_ESCAPED_SPACE = re.compile(r"\\[\sntrfvNLP_]")


def dump(value: Any, in_flow: bool = False, style: str = "") -> str:
    """Write a value on one line. Text is quoted only if it must be, or if `style` is a quote."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{dump(k, True)}: {dump(v, True)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(dump(item, True) for item in value) + "]"
    if not isinstance(value, str):
        return json.dumps(value)
    if style not in ("'", '"') and plain_value(value) == value and _reads_as(value, value, in_flow):
        return value
    awkward = "'" not in value and ('"' in value or "\\" in value)
    single = value.isprintable() and (awkward or (style == "'" and "'" not in value))
    mark = "'" if single else '"'
    return mark + _escape(value, mark) + mark


def set_scalar(patch: Patch, rule: Rule, scalar: Scalar, value: str) -> None:
    """Give a scalar new text in the style that it has. The caller adds the note."""
    if value == scalar.value:
        return
    text = dump(value, scalar.in_flow, scalar.style)
    end = scalar.start + len(patch.text[scalar.start : scalar.end].rstrip())
    patch.edit(rule, scalar.start, end, text if scalar.end > scalar.start else " " + text)


def convert_scalar(patch: Patch, scalar: Scalar, convert: Callable[[Patch], None]) -> str:
    """Run a converter on the text that a scalar holds, take over its work, and give the result.

    For SQL: `convert_scalar(patch, node.scalar, partial(convert_template, context=context))`.
    """
    inner = Patch(scalar.value)
    convert(inner)
    flat = inner.flat()
    if not flat and not inner.notes:
        return scalar.value
    result = apply(scalar.value, flat)
    starts, ends = _places(patch.text, scalar)
    last = len(starts) - 1
    patch.notes += [note._replace(offset=starts[min(note.offset, last)]) for note in inner.notes]
    if result == scalar.value:
        return result
    indent = "\n" + patch.text[patch.text.rfind("\n", 0, starts[0]) + 1 : starts[0]]
    edits = []
    for start, end, text, rule in flat:
        text = text.replace("\n", indent) if scalar.style == "|" else _escape(text, scalar.style)
        edits.append(Edit(starts[start], ends[end] if end > start else starts[start], text, rule))
    if _reads_as(apply(patch.text, edits, scalar.start, scalar.end), result, scalar.in_flow):
        patch.edits += edits
    else:
        set_scalar(patch, Rule(flat[0].rule, ""), scalar, result)
    return result


def _escape(text: str, style: str) -> str:
    if style == '"':
        return json.dumps(text, ensure_ascii=False)[1:-1]
    return text.replace("'", "''") if style == "'" else text


@lru_cache(maxsize=1024)
def _reads_as(written: str, value: str, in_flow: bool) -> bool:
    if _WORD.fullmatch(written):
        return written == value
    try:
        root = read_yaml(f"k: [{written}]" if in_flow else f"k: {written}")
    except UnreadableError:
        return False
    found = list(root["k"]) if in_flow else [root["k"]]
    return [node.text for node in found] == [value]


def _places(source: str, scalar: Scalar) -> tuple[list[int], list[int]]:
    """For each offset in the value, give where a span that starts or ends there does in the file.

    Every style keeps the visible characters in order, and changes only the space between them.
    """
    start, end = scalar.start, scalar.end
    if scalar.style in ("|", ">"):
        start = source.find("\n", start, end) + 1 or end
    elif scalar.style:
        start, end = start + 1, end - 1
    if source[start:end] == scalar.value:
        return list(range(start, end + 1)), list(range(start, end + 1))
    written = (
        match.span()
        for match in _WRITTEN.get(scalar.style, _VISIBLE).finditer(source, start, end)
        if not _ESCAPED_SPACE.fullmatch(match[0])
    )
    starts, ends = [], [start]
    for character in scalar.value:
        if character.isspace():
            span = (ends[-1], ends[-1] + source.startswith(character, ends[-1], end))
        else:
            span = next(written, (end, end))
        starts.append(span[0])
        ends.append(span[1])
    return [*starts, ends[-1]], ends
