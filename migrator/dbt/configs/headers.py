"""Turns the temporary SQL functions of `sql_header` into schema functions, made by a pre-hook."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from migrator.changes.draft import Draft
from migrator.changes.findings import CONVERTED, MANUAL, Rule
from migrator.changes.patch import Patch
from migrator.dbt.configs.entries import Block, Entry, converted
from migrator.dbt.overrides.statements import code_only, split
from migrator.dbt.project import Project
from migrator.dbt.resources import Resource
from migrator.sql.column_type import convert_type
from migrator.sql.context import Context
from migrator.sql.convert import convert_template
from migrator.sql.world import World
from migrator.template.code import quote
from migrator.template.tags import find_tags

# The model's name is part of the function's, so that models cannot replace each other's.
PREFIX = "{{ this.schema }}.{{ this.name }}__"

TEMP_FUNCTION = Rule(
    "temp-function",
    why="The adapter drops sql_header, and the Lakehouse has no temporary functions. A pre-hook "
    "creates each function in the model's schema, under a name that starts with the model's.",
    source="create-sql-function.md",
)
HEADER = Rule(
    "sql-header",
    why="The adapter drops sql_header without a message. Only SQL functions with declared "
    "parameter types can be moved for you.",
    advice="Put settings in a pre-hook, turn variables into Jinja or a CTE, and create functions "
    "in a pre-hook with `create or replace function schema.name(x type) return expression`.",
    source="create-sql-function.md",
)

_HEAD = r"create\s+(?:or\s+replace\s+)?temp(?:orary)?\s+function\s+(?:if\s+not\s+exists\s+)?(\w+)"
_FUNCTION = re.compile(
    rf"(?is)\s*(?P<head>{_HEAD})\s*\((?P<parameters>.*?)\)\s*"
    r"(?:returns\s+(?P<returns>.+?)\s+)?(?P<as>as)\s*\((?P<body>.*)\)\s*"
)
_UNTYPED = re.compile(r"(?i)\bany\s+type\b|\b(?:language|options|remote)\b")
_ONLY_FOR_SNOWFLAKE = re.compile(r"\{\{ snowplow_utils\.set_query_tag\(.*\) \}\}", re.DOTALL)
# What a hook can see when it runs, unlike a variable that the model sets.
_GLOBALS = re.compile(r"(?:var|env_var|ref|source|this|target)\b")


class Header(NamedTuple):
    hooks: list[str]
    functions: frozenset[str]


@dataclass
class _Knowing(World):
    functions: Collection[str]

    def knows(self, function: str) -> bool:
        return function in self.functions


def temp_functions(draft: Draft, project: Project, node: Resource) -> frozenset[str]:
    """Name, in lower case, the functions that a node's header defines."""
    if node.kind == "source" or not node.path.lower().endswith(".sql"):
        return frozenset()
    text = draft.files.text(node.path)
    header = f"{node.value('sql_header') or ''} {text if 'sql_header' in text else ''}"
    return _names(header)


def _names(header: str) -> frozenset[str]:
    return frozenset(name.lower() for name in re.findall(_HEAD, header, re.IGNORECASE))


def read_header(block: Block, entry: Entry) -> Header | None:
    """Convert a `sql_header` config, or report it and give None."""
    texts = entry.texts()
    if not entry.value or _ONLY_FOR_SNOWFLAKE.fullmatch(str(entry.value)):
        return None
    if len(texts) != 1 or not texts[0].can_be_list or " if " in code_only(_code(entry)):
        block.note(HEADER, entry, MANUAL, "The adapter drops this header, which Jinja builds.")
        return None
    return _convert(block.patch, texts[0].value, entry.offset, block.context)


def _code(entry: Entry) -> str:
    value = str(entry.value)
    return value[2:-2] if value.startswith("{{ ") and value.endswith(" }}") else ""


def rewrite_header_blocks(patch: Patch, context: Context, in_macro: bool) -> frozenset[str]:
    """Turn each `{% call set_sql_header(config) %}` into a pre-hook, and name its functions."""
    functions: frozenset[str] = frozenset()
    tags = find_tags(patch.text)
    for index, tag in enumerate(tags):
        if tag.name != "call" or "set_sql_header" not in tag.code:
            continue
        closing = next((later for later in tags[index:] if later.name == "endcall"), tag)
        inside = (t for t in tags if tag.end <= t.start < closing.start and t.kind != "comment")
        if in_macro or closing is tag or not all(_GLOBALS.match(t.code) for t in inside):
            message = "The adapter drops this header, which Jinja builds."
            patch.note(HEADER, tag.start, MANUAL, message)
        elif header := _convert(patch, patch.text[tag.end : closing.start], tag.start, context):
            hooks = "".join(f"    {quote(hook, chr(34))},\n" for hook in header.hooks)
            written = f"{{{{ config(pre_hook=[\n{hooks}]) }}}}"
            patch.edit(TEMP_FUNCTION, tag.start, closing.end, written)
            functions |= header.functions
    return functions


def _convert(patch: Patch, header: str, offset: int, context: Context) -> Header | None:
    statements = split(header)
    for statement in statements:
        match = _FUNCTION.fullmatch(code_only(statement))
        if not match or _UNTYPED.search(match.string, match.end("head"), match.start("as")):
            start = " ".join(
                statement[len(statement) - len(code_only(statement).lstrip()) :].split()
            )
            patch.note(HEADER, offset, MANUAL, f"The adapter drops this header: {start[:60]}")
            return None
    if not statements:
        return None
    functions = _names(code_only(header))
    convert = partial(_convert_function, context=context, functions=functions)
    patch.note(TEMP_FUNCTION, offset, CONVERTED)
    return Header([converted(patch, s, offset, convert) for s in statements], functions)


def _convert_function(patch: Patch, context: Context, functions: Collection[str]) -> None:
    code = code_only(patch.text)
    match = _FUNCTION.fullmatch(code)
    assert match
    cased = str.upper if match["head"][0].isupper() else str.lower
    head = f"{cased('create or replace function')} {PREFIX}{match[2]}"
    patch.edit(TEMP_FUNCTION, *match.span("head"), head)
    patch.edit(TEMP_FUNCTION, *match.span("as"), cased("return"))
    types = [*_parameter_types(code, *match.span("parameters")), match.span("returns")]
    for start, end in (span for span in types if span[0] >= 0):
        inner = Patch(patch.text[start:end])
        convert_type(inner, context)
        patch.adopt(inner, start, end, inner.result())
    body = Patch(patch.text[slice(*match.span("body"))])
    convert_template(body, replace(context, world=_Knowing(functions)))
    rename_calls(body, functions)
    patch.adopt(body, *match.span("body"), body.result())


def _parameter_types(code: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    depth, ends = 0, []
    for index in range(start, end):
        depth += (code[index] in "<(") - (code[index] in ">)")
        if code[index] == "," and depth == 0:
            ends.append(index)
    for last in [*ends, end]:
        if typed := re.compile(r"(?s)\s*\S+\s+(\S.*?)\s*").fullmatch(code, start, last):
            yield typed.span(1)
        start = last + 1


def rename_calls(patch: Patch, functions: Collection[str]) -> None:
    for call in re.finditer(r"(?<![\w.])(\w+)\s*\(", code_only(patch.text)):
        if call[1].lower() in functions:
            patch.replace(TEMP_FUNCTION, *call.span(1), PREFIX + call[1])
