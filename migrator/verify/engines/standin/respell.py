"""Respells Lakehouse SQL so that Spark behaves as the Lakehouse is documented to."""

import re

from migrator.lakehouse.literals import REGEX_CALLS
from migrator.verify.engines.standin.aggregates import AGGREGATES, spell_aggregate
from migrator.verify.engines.standin.calls import CALLS, VARIADIC, spell_call
from migrator.verify.engines.standin.tokens import (
    CLAUSES,
    ENDS,
    Token,
    levels,
    parse,
    render,
    second_literals,
    words,
)

MODELLED = frozenset(key.split("/")[0] for key in (*CALLS, *VARIADIC, *AGGREGATES))

# Patterns over words joined by spaces: a value's last word, the alias of an UNNEST, the clauses
# of an aggregate, and the count of an interval that Spark cannot read.
VALUE = rf"(?!({CLAUSES}|distinct|all|by|case|when|then|else|and|or|not|array)$)\w+|''|``|\W[])]"
ALIAS = rf"\(\) (?:as )?(?:(?!(?:{ENDS}) )[\w`]+ (?:\(\) )?)?"
TAIL = r"\(\) (?:within group \(\) )?(?:filter \(\) )?(?:over \S+ )?"
COUNT = rf"(?!'' |(?:- )?\d+ (?!quarter)[a-z.])((?:(?!(?:{ENDS}|as|,) )\S+ )+?)"
TYPES = {"varchar": "string", "json": "variant"}
# Java's name for each of RE2's [:classes:].
JAVA_CLASSES = {
    "word": "w",
    **{name.lower(): f"p{{{name}}}" for name in ("Alnum", "Alpha", "ASCII", "Blank", "Cntrl")},
    **{name.lower(): f"p{{{name}}}" for name in ("Digit", "Graph", "Lower", "Print", "Punct")},
    **{name.lower(): f"p{{{name}}}" for name in ("Space", "Upper", "XDigit")},
}
# Spark SQL for "INTERVAL count unit". Casts keep date + interval a date where it should be one.
INTERVALS = {
    **{
        u: f"cast({{}} AS INTERVAL {u})"
        for u in ("year", "month", "day", "hour", "minute", "second")
    },
    **{u: f"(({{}}) * INTERVAL 1 {u})" for u in ("millisecond", "microsecond")},
    "quarter": "cast(3 * ({}) AS INTERVAL MONTH)",
    "week": "cast(7 * ({}) AS INTERVAL DAY)",
}


def to_spark(sql: str) -> str:
    for level, owner in levels(tokens := parse(sql)):
        # The outline is of the level as written, and its padding also answers for index -1.
        outline = [*words(level), "", ""]
        for name, token in second_literals(level, owner):
            if re.fullmatch(REGEX_CALLS, name):
                token.text = _java_pattern(token.text)
        for index in range(len(level)):
            _respell(level, outline, index, owner)
        _respell_intervals(level, outline)
    return render(tokens)


def _respell(tokens: list[Token], outline: list[str], i: int, owner: str) -> None:
    token, before, word, after = tokens[i], outline[i - 1], outline[i], outline[i + 1]
    rest = " ".join(outline[i + 1 : i + 12])
    if before == "::" or (owner in ("cast", "try_cast") and "as" in outline[:i]):
        token.text = token.text if after in ("()", ":") else TYPES.get(word, token.text)
    elif word == "," and after in ("from", "union", ""):
        clauses = [w for w in outline[:i] if re.fullmatch(CLAUSES, w)]
        token.text = " " if after == "from" or clauses[-1:] == ["select"] else ","
    elif (word, after) == ("json", "''"):
        _replace(tokens[i : i + 2], f"try_parse_json({tokens[i + 1].text})")
    elif word == "[]" and not re.fullmatch(VALUE, before):
        _replace([token], f"{'' if before == 'array' else ' array'}({render(token.inner)})")
    elif (word, after) == ("unnest", "()") and before in (",", "join"):
        token.text, end = "LATERAL unnest", i + len(re.findall(ALIAS, rest)[0].split())
        if outline[i - 2] in ("left", "outer") and outline[end + 1] not in ("on", "using"):
            tokens[end].close += " ON true"
    elif after == "()" and before not in (".", "as", "()") and not rest.startswith("() as ()"):
        end, inner = i + 1 + len(re.findall(TAIL, rest)[0].split()), tokens[i + 1].inner
        if text := spell_aggregate(word, inner, tokens[i + 2 : end]):
            _replace(tokens[i:end], text)
        elif text := spell_call(word, inner):
            _replace(tokens[i : i + 2], text)


def _respell_intervals(tokens: list[Token], outline: list[str]) -> None:
    for i, word in enumerate(outline):
        if word != "interval" or outline[i - 1] == "as":
            continue
        if match := re.match(f"{COUNT}({'|'.join(INTERVALS)}) ", " ".join(outline[i + 1 :])):
            end = i + 1 + len(match[1].split())
            _replace(tokens[i : end + 1], INTERVALS[match[2]].format(render(tokens[i + 1 : end])))


def _java_pattern(literal: str) -> str:
    """Respell the parts of a quoted RE2 pattern that Java reads differently."""
    slash = r"\\" if literal[0] in "rR" else r"\\\\"
    literal = re.sub(rf"({slash}[pP]\{{)(?=[A-Z][a-z]{{2}})", r"\1Is", literal)  # A script's name.
    for name, java in JAVA_CLASSES.items():
        for sign, escape in (("", java), (r"\^", java[0].upper() + java[1:])):
            in_set = rf"(\[(?:\[:\^?\w+:\]|[^][])*?)\[:{sign}{name}:\]"
            literal = re.sub(in_set, rf"\1{slash}{escape}", literal)
    if not re.search(r"\(\?[a-zA-Z]*m", literal):  # Java's $ also matches before a last newline.
        atom = rf"{slash}{slash}|{slash}.|\[\^?\]?(?:{slash}{slash}|{slash}.|[^]])*\]|\$"
        end = slash[::2] + "z"
        literal = re.sub(atom, lambda match: end if match[0] == "$" else match[0], literal)
    if "." in literal or "(?i" in literal:  # Only \n ends a line, and any letter has two cases.
        literal = re.sub(r"^[rR]?.", r"\g<0>(?du)", literal)
    return re.sub(r"\(\?P<\w+>", "(", literal)


def _replace(tokens: list[Token], text: str) -> None:
    for token in tokens:
        token.text, token.inner, token.close, text = text, [], "", ""
