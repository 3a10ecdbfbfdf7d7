"""Checks a file that should already be Lakehouse SQL."""

import re

from migrator.changes.patch import Patch
from migrator.dbt import target
from migrator.dbt.sql_files.macros import is_foreign, macro_name
from migrator.sql.world import World
from migrator.template.blocks import Block
from migrator.template.tags import Tag
from migrator.template.values import tree_of


class LakehouseWorld(World):
    """Leaves out the branches and macros that other warehouses take."""

    def __init__(self, patch: Patch) -> None:
        self.text = patch.text

    def holds(self, condition: Tag) -> bool | None:
        asks = target.asks_type(condition.code)
        return target.on_bigquery(tree_of(condition), target.LAKEHOUSE) if asks else None

    def passes_over(self, block: Block) -> bool:
        foreign = is_foreign(macro_name(block), self._defines, target.LAKEHOUSE)
        return foreign or super().passes_over(block)

    def _defines(self, name: str) -> bool:
        return re.search(rf"macro\s+{name}\b", self.text) is not None
