"""Configs in `config()` calls, and in the dictionaries and macro calls that feed them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from migrator.changes.findings import Rule
from migrator.changes.patch import Patch
from migrator.dbt.configs.entries import Block, Entry, Text
from migrator.dbt.resources import config_key
from migrator.sql.context import Context
from migrator.template.code import NotConstantError, Value, as_one, quote
from migrator.template.strings import Joined

_ONE_TAG = re.compile(r"(?s)\{\{ ?((?:(?!\{\{).)*?) ?\}\}")
_OPENING = re.compile(r"\{\{[-+]?\s*\Z")
_CLOSING = re.compile(r"\s*[-+]?\}\}(?:[ \t]*\r?\n)*")


@dataclass
class CallText(Joined):
    """A config's text in a `config()` call."""

    siblings: list[Value] | None  # The items of the list that it is in.
    can_be_list: bool

    def convert(self, convert: Callable[[Patch], None]) -> None:
        # A dictionary in a `set` has been taken for any other SQL in a string already.
        span = (self.offset, self.parts[-1].end)
        self.patch.edits[:] = [edit for edit in self.patch.edits if edit[:2] != span]
        super().convert(convert)

    def become(self, rule: Rule, strings: Sequence[str]) -> None:
        start, end = self.offset, self.parts[-1].end
        if self.siblings is not None and not strings:
            remove_items(self.patch, rule, self.siblings, {start})
            return
        indent = self.patch.text[self.patch.text.rfind("\n", 0, start) + 1 : start]
        joined = (f",\n{indent}" if indent.isspace() else ", ").join(map(self.written, strings))
        bare = self.siblings is not None or len(strings) == 1
        self.patch.edit(rule, start, end, joined if bare else f"[{joined}]")


@dataclass
class CallEntry:
    patch: Patch
    item: Value
    name: Value

    @property
    def key(self) -> str:
        return config_key(self.item.keyword or "")

    @property
    def offset(self) -> int:
        return self.name.start

    @property
    def value(self) -> Any:
        try:
            return self.item.constant()
        except NotConstantError:
            return f"{{{{ {self.patch.text[self.item.start : self.item.end]} }}}}"

    def texts(self) -> list[Text]:
        return [text for text in _texts(self.patch, self.item, None, True) if text.value]

    def rename(self, rule: Rule, key: str) -> None:
        name = self.name
        written = quote(key, name.text[0]) if name.kind == "string" else key
        self.patch.edit(rule, name.start, name.end, written)

    def set(self, rule: Rule, value: str | list[str]) -> None:
        item = self.item
        if isinstance(value, list):
            written = f"[{', '.join(map(quote, value))}]"
        elif item.kind != "string" and (code := _ONE_TAG.fullmatch(value)):
            written = code[1]
        else:
            written = quote(value, item.text[0] if item.kind == "string" else "'")
        self.patch.edit(rule, item.start, item.end, written)


def _texts(
    patch: Patch, value: Value, siblings: list[Value] | None, free: bool
) -> Iterator[CallText]:
    parts = value.items if value.kind == "compound" else [value]
    words = [part.text if part.kind == "name" else "" for part in parts]
    if value.kind == "list":
        for item in value.items:
            yield from _texts(patch, item, value.items, True)
    elif value.kind == "dict" and (sql := value.get("sql")):
        yield from _texts(patch, sql, None, False)
    elif "if" in words:
        otherwise = parts[words.index("else") + 1 :] if "else" in words else []
        for branch in filter(None, [parts[: words.index("if")], otherwise]):
            yield from _texts(patch, as_one(branch), None, free and siblings is None)
    elif any(part.kind == "string" for part in parts):
        whole = siblings is None or parts[0].start == value.start
        text = CallText(patch, parts, siblings if whole else None, free and whole)
        if any(operand.kind == "string" for operand in text.operands):
            yield text
    elif value.kind == "compound":  # Such as `[...] + more`, or brackets around a value.
        for part in parts:
            if part.kind in ("list", "compound"):
                yield from _texts(patch, part, None, False)


def _start(item: Value) -> int:
    return item.key.start if item.key else item.start


def remove_items(patch: Patch, rule: Rule, items: list[Value], going: set[int]) -> None:
    """Remove the arguments or elements that start at some offsets, each with one comma."""
    last_kept = max((i for i, item in enumerate(items) if _start(item) not in going), default=-1)
    for index, item in enumerate(items[:last_kept] if last_kept > 0 else []):
        if _start(item) in going:
            patch.edit(rule, _start(item), _start(items[index + 1]), "")
    if last_kept < 0:
        comma = re.compile(r"\s*,").match(patch.text, items[-1].end)
        patch.edit(rule, _start(items[0]), comma.end() if comma else items[-1].end, "")
    elif last_kept < len(items) - 1:
        patch.edit(rule, items[last_kept].end, items[-1].end, "")


def _remove(patch: Patch, call: Value, owner: Value, rule: Rule, going: Sequence[Entry]) -> None:
    text = patch.text
    opening = _OPENING.search(text, max(call.start - 200, 0), call.start)
    closing = _CLOSING.match(text, call.end)
    if len(going) < len(owner.items):
        remove_items(patch, rule, owner.items, {entry.offset for entry in going})
    elif opening and closing:
        patch.edit(rule, opening.start(), closing.end(), "")
    else:  # dbt refuses a call with no arguments.
        patch.edit(rule, call.start, call.end, "config({})")


def call_block(patch: Patch, call: Value, context: Context) -> Block:
    is_dict = [(item.kind, item.key) for item in call.items] == [("dict", None)]
    owner = call.items[0] if is_dict else call
    block = indirect_block(patch, owner, context)
    block.remove = partial(_remove, patch, call, owner)
    return block


def indirect_block(patch: Patch, owner: Value, context: Context) -> Block:
    """Give a dictionary's entries or a call's keyword arguments, none of which may be removed."""
    entries: list[Entry] = [CallEntry(patch, item, item.key) for item in owner.items if item.key]
    return Block(patch, context, entries, None)


def spread(call: Value) -> Iterator[Value]:
    """Give the names, calls and dictionaries that a call takes whole, as in `config(**more())`."""
    for item in call.items:
        if item.key is None and (item.kind != "dict" or len(call.items) > 1):
            parts = item.items if item.kind == "compound" else [item]
            yield from (part for part in parts if part.kind in ("name", "call", "dict"))
