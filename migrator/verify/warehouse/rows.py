"""INSERT, UPDATE, DELETE and MERGE, each as a query for the rows that the table has afterwards.

The queries are valid on ZetaSQL and on Spark, neither of which can change a table here.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from migrator.verify.engines.result import NotModelledError, QueryError
from migrator.verify.engines.store import Table
from migrator.verify.warehouse.text import GROUP, NAME, Parts, bare, inside, read, split

_CLAUSE = (
    r"(?P<unmatched>not +)?matched(?: +by +(?P<by>\w+))?(?: +and\b(?P<condition>.*?))? *\bthen +"
    rf"(?:(?P<delete>delete)|update +set\b(?P<set>.*)|(?P<insert>insert)~(?P<names>{GROUP})?~"
    rf"(?:values~(?P<values>{GROUP})|row|\*))~$"
)
_IN_BOTH, _IN_TARGET = "bq2lh_source IS NOT NULL", "bq2lh_source IS NULL"


class Target(NamedTuple):
    table: Table
    alias: str

    def select(self, values: Mapping[str, str], otherwise: str = "NULL") -> str:
        """Give a select list in the table's order and types, from SQL by lower-case name."""
        if unknown := values.keys() - map(str.lower, self.table.names):
            raise QueryError(f"The table has no column {min(unknown)}.")
        items = [
            f"CAST({values.get(name.lower()) or otherwise.format(name)} AS {type_}) AS `{name}`"
            for name, type_ in zip(self.table.names, self.table.types, strict=True)
        ]
        return "SELECT " + ", ".join(items)

    def by_name(self, names: str, values: Sequence[str]) -> dict[str, str]:
        """Pair an INSERT's values with its column list, or with all columns if it has none."""
        listed = inside(names) if names else self.table.names
        if len(listed) != len(values):
            raise QueryError(f"An INSERT has {len(values)} values for {len(listed)} columns.")
        return dict(zip(map(bare, listed), values, strict=True))

    @property
    def own(self) -> str:
        return f"{self.alias}.`{{}}`"


def inserted(target: Target, names: str, rows: Table) -> str:
    values = target.by_name(names, [f"`{name}`" for name in rows.names])
    return f"SELECT * FROM {target.table.name} UNION ALL {target.select(values)} FROM {rows.name}"


def values_query(rows: str) -> str:
    """Turn the rows after VALUES into a query."""
    items = ([f"{value} AS c{n}" for n, value in enumerate(inside(row))] for row in split(rows))
    return " UNION ALL ".join(f"SELECT {', '.join(row)}" for row in items)


def deleted(target: Target, condition: str) -> str:
    kept = f"NOT COALESCE(({condition or 'TRUE'}), FALSE)"
    return f"SELECT * FROM {target.table.name} AS {target.alias} WHERE {kept}"


def updated(target: Target, assignments: str, condition: str) -> str:
    values = {
        name: f"CASE WHEN {condition or 'TRUE'} THEN {value} ELSE {target.own.format(name)} END"
        for name, value in _assigned(assignments).items()
    }
    return f"{target.select(values, target.own)} FROM {target.table.name} AS {target.alias}"


class Merge:
    def __init__(self, target: Target, source: Table, alias: str, rest: str) -> None:
        """`rest` is all that follows ON."""
        self.target, self.source, self.alias = target, source, alias
        self.condition, *clauses = split(rest, r"\bwhen\b(?= +(?:not +)?matched\b)")
        self.clauses = [_clause(clause) for clause in clauses]
        self._old = f"(SELECT *, TRUE AS bq2lh_target FROM {target.table.name}) AS {target.alias}"
        self._new = f"(SELECT *, TRUE AS bq2lh_source FROM {source.name}) AS {alias}"
        self._pairs = f"{self._old} LEFT JOIN {self._new} ON {self.condition}"

    def surplus_matches(self) -> str | None:
        """Give a query that counts the matches that both warehouses refuse: a row's second."""
        if all(clause["unmatched"] for clause in self.clauses):
            return None
        rows = f"SELECT COUNT(*) FROM {self.target.table.name}"
        return f"SELECT (SELECT COUNT(*) FROM {self._pairs}) - ({rows}) AS surplus"

    def result(self) -> str:
        inserts = [clause for clause in self.clauses if clause["insert"]]
        added = [self._added(inserts[:count]) for count in range(1, len(inserts) + 1)]
        return " UNION ALL ".join([self._kept(), *added])

    def _kept(self) -> str:
        clauses = [clause for clause in self.clauses if not clause["insert"]]
        if not clauses:
            return f"SELECT * FROM {self.target.table.name}"
        tests = [
            f"{_IN_TARGET if c['unmatched'] else _IN_BOTH} AND ({c['condition'] or 'TRUE'})"
            for c in clauses
        ]
        changes = [self._changes(clause) for clause in clauses]
        values = {}
        for name in {name for change in changes for name in change}:
            own = self.target.own.format(name)
            values[name] = _first_of(tests, [change.get(name, own) for change in changes], own)
        stays = _first_of(tests, [str(not clause["delete"]) for clause in clauses], "TRUE")
        pairs = self._pairs
        if self.surplus_matches() is None:  # A row with many matches must still stay once.
            unmatched = f"NOT EXISTS (SELECT 1 FROM {self._new} WHERE {self.condition})"
            marked = f"SELECT *, IF({unmatched}, NULL, TRUE) AS bq2lh_source FROM {self._old}"
            pairs = f"({marked}) AS {self.target.alias}"
        return f"{self.target.select(values, self.target.own)} FROM {pairs} WHERE {stays}"

    def _changes(self, clause: Parts) -> dict[str, str]:
        if clause["set"] == "*":
            return {name.lower(): f"{self.alias}.`{name}`" for name in self.source.names}
        return _assigned(clause["set"])

    def _added(self, clauses: list[Parts]) -> str:
        """Give the rows that the last of these INSERT clauses adds."""
        clause = clauses[-1]
        given = inside(clause["values"]) or [f"`{name}`" for name in self.source.names]
        tests = [earlier["condition"] or "TRUE" for earlier in clauses]
        applies = _first_of(tests, [*["FALSE"] * (len(tests) - 1), "TRUE"], "FALSE")
        unmatched = (
            f"SELECT {self.alias}.* FROM {self._new} LEFT JOIN {self._old} ON {self.condition} "
            "WHERE bq2lh_target IS NULL"
        )
        items = self.target.select(self.target.by_name(clause["names"], given))
        return f"{items} FROM ({unmatched}) AS {self.alias} WHERE {applies}"


def _clause(text: str) -> Parts:
    if parts := read(_CLAUSE, text):
        return parts
    raise NotModelledError(f"This clause of a MERGE is not modelled: WHEN {text[:60]}")


def _first_of(tests: Sequence[str], values: Sequence[str], otherwise: str) -> str:
    branches = " ".join(f"WHEN {t} THEN {v}" for t, v in zip(tests, values, strict=True))
    return f"CASE {branches} ELSE {otherwise} END"


def _assigned(assignments: str) -> dict[str, str]:
    pairs = (read(rf"(?P<name>{NAME})~=(?P<value>.*)", text) for text in split(assignments))
    return {bare(pair["name"]).split(".")[-1]: pair["value"] for pair in pairs if pair}
