"""What a model's text says about itself: its `config()`, `ref()` and `source()` calls."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress

from migrator.dbt.resources import Resource, Setting, config_key
from migrator.errors import UnreadableError
from migrator.template.code import NotConstantError, Value, calls
from migrator.template.tags import Tag, find_tags

_NAME = r"""\s*(?:\w+\s*=\s*)?\\?["']([^"'\\]+)\\?["']\s*"""
REF = re.compile(rf"""ref\s*\((?:{_NAME},(?=\s*["']))?{_NAME}[,)]""")
SOURCE = re.compile(rf"source\s*\({_NAME},{_NAME},?\s*\)")
_COMMENT = re.compile(r"\{#.*?#\}", re.DOTALL)
_CONFIG = re.compile(r"config\s*\(")
_SNAPSHOT = re.compile(r"\{%[-+]?\s*snapshot\s+(\w+).*?endsnapshot\s*[-+]?%\}", re.DOTALL)
_MACRO = re.compile(r"\{%[-+]?\s*macro\s+(\w+)(.*?)endmacro", re.DOTALL)


def config_calls(text: str, start: int = 0, end: int | None = None) -> Iterator[tuple[Value, bool]]:
    """Give each `config()` call, and whether it stands under an `if`."""
    depth = 0
    for tag in _tags_through_config(text, start, len(text) if end is None else end):
        depth += (tag.name == "if") - (tag.name == "endif") if tag.kind == "block" else 0
        if "config" in tag.code:
            yield from ((call, depth > 0) for call in calls(tag) if call.text == "config")


def _tags_through_config(text: str, start: int, end: int) -> list[Tag]:
    found = list(_CONFIG.finditer(text, start, end))
    if not found:
        return []
    with suppress(UnreadableError):  # A `}}` inside the call cuts it short: read on.
        closing = text.find("}}", found[-1].end(), end)
        if closing >= 0 and "{{" not in text[found[-1].end() : closing]:
            return find_tags(text, start, closing + 2)
    return find_tags(text, start, end)


def read_calls(resource: Resource, text: str, start: int = 0, end: int | None = None) -> None:
    """Fill in a resource's inputs, and add the settings of its `config()`."""
    live = _COMMENT.sub("", text[start:end])
    resource.refs = list(dict.fromkeys(name for _, name in REF.findall(live)))
    resource.sources = list(dict.fromkeys(SOURCE.findall(live)))
    if resource.is_python:
        resource.settings += _python_settings(resource.path, text)
    elif resource.kind != "macro":
        for call, conditional in config_calls(text, start, end):
            _add_settings(resource, text, call, conditional)


def snapshot_blocks(text: str) -> list[tuple[str, int, int]]:
    return [(match[1], *match.span()) for match in _SNAPSHOT.finditer(text)]


def configuring_macros(text: str) -> list[str]:
    """Name the macros that call `config()` for the model that uses them."""
    if not _CONFIG.search(text):
        return []
    return [
        name for name, body in _MACRO.findall(text) if re.search(r"(?<![\w.])config\s*\(", body)
    ]


def _add_settings(resource: Resource, text: str, call: Value, conditional: bool) -> None:
    is_dict = [(item.kind, item.key) for item in call.items] == [("dict", None)]
    for item in call.items[0].items if is_dict else call.items:
        if item.key is None or item.keyword is None:
            resource.open_config = True
            continue
        try:
            value, known = item.constant(), not conditional
        except NotConstantError:
            value, known = None, False
        jinja = "" if known or conditional else f"{{{{ {text[item.start : item.end]} }}}}"
        key, at = config_key(item.keyword), item.key.start
        resource.settings.append(Setting(key, value, known, "call", resource.path, at, jinja))


def _python_settings(path: str, text: str) -> Iterator[Setting]:
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError) as error:
        raise UnreadableError(f"This Python is malformed: {error}.") from None
    lines = text.split("\n")
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "dbt.config":
            for argument in node.keywords:
                offset = sum(len(line) + 1 for line in lines[: argument.lineno - 1])
                offset += argument.col_offset
                with suppress(ValueError):  # dbt itself takes only literals here.
                    value = ast.literal_eval(argument.value)
                    yield Setting(argument.arg or "", value, True, "call", path, offset)
