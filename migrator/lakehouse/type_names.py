"""Checks the places where a type is named. Elsewhere `time` or `bytes` is just a column."""

import re
from collections.abc import Iterator

from migrator.lakehouse import forms
from migrator.lakehouse.outline import Outline
from migrator.lakehouse.problem import Problem

_NAMES = "int64|float64|bool|bytes|byteint|datetime|time|bignumeric|bigdecimal|geography"
# A word that a colon or another word follows names a struct's field.
_IN_ANGLES = re.compile(rf"\b(?:{_NAMES})\b(?!\s*(?::|(?!not\b)\w))|\bstring(?=\s*\()")
_TYPE = re.compile(rf"\s*(?:((?:{_NAMES})\b|range(?=\s*<))|(string)\s*\(|)")
_BARE_FIELD = re.compile(r"[<,]\s*(?!interval\b)(\w+\s+(?!not\b|comment\b)\w+)")
_GENERIC = re.compile(r"<(?<![<=]<)(?![<=>])")
_ANGLE = re.compile(r"[<>]|[^\w\s,:()']")
_BRACKET = re.compile(r"\s*[(\[]")
_COLUMN = re.compile(r"[(,]\s*\w+\s")


def type_at(outline: Outline, offset: int) -> Iterator[Problem]:
    """Check the type that starts at an offset; `generic_problems` sees to what its <> hold."""
    match = _TYPE.match(outline.text, offset)
    if match and match.lastindex:
        yield _problem(match[match.lastindex], *match.span(match.lastindex))


def column_problems(outline: Outline, opening: int) -> Iterator[Problem]:
    """Check a bracket of `name type` pairs: a table's columns or a function's parameters."""
    for start, end in outline.own_spans(opening + 1, outline.closers[opening]):
        for column in _COLUMN.finditer(outline.text, start - (start == opening + 1), end):
            yield from type_at(outline, column.end())


def generic_spans(outline: Outline) -> list[tuple[int, int]]:
    """Find each outermost `array<...>`, `struct<...>` and `map<...>`."""
    spans, position = [], 0
    while angle := _GENERIC.search(outline.text, position):
        word, start = outline.before(angle.start())
        position = angle.end()
        if word in ("array", "struct", "map"):
            position, closed = _generic_end(outline.text, angle.start())
            spans += [(start, position)] if closed else []
    return spans


def generic_problems(outline: Outline, spans: list[tuple[int, int]]) -> Iterator[Problem]:
    for start, end in spans:
        if _BRACKET.match(outline.text, end):
            yield forms.TYPED_CONSTRUCTOR.at(start, end)
        if field := _BARE_FIELD.search(outline.text, start, end):
            yield forms.FIELD_WITHOUT_COLON.at(*field.span(1))
        for name in _IN_ANGLES.finditer(outline.text, start, end):
            yield _problem(name[0], *name.span())


def _generic_end(text: str, start: int) -> tuple[int, bool]:
    depth = 0
    for sign in _ANGLE.finditer(text, start):
        depth += 1 if sign[0] == "<" else -1
        if depth == 0 or sign[0] not in "<>":
            return sign.end(), sign[0] == ">"
    return len(text), False


def _problem(name: str, start: int, end: int) -> Problem:
    if name == "string":
        return forms.SIZED_STRING.at(start, end)
    message = forms.TYPE_NAME.message.format(name.upper())
    return forms.TYPE_NAME.at(start, end)._replace(message=message)
