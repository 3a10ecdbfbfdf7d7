"""Trimming, cutting, padding, searching and splitting."""

import re

from migrator.sql.calls import Call
from migrator.sql.literals import legible
from migrator.sql.rule import SAME, Answer, renamed, rewrite, rule
from migrator.sql.rules.strings.operands import (
    is_bytes,
    never_negative,
    null_if_negative,
    null_with_any,
    plus,
    refusal,
)

PAGES = "sql_functions/scalar_functions/string_functions"
# Unicode's 25 white space characters, as the inside of a character class.
WHITE_SPACE = r"\t-\r\x85\pZ"
_TRIMMED = {
    "LTRIM": f"^[{WHITE_SPACE}]+",
    "RTRIM": f"[{WHITE_SPACE}]+$",
    "TRIM": f"^[{WHITE_SPACE}]+|[{WHITE_SPACE}]+$",
}
_SPECIAL_IN_PATTERN = re.compile(r"[\\.^$|?*+()[\]{}]")


@rule(
    "trim-white-space",
    on="TRIM LTRIM RTRIM",
    why="BigQuery trims tabs, line breaks, no-break spaces and all other white space. The "
    "Lakehouse trims only the space itself.",
    source=f"{PAGES}/trim.md",
    examples=[
        r"SELECT TRIM(s) AS a, LTRIM(s) AS b, RTRIM(s) AS c, TRIM(s, ' x') AS d, LTRIM(s, '') AS e"
        r" FROM UNNEST([' \tx y\r\n', '\u00a0\u3000x\u0085\v', '\u200bx', ' ', '', NULL]) AS s",
    ],
)
def trim_white_space(call: Call) -> Answer:
    if refused := refusal(call, 1, 2):
        return refused
    if call.args[1:]:
        return SAME
    text = call.args[0]
    arguments = f"{text}, r'{_TRIMMED[call.function]}', ''"
    if "\n" in call.text and all(tag.kind != "block" for tag in call.tags):
        return rewrite(renamed(call, "regexp_replace"), (text, arguments))  # Keeps the lines.
    return f"regexp_replace({arguments})"


@rule(
    "substr-before-start",
    on="SUBSTR SUBSTRING",
    why="A negative position that lies before the text starts at its first character on BigQuery, "
    "and gives less or nothing on the Lakehouse.",
    source=f"{PAGES}/substr.md",
    examples=[
        "SELECT SUBSTR(s, -4) AS a, SUBSTRING(s, -4, 2) AS b, SUBSTR(s, 0, 2) AS c,"
        " SUBSTR(s, n, 2) AS d, SUBSTR(s, LENGTH(s) - 8) AS e, SAFE.SUBSTR(s, 1, n) AS f,"
        " SUBSTR(b'abc', -5, 2) AS g FROM UNNEST(['abcdéf', 'ab', '', NULL]) AS s"
        " CROSS JOIN UNNEST([-9, -2, 0, 3, NULL]) AS n"
    ],
)
def substr_before_start(call: Call) -> Answer:
    if len(call.args) not in (2, 3):
        return None
    text, position, *count = call.args
    rest = "".join(f", {node}" for node in count)
    if never_negative(position):
        if not (call.safe and count) or never_negative(count[0]):
            return SAME
        result = f"substr({text}, {position}{rest})"
    elif position.integer is not None and not is_bytes(text):
        result = f"right({text}, {-position.integer})"
        result = f"left({result}{rest})" if count else result
    else:
        result = f"substr({text}, if({position} < -length({text}), 1, {position}){rest})"
    return null_if_negative(call, count[0], result) if count else result


@rule(
    "text-length",
    on="LPAD RPAD LEFT RIGHT REPEAT",
    why="BigQuery's LPAD cuts a longer text, and the Lakehouse's page says both that it does and "
    "that it does not. A negative length gives '' there, where SAFE. gives NULL.",
    source=f"{PAGES}/lpad.md",
    examples=[
        "SELECT LPAD(s, 4, '0') AS a, LPAD(s, 4) AS b, RPAD(s, 4, 'xy') AS c, LEFT(s, 2) AS d,"
        " SAFE.RIGHT(s, n) AS e, SAFE.REPEAT(s, n) AS f, SAFE.LPAD(s, n, 'é') AS g"
        " FROM UNNEST(['abcdéf', 'a', '', NULL]) AS s CROSS JOIN UNNEST([-1, 0, 3, NULL]) AS n"
    ],
)
def text_length(call: Call) -> Answer:
    if call.function in ("LEFT", "RIGHT") and len(call.args) == 2 and is_bytes(call.args[0]):
        value, count = call.args
        start = "1" if call.function == "LEFT" else f"greatest(length({value}) - {count}, 0) + 1"
        return null_if_negative(call, count, f"substr({value}, {start}, {count})")
    if refused := refusal(call, 2, 3):
        return refused
    text, count, *pad = call.args
    cut = f"left({text}, {count})" if call.function == "LPAD" else f"{text}"
    if call.safe and not never_negative(count):
        arguments = ", ".join(map(str, [cut, count, *pad]))
        return null_if_negative(call, count, f"{call.function.lower()}({arguments})")
    if call.function == "LPAD":
        return f"lpad({', '.join(map(str, [cut, count, *pad]))})"
    return SAME


@rule(
    "instr-position",
    on="INSTR",
    why="The Lakehouse's instr takes no position or occurrence, and never searches backwards.",
    source=f"{PAGES}/instr.md",
    examples=[
        "SELECT INSTR(s, 'a') AS a, INSTR(s, 'a', 2) AS b, INSTR(s, 'a', 1, 2) AS c,"
        " INSTR(s, 'a', -1) AS d, INSTR(s, 'aa', 1, 2) AS e, INSTR(s, 'an', -2, 2) AS f,"
        " INSTR(s, 'a', n) AS g, INSTR(s, 'a', 2, ABS(n)) AS h"
        " FROM UNNEST(['banana', 'aaaa', 'éa', 'x', '', NULL]) AS s"
        " CROSS JOIN UNNEST([-9, -2, 1, 9, NULL]) AS n"
    ],
)
def instr_position(call: Call) -> Answer:
    if refused := refusal(call, 2, 3, 4):
        return refused
    text, sought, *numbers = call.args
    position, occurrence = [*(node.integer for node in numbers), 1, 1][:2]
    if not numbers:
        return SAME
    if occurrence == 1 and position and position > 0:
        return f"locate({sought}, {text}, {numbers[0]})"
    # One character cannot overlap itself, which the Lakehouse's pages leave open.
    if len(sought.string or "") == 1:
        if position == 1:
            return f"strpos({text}, {sought}, {numbers[1]})"
        if position == -1 and occurrence == 1:
            return f"length({text}) - length(substring_index({text}, {sought}, -1))"
    return _nth_place(call)


def _nth_place(call: Call) -> str:
    """Pick from the list of all the places where the sought text begins."""
    text, sought, position, *occurrence = call.args
    at, nth = call.query.fresh("place"), occurrence[0] if occurrence else 1
    forwards, backwards = f"{at} >= {position}", f"{at} <= length({text}) + {plus(position, 1)}"
    if position.integer is None:
        reach, nth_text = (
            f"if({position} > 0, {forwards}, {backwards})",
            f"if({position} > 0, 1, -1) * {nth}",
        )
    else:
        reach, nth_text = (forwards, f"{nth}") if position.integer > 0 else (backwards, f"-{nth}")
    found = f"{at} -> {reach} and startswith(substr({text}, {at}), {sought})"
    places = f"filter(sequence(1, length({text}) + 1), {found})"
    result = f"coalesce(try_element_at({places}, cast({nth_text} as int)), 0)"
    return null_with_any(call.args, result)


@rule(
    "split-delimiter",
    on="SPLIT",
    why="The Lakehouse's split takes a regular expression and has no default delimiter.",
    source=f"{PAGES}/split.md",
    examples=[
        r"SELECT SPLIT(s) AS a, SPLIT(s, '.') AS b, SPLIT(s, '||') AS c, SPLIT(s, '') AS d,"
        r" SPLIT(s, '\\') AS e, SPLIT(s, ', ') AS f, SPLIT(s, d) AS g"
        r" FROM UNNEST(['a.b||c, d\\e,', 'é\n', '', NULL]) AS s"
        r" CROSS JOIN UNNEST(['.', '', NULL]) AS d"
    ],
)
def split_delimiter(call: Call) -> Answer:
    if refused := refusal(call, 1, 2):
        return refused
    text = call.args[0]
    if not call.args[1:]:
        return f"split({text}, ',')"
    delimiter = call.args[1]
    value = delimiter.string
    letters = f"regexp_extract_all({text}, '(?s).|^$', 0)"
    if value and not _SPECIAL_IN_PATTERN.search(value):
        return SAME
    if value is not None and not delimiter.tags:
        pattern = _SPECIAL_IN_PATTERN.sub(r"\\\g<0>", value)
        return rewrite((delimiter, legible(pattern))) if value else letters
    if value or (delimiter.kind == "string" and any(isinstance(p, str) for p in delimiter.pieces)):
        return rewrite(renamed(call, "split_by_string"))
    return f"if({delimiter} = '', {letters}, split_by_string({text}, {delimiter}))"
