"""NORMALIZE and CONTAINS_SUBSTR. The Lakehouse has no Unicode normal forms."""

import re
import unicodedata
from functools import cache

from migrator.sql.calls import Call
from migrator.sql.literals import legible
from migrator.sql.nodes import Node
from migrator.sql.rule import Answer, manual, review, rule
from migrator.sql.rules.strings.re2 import atoms
from migrator.sql.rules.text_forms import as_text

_TRANSLATE = "sql_functions/scalar_functions/string_functions/translate.md"
# The letters of the European languages that are written in Latin script.
_EUROPEAN = (*range(0xC0, 0x180), *range(0x218, 0x21C))
_LAST_WITH_ASCII_BASE = 0x226F
_MARKS = re.compile(r"\\pM|\\p\{Mn?\}|(\\x\{0?300\}|\u0300)-(\\x\{0?36f\}|\u036f)", re.IGNORECASE)
_BEYOND_ASCII = re.compile(r"\\[pPWSD]|\\x(\{|[89a-fA-F])|\[:\^|[^\0-\x7f]")


@cache
def _bases(every: bool) -> tuple[str, str]:
    """Give the characters that decompose into an ASCII one and accents, and those ASCII ones."""
    codes = range(0x80, _LAST_WITH_ASCII_BASE + 1) if every else _EUROPEAN
    pairs = {chr(code): unicodedata.normalize("NFD", chr(code))[0] for code in codes}
    kept = {letter: base for letter, base in pairs.items() if base.isascii()}
    return "".join(kept), "".join(kept.values())


def _removed_classes(call: Call) -> list[str]:
    """Give the character classes that a REGEXP_REPLACE around a call deletes, if that is all."""
    node: Node = call
    while node.parent and (node.parent.bare is node.bare or node.parent.call("LOWER", "UPPER")):
        node = node.parent
    outer = node.parent.call("REGEXP_REPLACE") if node.parent else None
    if not outer or len(outer.args) != 3 or outer.args[2].string != "":
        return []
    parts = [atom for atom in atoms(outer.args[1].string or "") if atom not in ("+", "*")]
    return parts[::2] if set(parts[1::2]) <= {"|"} else []


def _covers_all_but_ascii(atom: str) -> bool:
    return not _BEYOND_ASCII.search(atom) if atom[:2] == "[^" else r"\W" in atom


def _covers_marks(atom: str) -> bool:
    if atom[:2] == "[^":
        return not re.search(r"\\[PWSD]|\\p\{?M|\\x\{", atom)
    return bool(_MARKS.search(atom))


@rule(
    "normalize",
    on="NORMALIZE NORMALIZE_AND_CASEFOLD",
    why="The Lakehouse cannot normalise Unicode. Where the purpose is to strip accents, translate "
    "does that.",
    advice="Add any such characters that the data holds to a translate call, or create an "
    "external function that normalises.",
    source=_TRANSLATE,
    examples=[
        r"SELECT REGEXP_REPLACE(NORMALIZE(s, NFD), r'[\pM\W]', '') AS a,"
        r" REGEXP_REPLACE(LOWER(NORMALIZE(s, NFD)), '[^a-z ]+', '') AS b"
        r" FROM UNNEST(['Zoë Nguyễn Øst', 'e\u0301 Άλφα 한 \u212a', '', NULL]) AS s",
        r"SELECT REGEXP_REPLACE(NORMALIZE('São Tomé', NFD), r'\pM', '') AS a,"
        " NORMALIZE_AND_CASEFOLD('É') AS b",
    ],
)
def normalize(call: Call) -> Answer:
    text, folds = f"{call.args[0]}", call.function != "NORMALIZE"
    form = call.args[1].word if call.args[1:] else "NFC"
    also = ", or has a letter such as ß that folds to two" * folds
    if form in ("NFC", "NFKC"):
        message = f"Text is no longer normalised. This differs where it is not in {form}{also}."
        return review(message, f"lower({text})" if folds else text)
    classes = _removed_classes(call) if form else []
    every = any(map(_covers_all_but_ascii, classes))
    if not every and not any(map(_covers_marks, classes)):
        return manual("The Lakehouse cannot decompose characters.")
    letters, bases = _bases(every)
    result = f"translate({text}, {legible(letters)}, {legible(bases)})"
    result = f"lower({result})" if folds else result
    if every and form == "NFD" and not folds:
        return result
    scripts = [] if every else ["Vietnamese, Greek, Cyrillic, kana or Hangul"]
    others = " or ".join(scripts + ["ligatures or wide letters"] * (form == "NFKD")) or "none"
    message = (
        f"Accents come off Europe's Latin letters. This differs where text has {others}{also}."
    )
    return review(message.replace("has none, or ", ""), result)


@rule(
    "contains-substr",
    on="CONTAINS_SUBSTR",
    why="The Lakehouse has no search that ignores case and Unicode forms, so both sides go to "
    "lower case.",
    advice="Check whether the data holds such characters. Search a struct, array, JSON value or "
    "row field by field.",
    source="sql_functions/scalar_functions/string_functions/contains.md",
    examples=["SELECT CONTAINS_SUBSTR('Head of Schools', 'HEAD') AS a"],
)
def contains_substr(call: Call) -> Answer:
    if len(call.args) != 2 or call.named:
        return manual("The Lakehouse cannot search the keys or values of JSON.")
    subject, sought = call.args
    values = subject.operands if subject.kind == "tuple" else [subject]
    if any(value.type.only("STRUCT", "ARRAY", "JSON") for value in values):
        return manual("The Lakehouse cannot search all the fields of a value.")
    needle = (
        f"lower({sought})" if sought.tags or not sought.string else legible(sought.string.lower())
    )
    message = (
        "This no longer matches across Unicode forms: ß, ligatures, wide or decomposed letters."
    )
    tests = (f"contains(lower({as_text(value)}), {needle})" for value in values)
    return review(message, " or ".join(tests))
