"""Points sources at workspaces and schemas, and reports those that have no counterpart."""

import re
from collections.abc import Iterator

from migrator.changes.findings import CONVERTED, MANUAL, REVIEW, Rule
from migrator.changes.patch import Patch
from migrator.dbt.naming.names import GCP_PROJECT, Names, table_identifier
from migrator.dbt.resources import has_jinja
from migrator.dbt.target import ALIASES
from migrator.dbt.yaml_rules.sites import Owner, Site, is_plain
from migrator.dbt.yaml_text import (
    Node,
    add_entry,
    convert_scalar,
    remove_entries,
    rename_key,
    set_value,
)
from migrator.sql.tokens import RESERVED

_NAME = re.compile(r"\w+", re.ASCII)

SOURCE_KEY = Rule(
    "source-project-or-dataset",
    why="Only dbt-bigquery takes `project` and `dataset` for `database` and `schema`.",
)
SCHEMA = Rule("mapped-dataset", why="bq2lh.yml gives this dataset another name on the Lakehouse.")
QUOTED_NAME = Rule(
    "source-name-needs-quotes",
    why="dbt-bigquery quotes every name and the Lakehouse adapter none, but a keyword or a name "
    "that starts with a digit needs it.",
    source="object_identifier.md",
)
TABLE_NAME = Rule(
    "source-table-name",
    why="A Lakehouse table's name holds only letters, digits and underscores.",
    advice="Load the table under a name that the Lakehouse takes, and give that as `identifier`.",
    source="object_identifier.md",
)
WILDCARD = Rule(
    "wildcard-source",
    why="The Lakehouse has no wildcard tables.",
    advice="Load the shards into one partitioned table with a `_table_suffix` column, and give "
    "its name as `identifier`.",
)
EXTERNAL = Rule(
    "external-source",
    why="dbt_external_tables cannot create tables on the Lakehouse.",
    advice="Load the files from a Volume with COPY INTO or a Pipe, then delete `external`.",
)
METADATA_SOURCE = Rule(
    "metadata-source",
    why="BigQuery's INFORMATION_SCHEMA views and `__TABLES__` do not exist on the Lakehouse.",
    advice="Read the Lakehouse's own information_schema, whose views and columns differ.",
)


def rewrite_source(patch: Patch, source: Node, names: Names) -> None:
    _rename_aliases(patch, source["quoting"])
    database = source.first("database", "project")
    if database and names.drops_out(database.text) and _can_go(database):
        remove_entries(patch, GCP_PROJECT, [database])
        patch.note(
            GCP_PROJECT, database.offset, CONVERTED, "The source is in the target's workspace."
        )
        _rename_aliases(patch, source, "dataset")
    else:
        _rename_aliases(patch, source)
        convert_scalar(patch, database.scalar, names.rename)
    _rewrite_schema(patch, source, names)
    for table in source["tables"]:
        _rename_aliases(patch, table["quoting"])
        _rewrite_table(patch, source, table)


def _can_go(node: Node) -> bool:
    """An entry that defines an anchor stays, as an alias elsewhere may need it."""
    return node.alias is not None or node.start == node.raw.start_mark.index


def _rename_aliases(patch: Patch, mapping: Node, *keys: str) -> None:
    for key in keys or ALIASES:
        if key in mapping:
            rename_key(patch, SOURCE_KEY, mapping[key], ALIASES[key])
            patch.note(SOURCE_KEY, mapping[key].offset, CONVERTED)


def _rewrite_schema(patch: Patch, source: Node, names: Names) -> None:
    written = source.first("schema", "dataset", "name")
    schema = names.schema(written.text)
    if schema != written.text:
        _set_name(patch, SCHEMA, source, written, "schema", schema)
        patch.note(SCHEMA, written.offset, CONVERTED, f"{written.text} becomes {schema}.")
    if "information_schema" in schema.lower():
        patch.note(METADATA_SOURCE, written.offset, MANUAL)
    elif not source["quoting"].first("schema", "dataset"):
        _quote_if_needed(patch, source, written, "schema", schema)


def _rewrite_table(patch: Patch, source: Node, table: Node) -> None:
    written = table.first("identifier", "name")
    name = written.text.strip("`")
    if table["external"]:
        patch.note(EXTERNAL, table["external"].offset, MANUAL)
    if "*" in name:
        patch.note(WILDCARD, written.offset, MANUAL, f"{name} is a wildcard table.")
    elif name.upper().startswith(("INFORMATION_SCHEMA.", "__TABLES")):
        patch.note(METADATA_SOURCE, written.offset, MANUAL)
    elif has_jinja(name) or not name:
        return
    elif not _NAME.fullmatch(new := table_identifier(name)):
        patch.note(TABLE_NAME, written.offset, MANUAL, f"No Lakehouse table can be called {name}.")
    else:
        if new != name:
            _set_name(patch, TABLE_NAME, table, written, "identifier", new)
            advice = f"Load {name} as {new}."
            patch.note(TABLE_NAME, written.offset, REVIEW, f"{name} is read as {new}.", advice)
        stated = table["quoting"]["identifier"] or source["quoting"]["identifier"]
        if not stated and "`" not in written.text:
            _quote_if_needed(patch, table, written, "identifier", new)


def _set_name(patch: Patch, rule: Rule, entry: Node, written: Node, key: str, name: str) -> None:
    """Set a name in the warehouse. dbt's own `name` stays, since `source()` calls use it."""
    if written.key == "name":
        add_entry(patch, rule, entry, key, name, after=_if_own(entry, written))
    else:
        set_value(patch, rule, written, name)


def _quote_if_needed(patch: Patch, entry: Node, written: Node, key: str, name: str) -> None:
    if not name[:1].isdigit() and name.upper() not in RESERVED:
        return
    if "quoting" in entry:
        add_entry(patch, QUOTED_NAME, entry["quoting"], key, True)
    else:
        add_entry(patch, QUOTED_NAME, entry, "quoting", {key: True}, _if_own(entry, written))
    patch.note(QUOTED_NAME, written.offset, CONVERTED)


def _if_own(entry: Node, node: Node) -> Node | None:
    return node if node.parent is entry else None


def freshness_sites(entry: Node, owner: Owner) -> Iterator[Site]:
    """Give the SQL with which a source, or one of its tables, checks its freshness."""
    for level in (entry, entry["config"]):
        for node in (
            level["loaded_at_field"],
            level["loaded_at_query"],
            level["freshness"]["filter"],
        ):
            if not is_plain(node.text):
                yield Site(node.scalar, owner)
