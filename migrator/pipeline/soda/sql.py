"""Converts the SQL of a Soda check, with the types of the table that it is about."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

import sqlglot
from sqlglot import exp

from migrator.changes.findings import CONVERTED, Note
from migrator.changes.patch import Patch
from migrator.dbt.overrides.statements import code_only
from migrator.dbt.resources import Resource
from migrator.dbt.sql_files.world import Library
from migrator.pipeline.soda.thresholds import NoTestError
from migrator.pipeline.tables import lost_alias
from migrator.sql.convert import convert_template

_VARIABLE = re.compile(r"\$\{\s*(\w+)\s*\}")
_JINJA = re.compile(r"\{[{%#]")
_TABLE = re.compile(
    r"(?i)(?:\bfrom\s|\bjoin\s|,)\s*((?:`[^`]+`|[\w-]+)(?:\.(?:`[^`]+`|\w+)){0,2})(?![\w.(])"
)


@dataclass
class CheckSql:
    library: Library
    notes: list[Note] = field(default_factory=list)  # Those that leave work.
    variables: set[str] = field(default_factory=set)

    def condition(self, text: str, table: str) -> str:
        return self._convert(f"select 1 from {{{{ {table} }}}} where ", self._jinja(text), "")

    def aggregate(self, text: str, table: str) -> str:
        return self._convert("select ", self._jinja(text), f"\nas measured from {{{{ {table} }}}}")

    def query(self, text: str, call_for: Callable[[str], str]) -> str:
        """`call_for` gives the `ref()` or `source()` that stands for a table's name."""
        names = _tables(_VARIABLE.sub("0", text))
        patch = Patch(self._jinja(text))
        code, result, start = code_only(patch.text), "", 0
        for match in _TABLE.finditer(patch.text):
            name = match[1].replace("`", "")
            if name in names and code[match.start()] not in " ?":
                alias = lost_alias(patch.text, match.end(), name.rpartition(".")[2])
                result += f"{patch.text[start : match.start(1)]}{{{{ {call_for(name)} }}}}{alias}"
                start = match.end()
        return self._convert("", result + patch.text[start:], "")

    def _jinja(self, text: str) -> str:
        if found := _JINJA.search(text):
            raise NoTestError(f"dbt would read the `{found[0]}` in its SQL as Jinja.")
        self.variables.update(_VARIABLE.findall(text))
        return _VARIABLE.sub(r'{{ var("\1") }}', text)

    def _convert(self, before: str, text: str, after: str) -> str:
        patch = Patch(before + text + after)
        convert_template(patch, self.library.context(Resource("test", "", "")))
        result = patch.result()
        self.notes += [note for note in patch.notes if note.level != CONVERTED]
        if not (result.startswith(before) and result.endswith(after)):
            raise NoTestError(f"Its SQL needs a whole query on the Lakehouse: {result}")
        return result[len(before) : len(result) - len(after)]


def _tables(query: str) -> set[str]:
    try:
        tree = sqlglot.parse_one(query, read="bigquery")
    except sqlglot.errors.SqlglotError:
        raise NoTestError("Its query cannot be parsed.") from None
    own = {cte.alias.lower() for cte in tree.find_all(exp.CTE)}
    names = (".".join(part.name for part in table.parts) for table in tree.find_all(exp.Table))
    return {name for name in names if name and name.lower() not in own}
