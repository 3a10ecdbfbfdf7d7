"""Rewrites what `dbt_project.yml` holds beside model configs: vars, and defaults for tests."""

from collections.abc import Iterator

from migrator.changes.findings import CONVERTED
from migrator.changes.patch import Patch
from migrator.dbt.naming.names import GCP_PROJECT, Names
from migrator.dbt.naming.uses import PROJECT_VAR
from migrator.dbt.outcomes import outcomes
from migrator.dbt.resources import config_key
from migrator.dbt.target import retarget
from migrator.dbt.yaml_rules.property_file import retarget_values
from migrator.dbt.yaml_rules.sites import Site, is_plain, looks_like_sql
from migrator.dbt.yaml_rules.sources import SCHEMA
from migrator.dbt.yaml_text import Node, convert_scalar, set_scalar

_SQL_CONFIGS = ("where", "fail_calc", "loaded_at_field", "loaded_at_query", "filter")


def rewrite_project_file(patch: Patch, root: Node, names: Names) -> list[Site]:
    """Make the edits, and give the SQL that is still to be converted."""
    sites = list(_rewrite_vars(patch, root["vars"], names))
    for section in ("data_tests", "tests", "sources"):
        for node in root[section].walk():
            if config_key(node.key) in _SQL_CONFIGS and not is_plain(node.text):
                sites.append(Site(node.scalar, utc=section != "sources"))
    retarget_values(patch, root, sites)
    return sites


def _rewrite_vars(patch: Patch, variables: Node, names: Names) -> Iterator[Site]:
    for node in (node for node in variables.walk() if node.text and not node.alias):
        key, parts = node.key.lower(), node.text.strip("`").split(".")
        if looks_like_sql(node.text):
            yield Site(node.scalar)
        elif _holds_project(node, names):
            convert_scalar(patch, node.scalar, names.rename)
        elif len(parts) == 3 and _is_project(parts[0], names):
            set_scalar(patch, GCP_PROJECT, node.scalar, ".".join(names.table_name(parts)))
            patch.note(GCP_PROJECT, node.offset, CONVERTED)
        elif node.text in names.schemas and ("schema" in key or "dataset" in key):
            set_scalar(patch, SCHEMA, node.scalar, names.schema(node.text))
            patch.note(SCHEMA, node.offset, CONVERTED)
        else:
            convert_scalar(patch, node.scalar, retarget)


def _holds_project(node: Node, names: Names) -> bool:
    """A var that only happens to equal a project's id, as a label may, is data and stays."""
    meant = node.key in names.project_vars or bool(PROJECT_VAR.fullmatch(node.key))
    return meant and any(_is_project(name, names) for name in outcomes(node.text, {}))


def _is_project(name: str, names: Names) -> bool:
    return name == names.sole or name in names.workspaces
