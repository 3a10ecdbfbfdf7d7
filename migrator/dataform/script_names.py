"""Finds where a statement uses a script's variables and temporary tables."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from migrator.dataform.text import masked

_TOKEN = re.compile(r"[\w?]+|[^\s\w]")
_CLAUSES = frozenset(
    "CREATE FROM GROUP HAVING INSERT JOIN LIMIT ON ORDER QUALIFY SELECT SET VALUES WHERE".split()
)
_BEFORE_TABLE = frozenset("FROM JOIN INTO UPDATE USING TABLE MERGE INSERT DELETE EXISTS".split())
_AFTER_TABLE = frozenset(
    """) , ; CROSS EXCEPT FULL GROUP HAVING INNER INTERSECT JOIN LEFT LIMIT ON ORDER QUALIFY RIGHT
    SET UNION USING WHERE WINDOW""".split()
)
_BEFORE_VALUE = frozenset(
    """ALL AND BETWEEN BY CASE DISTINCT ELSE HAVING INTERVAL IS LIKE LIMIT NOT OF OFFSET ON OR
    QUALIFY SELECT STRUCT THEN VALUE WHEN WHERE ZONE""".split()
)
_AFTER_ITEM = frozenset([",", ")", ";", "FROM", "UNION"])
_TAKES_DATE_PART = re.compile(r"\w+_(?:DIFF|TRUNC)|LAST_DAY")
_DATE_PARTS = frozenset("YEAR QUARTER MONTH WEEK DAY HOUR MINUTE SECOND".split())


class Value(NamedTuple):
    typed: str  # SQL whose type shows, for the rules that need it.
    bare: str  # The same value, as short as it can be.


class Use(NamedTuple):
    start: int
    end: int
    name: str  # In upper case, as are the words around it.
    before: str
    after: str
    clause: str  # The clause that it stands in, brackets or not.
    call: str  # What stands before the brackets that it is in within that clause, if any.

    @property
    def is_table(self) -> bool:
        in_list = self.before == "," and self.clause in ("FROM", "JOIN") and not self.call
        return in_list or self.before in _BEFORE_TABLE

    @property
    def is_column(self) -> bool:
        """Tell whether the place shows that some column has this name."""
        is_assigned = self.clause == "SET" and self.before in ("SET", ",") and self.after == "="
        is_listed = self.clause in ("CREATE", "INSERT") or self.call in ("EXCEPT", "USING")
        is_named = self.before in (".", "AS") or (is_assigned and not self.call)
        return not self.is_table and (is_named or is_listed)

    @property
    def is_value(self) -> bool:
        # A word right after an operand is an alias, or an interval's unit.
        follows_operand = re.match(r"[\w?)\]]", self.before) and self.before not in _BEFORE_VALUE
        is_last = self.before == "," and self.after == ")" and self.name in _DATE_PARTS
        is_part = (self.call, self.before) == ("EXTRACT", "(") or (
            is_last and _TAKES_DATE_PART.fullmatch(self.call)
        )
        return not (
            follows_operand or is_part or self.is_table or self.is_column or self.after == "("
        )


def uses(statement: str, names: Collection[str]) -> Iterator[Use]:
    code = masked(statement)
    if not any(name in code.upper() for name in names):
        return
    tokens = list(_TOKEN.finditer(code))
    words = [*(token[0].upper() for token in tokens), ";"]
    stack, before = [("", "")], ""
    for token, word, after in zip(tokens, words, words[1:], strict=False):
        clause, call = stack[-1]
        if word == "FROM" and (call == "EXTRACT" or before == "DISTINCT"):
            word = "IS"  # A value follows, and no table.
        elif word in "([":
            stack.append((clause, before or "("))
        elif word in ")]":
            stack = stack[:-1] or stack
        elif word in _CLAUSES or word == "MATCHED":
            stack[-1] = (word, "")
        elif word in names:
            yield Use(*token.span(), word, before, after, clause, call)
        before = word


def variable_uses(statement: str, names: Collection[str]) -> list[Use]:
    return [use for use in uses(statement, names) if use.is_value]


def with_values(statement: str, values: Mapping[str, Value]) -> str:
    """Put each variable's value in its place. A bare one in a select list keeps its name."""
    for use in reversed(variable_uses(statement, values)):
        is_compared = use.before in ("<", ">", "=") and use.after not in "+-*/|[."
        value = values[use.name].bare if is_compared else values[use.name].typed
        if value.isdigit() and use.clause in ("GROUP", "ORDER") and use.before in ("BY", ","):
            value = f"CAST({value} AS INT64)"  # A bare number there is a column's position.
        is_item = use.clause == "SELECT" and not use.call and use.after in _AFTER_ITEM
        if is_item and use.before in ("SELECT", "DISTINCT", ","):
            value += f" AS {statement[use.start : use.end]}"
        statement = statement[: use.start] + value + statement[use.end :]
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
