"""YAML that knows its place in the text, and edits that leave the rest of the text alone."""

from migrator.dbt.yaml_text.compose import read_yaml
from migrator.dbt.yaml_text.entries import (
    add_entry,
    add_item,
    block_lines,
    remove_entries,
    rename_key,
    set_value,
)
from migrator.dbt.yaml_text.nodes import MISSING, Node, Scalar
from migrator.dbt.yaml_text.scalars import convert_scalar, dump, set_scalar

__all__ = [
    "MISSING",
    "Node",
    "Scalar",
    "add_entry",
    "add_item",
    "block_lines",
    "convert_scalar",
    "dump",
    "read_yaml",
    "remove_entries",
    "rename_key",
    "set_scalar",
    "set_value",
]
