"""What the tags in a project's files mean, with each file parsed once."""

import gc
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from jinja2 import nodes

from migrator.changes.draft import Draft
from migrator.dbt import target
from migrator.dbt.calls import REF, SOURCE
from migrator.dbt.configs.headers import temp_functions
from migrator.dbt.project import Project
from migrator.dbt.resources import Resource
from migrator.dbt.sql_files.macros import WAREHOUSES, Macros, macro_name
from migrator.dbt.sql_files.tables import Stacked, Tables, Variants, results
from migrator.dbt.sql_files.type_arguments import translated
from migrator.dbt.sql_files.variables import TYPE_MACROS, Variables
from migrator.errors import UnreadableError
from migrator.lazy import lazy
from migrator.sql.context import Context
from migrator.sql.query import Query
from migrator.sql.regions import Region, read_regions
from migrator.sql.relations import Relation
from migrator.sql.selects import Select
from migrator.sql.type_names import read_type
from migrator.sql.types import UNKNOWN, Type, either
from migrator.sql.world import World
from migrator.template.blocks import Block, Template, read_template
from migrator.template.tags import Tag
from migrator.template.values import argument, dotted, tree_of, truth

# The types that the macros of dbt and its packages gave on BigQuery.
_MACRO_TYPES = {
    name: type_
    for type_, names in {
        "STRING": """concat generate_surrogate_key get_url_host get_url_parameter get_url_path hash
            listagg replace right split_part string_literal surrogate_key""",
        "INT64": "datediff length position",
        "DATE": "date last_day today yesterday tomorrow",
        "DATETIME": "dateadd",
        "TIMESTAMP": "current_timestamp current_timestamp_backcompat date_trunc now",
    }.items()
    for name in names.split()
}
_PACKAGES = ("", "dbt", "dbt_utils", "dbt_date")
_PASSES_COLUMNS = frozenset({"deduplicate", "star", "union_relations"})
_MAKES_JSON = re.compile(r"json(?:(?<=_json)\s*\(|_(?:object|array)\s*\(|(?<!\wjson)\s+['\"])")
_MACRO_CALL = re.compile(r"(?!var\b)[\w.]+\(\s*[^\s)]")
_ADAPTER = re.compile(r"""adapter\s*=\s*['"](\w+)""")


class Library:
    """A project's parsed files."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.macros = Macros(project, self.template)
        self.variables = Variables(self.macros, self.template)
        self.tables = Tables(project, self.queries)
        self.size = 0  # Of the parsed text.
        self._queries: dict[tuple[Resource, str], list[Query]] = {}
        self._templates: dict[str, Template] = {}
        self._regions: dict[str, list[Region]] = {}

    def forget(self) -> None:
        """Drop all that was parsed, to free its memory. It is parsed again if it is needed."""
        for parsed in (self._queries, self._templates, self._regions, self.tables.relations):
            parsed.clear()
        self.size = 0
        gc.collect(0)  # Collection is paused, so all of it is still in the youngest generation.

    def template(self, path: str) -> Template:
        if path not in self._templates:
            self._templates[path] = read_template(self.project.files.text(path))
        return self._templates[path]

    def context(self, resource: Resource) -> Context:
        return replace(self.project.context(resource), world=FileWorld(self, resource))

    def regions(self, resource: Resource) -> list[Region]:
        if resource.path not in self._regions:
            regions = read_regions(self.template(resource.path), self.context(resource))
            self._regions[resource.path] = regions
            self.size += sum(len(query.variant.text) for r in regions for query in r.queries)
        return self._regions[resource.path]

    def queries(self, resource: Resource, macro: str = "") -> list[Query]:
        """Give the variants of a model, a snapshot or a macro; none if they cannot be read."""
        if (resource, macro) not in self._queries:
            self._queries[resource, macro] = self._find(resource, macro)
        return self._queries[resource, macro]

    def _find(self, resource: Resource, macro: str) -> list[Query]:
        try:
            regions = self.regions(resource)
        except UnreadableError:
            return []
        name = macro or resource.name
        for region in regions[1:] if macro or resource.kind == "snapshot" else regions[:1]:
            tag = region.variants.region.tag
            if tag is None or re.split(r"[\s(]+", tag.code)[1:2] == [name]:
                return [] if region.failures else region.queries
        return []

    @lazy
    def json_holders(self) -> set[Resource]:
        """The resources that have or make a JSON value, and all downstream of them."""
        project = self.project
        sql = [r for r in project.resources if r.path.lower().endswith(".sql")]
        found = [r for r in sql if _MAKES_JSON.search(self.tables.text(r))]
        macros = [name for name, home in self.macros.homes.items() if home in found]
        found += [r for r in sql if any(name.lower() in self.tables.text(r) for name in macros)]
        for table in project.of_kind("source", "model"):
            types = project.columns(table).types if project.catalog.by_name else table.documented
            found += [table] if "JSON" in " ".join(types.values()).upper() else []
        return set(self.tables.downstream(found, lambda reader: True))


class FileWorld(World):
    def __init__(self, library: Library, resource: Resource) -> None:
        self.library = library
        self.project = library.project
        self.resource = resource

    def holds(self, condition: Tag) -> bool | None:
        code = condition.code
        if self._type_variables and not self._type_variables.isdisjoint(re.findall(r"\w+", code)):
            tree = tree_of(condition)
            text, at = self.project.files.text(self.resource.path), condition.code_start
            # The check of a converted text asks too, and there the tag has moved.
            lookup = partial(self._type_value, at if text.startswith(code, at) else text.find(code))
            return truth(tree, lookup) if isinstance(tree, nodes.Expr) else None
        return target.on_bigquery(tree_of(condition)) if target.asks_type(code) else None

    @lazy
    def _type_variables(self) -> set[str]:
        is_sql = self.resource.path.lower().endswith(".sql")
        return target.type_variables(self.project.files.text(self.resource.path) if is_sql else "")

    def _type_value(self, offset: int, node: nodes.Expr) -> Sequence[object] | None:
        if dotted(node) in self._type_variables:
            return self.library.variables.of(self.resource, offset, node)
        return target.type_lookup(node)

    def passes_over(self, block: Block) -> bool:
        code = block.tag.code
        if block.name == "materialization":
            return (adapter := _ADAPTER.search(code)) is not None and adapter[1] in WAREHOUSES
        name = macro_name(block)
        return (
            block.name == "docs"
            or (block.name == "call" and "set_sql_header" in code)
            or ("__" in name and self.library.macros.is_unused_on_bigquery(name))
        )

    def relation(self, tag: Tag) -> Relation | None:
        tables = self.library.tables
        if tag.code == "this":
            return tables.declared(self.resource)
        if macro := self.library.macros.implementation(tag.name):
            return Variants(lambda: results(self._body(macro)))
        found = [tables.of(resource) for resource in self._named(tag)]
        if tag.name in ("ref", "source"):
            return found[0] if len(found) == 1 else None
        passes = tag.name.removeprefix("dbt_utils.") in _PASSES_COLUMNS
        return (
            Stacked(found) if found and passes and not re.search("(pre|suf)fix", tag.code) else None
        )

    def _named(self, tag: Tag) -> list[Resource]:
        found = [self.project.ref(name) for _, name in REF.findall(tag.code)]
        found += [self.project.source(*pair) for pair in SOURCE.findall(tag.code)]
        return [resource for resource in found if resource]

    def table(self, parts: Sequence[str]) -> Relation | None:
        known = len(parts) > 1 and "{" not in parts[-1]
        return self.library.tables.hard_coded(parts) if known else None

    def is_written(self, tag: Tag) -> bool:
        named = [self.resource] if tag.code == "this" else self._named(tag) * (tag.name == "ref")
        return any(resource.materialized in ("table", "incremental") for resource in named)

    def name_of(self, tag: Tag) -> str:
        if tag.name == "dbt_utils.deduplicate":
            tree = tree_of(tag)
            given = argument(tree, "relation", 0) if isinstance(tree, nodes.Call) else None
            return str(given.value) if isinstance(given, nodes.Const) else ""
        named = self._named(tag) if tag.name in ("ref", "source") else []
        if resource := self.resource if tag.code == "this" else next(iter(named), None):
            return str(resource.value("alias") or resource.value("identifier") or resource.name)
        return ""

    def type_of(self, tag: Tag) -> Type:
        if macro := self.library.macros.implementation(tag.name):
            bodies = [query.statements[0].body for query in self._body(macro) if query.statements]
            values = [b.items[0] for b in bodies if isinstance(b, Select) and _is_one_value(b)]
            whole = values and len(values) == len(bodies)
            return either(value.type for value in values) if whole else UNKNOWN
        package, _, name = tag.name.rpartition(".")
        is_call = package in _PACKAGES and tag.code.endswith(")") and "(" in tag.code
        return read_type(_MACRO_TYPES.get(name, "")) if is_call else UNKNOWN

    def _body(self, macro: str) -> list[Query]:
        return self.library.queries(self.library.macros.homes[macro], macro)

    def renderings(self, tag: Tag) -> Sequence[str]:
        if self.is_fixed(tag):
            return [translated(tag) or TYPE_MACROS[tag.name.rpartition(".")[2]]]
        # Parsing is slow, and what a macro makes of its arguments is never known.
        tree = None if _MACRO_CALL.match(tag.code) or tag.code == "this" else tree_of(tag)
        if not isinstance(tree, nodes.Expr):
            return ()
        values = self.library.variables.of(self.resource, tag.start, tree) or []
        values = [value for value in values if value is not None]
        is_text = all(isinstance(value, (str, int, float)) for value in values)
        return list(dict.fromkeys(map(str, values))) if is_text else ()

    def is_fixed(self, tag: Tag) -> bool:
        package, _, name = tag.name.rpartition(".")
        return bool(translated(tag)) or (
            name in TYPE_MACROS and package in _PACKAGES and name not in self.library.macros.homes
        )

    def knows(self, function: str) -> bool:
        return function in self._functions

    @lazy
    def _functions(self) -> frozenset[str]:
        return temp_functions(Draft(self.project.files), self.project, self.resource)

    def may_hold_json(self) -> bool:
        holders = self.library.json_holders
        # What a macro or a test reads is not known.
        return self.resource in holders if self.resource.kind == "model" else bool(holders)


def _is_one_value(select: Select) -> bool:
    return not select.placed and len(select.items) == 1 and not select.sources
