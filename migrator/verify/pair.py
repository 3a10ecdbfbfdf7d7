"""The two sides, and the tables that they are given alike."""

import posixpath
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from migrator.dbt.project import Project
from migrator.verify.engines.compare import FAMILIES
from migrator.verify.engines.reference.tables import PSEUDO_COLUMNS
from migrator.verify.engines.result import Column, NotModelledError, Result
from migrator.verify.engines.store import Table
from migrator.verify.sides.side import BUILT, Node, Side
from migrator.verify.warehouse.bigquery import BigQuery
from migrator.verify.warehouse.lakehouse import Lakehouse
from migrator.verify.warehouse.tables import Name

_AS_BIGQUERY = {
    **{kind: family for family, kinds in FAMILIES.items() for kind in kinds},
    "DECIMAL": "NUMERIC",
    "STRING": "STRING",
    "TIMESTAMP": "TIMESTAMP",
    "VOID": "INT64",
}


@dataclass
class Pair:
    """Tables are known by their names on the original side."""

    project: Project
    original: Side[BigQuery]
    converted: Side[Lakehouse]
    twins: dict[Name, list[Name]] = field(default_factory=dict)  # Their converted names.
    generated: set[Name] = field(default_factory=set)  # Those that hold made-up rows.
    _given: list[Name] = field(default_factory=list)
    _tried: set[str] = field(default_factory=set)

    def twin(self, node: Node) -> Node | None:
        return self.converted.nodes.get(node.unique_id)

    def rows(self, name: Name) -> Result:
        warehouse = self.original.warehouse
        return warehouse.store.rows_of(warehouse.tables[name])

    def give(self, name: Name, rows: Result, like: Table | None = None) -> None:
        """Make these the rows of a table on both sides."""
        self._given.append(name)
        self.give_original(name, rows)
        self.give_converted(name, rows, like)

    def give_original(self, name: Name, rows: Result) -> None:
        warehouse = self.original.warehouse
        warehouse.put(name, warehouse.store.load(rows), warehouse.tables.kinds.get(name, ""))

    def give_converted(self, name: Name, rows: Result, like: Table | None = None) -> None:
        warehouse = self.converted.warehouse
        shown = [n for n, column in enumerate(rows.columns) if not _is_pseudo(column)]
        table = warehouse.store.load(rows.picked(shown), like)
        for twin in self.twins.get(name, ()):
            warehouse.put(twin, table, warehouse.tables.kinds.get(twin, ""))

    def converted_table(self, name: Name) -> Table | None:
        tables = self.converted.warehouse.tables
        return next((tables[twin] for twin in self.twins.get(name, ()) if twin in tables), None)

    def converted_rows(self, node: Node) -> Result:
        """Give what the converted side built, with the types that BigQuery would have had."""
        rows = self.converted.warehouse.read(self.converted.name_of(node))
        return Result(list(map(_as_bigquery, rows.columns)), rows.rows)

    def build_additions(self, node: Node) -> None:
        """Build what a converted node reads that only the converted project has."""
        for parent in self.converted.parents(node):
            is_new = parent.unique_id not in self.original.nodes and parent.resource_type in BUILT
            exists = is_new and self.converted.name_of(parent) in self.converted.warehouse.tables
            if is_new and not exists and parent.unique_id not in self._tried:
                self._tried.add(parent.unique_id)
                self.build_additions(parent)
                self.converted.build(parent)

    def saved(self) -> Callable[[], None]:
        """Give what puts all tables back as they are now."""
        original, converted = self.original.warehouse.tables, self.converted.warehouse.tables
        before, converted_before = dict(original), dict(converted)

        def put_back() -> None:
            original.restore(before)
            converted.restore(converted_before)

        return put_back

    @contextmanager
    def for_a_while(self) -> Iterator[None]:
        put_back = self.saved()
        try:
            yield
        finally:
            put_back()

    @contextmanager
    def lending(self) -> Iterator[None]:
        """Afterwards put back the tables that `give` has replaced, and leave what was built."""
        original, converted = self.original.warehouse.tables, self.converted.warehouse.tables
        before, converted_before, start = dict(original), dict(converted), len(self._given)
        try:
            yield
        finally:
            for name in self._given[start:]:
                original[name] = before[name]
                twins = converted_before.keys() & self.twins.get(name, ())
                converted.update({twin: converted_before[twin] for twin in twins})

    def path_of(self, node: Node) -> str:
        """Give a node's or a macro's file, relative to the folder that was converted."""
        own = {p.name: p.root for p in (*self.project.local_packages, self.project)}
        root = own.get(node.package_name, f"{self.project.generated[1]}/{node.package_name}")
        return posixpath.join(root, str(node.original_file_path).replace("\\", "/"))

    def files_of(self, node: Node) -> list[str]:
        """Give a node's file, and those of the macros and ephemeral models that end up in it."""
        macros, found = self.original.manifest.macros, [node]
        for item in found:
            keys = getattr(getattr(item, "depends_on", None), "macros", ())
            more = [macros[key] for key in keys if key in macros]
            more += [p for p in self.original.parents(item) if getattr(p, "is_ephemeral_model", 0)]
            found += [other for other in more if not any(other is seen for seen in found)]
        return list(dict.fromkeys(map(self.path_of, found)))


def _is_pseudo(column: Column) -> bool:
    return (column.name or "").lower() in PSEUDO_COLUMNS


def _as_bigquery(column: Column) -> Column:
    if column.members:
        return column._replace(members=tuple(map(_as_bigquery, column.members)))
    if column.kind not in _AS_BIGQUERY:
        raise NotModelledError(f"BigQuery has no type like {column.kind}.")
    return column._replace(kind=_AS_BIGQUERY[column.kind])
