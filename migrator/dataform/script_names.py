"""Finds where a statement uses a script's variables and temporary tables."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from migrator.dataform.text import masked

_TOKEN = re.compile(r"[\w?]+|[^\s\w]")
_CLAUSES = frozenset("SELECT FROM WHERE GROUP HAVING QUALIFY ORDER LIMIT JOIN ON SET WHEN".split())
_BEFORE_TABLE = frozenset("FROM JOIN INTO UPDATE USING TABLE MERGE INSERT DELETE EXISTS".split())
_AFTER_TABLE = frozenset(
    """) , ; CROSS EXCEPT FULL GROUP HAVING INNER INTERSECT JOIN LEFT LIMIT ON ORDER QUALIFY RIGHT
    SET UNION USING WHERE WINDOW""".split()
)
_AFTER_ITEM = frozenset([",", ")", ";", "FROM", "UNION"])


class Use(NamedTuple):
    start: int
    end: int
    name: str  # In upper case, as are the words around it.
    before: str
    after: str
    clause: str  # The clause that it stands in, brackets or not.
    bracketed: bool  # It stands in brackets within that clause.

    @property
    def is_table(self) -> bool:
        in_list = self.before == "," and self.clause in ("FROM", "JOIN") and not self.bracketed
        return in_list or (self.before in _BEFORE_TABLE and self.clause != "EXTRACT")

    @property
    def is_column(self) -> bool:
        """Tell whether the place shows that some column has this name."""
        is_assigned = self.clause == "SET" and self.before in ("SET", ",") and self.after == "="
        return self.before in (".", "AS") or (is_assigned and not self.bracketed)


def uses(statement: str, names: Mapping[str, object]) -> Iterator[Use]:
    code = masked(statement)
    if not any(name in code.upper() for name in names):
        return
    tokens = list(_TOKEN.finditer(code))
    words = ["", *(token[0].upper() for token in tokens), ";"]
    stack = [("", False)]
    for token, before, word, after in zip(tokens, words, words[1:], words[2:], strict=False):
        clause, bracketed = stack[-1]
        if word in "([":
            stack.append(("EXTRACT" if before == "EXTRACT" else clause, True))
        elif word in ")]":
            stack = stack[:-1] or stack
        elif word in _CLAUSES and clause != "EXTRACT" and (word != "WHEN" or clause == "SET"):
            stack[-1] = (word, False)
        elif word in names:
            yield Use(*token.span(), word, before, after, clause, bracketed)


def variable_uses(statement: str, names: Mapping[str, object]) -> list[Use]:
    found = uses(statement, names)
    return [u for u in found if not (u.is_table or u.is_column or u.after == "(")]


def with_values(statement: str, values: Mapping[str, str]) -> str:
    """Put each variable's value in its place. A bare one in a select list keeps its name."""
    for use in reversed(variable_uses(statement, values)):
        is_item = use.clause == "SELECT" and not use.bracketed and use.after in _AFTER_ITEM
        is_bare = is_item and use.before in ("SELECT", "DISTINCT", ",")
        alias = f" AS {statement[use.start : use.end]}" if is_bare else ""
        statement = statement[: use.start] + values[use.name] + alias + statement[use.end :]
    return statement


def with_tables(statement: str, tables: Mapping[str, str]) -> str:
    """Rename temporary tables. The old name becomes an alias where columns are read by it."""
    found = list(uses(statement, tables))
    qualifiers = {use.name for use in found if use.after == "."}
    for use in reversed(found):
        if use.is_table and use.after != ".":
            needs_alias = use.name in qualifiers and use.after in _AFTER_TABLE
            alias = f" AS {statement[use.start : use.end]}" if needs_alias else ""
            statement = statement[: use.start] + tables[use.name] + alias + statement[use.end :]
    return statement
