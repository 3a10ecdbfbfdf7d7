"""Checks for the keywords, operators and statements that the Lakehouse does not document."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import cache
from typing import NamedTuple

from migrator.lakehouse import clauses, forms
from migrator.lakehouse.calls import value_problems
from migrator.lakehouse.outline import Outline
from migrator.lakehouse.problem import Form, Problem
from migrator.lakehouse.type_names import type_at


class Phrase(NamedTuple):
    """A keyword in a setting. A space in `then` stands for any white space, or none."""

    form: Form
    keywords: str  # Any one of these.
    then: str = ""  # A pattern for what follows.
    after: Collection[str] = ()  # The tokens that it may follow, if not just any.


_START = ("", ";")
_TABLE = ("from", "join", "into", "table", "update", "using", "view", "merge")
_CREATE = ("create", "replace")
_SET_OPERATOR = ("all", "distinct", "strict")
# The Lakehouse has OPTIONS too, for files and external schemas.
_OPTION = (
    r"description|friendly_name|labels|tags|\w*expiration_\w+|require_partition_filter|uris"
    r"|kms_key_name|enable_\w+|refresh_\w+|max_staleness|\w*rounding_mode|format|library"
)
_PHRASES = (
    Phrase(forms.NULL_TREATMENT, "ignore respect", r" nulls\b"),
    Phrase(forms.IN_UNNEST, "unnest", r" \(", ("in", "any", "some", "all")),
    Phrase(forms.AT_TIME_ZONE, "at", r" time\s+zone\b"),
    Phrase(forms.COLLATE, "collate", r" '"),
    Phrase(forms.IS_UNKNOWN, "unknown", after=("is", "is not")),
    Phrase(forms.TYPED_LITERAL, "datetime time numeric bignumeric bigdecimal", " '"),
    Phrase(forms.TYPED_LITERAL, "range", r" < \w+ > '"),
    Phrase(forms.PSEUDO_COLUMN, "_table_suffix _partitiontime _partitiondate"),
    Phrase(forms.RECURSION, "recursive", r"(?=\s+(?!as\b)\w)", ("with",)),
    Phrase(forms.PIVOT, "pivot unpivot", r" (?:\w+\s+nulls )?\((?![\w\s,]*\) as \()"),
    Phrase(forms.SELECT_AS, "struct value", after=("select as", "distinct as", "all as")),
    Phrase(forms.WITH_OFFSET, "offset", after=("with",)),
    Phrase(forms.WITH_ORDINALITY, "ordinality", r"(?! as \()", ("with",)),
    Phrase(forms.WITH_EXPRESSION, "with", r" \( \w+\s+as\b"),
    Phrase(forms.LATERAL, "lateral", r" (?!view\b)(?:\w+ )?\(", ("join", ",", "from")),
    Phrase(forms.MIXED_GROUPING, "rollup cube", r" \((?![\w\s,]*\) as \()", (",",)),
    Phrase(forms.MIXED_GROUPING, "grouping", r" sets\b", (",",)),
    Phrase(forms.BY_NAME, "corresponding", r" (?:by|select|\()", _SET_OPERATOR),
    Phrase(forms.BY_NAME, "name", after=("all by", "distinct by")),
    Phrase(forms.SAMPLE_PERCENT, "tablesample", r" (?:\w+ )?\( [\w.]+\s+percent\b"),
    Phrase(forms.SYSTEM_TIME, "system_time system", r"(?: time)?\s+as\s+of\b", ("for",)),
    Phrase(
        forms.PRIVACY_CLAUSE, "differential_privacy aggregation_threshold", after=("select with",)
    ),
    Phrase(forms.MATCH_RECOGNIZE, "match_recognize", r" \("),
    Phrase(forms.MERGE_BY, "matched", r" by\b"),
    Phrase(forms.INSERT_ROW, "insert", r" row\b", ("then",)),
    Phrase(forms.TEMPORARY, "temp temporary", r" (?:table|function|aggregate)\b", _CREATE),
    Phrase(forms.FUNCTION_FORM, "language", r" js\s+(?:as|options)\b"),
    Phrase(forms.FUNCTION_FORM, "any", r" type [,)]"),
    Phrase(forms.OPTIONS, "options", rf" \( (?:{_OPTION}) ="),
    Phrase(forms.SCRIPTING, "declare raise", r"\s+(?!as\b|from\b)\w", (*_START, "begin", "then")),
    Phrase(forms.SCRIPTING, "begin loop commit rollback", r"(?: ;|\s+(?!as\b)\w)", _START),
    Phrase(forms.SCRIPTING, "end", r" (?:if|loop|while|for|repeat)\b", _START),
    Phrase(forms.SCRIPTING, "execute", r" immediate\b"),
    Phrase(forms.SCRIPTING, "call", r"\s+[\w.]+ \(", _START),
    Phrase(forms.SCRIPTING, "set", r" (?:\(|[a-z_]\w* = \()", _START),
    Phrase(forms.SCRIPTING, "procedure", after=_CREATE),
    Phrase(forms.BIGQUERY_STATEMENT, "export load", r" (?:data|model)\b", _START),
    Phrase(forms.BIGQUERY_STATEMENT, "assert", r" [\w(]", _START),
    Phrase(forms.BIGQUERY_STATEMENT, "model", after=("create", "or replace")),
    Phrase(forms.BIGQUERY_STATEMENT, "row", r" access\s+policy\b", _CREATE),
)
_SIGNS = (
    (forms.PIPE, re.compile(r"\|>")),
    (forms.PARAMETER, re.compile(r"@@?\w+")),
    (forms.SHIFT, re.compile(r"<<")),
    (forms.HEX_NUMBER, re.compile(r"0x(?<!\w0x)[\da-f]+\b")),
)
_RIGHT_SHIFT = re.compile(r">>(?<!->>)")
_CAST_SIGN = re.compile("::")
_HYPHEN = re.compile(r"-(?<=\w-)\w[\w-]*")
_STAR = re.compile(r"\*(?<=\w\*)")
_SEPARATORS = {code: " " for code in range(128) if not (chr(code).isalnum() or chr(code) == "_")}

Check = Callable[[Outline, re.Match[str]], Iterator[Problem]]


def _pattern_operand(outline: Outline, match: re.Match[str]) -> Iterator[Problem]:
    return value_problems(outline, "rlike", *match.span(1))


def _following_type(outline: Outline, match: re.Match[str]) -> Iterator[Problem]:
    return type_at(outline, match.end())


def _phrase_check(phrase: Phrase) -> Check:
    def check(outline: Outline, match: re.Match[str]) -> Iterator[Problem]:
        if not phrase.after or _follows(outline, match.start(), phrase.after):
            yield phrase.form.at(match.start(), match.start() + len(match[0].rstrip("('\t\r\n ")))

    return check


# Keywords, what follows them, and the check that has the last word.
_CHECKS: list[tuple[str, str, Check]] = [
    *((phrase.keywords, phrase.then, _phrase_check(phrase)) for phrase in _PHRASES),
    ("rlike regexp", " ('+)", _pattern_operand),
    ("returns", "", _following_type),
    ("column", r"\s+(?:if\s+not\s+exists\s+)?\w+\s(?: set\s+data\s+type\b)?", _following_type),
    ("unnest explode posexplode inline", r" \(", clauses.outer_unnest),
    ("on", "", clauses.join_subquery),
    ("qualify", "", clauses.late_window),
    ("within", r" group\b", clauses.within_group),
    ("create", r" (?:or\s+replace )?(?:\w+\s+)?(?:table|view)\b", clauses.table_layout),
]
_BY_KEYWORD: dict[str, list[tuple[str, Check]]] = {}
for _keywords, _then, _check in _CHECKS:
    for _keyword in _keywords.split():
        _BY_KEYWORD.setdefault(_keyword, []).append((_then, _check))


def phrase_problems(outline: Outline) -> Iterator[Problem]:
    text = outline.text
    for keyword in _BY_KEYWORD.keys() & text.translate(_SEPARATORS).split():
        for then, check in _BY_KEYWORD[keyword]:
            for match in _pattern(keyword, then).finditer(text):
                yield from check(outline, match)


def sign_problems(outline: Outline, generics: list[tuple[int, int]]) -> Iterator[Problem]:
    text = outline.text
    for form, pattern in _SIGNS:
        yield from (form.at(*match.span()) for match in pattern.finditer(text))
    edges = [0, *(edge for span in generics for edge in span), len(text)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        yield from (forms.SHIFT.at(*m.span()) for m in _RIGHT_SHIFT.finditer(text, start, end))
    for match in _CAST_SIGN.finditer(text):
        yield from type_at(outline, match.end())
    for form, pattern in ((forms.HYPHENATED_NAME, _HYPHEN), (forms.WILDCARD_TABLE, _STAR)):
        for match in pattern.finditer(text):
            start = outline.name_before(match.start())[1]
            if _names_table(outline, start, match.end()):
                yield form.at(start, match.end())


def _names_table(outline: Outline, start: int, end: int) -> bool:
    """Tell `FROM my-project.sales.orders` from `extract(day FROM t.b-t.a)`."""
    keyword, keyword_start = outline.before(start)
    if keyword not in _TABLE or clauses.is_operator_from(outline, keyword_start):
        return False
    return "." in outline.text[start : end + 1]


def _follows(outline: Outline, offset: int, choices: Collection[str]) -> bool:
    last, start = outline.before(offset)
    return last in choices or f"{outline.before(start)[0]} {last}" in choices


@cache
def _pattern(keyword: str, then: str) -> re.Pattern[str]:
    not_after = r"\w" if keyword.startswith("_") else r"[\w.]"  # `t.pivot` is only a column.
    # With the keyword first and its boundary checked afterwards, the search is many times faster.
    return re.compile(rf"{keyword}\b(?<!{not_after}{keyword})" + then.replace(" ", r"\s*"))
