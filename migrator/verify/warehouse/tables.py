"""Which table a name means."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from migrator.lakehouse.outline import Outline
from migrator.verify.engines.result import QueryError
from migrator.verify.engines.store import Table
from migrator.verify.warehouse.text import NAME, bare, changed

_PART = r"(?:Q+|[a-z_]\w*(?:-\w+)*)"
_MENTION = re.compile(rf"(\b(?:from|join|using)|[,(])(?=\s*({_PART}(?:\s*\.\s*(?:Q+|\w+))*))")
_CREATED = re.compile(rf"\bcreate\s[\w\s]*?\b(?:table|view)\s+(?:if\s+not\s+exists\s+)?({NAME})")
_NOT_AN_ALIAS = """where group having qualify window order limit union intersect except join inner
    left right full cross natural on using when pivot unpivot lateral tablesample for set"""
_ALIAS = re.compile(rf"\s*(?!(?:{'|'.join(_NOT_AN_ALIAS.split())})\b)\w")


class Name(NamedTuple):
    """In lower case. A temporary table has no database or schema."""

    database: str
    schema: str
    table: str

    def __str__(self) -> str:
        return ".".join(filter(None, self))


class Tables(dict[Name, Table]):
    def __init__(self, database: str) -> None:
        super().__init__()
        self.database = database
        self.kinds: dict[Name, str] = {}  # `view` or `dynamic`, for those that are not tables.

    def name(self, written: str | Sequence[str]) -> Name:
        """Complete a name. A database's name need not be right where no other has the table."""
        text = written if isinstance(written, str) else ".".join(written)
        parts = [part.strip() for part in bare(text).split(".")]
        if len(parts) == 1:
            return Name("", "", parts[0])
        return Name(".".join(parts[:-2]) or self.database.lower(), *parts[-2:])

    def find(self, written: str | Sequence[str]) -> Name | None:
        name = self.name(written)
        if name in self:
            return name
        alike = [known for known in self if known[1:] == name[1:]]
        return (
            alike[0]
            if len(alike) == 1 and self.database.lower() in (name[0], alike[0][0])
            else None
        )

    def restore(self, earlier: dict[Name, Table]) -> None:
        self.clear()
        self.update(earlier)

    def need(self, written: str) -> Name:
        if name := self.find(written):
            return name
        raise QueryError(f"Table or view not found: {written}")

    def named_in(self, sql: str) -> list[Name]:
        """List what may be tables' names in a query, whether or not they exist."""
        return [self.name(written) for written, *_ in _mentions(sql)]

    def created_in(self, script: str) -> list[Name]:
        found = _CREATED.finditer(Outline(script).text)
        return [self.name(script[slice(*match.span(1))]) for match in found]

    def mentioned(self, sql: str) -> set[Name]:
        return set(filter(None, (self.find(written) for written, *_ in _mentions(sql))))

    def bound(self, sql: str) -> str:
        """Give a query with the engine's own name for each table."""
        changes = []
        for written, start, has_alias in _mentions(sql):
            if name := self.find(written):
                alias = "" if has_alias else f" AS `{name.table}`"
                changes.append((start, start + len(written), f" {self[name].name}{alias}"))
        return changed(sql, changes)


def _mentions(sql: str) -> Iterator[tuple[str, int, bool]]:
    text = Outline(sql).text
    for match in _MENTION.finditer(text):
        written = sql[slice(*match.span(2))]
        # After a comma, `a.b` is far more often a column.
        if match[1] not in ",(" or written.count(".") >= 2 - ("`" in written):
            yield written, match.start(2), bool(_ALIAS.match(text, match.end(2)))
