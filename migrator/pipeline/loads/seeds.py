"""Writes a loaded file as a seed, with a model that parses its dates if pandas did."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from migrator.changes.draft import Draft
from migrator.changes.findings import Rule
from migrator.dbt.layout import join
from migrator.dbt.project import Project
from migrator.dbt.resources import Resource
from migrator.dbt.seeds.seed_configs import free_path
from migrator.dbt.seeds.short_years import needs_quotes, parsing_query
from migrator.pipeline.loads.columns import Column
from migrator.pipeline.loads.load import Load, NoSeedError
from migrator.pipeline.loads.rows import seed_bytes
from migrator.pipeline.writing import identifier
from migrator.sql.convert import check_template
from migrator.sql.type_names import read_type, write_type

FILE_LOAD = Rule(
    "file-load",
    why="A CSV in the repository needs no bucket on its way into a table: dbt loads it as a seed.",
)
DATE_FIX = Rule(
    "pandas-date-fix",
    why="pandas rewrote these dates before the load. The seed holds them as text, and a model "
    "that is inlined in its readers parses them.",
)


class Seed(NamedTuple):
    project: Project
    load: Load
    resource: Resource
    read_as: Resource  # The seed, or the model that parses it.
    parsed: dict[str, str]  # The columns that load as text, and the types that they are given.
    sources: Sequence[Resource]
    config: dict[str, Any]

    @property
    def is_renamed(self) -> bool:
        return self.read_as.name != self.load.table


def stored_types(columns: Mapping[str, Column], string_type: str) -> dict[str, str]:
    types = {}
    for name, column in columns.items():
        written = write_type(read_type("STRING" if column.format else column.type), string_type)
        if written is None or "<" in written:
            raise NoSeedError(f"A CSV cannot give {name} the type {column.type} there.")
        types[name] = written
    return types


def write_seed(
    draft: Draft,
    project: Project,
    load: Load,
    columns: Mapping[str, Column],
    sources: Sequence[Resource],
) -> Seed:
    config: dict[str, Any] = {"column_types": stored_types(columns, project.settings.string_type)}
    if any(map(needs_quotes, columns)):
        config["quote_columns"] = True
    # A model often has the name of the table that it cleans.
    name = identifier(f"{load.dataset}_{load.table}" if project.ref(load.table) else load.table)
    path = free_path(draft, join(project.folders["seed"][0], _free(project, name)), ".csv")
    content = seed_bytes(list(columns), (column.values for column in columns.values()))
    draft.create(path, content, FILE_LOAD, f"It holds the rows of {load.file}.")
    types = {name: column.type for name, column in columns.items()}
    seed = read_as = project.add_seed(path, types, sources)
    if any("delimiter" in other.config for other in project.of_kind("seed")):
        config["delimiter"] = ","
    draft.graph[path] = []
    formats = {name: column.format for name, column in columns.items() if column.format}
    if formats:
        read_as = _write_parser(draft, project, seed, types, formats)
    parsed = {name: types[name] for name in formats}
    return Seed(project, load, seed, read_as, parsed, sources, config)


def _free(project: Project, name: str) -> str:
    while project.ref(name):
        name += "_"
    return name


def _write_parser(
    draft: Draft, project: Project, seed: Resource, types: dict[str, str], formats: dict[str, str]
) -> Resource:
    """It is ephemeral, as a dynamic table cannot read a view, and a DAG need not select it."""
    name = _free(project, f"{seed.name}_parsed")
    path = free_path(draft, join(project.folders["model"][0], name), ".sql")
    query = parsing_query(f"{{{{ ref('{seed.name}') }}}}", types, formats, project.context())
    check_template(
        draft.create(path, "{{ config(materialized='ephemeral') }}\n\n" + query, DATE_FIX)
    )
    draft.graph[path] = [seed.path]
    return Resource("model", name, path)
