"""A dbt project as it was on BigQuery: its resources, their configs and their columns."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from migrator.changes.draft import Files
from migrator.dbt.catalog import Catalog
from migrator.dbt.column_types import documented_types, sql_type
from migrator.dbt.layout import PROJECT_FILE, join
from migrator.dbt.naming.names import Names
from migrator.dbt.properties import Properties
from migrator.dbt.resources import REFERABLE, Columns, Kind, Resource
from migrator.dbt.seed_data import inferred_type, read_columns
from migrator.errors import UnreadableError
from migrator.settings import Settings
from migrator.sql.context import Context

# What dbt computes while it runs, and so under the project's UTC pin.
_PINNED = frozenset(["table", "incremental", "snapshot", "seed", "test", "generic_test", "source"])


class Package(NamedTuple):
    name: str  # As macros call it: `dbt_utils`.
    origin: str  # As written: `dbt-labs/dbt_utils`, a git URL or a path.
    local_root: str | None  # For a `local:` package, its folder, relative to PATH.
    path: str
    offset: int


@dataclass(eq=False)
class Project:
    """Picklable. Paths are relative to PATH, and `root` is empty if the project is PATH itself."""

    files: Files
    settings: Settings
    root: str
    name: str
    profile: str = ""
    vars: dict[str, Any] = field(default_factory=dict)  # As this project's own models see them.
    packages: list[Package] = field(default_factory=list)
    # By kind: model, seed, snapshot, analysis, test, macro.
    folders: dict[str, list[str]] = field(default_factory=dict)
    generated: list[str] = field(default_factory=list)  # `target/` first, then installed packages.
    # Each file that dbt reads: the kind of folder that it lies in, and that folder.
    listing: dict[str, tuple[str, str]] = field(default_factory=dict)
    resources: list[Resource] = field(default_factory=list)
    properties: dict[str, Properties] = field(default_factory=dict)  # By YAML file.
    # The projects in the repository that this one installs as `local:` packages, and the reverse.
    local_packages: list["Project"] = field(default_factory=list, repr=False)
    used_by: list["Project"] = field(default_factory=list, repr=False)
    profiles: list[str] = field(default_factory=list)  # The files that define its profile.
    names: Names = field(default_factory=Names)
    catalog: Catalog = field(default_factory=Catalog)
    dynamic_tables: set[str] = field(default_factory=set)  # The names of models that become one.
    _index: dict[tuple[str, str], Resource] = field(default_factory=dict)
    _columns: dict[Resource, Columns] = field(default_factory=dict)

    @property
    def path(self) -> str:
        """Its `dbt_project.yml`."""
        return join(self.root, PROJECT_FILE)

    def add(self, resource: Resource) -> None:
        self.resources.append(resource)
        if resource.kind in REFERABLE or resource.kind == "source":
            key = (resource.source_name, resource.name)
            if key not in self._index or not resource.disabled:
                self._index[key] = resource

    def of_kind(self, *kinds: Kind) -> list[Resource]:
        return [resource for resource in self.resources if resource.kind in kinds]

    def ref(self, name: str) -> Resource | None:
        """Find the model, snapshot or seed that `ref(name)` means."""
        return self.source("", name)

    def source(self, source_name: str, table: str) -> Resource | None:
        key = (source_name, table)
        return next((p._index[key] for p in self._in_reach() if key in p._index), None)

    def inputs(self, resource: Resource) -> list[Resource]:
        found = [*map(self.ref, resource.refs), *(self.source(*s) for s in resource.sources)]
        return [other for other in found if other is not None]

    def _in_reach(self) -> Iterator["Project"]:
        yield self
        yield from self.local_packages

    def context(self, resource: Resource | None = None) -> Context:
        """Give the context of a resource's SQL. With none, the SQL is right in any time zone."""
        utc = resource is not None and resource.materialized in _PINNED
        if resource and resource.kind == "model" and resource.name in self.dynamic_tables:
            utc = False
        return Context(settings=self.settings, utc=utc, table_name=self.names.table_name)

    def mark_dynamic(self, model: Resource) -> None:
        self.dynamic_tables.add(model.name)

    def add_seed(
        self, path: str, types: Mapping[str, str], stands_for: Sequence[Resource] = ()
    ) -> Resource:
        """Record a seed that the migration creates, with the BigQuery types that its readers saw.

        The source tables that it stands for take those types, unless the catalog has theirs.
        """
        seed = Resource("seed", posixpath.splitext(posixpath.basename(path))[0], path)
        self.add(seed)
        self._columns[seed] = Columns(dict(types), complete=True)
        for table in stands_for:
            self._columns[table] = self._in_catalog(table) or self._columns[seed]
        return seed

    def columns(self, resource: Resource) -> Columns:
        """Give what is declared of its columns: by the catalog, else by YAML and a seed's CSV."""
        if resource not in self._columns:
            if columns := self._in_catalog(resource):
                self._columns[resource] = columns
            elif resource.kind == "seed":
                self._columns[resource] = self._seed_columns(resource)
            else:
                self._columns[resource] = Columns(documented_types(resource.documented), False)
        return self._columns[resource]

    def table_columns(self, parts: Sequence[str]) -> Columns:
        """Give the columns of a hard-coded `[project.]dataset.table`, by its BigQuery name."""
        project, dataset, table = ["", "*", *parts][-3:] if len(parts) != 2 else ["", *parts]
        if columns := self.catalog.find(table, dataset, project):
            return columns
        source = self.source(dataset, table)
        if source and source.value("schema", dataset) == dataset:
            named = source.value("identifier", table) == table
            if named and (not project or source.value("database", project) == project):
                return self.columns(source)
        return Columns({}, complete=False)

    def seed_values(self, seed: Resource) -> dict[str, list[str]]:
        return read_columns(self.files.data(seed.path), seed.value("delimiter") or ",")

    def _seed_columns(self, seed: Resource) -> Columns:
        try:
            values = self.seed_values(seed)
        except UnreadableError:
            return Columns(documented_types(seed.documented), complete=False)
        # A seed's `data_type` is only documentation: the table has the type that was loaded.
        stated = {name: sql_type(str(t)) for name, t in seed.merged("column_types").items()}
        types = {
            name: stated[name] if name in stated else inferred_type(values[name]) for name in values
        }
        return Columns(types, complete=True)

    def _in_catalog(self, resource: Resource) -> Columns | None:
        if not self.catalog.by_name:
            return None
        parts = [resource.kind, self.name, resource.source_name, resource.name]
        if columns := self.catalog.by_id.get(".".join(filter(None, parts))):
            return columns
        if resource.kind == "source":
            table = resource.value("identifier") or resource.name
            dataset = resource.value("schema", resource.source_name) or "*"
            return self.catalog.find(str(table), str(dataset), str(resource.value("database")))
        table = str(resource.value("alias") or resource.name)
        # An export by name cannot tell a model from a source table that is called the same.
        if any(str(s.value("identifier") or s.name) == table for s in self.inputs(resource)):
            custom = resource.value("schema")
            return self.catalog.find(table, f"*{custom}") if custom else None
        return self.catalog.find(table, f"*{resource.value('schema') or ''}")
