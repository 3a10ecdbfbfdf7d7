"""FORMAT. Each specifier becomes an expression of its own, and these are joined."""

import re
from typing import NamedTuple

from migrator.sql.calls import Call
from migrator.sql.literals import legible, quote
from migrator.sql.nodes import Node
from migrator.sql.rule import Answer, manual, review, rule
from migrator.sql.rules.numbers.non_finite import may_be_infinite_or_nan
from migrator.sql.rules.numbers.origins import magnitude
from migrator.sql.rules.numbers.ties import MOST_EXACT_DECIMALS, rounded_exactly
from migrator.sql.rules.strings.operands import never_negative, null_with_any
from migrator.sql.rules.text_forms import as_text, text_outcome

_SPECIFIER = re.compile(r"%([-+ #0']*)(\d*|\*)(?:\.(\d*|\*))?([^\d.*]|\Z)")
_ZEROS = r"(?:\.0*|(\.\d*[1-9])0*)([eE]|$)"
_SURE_DIGITS = 15


class _Specifier(NamedTuple):
    flags: str
    width: str
    precision: str | None
    letter: str

    def java(self, letter: str, precision: str | None = None) -> str:
        """Write it for java.util.Formatter, which refuses flags that C passes over."""
        flags = set(self.flags.replace("'", ","))
        flags -= {" "} if "+" in flags else set()
        flags -= {"0"} if "-" in flags else set()
        flags -= set() if self.width else {"-", "0"}
        flags &= {"-"} if letter == "s" else set("-+ 0,")
        point = "" if precision is None else f".{precision or 0}"
        return quote(f"%{''.join(sorted(flags))}{self.width}{point}{letter}")


class _Formatter:
    def __init__(self) -> None:
        self.as_text: list[Node] = []
        self.doubt = ""

    def write(self, specifier: _Specifier, value: Node) -> str | None:
        """Write one value. The result is NULL for NULL, except with %t and %T."""
        flags, width, precision, letter = specifier
        if "#" in flags or "*" in (width, precision):
            return None
        if letter in ("s", "t", "T"):
            text = f"{value}" if letter == "s" else self._printable(value, letter)
            if not width and precision is None:
                return text
            padded = f"format_string({specifier.java('s', precision)}, {text})"
            return null_with_any([value], padded) if letter == "s" else padded
        if letter in ("g", "G") and not width:
            # Java keeps the zeros that C drops.
            return f"regexp_replace({self._real(specifier, value)}, r'{_ZEROS}', '$1$2')"
        if letter in ("d", "i") and precision and not flags and not width:
            positive, negative = (f"'%0{int(precision) + sign}d'" for sign in (0, 1))
            padded = f"format_string(if({value} < 0, {negative}, {positive}), {value})"
            return null_with_any([value], padded) if int(precision) else None
        if letter in ("f", "F", "e", "E"):
            return self._real(specifier, value)
        if letter in ("d", "i", "u", "x", "X", "o") and precision is None:
            return _integer(specifier, value)
        return None

    def _printable(self, value: Node, letter: str) -> str:
        type_ = value.type
        if letter == "T" and type_.kind == "DATE":
            return f"""coalesce(concat('DATE "', {as_text(value)}, '"'), 'NULL')"""
        if letter == "T" and not type_.only("INT64", "BOOL"):
            self.doubt = (
                "%T now writes JSON. Distinct values stay distinct, but only integers, booleans "
                "and text without quotes or control characters are spelled as on BigQuery."
            )
            return f"if({value} is null, 'NULL', to_json({value}))"
        if type_.kind in ("ARRAY", "STRUCT", "BYTES", "JSON"):
            self.doubt = f"The Lakehouse spells a value of type {type_.kind} differently."
        self.as_text.append(value)
        text = as_text(value)
        if type_.kind == "FLOAT64":
            text = rf"regexp_replace({text}, r'^(-?\d+)$', '$1.0')"
        return f"coalesce({text}, 'NULL')"

    def _real(self, specifier: _Specifier, value: Node) -> str:
        flags, width, precision, letter = specifier
        places = 6 if precision is None else int(precision or 0)
        pattern = specifier.java(letter.replace("F", "f"), precision)
        if letter not in "fF" or places > MOST_EXACT_DECIMALS:
            self.doubt = "The last digits may differ, as the Lakehouse rounds the shortest decimal."
            return null_with_any([value], f"format_string({pattern}, double({value}))")
        type_ = value.type
        if not type_.may("FLOAT64"):
            if not flags and not width and places <= 6:
                return f"string(cast({value} as decimal(38,{places})))"
            number = f"double(round({value}, {places}))"
        else:
            number = rounded_exactly(value, places, "bround")
            if type_.may("NUMERIC", "BIGNUMERIC"):
                decimal = f"double(round({value}, {places}))"
                number = f"if(typeof({value}) like 'decimal%', {decimal}, {number})"
        if (magnitude(value) or 0) + places >= _SURE_DIGITS:
            self.doubt = f"Digits past the {_SURE_DIGITS}th may differ."
        elif may_be_infinite_or_nan(value):
            self.doubt = "This writes Infinity and NaN where BigQuery wrote inf and nan."
        return null_with_any([value], f"format_string({pattern}, {number})")


def _integer(specifier: _Specifier, value: Node) -> str | None:
    flags, width, _, letter = specifier
    if letter in "diu":
        if not flags and not width:
            return as_text(value)
        return null_with_any([value], f"format_string({specifier.java('d')}, {value})")
    if flags not in ("", "0") or bool(width) != bool(flags):
        return None
    result = f"format_string({specifier.java(letter)}, {value})"
    if not never_negative(value):  # Java would write the two's complement.
        shorter = f"0{int(width) - 1}" if int(width or 0) > 1 else ""
        result = f"if({value} < 0, format_string('-%{shorter}{letter}', -{value}), {result})"
    return null_with_any([value], result)


@rule(
    "format",
    on="FORMAT",
    why="The Lakehouse's format_string writes NULL as a word, rounds ties up, and has other flags.",
    advice="Build the text with concat, lpad and format_string, which follows java.util.Formatter.",
    source="sql_functions/scalar_functions/string_functions/format_string.md",
    examples=[
        """SELECT FORMAT('%s has %d%%', s, n) AS a,"""
        """ FORMAT("%'d|%05i|%-+4d|%x|%04X", n, n, n, n, n) AS b,"""
        " FORMAT('%5s|%-5.2s|%.3d', s, s, n) AS c, FORMAT('%t %T %t', s, n, 2.0) AS d"
        " FROM UNNEST(['éab', NULL]) AS s CROSS JOIN UNNEST([1234567, -26, NULL]) AS n",
        """SELECT FORMAT('%.2f', f) AS a, FORMAT("%'10.0f|%f", f, f) AS b,"""
        " FORMAT('%.2f|%+.1f', NUMERIC '2.665', NUMERIC '0.25') AS c"
        " FROM UNNEST([2.675, 1.005, 0.125, 0.375, 8.345, -0.001, 2.5, 1234567.891, NULL]) AS f",
        "SELECT FORMAT('%e %g %T', 1234.5, 0.5, 'a') AS a",
        "SELECT FORMAT('%*d', 5, 1) AS a",
    ],
)
def format_(call: Call) -> Answer:
    template = call.args[0].string if call.args else None
    if template is None or call.spread:
        return manual("The format or its values are not written out.")
    formatter, values = _Formatter(), iter(call.args[1:])
    parts, text, at = [], "", 0
    for match in _SPECIFIER.finditer(template):
        text, at = text + template[at : match.start()], match.end()
        if match[0] == "%%":
            text += "%"
            continue
        value = next(values, None)
        part = value and formatter.write(_Specifier(*match.groups()), value)
        if not part:
            return manual(f"The Lakehouse has nothing that formats as {match[0]} does here.")
        parts += [legible(text), part] if text else [part]
        text = ""
    text += template[at:]
    parts += [legible(text)] if text or not parts else []
    result = f"concat({', '.join(parts)})" if parts[1:] else parts[0]
    if formatter.doubt:
        return review(formatter.doubt, result)
    return text_outcome(formatter.as_text, result)
