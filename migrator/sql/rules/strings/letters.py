"""Functions that work letter by letter: capitals, code points and SOUNDEX."""

import re

from migrator.sql.calls import Call
from migrator.sql.literals import legible
from migrator.sql.rule import SAME, Answer, manual, renamed, rewrite, rule
from migrator.sql.rules.strings.operands import is_bytes, refusal
from migrator.sql.rules.strings.slices import PAGES, WHITE_SPACE

# White space, and all ASCII punctuation but the apostrophe, = and the backtick.
_WORD_BREAKS = WHITE_SPACE + r"!-&(-/:-<>-@\[-_{-~"
_SOUNDS = ("aehiouwy", "bfpv", "cgjkqsxz", "dt", "l", "mn", "r")


@rule(
    "initcap",
    on="INITCAP",
    why="The Lakehouse has no initcap, so the text is cut into words and each is capitalised.",
    advice="Give the delimiters as a literal that holds no letters.",
    source="generated_columns_guide.md",
    examples=[
        r"SELECT INITCAP(s) AS a, INITCAP(s, '-]^') AS b, INITCAP(s, '') AS c FROM UNNEST(["
        r"'SÃO  paulo', 'o\'neil-smith jr_x', ' 1st=a`b\né[x]y{z}', '--a', 'ΨΩΣ', '', NULL]) s"
    ],
)
def initcap(call: Call) -> Answer:
    if refused := refusal(call, 1, 2):
        return refused
    text, *given = call.args
    breaks: str | None = _WORD_BREAKS
    if given:
        breaks = given[0].string
        if breaks is None or breaks.lower() != breaks.upper():
            return manual("These delimiters are not a literal, or hold letters.")
        breaks = re.sub(r"[-\\^[\]&]", r"\\\g<0>", breaks)
    if not breaks:
        return _capitalised(f"{text}")
    word = call.query.fresh("w")
    words = f"regexp_extract_all({text}, {legible(f'(?s)[^{breaks}]+.?|.')}, 0)"
    return f"array_join(transform({words}, {word} -> {_capitalised(word)}), '')"


def _capitalised(text: str) -> str:
    """BigQuery lowers letter by letter here, so a word's last sigma gets no final form."""
    return f"concat(upper(left({text}, 1)), lower(replace(substr({text}, 2), 'Σ', 'σ')))"


@rule(
    "soundex",
    on="SOUNDEX",
    why="The Lakehouse has no soundex, so its steps are written out.",
    source="migration-spark-sql.md",
    examples=[
        "SELECT SOUNDEX(s) AS a FROM UNNEST(['Robert', 'Ashcraft', 'Tymczak', 'Pfister',"
        " '12 ab-b c', 'Lee', 'Washington', 'éva', '1', '', NULL]) AS s"
    ],
)
def soundex(call: Call) -> Answer:
    if refused := refusal(call, 1):
        return refused
    word = call.query.fresh("w")
    digits = "".join(str(code) * len(group) for code, group in enumerate(_SOUNDS))
    codes = f"translate(lower({word}), '{''.join(_SOUNDS)}', '{digits}')"
    runs = "|".join(f"({code})[0{code}]*" for code in range(1, len(_SOUNDS)))
    once = f"regexp_replace({codes}, '(0)0*|{runs}', '$1$2$3$4$5$6$7')"
    result = f"if({word} = '', '', concat(left({word}, 1), rpad(substr({once}, 2, 3), 3, '0')))"
    letters = f"regexp_replace({call.args[0]}, '[^A-Za-z]', '')"
    return f"transform(array({letters}), {word} -> {result})[0]"


@rule(
    "code-points",
    on="CHR TO_CODE_POINTS CODE_POINTS_TO_STRING",
    why="The Lakehouse's chr is documented up to 127 only; char and ascii take any code point.",
    source=f"{PAGES}/char.md",
    examples=[
        "SELECT CHR(n) AS a, CHR(10) || SAFE.CHR(-n) AS b, CODE_POINTS_TO_STRING([72, n]) AS c"
        " FROM UNNEST([65, 233, 26481, 128512, NULL]) AS n",
        r"SELECT TO_CODE_POINTS(s) AS a, TO_CODE_POINTS(b'a\xff') AS b"
        r" FROM UNNEST(['aé\n東😀', '', NULL]) AS s",
    ],
)
def code_points(call: Call) -> Answer:
    if len(call.args) != 1:
        return None
    value, each = call.args[0], call.query.fresh("c")
    if call.function == "CHR" and call.safe:
        return f"nullif(char({value}), '')"
    if call.function == "CHR":
        return SAME if value.integer in range(128) else rewrite(renamed(call, "char"))
    if call.function == "CODE_POINTS_TO_STRING":
        joined = f"array_join(transform({value}, {each} -> char({each})), '')"
        return f"if(exists({value}, {each} -> {each} is null), null, {joined})"
    letters, code = f"{value}, '(?s).'", f"ascii({each})"
    if is_bytes(value):
        letters, code = f"hex({value}), '..'", f"conv({each}, 16, 10)"
    return f"transform(regexp_extract_all({letters}, 0), {each} -> cast({code} as bigint))"


@rule(
    "text-function",
    on="UPPER LOWER REPLACE REVERSE TRANSLATE STRPOS ASCII",
    why="These mean the same on the Lakehouse, for text.",
    source=f"{PAGES}/replace.md",
    examples=[
        "SELECT UPPER(s) AS a, LOWER(s) AS b, REPLACE(s, 'a', '') AS c, REPLACE(s, '', 'x') AS d,"
        " REVERSE(s) AS e, TRANSLATE(s, 'aé', 'A') AS f, STRPOS(s, 'é') AS g, STRPOS(s, '') AS h,"
        " ASCII(s) AS i FROM (SELECT 'Café 東京' AS s UNION ALL SELECT '' UNION ALL SELECT NULL)"
    ],
)
def text_function(call: Call) -> Answer:
    return refusal(call, 1, 2, 3) if call.args and is_bytes(call.args[0]) else SAME
