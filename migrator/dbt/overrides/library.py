"""The override macros that ship with the package, and what each of them calls."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from migrator.dbt.overrides import statements
from migrator.sql.rules.text_forms import any_as_text
from migrator.template.code import quote

DEFINITION = re.compile(
    r"\{%[-+]?\s*(?:macro\s+(\w+)|materialization\s+(\w+)\s*,\s*(?:adapter\s*=\s*.)?(\w+))"
)
_BLOCK = re.compile(r"(?ms)^\{[#%].*?end(?:macro|materialization) %\}$")
_CALL = re.compile(r"\b(bq2lh_\w+|clickzetta__\w+|dbt\.\w+|get_merge_sql)\(")
_PREFIX = re.compile(r"^(clickzetta__|dbt\.)")


class Override(NamedTuple):
    file: str
    text: str
    calls: frozenset[str]


def defined_name(definition: re.Match[str]) -> str:
    """Name a macro or materialization as dbt does."""
    return definition[1] or f"materialization_{definition[2]}_{definition[3]}"


@cache
def library() -> dict[str, Override]:
    """Give the overrides by name, without the adapter's: `datediff`, `materialization_test`."""
    found = {}
    for file in sorted((files(__package__) / "macros").iterdir(), key=lambda file: file.name):
        for block in _BLOCK.findall(file.read_text(encoding="utf-8")):
            [definition] = DEFINITION.finditer(block)
            name = _PREFIX.sub("", defined_name(definition)).removesuffix("_clickzetta")
            calls = frozenset(_PREFIX.sub("", call) for call in _CALL.findall(block))
            found[name] = Override(file.name, block, calls)
    return found


def macro_files(wanted: Iterable[str], own: Iterable[str] = ()) -> dict[str, str]:
    """Give the text, by file name, of the wanted overrides and all that they call.

    One that the project defines itself, for any adapter that BigQuery's fell back to, is left out.
    """
    overrides, taken = library(), set(own)
    chosen: set[str] = set()
    waiting = list(wanted)
    while waiting:
        name = waiting.pop()
        if name in overrides and name not in chosen and taken.isdisjoint(_rivals(name)):
            chosen.add(name)
            waiting += overrides[name].calls
    blocks: dict[str, list[str]] = {}
    for name, override in overrides.items():
        if name in chosen:
            blocks.setdefault(override.file, []).append(_filled(override.text))
    return {file: "\n\n".join(texts) + "\n" for file, texts in blocks.items()}


def _rivals(name: str) -> list[str]:
    if name.startswith("materialization_"):
        return [f"{name}_clickzetta"]
    if f"macro clickzetta__{name}(" in library()[name].text:
        return [f"{prefix}__{name}" for prefix in ("clickzetta", "bigquery", "default")]
    return [name]


def _filled(text: str) -> str:
    if "@AS_TEXT@" in text:
        as_text = re.sub(r" (?=when typeof|else )", "\n" + " " * 12, any_as_text("{{ value }}"))
        return text.replace("@AS_TEXT@", as_text)
    return (
        text.replace("@PIN@", statements.PIN)
        .replace("@STATEMENT@", quote(statements.STATEMENT))
        .replace("@COMMENT@", quote(statements.COMMENT))
    )
