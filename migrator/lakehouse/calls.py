"""Checks each call: that its function is documented, and takes such arguments."""

import re
from collections.abc import Iterator

from migrator.lakehouse import forms
from migrator.lakehouse.functions import Function, documented_functions
from migrator.lakehouse.literals import VALUE_RULES, refused_value
from migrator.lakehouse.outline import MASK, TAG, Outline
from migrator.lakehouse.problem import Form, Problem
from migrator.lakehouse.type_names import column_problems, type_at


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# BigQuery's own prefixes. Any other is a schema, and the function is the user's.
NAMESPACES = _words("aead ai bq deterministic hll_count keys kll_quantiles ml net obj safe")
# The words that a value may follow. After any other, `name(` is an alias, a table or a type.
_BEFORE_VALUE = _words(
    """all and between both by case default distinct div else escape for from having if ilike in
    interval join lateral leading like limit not of offset on or outer qualify regexp return rlike
    select separator then trailing when where zone"""
)
# Words that may stand before a bracket without being a function.
_SYNTAX = _BEFORE_VALUE - {"if"} | _words(
    """any as check cube decimal end except exists grouping insert intersect is numeric options
    over partition pivot rollup set some table union unique unpivot using values varchar
    window with"""
)
_SUBSCRIPTS = _words("offset ordinal safe_offset safe_ordinal")
_DEFINING = _words("table function exists procedure columns")
_PARTS = "year|isoyear|quarter|month|week|isoweek|day|hour|minute|second|millisecond|microsecond"
_EXTRACT_FIELD = re.compile(
    r"\s*(?!(?:year|quarter|month|week|day|(?:dayofweek|dow)(?:_iso)?|dayofyear|doy|hour|minute"
    r"|second)\s+from\b)[a-z_]+(?:\s*\(\)\s*|\s+)from\b"
)
# What these functions' own arguments must not look like.
_SHAPES = {
    "array": (forms.ARRAY_SUBQUERY, re.compile(r"\s*(?:select|with)\b")),
    "struct": (forms.STRUCT_ALIAS, re.compile(r"(?s).*\bas\b")),
    "trim": (forms.TRIM_FROM, re.compile(r"(?s)(?!\s*both\b).*\bfrom\b")),
    "extract": (forms.EXTRACT_FIELD, _EXTRACT_FIELD),
    "date_trunc": (
        forms.TRUNC_PART_LAST,
        re.compile(rf"(?!\s*'+\s*,)[^,]*,\s*(?:(?:{_PARTS})\s*$|week\s*\(\))"),
    ),
    **dict.fromkeys(
        ("date_add", "date_sub"), (forms.INTERVAL_ARGUMENT, re.compile(r"[^,]*,\s*interval\b"))
    ),
}
_HAS_VALUE_RULE = re.compile("|".join(rule.functions for rule in VALUE_RULES))
_AS = re.compile(r"\bas\b")
_FORMAT = re.compile(r"\s+\w+\s+format\b")
_CTE_BODY = re.compile(r"\)\s*as\s*\(")
_SECOND = re.compile(r",")
_LONE_STRING = re.compile(r"\s*('+)\s*[,)]")
_AGGREGATE_CLAUSE = re.compile(r"\b(?:order\s+by|limit\s+\w+|having\s+m(?:ax|in))\b")
_GENERIC = re.compile(r"\b(?:map|struct)\s*<[^<>]*>")
_KEYWORD_ARGUMENTS = re.compile(r"\b(?:from|in|select)\b")


def call_problems(outline: Outline) -> Iterator[Problem]:
    functions, text = documented_functions(), outline.text
    for opening in outline.closers:
        name, start = outline.name_before(opening)
        if not name or text[opening] != "(" or (name in _SYNTAX and name != "offset"):
            continue
        before = outline.before(start)[0]
        if before in _DEFINING or name == "columns":
            yield from column_problems(outline, opening)
        elif form := _clause_form(outline, name, before, opening):
            yield form.at(start, start + len(name))
        elif name == "offset" or not _is_call(outline, before, start, opening):
            continue
        elif function := functions.get(name):
            yield from _argument_problems(outline, function, start, opening)
        elif _is_built_in(name):
            message = f"The Lakehouse documents no function named {name}."
            yield Problem(start, start + len(name), "function", name, message)


def _clause_form(outline: Outline, name: str, before: str, opening: int) -> Form | None:
    """Know the clauses that look like calls."""
    if before == "[" and name in _SUBSCRIPTS:
        return forms.SUBSCRIPT_KEYWORD
    if name == "replace" and before in ("*", ")"):
        inside = outline.inside(opening)
        return forms.STAR_REPLACE if "," not in inside or _AS.search(inside) else None
    return None


def _is_call(outline: Outline, before: str, start: int, opening: int) -> bool:
    if before == ",":
        return not _CTE_BODY.match(outline.text, outline.closers[opening])
    if before in _BEFORE_VALUE or not before:
        return True
    if before == "view" or before.endswith(TAG):
        earlier = outline.name_before(outline.name_before(start)[1])[0]
        return earlier == "lateral" if before == "view" else earlier not in ("from", "join")
    return before in "([=<>+-*/%|&^~!;"


def _is_built_in(name: str) -> bool:
    prefix, dot, _ = name.partition(".")
    return prefix in NAMESPACES if dot else name.islower() and not name[0].isdigit()


def _argument_problems(
    outline: Outline, function: Function, start: int, opening: int
) -> Iterator[Problem]:
    name, end = function.name, start + len(function.name)
    if name in ("cast", "try_cast"):
        yield from _cast_problems(outline, opening)
        return
    inside = outline.inside(opening)
    if form := _refused_shape(function, inside):
        yield form.at(start, end)
    elif (count := _wrong_count(function, inside)) is not None:
        message = f"The Lakehouse's {name} takes {_arity(function)}, not {count}."
        yield Problem(start, end, "arity", name, message)
    elif _HAS_VALUE_RULE.fullmatch(name) and (comma := outline.find_inside(_SECOND, opening)):
        string = _LONE_STRING.match(outline.text, comma.end())
        yield from value_problems(outline, name, *string.span(1)) if string else ()


def value_problems(outline: Outline, function: str, start: int, end: int) -> Iterator[Problem]:
    """Check a string that is a function's second argument."""
    literal = outline.sql[start:end]
    form = refused_value(function, literal)
    if form and not (form is forms.TRUNC_UNIT and MASK in literal):
        yield form.at(start, end)


def _cast_problems(outline: Outline, opening: int) -> Iterator[Problem]:
    if keyword := outline.find_inside(_AS, opening):
        yield from type_at(outline, keyword.end())
        if clause := _FORMAT.match(outline.text, keyword.end()):
            yield forms.CAST_FORMAT.at(clause.end() - len("format"), clause.end())


def _refused_shape(function: Function, inside: str) -> Form | None:
    if shape := _SHAPES.get(function.name):
        return shape[0] if shape[1].match(inside) else None
    if function.kind != "aggregate" or not (clauses := _AGGREGATE_CLAUSE.findall(inside)):
        return None
    if not clauses[-1].startswith("order"):
        return forms.AGGREGATE_LIMIT
    distinct = re.match(r"\s*distinct\b", inside)
    may_order = function.name == "group_concat" or (function.name == "array_agg" and not distinct)
    return None if may_order else forms.AGGREGATE_ORDER


def _wrong_count(function: Function, inside: str) -> int | None:
    """Give the number of arguments, if it is sure to be one that the function does not take."""
    if function.takes(inside.count(",") + bool(inside.strip())):
        return None
    arguments = _AGGREGATE_CLAUSE.split(inside)[0]
    if "<" in arguments:
        arguments = _GENERIC.sub("type", arguments)
    count = arguments.count(",") + bool(arguments.strip())
    # A tag may give a whole list of arguments, or none.
    unsure = TAG in arguments and (count < function.min_args or count == 1)
    in_words = count == 1 and function.min_args > 1 and _KEYWORD_ARGUMENTS.search(arguments)
    return None if function.takes(count) or unsure or in_words else count


def _arity(function: Function) -> str:
    low, high = function.min_args, function.max_args
    if high is None:
        return f"{low} or more arguments"
    if low == high:
        return f"{low} argument{'' if low == 1 else 's'}"
    return f"{low} {'or' if high == low + 1 else 'to'} {high} arguments"
