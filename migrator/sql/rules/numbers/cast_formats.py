"""Casts of bytes and numbers with a FORMAT clause."""

import re

from migrator.sql.calls import Call
from migrator.sql.nodes import Node
from migrator.sql.rule import Answer, manual, rule
from migrator.sql.rules.numbers.origins import CASTS
from migrator.sql.types import NUMBERS, TEXTS

# For each FORMAT of bytes: how to write them as text, and how to read that back.
_ENCODINGS = {
    **dict.fromkeys(("HEX", "BASE16"), ("lower(hex({}))", "unhex({})")),
    "BASE64": ("base64({})", "unbase64({})"),
    **dict.fromkeys(("UTF-8", "UTF8", "ASCII"), ("string({})", "binary({})")),
}
_DIGITS = re.compile(r"9+|0[09]*")


@rule(
    "cast-with-format",
    on=" ".join(CASTS),
    why="The Lakehouse's cast takes no FORMAT, so a function does the encoding.",
    advice="Write a number with format_string, such as format_string('%,.2f', x).",
    examples=[
        "SELECT CAST(FROM_HEX('c3a9') AS STRING FORMAT 'HEX') AS a, CAST(FROM_HEX('c3a9') AS "
        "STRING FORMAT 'base64') AS b, CAST('00ff' AS BYTES FORMAT 'BASE16') AS c, "
        "CAST('é' AS BYTES FORMAT 'UTF-8') AS d",
        "SELECT CAST(n AS STRING FORMAT '999') AS a, CAST(n AS STRING FORMAT '000') AS b "
        "FROM UNNEST([0, 12, -7, 999, 1000, -1000, NULL]) AS n",
        "SELECT CAST(1234.5 AS STRING FORMAT '9,999.99') AS a",
    ],
)
def cast_with_format(call: Call) -> Answer:
    kind = call.written_type.kind
    if kind not in TEXTS or not call.args[1:]:
        return None
    value, name = call.args[0], (call.args[1].string or "").upper()
    if name in _ENCODINGS:
        return _ENCODINGS[name][kind == "BYTES"].format(value)
    if _DIGITS.fullmatch(name) and value.type.only("INT64"):
        return _padded(value, name)
    is_mine = kind == "BYTES" or value.type.only(*NUMBERS, "BYTES")
    return manual(f"The Lakehouse has nothing for FORMAT {call.args[1].text}.") if is_mine else None


def _padded(value: Node, digits: str) -> str:
    """Write an integer with a place for its sign, or as hashes if it has too many digits."""
    pattern, hashes = f"% {'0' * (digits[0] == '0')}{len(digits) + 1}d", "#" * len(digits)
    limit = 10 ** len(digits)
    return (
        f"case when {value} >= {limit} then ' {hashes}' when {value} <= -{limit} then '-{hashes}'"
        f" when {value} is not null then format_string('{pattern}', {value}) end"
    )
