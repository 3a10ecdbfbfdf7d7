"""Configs in `dbt_project.yml` and in property files."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from migrator.changes.findings import Rule
from migrator.changes.patch import Patch
from migrator.dbt.configs.entries import Block, Convert, Entry, Text
from migrator.dbt.resources import config_key
from migrator.dbt.yaml_text import (
    Node,
    add_item,
    convert_scalar,
    dump,
    remove_entries,
    rename_key,
    set_value,
)
from migrator.sql.context import Context


@dataclass
class YamlText:
    patch: Patch
    node: Node
    can_be_list: bool

    @property
    def value(self) -> str:
        return self.node.text

    @property
    def offset(self) -> int:
        return self.node.start

    def convert(self, convert: Convert) -> None:
        convert_scalar(self.patch, self.node.scalar, convert)

    def become(self, rule: Rule, strings: Sequence[str]) -> None:
        patch, node = self.patch, self.node
        if node.parent is None or not node.parent.is_list:
            set_value(patch, rule, node, strings[0] if len(strings) == 1 else list(strings))
        elif not strings:
            remove_entries(patch, rule, [node])
        elif strings[-1] == self.value:
            for string in strings[:-1]:
                insert_before(patch, rule, node, string)
        else:
            set_value(patch, rule, node, strings[0])
            for string in strings[1:]:
                add_item(patch, rule, node.parent, string, after=node)


@dataclass
class YamlEntry:
    patch: Patch
    node: Node

    @property
    def key(self) -> str:
        return config_key(self.node.key)

    @property
    def offset(self) -> int:
        return self.node.offset

    @property
    def value(self) -> Any:
        return self.node.data

    def texts(self) -> list[Text]:
        items = list(self.node) if self.node.is_list else [self.node]
        found = [
            YamlText(self.patch, item["sql"] if item.is_mapping else item, not item.is_mapping)
            for item in items
        ]
        return [text for text in found if text.value]

    def rename(self, rule: Rule, key: str) -> None:
        rename_key(self.patch, rule, self.node, "+" * self.node.key.startswith("+") + key)

    def set(self, rule: Rule, value: str | list[str]) -> None:
        set_value(self.patch, rule, self.node, value)


def insert_before(patch: Patch, rule: Rule, item: Node, text: str) -> None:
    """Add an item to a list, ahead of another and quoted like it."""
    scalar, at = item.scalar, item.offset
    lead = patch.text[patch.text.rfind("\n", 0, at) + 1 : at]
    indent = " " * (len(lead) - len(lead.lstrip()))
    separator = ", " if scalar.in_flow else f"\n{indent}- "
    patch.edit(rule, at, at, dump(text, scalar.in_flow, scalar.style) + separator)


def yaml_block(
    patch: Patch, nodes: Iterable[Node], context: Context, refilled: bool = False
) -> Block:
    """`refilled` says that an entry is added to the mapping, which is therefore never empty."""
    by_offset = {node.offset: node for node in nodes}

    def remove(rule: Rule, going: Sequence[Entry]) -> None:
        remove_entries(patch, rule, [by_offset[entry.offset] for entry in going], refilled)

    return Block(patch, context, [YamlEntry(patch, node) for node in by_offset.values()], remove)
