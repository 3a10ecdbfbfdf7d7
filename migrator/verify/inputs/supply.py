"""Gives each table that the models read, and no model builds, the same rows on both sides."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from migrator.dbt.resources import Columns
from migrator.verify.engines.result import Column, QueryError, Result
from migrator.verify.inputs.discover import Discovery
from migrator.verify.inputs.files import DataFolder
from migrator.verify.inputs.generate import Generator
from migrator.verify.inputs.repair import Repair
from migrator.verify.inputs.shapes import Shape, shape_of, table_shape
from migrator.verify.inputs.values import plain
from migrator.verify.pair import Pair
from migrator.verify.request import Request
from migrator.verify.results import Input
from migrator.verify.sides.side import BUILT, Node
from migrator.verify.warehouse.tables import Name

_MOST_KEYS = 1000  # Rows of real data from which generated keys are drawn.


@dataclass
class _Table:
    label: str
    shape: Shape
    rows: Result | None = None
    origin: str = "generated"
    given: list[dict[str, Any]] = field(default_factory=list)  # By unit tests.


class Supply:
    def __init__(self, pair: Pair, data: DataFolder, request: Request) -> None:
        self._pair, self._data, self._request = pair, data, request
        self._tables: dict[Name, _Table] = {}
        self._names = pair.original.warehouse.tables
        self._built = {
            pair.original.name_of(node)
            for node in pair.original.nodes.values()
            if node.resource_type in BUILT
        }
        self._real: dict[str, list[Any]] = {}  # The values of seeds and data files, by column.
        self._discovery = Discovery(self._name, self._shape)

    def provide(self, nodes: Sequence[Node]) -> list[Input]:
        """`nodes` are those to run, upstream first. Seeds have been built."""
        for node in nodes:
            if node.resource_type == "source":
                self._add_source(node)
        self._find_columns(nodes)
        self._real.update(self._real_values())
        return [self._fill(name, table) for name, table in self._tables.items()]

    def generate(self, name: Name, columns: list[Column]) -> Result:
        self._pair.generated.add(name)
        return self._rows(self._discovery, name, columns)

    def generate_for(self, sql: str, names: Sequence[Name]) -> None:
        """Replace the rows of these tables with rows made for one query's filters alone."""
        discovery = Discovery(self._name, self._shape)
        discovery.read([(None, sql)])
        for name in names:
            self._pair.give(name, self._rows(discovery, name, self._names[name].columns))

    def _rows(self, discovery: Discovery, name: Name, columns: list[Column]) -> Result:
        seed = f"{self._request.seed} {name.table}"
        return Generator(discovery.hints(name), self._real, self._request.now, seed).rows(columns)

    def _find_columns(self, nodes: Sequence[Node]) -> None:
        """Go twice: with empty tables in place, macros see columns and models are incremental."""
        side, known = self._pair.original, dict[str, str]()
        queries = [n for n in nodes if n.resource_type in ("model", "snapshot") or _is_singular(n)]
        with self._pair.for_a_while():
            for _ in range(2):
                compiled = dict(self._compiled(queries))
                if compiled == known or not (known := compiled):
                    break
                models = [(side.name_of(side.nodes[key]), sql) for key, sql in compiled.items()]
                self._built.update(n for _, sql in models for n in self._names.created_in(sql))
                self._discovery.read(models)
                shapes = {name: table.shape for name, table in self._tables.items()}
                for shape in shapes.values():
                    if not shape.fields:
                        shape.child("id")
                Repair(side.warehouse, shapes, self._discovery.hints()).run(models)

    def _compiled(self, nodes: Sequence[Node]) -> Iterator[tuple[str, str]]:
        for node in nodes:
            with suppress(QueryError):
                if node.language == "sql":
                    yield node.unique_id, self._pair.original.compile(node)

    def _name(self, parts: Sequence[str]) -> Name:
        name = self._names.name(parts)
        if name in self._built or name in self._tables:
            return name
        alike = [known for known in self._built if known[1:] == name[1:]]
        return alike[0] if alike else name

    def _shape(self, name: Name, parts: Sequence[str]) -> Shape | None:
        if name in self._built:
            table = self._names.get(name)
            return shape_of(name.table, table.columns) if table else None
        if name not in self._tables and name.schema and "information_schema" not in name:
            project = self._pair.project
            written = project.names.table_name(parts)
            twin = written[-2:] if "{" in written[0] else written
            self._pair.twins[name] = [self._pair.converted.warehouse.tables.name(twin)]
            self._add(name, ".".join(parts[-2:]), project.table_columns(parts), [])
        return self._tables[name].shape if name in self._tables else None

    def _add_source(self, node: Node) -> None:
        pair, name = self._pair, self._pair.original.name_of(node)
        stand_in = self._stand_in(node)
        twins = (pair.converted.name_of(twin) for twin in (pair.twin(node), stand_in) if twin)
        pair.twins.setdefault(name, []).extend(twins)
        if name in self._built or name in self._tables:
            return
        resource = pair.project.source(node.source_name, node.name)
        documented = {column.name: column.data_type or "" for column in node.columns.values()}
        columns = pair.project.columns(resource) if resource else Columns(documented, False)
        loaded = self._loaded(stand_in) if stand_in else None
        if loaded and not columns.complete:
            columns = Columns({c.name or "": c.type for c in loaded.columns}, True)
        table = self._add(name, f"{node.source_name}.{node.name}", columns, [node.name])
        if loaded and table.rows is None:
            table.rows, table.origin = loaded, "seed"
            table.shape = shape_of(name.table, loaded.columns)
        table.given = list(self._given_rows(node))
        for key in (key for row in table.given for key in row):
            table.shape.child(key)

    def _add(self, name: Name, label: str, columns: Columns, aliases: list[str]) -> _Table:
        files = [label, f"{name.schema}.{name.table}", *aliases, name.table.rstrip("*_")]
        rows = self._data.read(files, columns.types)
        table = self._tables[name] = _Table(label, table_shape(name.table, *columns))
        if rows:
            table.shape, table.rows, table.origin = shape_of(name.table, rows.columns), rows, "data"
        elif name.table.endswith("*"):
            table.shape.fields["_table_suffix"] = Shape(
                "_table_suffix", frozenset({"STRING"}), True
            )
        return table

    def _stand_in(self, source: Node) -> Node | None:
        """Find the seed or model that the migration made of a file load into a source table."""
        pair, names = self._pair, (source.name.lower(), source.identifier.lower())
        added = (n for key, n in pair.converted.nodes.items() if key not in pair.original.nodes)
        return next(
            (n for n in added if n.resource_type in BUILT and n.name.lower() in names), None
        )

    def _loaded(self, node: Node) -> Result | None:
        try:
            self._pair.build_additions(node)
            self._pair.converted.build(node)
            return self._pair.converted_rows(node)
        except QueryError:
            return None

    def _given_rows(self, source: Node) -> Iterator[dict[str, Any]]:
        wanted = f"source({source.source_name},{source.name})"
        for test in self._pair.original.manifest.unit_tests.values():
            for given in test.given:
                named = given.input.translate(str.maketrans("", "", " '\""))
                yield from given.rows if named == wanted and isinstance(given.rows, list) else ()

    def _real_values(self) -> dict[str, list[Any]]:
        seeds = (self._pair.rows(name) for name in self._names if name in self._built)
        found: dict[str, list[Any]] = {}
        for rows in (*seeds, *filter(None, (table.rows for table in self._tables.values()))):
            for index, column in enumerate(rows.columns):
                values = (row[index] for row in rows.rows[:_MOST_KEYS] if not column.members)
                found.setdefault((column.name or "").lower(), []).extend(filter(None, values))
        return found

    def _fill(self, name: Name, table: _Table) -> Input:
        rows = table.rows
        if rows is None:
            rows = self.generate(name, table.shape.columns())
            given = list(_fitting_rows(table.given, rows.columns))
            rows.rows[:0] = given
            table.origin = "unit tests and generated" if given else table.origin
        self._pair.give(name, rows)
        guessed = {shape.name: shape.kind for shape in table.shape.guessed()}
        return Input(table.label, table.origin, len(rows.rows), guessed)


def _is_singular(node: Node) -> bool:
    return node.resource_type == "test" and not getattr(node, "test_metadata", None)


def _fitting_rows(rows: list[dict[str, Any]], columns: list[Column]) -> Iterator[list[Any]]:
    for row in rows:
        with suppress(ValueError):
            yield plain(row, Column(None, "STRUCT", tuple(columns)))
