"""The checks that must read a whole clause. Each starts from a match of the clause's keyword."""

import re
from collections.abc import Iterator

from migrator.lakehouse import forms
from migrator.lakehouse.outline import Outline
from migrator.lakehouse.problem import Problem

_STEP = re.compile(r"[][(),;]|\w+")
_AFTER_JOIN = re.compile(
    r"[]),;]|select|from|join|on|where|group|having|window|qualify|order|limit|union|except"
    r"|intersect|lateral|using|matched|to"
)
_AFTER_QUALIFY = re.compile(r"[]);]|select|qualify|window|order|limit")
_AFTER_TABLE_NAME = re.compile(r"[]);]|as|select|create|partition|cluster")
# These stop at an inner clause of the kind being checked, so that no text is read twice.
_SELECT_OR_ON = re.compile(r"\b(?:select|on)\b")
_INNER_QUERY = re.compile(r"\b(?:select\b|from\s+(?:unnest|explode|posexplode|inline)\b)")
_BY = re.compile(r"\s+by\b")
_NAMED_WINDOW = re.compile(r"\s+\w+\s+as\b")
_LAMBDA_HEAD = re.compile(r"(?:\([\w\s,]*\)|\b\w+)\s*->")
_CAST_TYPE = re.compile(r"(?:\bas\b|::)[\w\s<>:,]*")
# A name with no tag in it, which is not a function, a field or the type of a literal.
_COLUMN = re.compile(r"(?<![\w.])[a-z_Q][a-z\d_Q]*\b(?!\s*[('<])")
_NOT_COLUMNS = re.compile(
    r"null|true|false|case|when|then|else|end|and|or|not|is|in|from|div|array|interval|between|like"
    r"|current_\w+|localtimestamp|(year|quarter|month|week|day|hour|minute|(milli|micro)?second)s?"
    r"|dayofweek(_iso)?|dayofyear"
)
_TAKES_WITHIN_GROUP = re.compile(r"(first|last)(_value)?")
_NOT_OPENING = re.compile(r"[^(\[]+")


def outer_unnest(outline: Outline, match: re.Match[str]) -> Iterator[Problem]:
    """Nothing comes before the first item of FROM, so a column in it is an outer query's."""
    if outline.before(match.start())[0] != "from":
        return
    start, end = match.end(), outline.closers[match.end() - 1]
    if _INNER_QUERY.search(outline.text, start, end):
        return
    argument = _CAST_TYPE.sub(" ", outline.text[start:end])
    parameters = set(re.findall(r"\w+", " ".join(_LAMBDA_HEAD.findall(argument))))
    names = set(_COLUMN.findall(argument)) - parameters
    if not all(map(_NOT_COLUMNS.fullmatch, names)):
        yield forms.OUTER_UNNEST.at(match.start(), start)


def join_subquery(outline: Outline, match: re.Match[str]) -> Iterator[Problem]:
    for step in _steps(outline, match.end()):
        if _AFTER_JOIN.fullmatch(step[0]):
            return
        if step[0] in ("(", "["):
            closer = outline.closers[step.start()]
            word = _SELECT_OR_ON.search(outline.text, step.end(), closer)
            if word and word[0] == "select":
                yield forms.JOIN_SUBQUERY.at(*word.span())
                return


def late_window(outline: Outline, match: re.Match[str]) -> Iterator[Problem]:
    step = _next(outline, match.end(), _AFTER_QUALIFY)
    if step and step[0] == "window" and _NAMED_WINDOW.match(outline.text, step.end()):
        yield forms.LATE_WINDOW.at(*step.span())


def table_layout(outline: Outline, match: re.Match[str]) -> Iterator[Problem]:
    step = _next(outline, match.end(), _AFTER_TABLE_NAME)
    if step and step[0] in ("partition", "cluster") and (by := _BY.match(outline.text, step.end())):
        yield forms.TABLE_LAYOUT.at(step.start(), by.end())


def within_group(outline: Outline, match: re.Match[str]) -> Iterator[Problem]:
    """It follows first_value and last_value, and stands inside array_agg's brackets."""
    sign, closer = outline.before(match.start())
    if sign != ")" or closer not in outline.openers:
        return
    if _TAKES_WITHIN_GROUP.fullmatch(outline.name_before(outline.openers[closer])[0]):
        return
    end = _next(outline, match.end(), _NOT_OPENING)
    owner = outline.openers.get(end.start()) if end else None
    if owner is None or not outline.name_before(owner)[0].endswith("array_agg"):
        yield forms.WITHIN_GROUP.at(*match.span())


def is_operator_from(outline: Outline, offset: int) -> bool:
    """Tell the FROM of `IS DISTINCT FROM` or `extract(day FROM` from a query's."""
    word, start = outline.before(offset)
    sign, opening = outline.before(start)
    return word == "distinct" or (sign == "(" and outline.before(opening)[0] == "extract")


def _steps(outline: Outline, position: int) -> Iterator[re.Match[str]]:
    """Give the words and separators from a position on, passing over what brackets hold."""
    while step := _STEP.search(outline.text, position):
        yield step
        position = outline.closers[step.start()] + 1 if step[0] in ("(", "[") else step.end()


def _next(outline: Outline, position: int, wanted: re.Pattern[str]) -> re.Match[str] | None:
    return next((step for step in _steps(outline, position) if wanted.fullmatch(step[0])), None)
