"""Finds what Spark would run but the Lakehouse does not document.

The converter flags whatever `migrator.lakehouse.check` finds, so that check could never fail what
reaches the stand-in. This is a second reading, by other means, which can.
"""

import re

from migrator.lakehouse.functions import documented_functions
from migrator.lakehouse.literals import refused_value
from migrator.verify.engines.standin.tokens import ENDS, TOKEN, levels, parse, second_literals

# Words that may stand before "(" without being a function call.
SYNTAX_WORDS = """
    all and any as between by case cast char cube decimal distinct div else end except exists
    filter for from group grouping having ilike in include intersect interval is join lateral
    like limit not nulls numeric offset on or over partition pivot qualify regexp rlike rollup
    select separator sets some system table then union unpivot using values varchar when where
    window with
"""
CODE_ESCAPE = r"""['"](\\.|[^\\])*?\\(u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|[0-3][0-7]{2})"""
# Patterns over the words of one bracket level, written "owner: a () b ". A subquery is "()*".
UNDOCUMENTED = {
    "WITH RECURSIVE": r" with recursive (?!as )",
    "PIVOT or UNPIVOT": r"(?<! with)(?<! ,) (un)?pivot (\w+ nulls )?\(\)",
    "IGNORE or RESPECT NULLS": r" (ignore|respect) nulls ",
    "STRUCT(x AS name)": r"^struct: .* as ",
    "* REPLACE": r" (select|distinct|all|,|\.) \* (except \(\) )?replace \(\)",
    "trim(... FROM ...)": r"^trim:(?! both ).* from ",
    "date_add with a unit": r"^date_add: .* , .* , ",
    "dateadd without a unit": r"^dateadd: [^,]* , [^,]*$",
    "extract field": r"^extract: (?!(year|quarter|month|week|day|(dayofweek|dow)(_iso)?"
    r"|dayofyear|doy|hour|minute|second) )\S+ from ",
    "# comment": r" # ",
    "pipe syntax": r" \|> ",
    "array_sort with a comparator": r"^array_sort: .* , ",
    "BigQuery type name": r"(^(try_)?cast: .* as( .*)?| ::) (int64|float64|bool|bytes|byteint"
    r"|datetime|time|bignumeric|bigdecimal|geography) (?!: )",
    "WITHIN GROUP after a call": r"^(?!(json_)?array_agg:).*(?<! first_value)(?<! last_value)"
    r"(?<! first)(?<! last) \(\)\*? within group ",
    "UNNEST WITH ORDINALITY": r" with ordinality ",
    "LATERAL without VIEW": r" (join|,|from) lateral (?!view )(\w+ )?\(\)",
    "subquery in a join condition": rf" on ((?!({ENDS}|,) )\S+ )*\(\)\*",
}


def undocumented(sql: str) -> set[str]:
    """Name the functions and the syntax in a query that the Lakehouse does not document."""
    found = called_functions(sql) - documented_functions().keys()
    for tokens, owner in levels(parse(sql)):
        text = f"{owner}: " + "".join(t.word + ("* " if t.holds_query else " ") for t in tokens)
        found |= {form for form, pattern in UNDOCUMENTED.items() if re.search(pattern, text)}
        if any(re.match(CODE_ESCAPE, token.text) for token in tokens):
            found.add("Unicode or octal escape")
        for name, token in second_literals(tokens, owner):
            if form := refused_value(name, token.text):
                found.add(form.name)
    return found


def called_functions(sql: str) -> set[str]:
    """Find the names before "(", leaving out keywords and aliases with column lists."""
    tokens = ["", *(token.lower() for _, token in TOKEN.findall(sql) if token), "", ""]
    syntax, calls = set(SYNTAX_WORDS.split()), set()
    for index, name in enumerate(tokens[:-1]):
        if tokens[index + 1] != "(" or not name.isidentifier() or name in syntax:
            continue
        before, rest = tokens[index - 1], " ".join(tokens[index + 1 :])
        names_a_cte = re.match(r"\([^()]*\) as \(", rest) and before in ("with", "recursive", ",")
        if before not in ("as", ")") and not names_a_cte:
            calls.add(name)
    return calls
