"""A project's own macros: where each is defined, and where it is called."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from jinja2 import nodes

from migrator.dbt.project import Project
from migrator.dbt.resources import Resource
from migrator.dbt.target import BIGQUERY, LAKEHOUSE
from migrator.errors import UnreadableError
from migrator.lazy import lazy
from migrator.template.blocks import Block, Template
from migrator.template.tags import Tag
from migrator.template.values import dotted, tree_of

WAREHOUSES = frozenset(
    """athena clickhouse databricks dremio duckdb exasol fabric firebolt hive impala materialize
    mysql oracle postgres presto redshift singlestore snowflake spark sqlite sqlserver starrocks
    synapse teradata trino vertica""".split()
)

_DEFINITION = re.compile(r"\{%[-+]?\s*macro\s+(\w+)")
_FOREIGN = re.compile(rf"(?s)\bmacro\s+(?:{'|'.join(sorted(WAREHOUSES))})__.*?endmacro")


class CallSite(NamedTuple):
    resource: Resource
    tag: Tag
    call: nodes.Call


def macro_name(block: Block) -> str:
    return re.split(r"[\s(]+", block.tag.code)[1] if block.name == "macro" else ""


def is_foreign(name: str, defined: Callable[[str], bool], warehouse: str = BIGQUERY) -> bool:
    """Say whether dispatch on a warehouse never picks this macro."""
    prefix, _, plain = name.partition("__")
    if prefix == "default" and plain:
        return defined(f"{warehouse}__{plain}")
    return bool(plain) and prefix != warehouse and prefix in {*WAREHOUSES, BIGQUERY, LAKEHOUSE}


class Macros:
    def __init__(self, project: Project, template: Callable[[str], Template]) -> None:
        self.project = project
        self.template = template
        self._sites: dict[str, list[CallSite] | None] = {}

    @lazy
    def homes(self) -> dict[str, Resource]:
        """Each macro's file."""
        return {
            name: resource
            for project in [*self.project.local_packages, self.project]
            for resource in project.of_kind("macro")
            for name in _DEFINITION.findall(project.files.text(resource.path))
        }

    def implementation(self, called: str) -> str | None:
        """Name the project's macro that a call ends up in on BigQuery."""
        package, _, name = called.rpartition(".")
        own = [self.project.name, *(local.name for local in self.project.local_packages)]
        if name not in self.homes or (package and package not in own):
            return None
        return next(n for n in (f"{BIGQUERY}__{name}", f"default__{name}", name) if n in self.homes)

    def is_unused_on_bigquery(self, name: str) -> bool:
        if name.startswith(f"{BIGQUERY}__"):
            return name.replace(BIGQUERY, LAKEHOUSE, 1) in self.homes  # It has been ported.
        if not is_foreign(name, self.homes.__contains__):
            return False
        caller = self.homes.get(name.replace("default", BIGQUERY, 1))
        calls = re.compile(rf"(?<!macro )\b{name}\s*\(")
        return not (caller and calls.search(_FOREIGN.sub("", self.project.files.text(caller.path))))

    def call_sites(self, name: str) -> list[CallSite] | None:
        """List a macro's calls, or give None if it may be called in ways that cannot be seen."""
        if name not in self._sites:
            try:
                self._sites[name] = list(self._find(name))
            except UnreadableError:
                self._sites[name] = None
        return self._sites[name]

    def _find(self, name: str) -> Iterator[CallSite]:
        plain = re.sub(rf"^({BIGQUERY}|default)__", "", name)
        for project in [self.project, *self.project.used_by]:
            if any(
                f"{plain}(" in project.files.text(p) for p in [project.path, *project.properties]
            ):
                raise UnreadableError("It is called from YAML.")
            for resource in project.resources:
                is_sql = resource.path.lower().endswith(".sql")
                if is_sql and plain in project.files.text(resource.path):
                    yield from self._find_in(resource, name, plain)

    def _find_in(self, resource: Resource, name: str, plain: str) -> Iterator[CallSite]:
        for tag in self.template(resource.path).tags:
            tree = tree_of(tag) if plain in tag.code and tag.name != "macro" else None
            for call in [tree, *tree.find_all(nodes.Call)] if tree else ():
                if isinstance(call, nodes.Call) and _calls(call, name, plain):
                    yield CallSite(resource, tag, call)


def _calls(call: nodes.Call, name: str, plain: str) -> bool:
    callee = call.node
    if isinstance(callee, nodes.Call) and dotted(callee.node) == "adapter.dispatch":
        return name != plain and callee.args[:1] == [nodes.Const(plain)]
    return dotted(callee).rpartition(".")[2] == name
