"""Rewrites one file of properties, as far as that needs nothing from other files."""

from collections.abc import Iterator

from migrator.changes.patch import Patch
from migrator.dbt.naming.names import Names
from migrator.dbt.resources import config_key
from migrator.dbt.target import MENTION, retarget
from migrator.dbt.yaml_rules.columns import rewrite_columns
from migrator.dbt.yaml_rules.data_tests import data_test_sites
from migrator.dbt.yaml_rules.sites import Site, is_plain
from migrator.dbt.yaml_rules.sources import freshness_sites, rewrite_source
from migrator.dbt.yaml_rules.unit_tests import unit_test_sites
from migrator.dbt.yaml_text import Node, convert_scalar
from migrator.settings import Settings

# Values that are prose, or that another rewriter converts whole.
_NOT_RETARGETED = frozenset(
    {
        *("description", "database", "project", "target_database", "target_project", "vars"),
        *("pre_hook", "post_hook", "on_run_start", "on_run_end", "sql_header"),
        *("partitions", "predicates", "incremental_predicates", "data_type", "column_types"),
    }
)


def rewrite_properties(patch: Patch, root: Node, names: Names, settings: Settings) -> list[Site]:
    """Make the edits, and give the SQL that is still to be converted."""
    sites: list[Site] = []
    for section in ("models", "seeds", "snapshots", "analyses"):
        for entry in root[section]:
            owner = ("", entry["name"].text)
            for part in [entry, *entry["versions"]]:
                rewrite_columns(patch, part, settings)
                sites += data_test_sites(part, owner)
    for source in root["sources"]:
        rewrite_source(patch, source, names)
        sites += freshness_sites(source, ("", ""))
        for table in source["tables"]:
            owner = (source["name"].text, table["name"].text)
            rewrite_columns(patch, table, settings)
            sites += [*data_test_sites(table, owner), *freshness_sites(table, owner)]
    for test in root["unit_tests"]:
        sites += unit_test_sites(patch, test)
    sites += _semantic_sites(root, "expr:" in patch.text)
    retarget_values(patch, root, sites)
    # An alias leads to the same text again.
    return list({site.scalar.start: site for site in reversed(sites)}.values())[::-1]


def _semantic_sites(root: Node, in_models: bool) -> Iterator[Site]:
    sections = ["semantic_models", "metrics", "saved_queries", *(["models"] * in_models)]
    for section in sections:
        keys = ("expr",) if section == "models" else ("expr", "filter", "where", "expression")
        for node in (node for node in root[section].walk() if node.key in keys):
            yield from (Site(n.scalar) for n in node.walk() if not is_plain(n.text))


def retarget_values(patch: Patch, root: Node, sites: list[Site]) -> None:
    if MENTION.search(patch.text):
        converted = {site.scalar.start for site in sites}
        for node in _values(root):
            if MENTION.search(node.text) and node.start not in converted:
                convert_scalar(patch, node.scalar, retarget)


def _values(node: Node) -> Iterator[Node]:
    for child in node.written():
        if config_key(child.key) not in _NOT_RETARGETED and not child.alias:
            yield from [child] if child.text else _values(child)
