"""The code inside a tag, as values that know their place: calls, strings, lists, dictionaries."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

import jinja2
from jinja2.lexer import Lexer

from migrator.errors import UnreadableError
from migrator.template.tags import Tag

Kind = Literal["string", "number", "name", "operator", "call", "list", "dict", "compound"]

_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_KINDS: dict[str, Kind] = {"string": "string", "integer": "number", "float": "number"}
_CONSTANTS = {"true": True, "false": False, "none": None}


class NotConstantError(Exception):
    """The value is known only when dbt runs."""


@dataclass
class Value:
    """A piece of Jinja code. A `compound` is several in a row, such as `'a' ~ b | upper`."""

    kind: Kind
    start: int
    end: int
    text: str  # The source of a string, number or operator; the dotted name of a name or call.
    items: list["Value"] = field(default_factory=list)  # Arguments, elements or a compound's parts.
    key: "Value | None" = None  # Of a keyword argument or a dictionary's entry.

    @property
    def keyword(self) -> str | None:
        if self.key is None:
            return None
        return self.key.string if self.key.kind == "string" else self.key.text

    @property
    def string(self) -> str:
        """The text that a string literal stands for."""
        inner = self.text[1:-1].replace("\r\n", "\n")
        if "\\" not in inner:
            return inner
        return str(
            next(t for t in _lexer().tokenize(f"{{{{{self.text}}}}}") if t.type == "string").value
        )

    def get(self, keyword: str, position: int | None = None) -> "Value | None":
        """Find an argument or entry by keyword, or else by position."""
        for index, item in enumerate(self.items):
            if item.keyword == keyword or (item.key is None and index == position):
                return item
        return None

    def constant(self) -> Any:
        """Give the Python value, or raise NotConstantError."""
        if self.kind == "string":
            return self.string
        if self.kind == "number":
            return int(self.text) if self.text.isdigit() else float(self.text)
        if self.kind == "name" and self.text.lower() in _CONSTANTS:
            return _CONSTANTS[self.text.lower()]
        if self.kind == "list":
            return [item.constant() for item in self.items]
        if self.kind == "dict":
            return {item.key.constant(): item.constant() for item in self.items if item.key}
        if [item.text for item in self.items[:1]] == ["-"] and len(self.items) == 2:
            return -self.items[1].constant()
        raise NotConstantError(self.text)

    def walk(self) -> Iterator["Value"]:
        yield self
        for item in self.items:
            yield from item.walk()


def read_code(tag: Tag) -> list[Value]:
    """Give a tag's values in order; `set x = f(1)` is a name, a name, an operator and a call."""
    levels: list[list[Value]] = [[]]
    offset = tag.code_start
    try:
        # The lexer drops carriage returns, which would shift every offset.
        tokens = list(_lexer().tokeniter("{{ " + tag.code.replace("\r", " ") + " }}", None))
    except jinja2.TemplateSyntaxError as error:
        raise UnreadableError(f"This Jinja tag is malformed: {error.message}.", tag.start) from None
    for _, kind, text in tokens[2:-1]:
        start, offset = offset, offset + len(text)
        if kind == "whitespace":
            continue
        text = tag.code[start - tag.code_start : offset - tag.code_start]
        if kind == "operator" and text in _CLOSERS.values():
            _close(levels.pop(), levels[-1], offset)
            continue
        level = levels[-1]
        if (
            kind == "name"
            and [v.kind for v in level[-2:]] == ["name", "operator"]
            and level[-1].text == "."
        ):
            level[-2:] = [Value("name", level[-2].start, offset, f"{level[-2].text}.{text}")]
            continue
        level.append(
            Value(_KINDS.get(kind, "name" if kind == "name" else "operator"), start, offset, text)
        )
        if kind == "operator" and text in _CLOSERS:
            levels.append([])
    return levels[0]


def calls(tag: Tag) -> Iterator[Value]:
    """Give every call in a tag, outermost first."""
    if "(" in tag.code:
        for value in read_code(tag):
            yield from (inner for inner in value.walk() if inner.kind == "call")


def quote(text: str, mark: str = "'") -> str:
    """Write a Jinja string literal, changing to the other quote mark where that saves escapes."""
    other = "'" if mark == '"' else '"'
    if mark in text and other not in text:
        mark = other
    return mark + text.replace("\\", "\\\\").replace(mark, "\\" + mark) + mark


def as_one(parts: list[Value]) -> Value:
    if len(parts) == 1:
        return parts[0]
    return Value("compound", parts[0].start, parts[-1].end, "", parts)


@cache
def _lexer() -> Lexer:
    return jinja2.Environment().lexer


_KEYWORDS = frozenset(["if", "elif", "else", "in", "not", "and", "or", "is", "do", "set", "call"])


def _close(inner: list[Value], outer: list[Value], end: int) -> None:
    """Replace the opening bracket at the end of `outer` with the value that it began."""
    bracket = outer.pop()
    items = _items(inner, ":" if bracket.text == "{" else "=")
    before = outer[-1] if outer else None
    named = before is not None and before.kind == "name" and before.text not in _KEYWORDS
    if bracket.text == "(" and before and named:
        outer[-1] = Value("call", before.start, end, before.text, items)
    elif (
        bracket.text == "("
        and not any(v.kind == "operator" and v.text == "," for v in inner)
        and inner
    ):
        outer.append(Value("compound", bracket.start, end, "", inner))
    else:
        outer.append(
            Value("dict" if bracket.text == "{" else "list", bracket.start, end, "", items)
        )


def _items(inner: list[Value], key_sign: str) -> list[Value]:
    groups: list[list[Value]] = [[]]
    for value in inner:
        if value.kind == "operator" and value.text == ",":
            groups.append([])
        else:
            groups[-1].append(value)
    items = []
    for group in filter(None, groups):
        keyed = len(group) > 2 and group[1].kind == "operator" and group[1].text == key_sign
        item = as_one(group[2:] if keyed else group)
        item.key = group[0] if keyed else None
        items.append(item)
    return items
