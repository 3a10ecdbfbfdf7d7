"""Converts the SQL of a Soda check, with the types of the table that it is about."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

import sqlglot
from sqlglot import exp

from migrator.changes.findings import CONVERTED, Note
from migrator.changes.patch import Patch
from migrator.dbt.resources import Resource
from migrator.dbt.sql_files.world import Library
from migrator.pipeline.soda.thresholds import NoTestError
from migrator.pipeline.tables import lost_alias
from migrator.sql.convert import convert_template

_VARIABLE = re.compile(r"\$\{\s*(\w+)\s*\}")
_JINJA = re.compile(r"\{[{%#]")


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
        pieces, done = [], 0
        for start, end in _tables(_VARIABLE.sub(lambda found: "0" * len(found[0]), text)):
            name = text[start:end].replace("`", "")
            alias = lost_alias(text, end, name.rpartition(".")[2])
            pieces += [self._jinja(text[done:start]), f"{{{{ {call_for(name)} }}}}{alias}"]
            done = end
        return self._convert("", "".join([*pieces, self._jinja(text[done:])]), "")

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


def _tables(query: str) -> list[tuple[int, int]]:
    """Give the span of each table's name, in order."""
    try:
        tree = sqlglot.parse_one(query, read="bigquery")
    except sqlglot.errors.SqlglotError:
        raise NoTestError("Its query cannot be parsed.") from None
    own = {cte.alias.lower() for cte in tree.find_all(exp.CTE)}
    spans = []
    for table in tree.find_all(exp.Table):
        name = ".".join(part.name for part in table.parts)
        if name and name.lower() not in own:
            end = table.parts[-1].meta.get("end", -1) + 1
            written = re.search("`?" + "`?".join(map(re.escape, name)) + "`?$", query[:end])
            if not written:
                raise NoTestError(f"The name {name} cannot be placed in its query.")
            spans.append(written.span())
    return sorted(spans)
