"""Regular expression functions. Both sides run RE2, so patterns keep their meaning."""

import re

from migrator.sql.calls import Call
from migrator.sql.literals import legible
from migrator.sql.nodes import Node
from migrator.sql.rule import SAME, Answer, Change, manual, review, rewrite, rule
from migrator.sql.rules.strings.operands import null_with_any, plus, refusal
from migrator.sql.rules.strings.re2 import Pattern, atoms, read_pattern
from migrator.sql.rules.strings.slices import PAGES
from migrator.sql.rules.strings.spelling import is_raw, tags_avoid, written

# Finds a capturing group in a pattern, at run time.
_HAS_GROUP = r"r'^(\\.|\[(\\.|[^]])+\]|[^\\\[])*\((\?P?<|[^?])'"
_REPLACEMENT_MARK = re.compile(r"\\(\d)|\\\\|\$")
_INSIDE_CLASS = re.compile(r"(\\.|\[:\^?\w+:\])|\[|&(?=&)")
_UNUSED_GROUP = (
    "If the pattern matches without using its group, this gives '' where BigQuery gave NULL."
)
_EMPTY_MATCHES = (
    "The pattern can match no characters. BigQuery skips such a match right after another, and "
    "the Lakehouse may not."
)
_MAKE_IT_MATCH = "Change the pattern so that it, and its group, match at least one character."


def _group(pattern: Node, read: Pattern | None) -> str:
    """Write the number of the group that BigQuery would extract."""
    return str(int(read.grouped)) if read else f"if(rlike({pattern}, {_HAS_GROUP}), 1, 0)"


def _from_position(text: Node, position: list[Node]) -> str:
    return f"substr({text}, {position[0]})" if position and position[0].integer != 1 else f"{text}"


@rule(
    "regexp-bare-bracket",
    on="string",
    why="The Lakehouse's pages name both RE2 and Java for patterns. Escaped, a literal { and a [ "
    "or && inside a class mean the same to both.",
    source=f"{PAGES}/regexp_count.md",
    examples=[
        r"SELECT REGEXP_REPLACE('{[a&b]}', r'^{|[[\]]|[x&&y]|[[:digit:]]{1,2}', '') AS a,"
        r""" REGEXP_CONTAINS('{"a": 1}', '{"a') AS b"""
    ],
)
def regexp_bare_bracket(literal: Node) -> Answer:
    word = literal.words[0]
    call = literal.parent if "{" in word or "[" in word else None
    if not (isinstance(call, Call) and call.function.startswith("REGEXP_")):
        return None
    if call.args[1:2] != [literal] or literal.tags:
        return None
    pattern = "".join(map(_unambiguous, atoms(literal.string or "")))
    return None if pattern == literal.string else legible(pattern)


def _unambiguous(atom: str) -> str:
    if atom[0] == "[":
        return "[" + _INSIDE_CLASS.sub(lambda match: match[1] or f"\\{match[0]}", atom[1:])
    return r"\{" if atom == "{" else atom


@rule(
    "regexp-extract",
    on="REGEXP_EXTRACT REGEXP_SUBSTR",
    why="The Lakehouse gives '' for no match where BigQuery gives NULL, needs group 0 named when "
    "the pattern has none, and takes no position or occurrence.",
    advice=_MAKE_IT_MATCH,
    source=f"{PAGES}/regexp_extract.md",
    examples=[
        r"SELECT REGEXP_EXTRACT(s, r'\d+') AS a, REGEXP_EXTRACT(s, r'k=(\w*)') AS b,"
        r" REGEXP_EXTRACT(s, r'(x)?k') AS c, REGEXP_SUBSTR(s, r'[(]\(?(?:a|b)*') AS d,"
        r" REGEXP_EXTRACT(s, r'^\d*') AS e, REGEXP_EXTRACT(s, '[a-z]+', 3) AS f,"
        r" REGEXP_EXTRACT(s, r'(?P<key>\w*)=', 1, 2) AS g, REGEXP_EXTRACT(s, 'k' || '=(.+)') AS h"
        r" FROM UNNEST(['xk=12&b=(a', 'k=&=', 'none', '', NULL]) AS s",
        r"SELECT REGEXP_EXTRACT('k=12', p) AS a FROM UNNEST([r'\d+', r'=(\d)', '[(]', NULL]) AS p",
    ],
)
def regexp_extract(call: Call) -> Answer:
    if refused := refusal(call, 2, 3, 4):
        return refused
    text, pattern, *numbers = call.args
    read, source = read_pattern(pattern), _from_position(text, numbers)
    group = _group(pattern, read)
    nth = numbers[1] if numbers[1:] and numbers[1].integer != 1 else None
    if nth:
        index = f"{nth}" if nth.integer else f"cast({nth} as int)"
        result = f"try_element_at(regexp_extract_all({source}, {pattern}, {group}), {index})"
    else:
        result = f"regexp_extract({source}, {pattern}{'' if group == '1' else f', {group}'})"
    if read and not read.extracts_empty:
        result = f"nullif({result}, '')"
    elif not nth:
        result = f"if(rlike({source}, {pattern}), {result}, null)"
    if read is None or (read.grouped and read.group_empty and read.group_optional):
        return review(_UNUSED_GROUP, result)
    return review(_EMPTY_MATCHES, result) if read.empty and numbers else result


@rule(
    "regexp-extract-all",
    on="REGEXP_EXTRACT_ALL",
    why="The Lakehouse must be told which group to extract.",
    advice=_MAKE_IT_MATCH,
    source=f"{PAGES}/regexp_extract_all.md",
    examples=[
        r"SELECT REGEXP_EXTRACT_ALL(s, r'\d+') AS a, REGEXP_EXTRACT_ALL(s, r'=(\w*)') AS b,"
        r" REGEXP_EXTRACT_ALL(s, '(x)?k') AS c FROM UNNEST(['xk=12&k=&c=3', '', NULL]) AS s",
        "SELECT REGEXP_EXTRACT_ALL('abc', 'b*') AS a",
    ],
)
def regexp_extract_all(call: Call) -> Answer:
    if refused := refusal(call, 2):
        return refused
    text, pattern = call.args
    read = read_pattern(pattern)
    result = f"regexp_extract_all({text}, {pattern}, {_group(pattern, read)})"
    if read is None:
        return review(_EMPTY_MATCHES.replace("The pattern can", "The pattern may"), result)
    return review(_EMPTY_MATCHES, result) if read.empty else result


@rule(
    "regexp-replacement",
    on="REGEXP_REPLACE",
    why=r"The Lakehouse writes a group in the replacement as $1, not \1, so a $ needs an escape.",
    advice=_MAKE_IT_MATCH,
    source=f"{PAGES}/regexp_replace.md",
    examples=[
        r"SELECT REGEXP_REPLACE(s, r'(\w)(\d)', r'\2$\1\\\0') AS a, REGEXP_REPLACE(s, '^', '>')"
        r" AS b, REGEXP_REPLACE(s, '(a)', '\\10') AS c, REGEXP_REPLACE(s, r'\d*', '') AS d,"
        r" REGEXP_REPLACE(s, '(a)', r) AS e, REGEXP_REPLACE(s, '(.*)', r'<\1>') AS f"
        r" FROM UNNEST(['a1 b2', '', NULL]) AS s CROSS JOIN UNNEST([r'$\1\\1', '', NULL]) AS r",
        "SELECT REGEXP_REPLACE('abc', 'b*', '-') AS a",
    ],
)
def regexp_replacement(call: Call) -> Answer:
    if refused := refusal(call, 3):
        return refused
    _, pattern, replacement = call.args
    changes: list[Change] = []
    if new := _replacement(replacement):
        changes.append((replacement, new))
    if replacement.string != "" and _matches_after_a_match(pattern):
        return review(_EMPTY_MATCHES, *changes)
    return rewrite(*changes) if changes else SAME


def _matches_after_a_match(pattern: Node) -> bool:
    """Say whether a pattern could match nothing at the very place where a longer match ended."""
    read, parts = read_pattern(pattern), atoms(pattern.string or "")
    if not (read and read.empty) or (parts[:1] == ["^"] and "|" not in parts):
        return False
    return not {*parts} <= {"^", "$", "|", r"\b"}


def _replacement(node: Node) -> str | None:
    """Respell a replacement; None if it is the same there."""
    literal = node.bare
    if literal.kind == "string" and tags_avoid(literal, "\\$"):
        old = literal.pieces
        new = [_REPLACEMENT_MARK.sub(_respelt, p) if isinstance(p, str) else p for p in old]
        if new == old:
            return None
        return written(new, is_raw(literal)) if literal.tags else legible(str(new[0]))
    part = node.query.fresh("part")
    respelt = rf"regexp_replace(replace({part}, '$', r'\$'), r'\\(\d)', r'\$$1')"
    return rf"array_join(transform(split({node}, r'\\\\'), {part} -> {respelt}), r'\\')"


def _respelt(mark: re.Match[str]) -> str:
    return f"${mark[1]}" if mark[1] else mark[0].replace("$", r"\$")


@rule(
    "regexp-instr",
    on="REGEXP_INSTR",
    why="The Lakehouse's regexp_instr takes no position or occurrence, and ignores groups.",
    advice="Write the pattern as a literal with no capturing group that matches at least one "
    "character, and add the length of what stood before the group.",
    source=f"{PAGES}/regexp_instr.md",
    examples=[
        r"SELECT REGEXP_INSTR(s, r'\d+') AS a, REGEXP_INSTR(s, r'\d+', 3) AS b,"
        r" REGEXP_INSTR(s, r'\d+', 1, 2) AS c, REGEXP_INSTR(s, r'\d+', 2, 2, 1) AS d"
        r" FROM UNNEST(['a12é345x6', '1', 'none', '', NULL]) AS s",
        "SELECT REGEXP_INSTR('abc', 'a(b)') AS a",
    ],
)
def regexp_instr(call: Call) -> Answer:
    if refused := refusal(call, 2, 3, 4, 5):
        return refused
    text, pattern, *numbers = call.args
    read = read_pattern(pattern)
    if read is None or read.grouped or read.empty:
        return manual("This pattern has a group, can match nothing, or is not written out.")
    if not numbers:
        return SAME
    source, nth = _from_position(text, numbers), numbers[1] if numbers[1:] else 1
    passed = plus(numbers[1], -1) if numbers[1:] else "0"
    passed += f" + {numbers[2]}" if numbers[2:] else ""
    matches = f"regexp_extract_all({source}, {pattern}, 0)"
    before = f"concat(slice(split({source}, {pattern}), 1, {nth}), slice({matches}, 1, {passed}))"
    found = f"{numbers[0]} + length(array_join({before}, ''))"
    return null_with_any(call.args, f"if(size({matches}) < {nth}, 0, {found})")
