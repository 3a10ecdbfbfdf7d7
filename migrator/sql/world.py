"""What Jinja tags and table names mean. A dbt project knows more than this default does."""

from collections.abc import Sequence

from migrator.sql.relations import Relation
from migrator.sql.types import UNKNOWN, Type
from migrator.template.blocks import Block
from migrator.template.tags import Tag


class World:
    def holds(self, condition: Tag) -> bool | None:
        """Say whether an `if` or `elif` was always, or never, true on BigQuery."""
        return None

    def passes_over(self, block: Block) -> bool:
        """Say whether a macro or other block holds no SQL of ours to convert."""
        return block.name == "docs"

    def relation(self, tag: Tag) -> Relation | None:
        """Give the table or query that a tag renders to."""
        return None

    def table(self, parts: Sequence[str]) -> Relation | None:
        """Give the table with a hard-coded name."""
        return None

    def is_written(self, tag: Tag) -> bool:
        """Say whether a tag names a table that the project fills, as against a view or source."""
        return False

    def name_of(self, tag: Tag) -> str:
        """Give the last part of the table name that a tag renders to."""
        return ""

    def type_of(self, tag: Tag) -> Type:
        """Give the type of the SQL value that a tag renders to."""
        return UNKNOWN

    def renderings(self, tag: Tag) -> Sequence[str]:
        """Give every text that a tag renders to in this project, if all are known."""
        return ()

    def code_of(self, tag: Tag) -> str:
        """Give a tag's Jinja as the file has it. In a joined string, tags only stand in for it."""
        return tag.code

    def is_fixed(self, tag: Tag) -> bool:
        """Say whether no run can make a tag render to anything but its one known text."""
        return False

    def knows(self, function: str) -> bool:
        """Say whether a function is the project's own, by its name in lower case."""
        return False

    def may_hold_json(self) -> bool:
        """Say whether any table is known to have a JSON column."""
        return False
