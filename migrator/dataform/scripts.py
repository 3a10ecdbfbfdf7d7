"""Rewrites a BigQuery script as statements that can run one at a time, with no session."""

import re
from dataclasses import dataclass, field

from migrator.changes.findings import CONVERTED, MANUAL, REVIEW, Level, Rule
from migrator.dataform.graph import unused
from migrator.dataform.script_names import Value, uses, variable_uses, with_tables, with_values
from migrator.dataform.text import BREAK, TAG, has_code, masked, tag, verbatim
from migrator.dbt.configs.headers import PREFIX
from migrator.dbt.configs.keys import NO_EFFECT

VARIABLE = Rule(
    "dataform-variable",
    why="The Lakehouse has no script variables. A variable's value is written where it is used, "
    "or, if a statement in between could change it, is kept in a table until the script ends.",
    advice="Give the variable a name that no column has, or move the test from ON to WHERE, and "
    "convert again. Or fetch the value in Jinja, with run_query.",
)
TEMP_TABLE = Rule(
    "dataform-temp-table",
    why="The Lakehouse has no temporary tables. One is made in the model's schema, under a name "
    "that starts with the model's, and is dropped when the script ends.",
)
CONTROL_FLOW = Rule(
    "dataform-control-flow",
    why="The Lakehouse has no IF, loops, exception handlers or procedures, so the script is left "
    "as written. The statements before the first of these would run, and the rest fail.",
    advice="Write the logic in Jinja with run_query, or in the task that runs dbt. Do not run the "
    "model until then.",
)

LONGEST_INLINE = 2_000

_CONTROL = re.compile(
    r"(?i)\s*(?:begin\s+)*(?P<word>if|loop|while|for|repeat|case|exception|set\s*\("
    r"|create\s+(?:or\s+replace\s+)?procedure)(?<!\w(?=\w))"
)
_BLOCK = re.compile(r"(?i)\s*(begin\b\s*(?!\s*(?:transaction\b|\Z))|end\s*\Z)")
_DECLARE = re.compile(
    r"(?is)\s*(declare)\s+(?P<names>\w+(?:\s*,\s*\w+)*)\s*(?P<type>.*?)\s*"
    r"(?:\bdefault\b\s*(?P<value>.*?))?\s*"
)
_SET = re.compile(r"(?is)\s*(set)\s+(?P<names>\w+)\s*=\s*(?P<value>.*?)\s*")
_TEMP_TABLE = re.compile(
    r"(?i)\s*(create\s+(?:or\s+replace\s+)?temp(?:orary)?\s+table)\s+(?:if\s+not\s+exists\s+)?"
    r"(?!if\b)(\w+)(?![\w.])"
)
_TEMP_FUNCTION = re.compile(r"(?i)\s*create\s+(?:or\s+replace\s+)?temp(?:orary)?\s+function\b")
_TUNING = re.compile(r"(?i)\s*(set)\s+@@(?:reservation|query_label)\b")
_READS = re.compile(r"(?is)\bselect\b.*\bfrom\b|\bcurrent_(?:date|time)")
_RANDOM = re.compile(r"(?i)\b(?:rand|generate_uuid)\s*\(")
_IS_ALREADY = {"INT64": r"\d+", "STRING": r"'[^']*'|\"[^\"]*\"", "BOOL": r"(?i)true|false"}


@dataclass
class Script:
    """`steps` has, for each statement given, those that take its place."""

    steps: list[list[str]] = field(default_factory=list)
    functions: list[str] = field(default_factory=list)  # Temporary ones, for `sql_header`.
    cleanup: list[str] = field(default_factory=list)
    notes: list[tuple[Rule, Level, str, str]] = field(default_factory=list)  # With nearby text.


def statements(text: str) -> list[str]:
    """Cut a script at each `;`. A statement keeps the comments and blank lines before it."""
    found = []
    for part in text.split(BREAK):
        pieces = re.finditer(r"[^;]+", masked(part))
        found += [part[piece.start() : piece.end()] for piece in pieces]
    return [statement for statement in found if statement.strip()]


def flatten(given: list[str], dropped_first: int | None = None) -> Script:
    """`dropped_first` is the statement, if any, that runs after the model's table is dropped."""
    for statement in given:
        if control := _CONTROL.match(masked(statement)):
            word = control["word"].split()[-1]
            return Script([[s] for s in given], notes=[(CONTROL_FLOW, MANUAL, "", word)])
    flattener = _Flattener(list(map(_out_of_block, given)), dropped_first)
    for index in range(len(given)):
        flattener.script.steps.append(flattener.step(index))
    return flattener.script


def _out_of_block(statement: str) -> str:
    while block := _BLOCK.match(masked(statement)):
        end = block.start(1) + len(block[1].rstrip())
        statement = statement[: block.start(1)] + statement[end:].lstrip()
    return statement


class _Flattener:
    def __init__(self, given: list[str], dropped_first: int | None) -> None:
        self.given, self.dropped_first = given, dropped_first
        self.script = Script()
        self.values: dict[str, Value] = {}
        self.types: dict[str, str] = {}
        self.tables: dict[str, str] = {}
        self.taken: set[str] = set()

    def step(self, index: int) -> list[str]:
        statement = self.given[index]
        if assignment := self._assignment(statement):
            return self._assign(index, assignment)
        if tuning := _TUNING.match(masked(statement)):
            self.script.notes.append((NO_EFFECT, CONVERTED, "This changes no result.", "@@"))
            return [statement[: tuning.start(1)]]
        self._check(statement)
        statement = self._renamed(statement)
        code = masked(statement)
        if _TEMP_FUNCTION.match(code):
            self.script.functions.append(statement.strip())
            return []
        if table := _TEMP_TABLE.match(masked(self.given[index])):
            return self._temp_table(statement, table)
        return [statement]

    def _assignment(self, statement: str) -> re.Match[str] | None:
        code = masked(statement)
        setting = _SET.fullmatch(code)
        is_variable = setting and setting["names"].upper() in self.values
        return setting if is_variable else _DECLARE.fullmatch(code)

    def _renamed(self, text: str) -> str:
        return with_values(with_tables(text, self.tables), self.values)

    def _check(self, statement: str) -> None:
        for use in variable_uses(statement, self.values):
            name = statement[use.start : use.end]
            others = (text for text in self.given if _may_write(text))
            if any(other.is_column for text in others for other in uses(text, [use.name])):
                message = f"{name} is read as the variable. Where a table has such a column, "
                self._note(REVIEW, f"{message}BigQuery read the column.", name)
            if use.clause == "ON" and "SELECT" in masked(self.values[use.name].bare).upper():
                message = f"{name} needs a subquery, which no join or merge condition may hold."
                self._note(MANUAL, message, name)

    def _note(self, level: Level, message: str, near: str) -> None:
        self.script.notes.append((VARIABLE, level, message, near))

    def _assign(self, index: int, match: re.Match[str]) -> list[str]:
        statement = self.given[index]
        written = statement[slice(*match.span("value"))] if match["value"] else "NULL"
        self._check(written)
        value, lead, steps = self._renamed(written), statement[: match.start(1)], []
        for name in re.findall(r"\w+", match["names"]):
            if match.re is _DECLARE:
                self.types[name.upper()] = statement[slice(*match.span("type"))]
            type_ = self.types[name.upper()]
            typed = bare = _typed(value, type_)
            if not self._can_inline(index, name.upper(), typed):
                table = self._new_table(name)
                steps += _creation(table, f" AS SELECT {typed} AS {name}", "\n")
                bare = f"(SELECT {name} FROM {table})"
            self.values[name.upper()] = Value(typed if bare is typed else _typed(bare, type_), bare)
            self._note(CONVERTED, "", name)
        return [lead.rstrip(), *steps] if lead.strip() else steps

    def _can_inline(self, index: int, name: str, value: str) -> bool:
        """A value that reads a table or the clock is the same only until a statement has run."""
        later = range(index + 1, len(self.given))
        readers = [at for at in later if variable_uses(self.given[at], [name])]
        code = masked(value)
        if not readers:
            return True
        if _RANDOM.search(code) or len(value) > LONGEST_INLINE:
            return False
        if self.dropped_first in readers and tag("this") in value:
            return False
        return not _READS.search(code) or not any(map(_may_write, self.given[index : readers[-1]]))

    def _new_table(self, name: str) -> str:
        table = verbatim(PREFIX) + unused(name, self.taken)
        self.script.cleanup.append(f"DROP TABLE IF EXISTS {table}")
        return table

    def _temp_table(self, statement: str, match: re.Match[str]) -> list[str]:
        self.script.notes.append((TEMP_TABLE, CONVERTED, "", match[2]))
        known = self.tables.get(match[2].upper())
        # One that replaces a table may read it, so it gets a name of its own.
        table = self.tables[match[2].upper()] = self._new_table(match[2])
        end = match.start(2) + len(known or match[2])
        return _creation(table, statement[end:], statement[: match.start(1)])


def _may_write(statement: str) -> bool:
    code = masked(statement)
    is_setup = _DECLARE.fullmatch(code) or _SET.fullmatch(code) or _TEMP_FUNCTION.match(code)
    return has_code(statement) and not is_setup


def _creation(table: str, rest: str, lead: str) -> list[str]:
    """A run that failed may have left the table behind."""
    return [f"{lead}DROP TABLE IF EXISTS {table}", f"\nCREATE TABLE {table}{rest}"]


def _typed(value: str, type_: str) -> str:
    value = value.strip()
    code = masked(value)
    literal = _IS_ALREADY.get(type_.upper(), rf"(?i){re.escape(type_)}\s*(?:'[^']*'|\"[^\"]*\")")
    if type_ and not re.fullmatch(literal, value):
        return f"CAST({value} AS {type_})"
    is_whole = re.fullmatch(r"(?s)[\w?]*\s*\?*|\w*\(.*\)", code) and not _closes_early(code)
    return value if is_whole and not TAG.match(value) else f"({value})"


def _closes_early(code: str) -> bool:
    depth = 0
    for bracket in re.finditer(r"[()]", code[:-1]):
        depth += 1 if bracket[0] == "(" else -1
        if not depth:
            return True
    return False
