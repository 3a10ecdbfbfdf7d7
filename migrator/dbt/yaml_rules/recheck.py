"""Finds what is BigQuery's in YAML that people wrote or edited for the Lakehouse."""

import re
from collections.abc import Iterator

from migrator.changes.draft import Draft
from migrator.changes.findings import MANUAL, REVIEW
from migrator.changes.layout import DBT_MARK, name_of
from migrator.changes.patch import Patch
from migrator.dbt.configs.hooks import NODE_HOOKS
from migrator.dbt.configs.keys import ALIAS, KEYED_BY_SQL, LOSSES, NAMES, SQL_LISTS, TEST_SQL
from migrator.dbt.naming.names import GCP_PROJECT, Names
from migrator.dbt.outcomes import is_literal, outcomes
from migrator.dbt.profiles import PROFILE, ProfileFile, is_bigquery, read_profiles
from migrator.dbt.resources import config_key, has_jinja
from migrator.dbt.sql_files.check import LakehouseWorld
from migrator.dbt.yaml_rules.project_file import rewrite_project_file
from migrator.dbt.yaml_rules.property_file import rewrite_properties
from migrator.dbt.yaml_rules.sites import is_plain
from migrator.dbt.yaml_text import Node, Scalar, convert_scalar, read_yaml
from migrator.lakehouse.check import problems
from migrator.settings import Settings
from migrator.sql.column_type import COLUMN_TYPE
from migrator.sql.convert import check_template

_SECTIONS = ("models", "seeds", "snapshots", "analyses", "sources")
_FOR_DBT = re.compile(rf"\b(?:{'|'.join(_SECTIONS)}|unit_tests|metrics|semantic_models)\W?\s*:")
_USERS_DATA = ("meta", "docs", "labels", "vars", "tests", "data_tests", "external", "partition_by")
_SQL = (*NODE_HOOKS, *KEYED_BY_SQL, *SQL_LISTS, *TEST_SQL, "sql_header")
_NARROWER = re.compile(r"(?i)\bnumeric\b(?!\s*[(:])")


def recheck_yaml(draft: Draft, path: str, in_project: bool) -> None:
    """Add notes, and no edits. Outside a dbt project only profiles are looked at."""
    for file in read_profiles(draft, [path]):
        _check_profiles(draft.patch(path), file)
    is_project_file = name_of(path) == DBT_MARK
    if in_project and (is_project_file or _FOR_DBT.search(draft.files.text(path))):
        _check_file(draft.patch(path), is_project_file)


def _check_file(patch: Patch, is_project_file: bool) -> None:
    root = read_yaml(patch.text)
    # The rewriters know where SQL stands. Of their work, only what they leave to people counts.
    trial = Patch(patch.text)
    if is_project_file:
        sites = rewrite_project_file(trial, root, Names())
    else:
        sites = rewrite_properties(trial, root, Names(), Settings())
    patch.notes += [n for n in trial.notes if n.level == MANUAL and n.rule != COLUMN_TYPE.name]
    sql = {site.scalar for site in sites if site.kind == "sql"}
    sql.update(_texts(root["on-run-start"]), _texts(root["on-run-end"]))
    for node in (node for section in _SECTIONS for node in _settings(root[section])):
        sql.update(_texts(node) if config_key(node.key) in _SQL else ())
        _check_setting(patch, node)
    for scalar in sql:
        convert_scalar(patch, scalar, lambda inner: check_template(inner, LakehouseWorld(inner)))


def _check_profiles(patch: Patch, file: ProfileFile) -> None:
    for output in file.outputs():
        if is_bigquery(output):
            message = f"The target {output.key} connects to BigQuery."
            advice = "Make it a `clickzetta` target, or remove it."
            patch.note(PROFILE, output["type"].offset, MANUAL, message, advice)
        _check_workspace(patch, output["workspace"])


def _settings(node: Node) -> Iterator[Node]:
    for child in node.written():
        if config_key(child.key) not in _USERS_DATA and not child.alias:
            yield child
            if config_key(child.key) != "column_types":
                yield from _settings(child)


def _texts(node: Node) -> Iterator[Scalar]:
    return (child.scalar for child in node.walk() if not is_plain(child.text))


def _check_setting(patch: Patch, node: Node) -> None:
    key = config_key(node.key)
    if key in ("data_type", "column_types"):
        for type_ in node.walk():
            _check_type(patch, type_)
    elif key in LOSSES and node.data:
        rule, loss = LOSSES[key]
        patch.note(rule, node.offset, MANUAL, f"The adapter ignores `{key}`, so {loss}.")
    elif key in NAMES and key.endswith("database"):
        _check_workspace(patch, node)
    elif key in NAMES and not key.endswith("schema") and node.text:
        right = key.replace("project", "database").replace("dataset", "schema")
        patch.note(
            ALIAS, node.offset, MANUAL, f"Only dbt-bigquery reads `{key}`.", f"Use `{right}`."
        )


def _check_type(patch: Patch, node: Node) -> None:
    for name in filter(is_literal, outcomes(node.text, {})) if node.text else ():
        if found := problems(f"cast(null as {name})"):
            patch.note(COLUMN_TYPE, node.offset, MANUAL, found[0].message)
        elif _NARROWER.search(name) and not has_jinja(node.text):
            message = "Bare `numeric` is decimal(10,0) on the Lakehouse, which drops fractions."
            patch.note(COLUMN_TYPE, node.offset, REVIEW, message, "Write decimal(38,9).")


def _check_workspace(patch: Patch, node: Node) -> None:
    for name in filter(is_literal, outcomes(node.text, {})) if node.text else ():
        if "-" in name:
            message = f"{name} is a GCP project's name. A workspace's holds no hyphen."
            advice = "Name its workspace, or leave the key out to use the target's."
            patch.note(GCP_PROJECT, node.offset, MANUAL, message, advice)
