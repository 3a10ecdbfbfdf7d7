"""Checks how strings, quoted names and comments are spelled, and patterns given as literals."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from migrator.lakehouse import forms
from migrator.lakehouse.outline import Outline
from migrator.lakehouse.problem import Form, Problem

REGEX_CALLS = r"rlike|regexp\w*|split|split_by_regexp"


class ValueRule(NamedTuple):
    """A second argument that is a literal, and that the named functions do not take."""

    form: Form
    functions: str
    value: str


VALUE_RULES = (
    ValueRule(forms.TRUNC_UNIT, "trunc", r"(?i)(?!(year|yyyy|yy|quarter|month|mm|mon|week)$)"),
    ValueRule(
        forms.TWO_DIGIT_YEAR,
        r"to_(date|timestamp(_ntz)?)|(to_)?unix_timestamp",
        r"([^']|'[^']*')*?(?<!y)yy(?!y)",
    ),
    ValueRule(
        forms.NOT_RE2,
        REGEX_CALLS,
        r"(\\Q((?!\\E).)*\\E|\\[^Q]|\[(\\.|[^]\\])*\]|[^[\\])*?(\(\?<?[=!]|\\[1-9](?!\d))",
    ),
)

_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_CODE_ESCAPE = re.compile(r"\\(?:\\|([xX][\da-fA-F]{2}|[uU][\da-fA-F]{4}|[0-3][0-7]{2}|[afv]))")
_START = re.compile(r"""([rb]*)('''|\"\"\"|.)""", re.IGNORECASE)


def literal_problems(outline: Outline) -> Iterator[Problem]:
    for start, end in outline.literals:
        literal = outline.sql[start:end]
        form = _name_form(outline, start, end) if literal[0] == "`" else _string_form(literal)
        if form:
            yield form.at(start, end)


def refused_value(function: str, literal: str) -> Form | None:
    """Say what is wrong with a string literal as a function's second argument."""
    value = literal[2:-1] if literal[0] in "rR" else _ESCAPE.sub(r"\1", literal[1:-1])
    for rule in VALUE_RULES:
        if re.fullmatch(rule.functions, function) and re.match(rule.value, value):
            return rule.form
    return None


def _string_form(literal: str) -> Form | None:
    if literal[0] == "#":
        return forms.HASH_COMMENT
    if literal[0] in "rRbB" or literal[0] == literal[1]:
        prefix, quote = _START.findall(literal[:5].lower())[0]
        if "b" in prefix:
            return forms.BYTES_LITERAL
        if len(quote) == 3:
            return forms.TRIPLE_QUOTES
        return forms.RAW_DOUBLE_QUOTES if prefix and quote == '"' else None
    return forms.CODE_ESCAPE if "\\" in literal and any(_CODE_ESCAPE.findall(literal)) else None


def _name_form(outline: Outline, start: int, end: int) -> Form | None:
    name, before = outline.sql[start + 1 : end - 1], outline.before(start)[0]
    if before == "as":  # A column's name may hold anything.
        return None
    if name.endswith("*") and ("." in name or before in (".", "from", "join")):
        return forms.WILDCARD_TABLE
    if "." in name:
        return forms.QUOTED_PATH
    if "-" in name and (outline.text.startswith(".", end) or before in ("from", "join")):
        return forms.HYPHENATED_NAME
    return None
