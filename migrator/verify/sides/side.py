"""One dbt project, parsed by dbt, whose nodes can be compiled, built and tested one by one."""

from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from dbt import flags
from dbt.adapters.factory import FACTORY
from dbt.compilation import Compiler, Linker
from dbt.config.profile import Profile
from dbt.config.runtime import RuntimeConfig, load_project
from dbt.context.providers import generate_runtime_macro_context
from dbt.exceptions import UninstalledPackagesFoundError
from dbt.graph import Graph, NodeSelector, parse_difference
from dbt.mp_context import get_mp_context
from dbt.parser.manifest import ManifestLoader
from dbt.task.run import ModelRunner
from dbt.task.test import TestRunner
from dbt_common.exceptions import DbtBaseException

from migrator.errors import CannotRunError
from migrator.verify.engines.result import NotModelledError, QueryError
from migrator.verify.sides.target import reason_of
from migrator.verify.warehouse.base import Warehouse
from migrator.verify.warehouse.tables import Name

BUILT = ("model", "snapshot", "seed")
W = TypeVar("W", bound=Warehouse)
Node = Any  # One of dbt's nodes, sources or unit tests.
_SWITCHED_OFF = """partial_parse send_anonymous_usage_stats version_check write_json warn_error
    full_refresh store_failures empty print"""


class Tested(NamedTuple):
    status: str  # pass, warn or fail.
    failures: int


class Side(Generic[W]):
    warehouse: W

    def __init__(
        self,
        label: str,
        folder: Path,
        target: str,
        credentials: Any,
        adapter: Callable[[Any, Any], Any],
        variables: Mapping[str, Any],
    ) -> None:
        try:
            self._flags = _flags(folder, variables)
            FACTORY.load_plugin(credentials.type)
            profile = Profile("verify", target, 1, credentials)
            project = load_project(str(folder), False, profile, dict(variables))
            self.config: Any = RuntimeConfig.from_parts(project, profile, self._flags)
            self._adapter = adapter(self.config, get_mp_context())
            self._adapter.set_macro_context_generator(generate_runtime_macro_context)
            self._activate()
            self.manifest: Any = ManifestLoader.get_full_manifest(self.config)
            linker = Linker()
            linker.link_graph(self.manifest)
        except UninstalledPackagesFoundError:
            raise CannotRunError("The project's packages are missing. Run `dbt deps`.") from None
        except (DbtBaseException, RuntimeError) as error:
            reason = reason_of(error).replace(str(folder), ".")
            raise CannotRunError(f"dbt cannot read the {label} project: {reason}") from None
        self.graph = Graph(linker.graph)
        self.nodes: dict[str, Node] = {
            **self.manifest.nodes,
            **self.manifest.sources,
            **self.manifest.unit_tests,
        }
        self._ephemeral = [node for node in self.manifest.nodes.values() if node.is_ephemeral_model]

    def attach(self, warehouse: W) -> None:
        """Reading a project needs no warehouse, so the engines can start meanwhile."""
        self.warehouse = self._adapter.connections.warehouse = warehouse

    def selected(self, select: Sequence[str], exclude: Sequence[str]) -> set[str]:
        self._activate()
        try:
            selection = parse_difference(list(select) or None, list(exclude) or None)
            return set(NodeSelector(self.graph, self.manifest).get_selected(selection, False))
        except DbtBaseException as error:
            raise CannotRunError(f"The selection cannot be read: {reason_of(error)}") from None

    def in_order(self, keys: set[str]) -> list[Node]:
        """Give these nodes with all that they read, upstream first."""
        try:
            return self._sorted(keys, self._by_table_name())
        except CycleError:
            return self._sorted(keys, {})

    def _sorted(self, keys: set[str], built: Mapping[tuple[str, ...], str]) -> list[Node]:
        graph: dict[str, list[str]] = {}
        waiting = sorted(keys & self.nodes.keys())
        for key in waiting:
            if key not in graph:
                node = self.nodes[key]
                # Some projects read their own models by name, or as sources, with no ref().
                named = [self.name_of(node)] if node.resource_type == "source" else []
                named += self.warehouse.tables.named_in(getattr(node, "raw_code", ""))
                parents = {built[name[1:]] for name in named if name[1:] in built} - {key}
                graph[key] = sorted(parents.union(p.unique_id for p in self.parents(node)))
                waiting += graph[key]
        return [self.nodes[key] for key in TopologicalSorter(graph).static_order()]

    def _by_table_name(self) -> dict[tuple[str, ...], str]:
        nodes = (node for node in self.nodes.values() if node.resource_type in BUILT)
        return {self.name_of(node)[1:]: node.unique_id for node in nodes}

    def parents(self, node: Node) -> list[Node]:
        return [
            self.nodes[key] for key in getattr(node, "depends_on_nodes", ()) if key in self.nodes
        ]

    def name_of(self, node: Node) -> Name:
        return self.warehouse.tables.name([node.database, node.schema, node.identifier])

    def compile(self, node: Node) -> str:
        with self._running(node):
            return self._compiled(node)

    def build(self, node: Node) -> None:
        """Run a node's materialization, hooks included. An ephemeral model becomes a table."""
        with self._running(node):
            if getattr(node, "language", "sql") != "sql":
                raise NotModelledError("Python models are not run.")
            if node.resource_type != "seed":
                self._compiled(node)
            if node.is_ephemeral_model:
                name = ".".join(f"`{part}`" for part in self.name_of(node))
                pin = self.warehouse.pin
                self._adapter.execute(
                    f"{pin}CREATE OR REPLACE TABLE {name} AS {node.compiled_code}"
                )
            else:
                ModelRunner(self.config, self._adapter, node, 1, 1).execute(node, self.manifest)

    def test(self, node: Node) -> Tested:
        with self._running(node):
            if node.resource_type != "unit_test":
                self._compiled(node)
            result = TestRunner(self.config, self._adapter, node, 1, 1).execute(node, self.manifest)
        return Tested(str(result.status), result.failures or 0)

    def start(self) -> list[str]:
        """Run the on-run-start hooks, which may define functions. Give why any failed."""
        hooks = (node for node in self.manifest.nodes.values() if node.resource_type == "operation")
        failures = []
        for hook in (hook for hook in hooks if "on-run-start" in hook.tags):
            try:
                with self._running(hook):
                    if (sql := self._compiled(hook)).strip():
                        self._adapter.execute(sql)
            except QueryError as error:
                failures.append(str(error))
        return failures

    def _compiled(self, node: Node) -> str:
        # dbt keeps what it compiled, but the tables that macros look at have changed since.
        for stale in (node, *self._ephemeral):
            stale.compiled, stale.extra_ctes_injected, stale.extra_ctes = False, False, []
        Compiler(self.config).compile_node(node, self.manifest, {}, write=False)
        return str(node.compiled_code)

    def _activate(self) -> None:
        flags.set_flags(self._flags)
        FACTORY.adapters[self.config.credentials.type] = self._adapter

    @contextmanager
    def _running(self, node: Node) -> Iterator[None]:
        """Give a node a session of its own, and turn whatever stops it into a QueryError."""
        self._activate()
        self._adapter.cache.clear()
        self.warehouse.reconnect()
        try:
            with self._adapter.connection_named(node.unique_id, node):
                yield
        except (QueryError, CannotRunError):
            raise
        except Exception as error:  # The user's Jinja can raise anything.
            failure, reason = self.warehouse.failure, reason_of(error)
            raise (
                failure if failure and str(failure)[:40] in reason else QueryError(reason)
            ) from None


def _flags(folder: Path, variables: Mapping[str, Any]) -> Any:
    """Set dbt's flags so that it writes only in the copy, whatever the environment says."""
    scratch = str(folder / "bq2lh_target")
    settings = {
        **dict.fromkeys(_SWITCHED_OFF.split(), False),
        **dict.fromkeys(("profiles_dir", "target_path", "log_path"), scratch),
        "project_dir": str(folder),
        "vars": dict(variables),
        "indirect_selection": "eager",
    }
    flags.set_from_args(Namespace(**settings), None)
    return flags.get_flags()
