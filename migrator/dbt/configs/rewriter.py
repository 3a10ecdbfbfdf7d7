"""Applies the rules for configs to one block of them at a time."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from migrator.changes.draft import Draft
from migrator.changes.findings import MANUAL, Rule
from migrator.dbt.configs.entries import Block
from migrator.dbt.configs.headers import HEADER, TEMP_FUNCTION, read_header
from migrator.dbt.configs.hooks import NODE_HOOKS, rewrite_hooks
from migrator.dbt.configs.keys import HANDLERS, KEYED_BY_SQL, TUNING, keep
from migrator.dbt.layout import join
from migrator.dbt.naming.names import table_identifier
from migrator.dbt.overrides.survey import Survey
from migrator.dbt.project import Project
from migrator.dbt.resources import Setting

_PLAIN_NAMES = re.compile(r"[\w\s,'\[\]]*")
_READ = re.compile(r"""config(?:\.(?:get|require)\(\s*["']|\[["']|\.)(\w+)""")


@dataclass
class Rewriter:
    draft: Draft
    project: Project
    survey: Survey
    # The functions that each converted `sql_header` defines, by its file and offset.
    functions: dict[tuple[str, int], frozenset[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # A config that Jinja, a selector or another warehouse reads still has a use.
        path = join(self.project.root, "selectors.yml")
        selectors = self.draft.text_or_empty(path) if path in self.draft.files.paths else ""
        in_use = TUNING.intersection(_READ.findall(self.survey.sql) + _READ.findall(selectors))
        self.handlers = dict(HANDLERS)
        self.handlers.update(
            dict.fromkeys(TUNING if self.survey.is_multi_warehouse else in_use, keep)
        )
        if not self.project.settings.schemas:
            del self.handlers["schema"], self.handlers["target_schema"]

    def concerns(self, setting: Setting) -> bool:
        """Tell cheaply whether a setting may need an edit or a finding."""
        key = setting.key
        if setting.known and key == "materialized":
            return bool(setting.value == "materialized_view")
        if setting.known and key == "alias":
            return bool(table_identifier(str(setting.value)) != setting.value)
        if setting.known and key in KEYED_BY_SQL:
            return not _PLAIN_NAMES.fullmatch(str(setting.value))
        return key in self.handlers or key in NODE_HOOKS or key == "sql_header"

    def macro_body(self, name: str) -> str:
        found = re.search(
            rf"(?s)macro\s+{name}\s*\(.*?%\}}(.*?)\{{%[-+]?\s*endmacro", self.survey.macros
        )
        return found[1] if found else ""

    def rewrite(
        self, block: Block, path: str, first: Sequence[str] = (), rule: Rule = TEMP_FUNCTION
    ) -> bool:
        """Rewrite a block, with `rule` putting the statements `first` before its pre-hooks.

        Give False if they are still to be placed, because the block has no pre-hook.
        """
        for entry in block.entries:
            if handler := self.handlers.get(entry.key):
                handler(block, entry, self.project)
        if post_hook := block.get("post_hook"):
            rewrite_hooks(block, post_hook)
        return self._rewrite_pre_hooks(block, path, list(first), rule) or not first

    def _rewrite_pre_hooks(self, block: Block, path: str, first: list[str], rule: Rule) -> bool:
        hook, entry = block.get("pre_hook"), block.get("sql_header")
        header = read_header(block, entry) if entry else None
        if entry and header and (not block.remove or (hook and hook.value and not hook.texts())):
            block.note(HEADER, entry, MANUAL, "The adapter drops this header.")
        elif entry and header:
            self.functions[path, entry.offset] = header.functions
            first += header.hooks
            if hook is None:
                entry.rename(TEMP_FUNCTION, "pre_hook")
                entry.texts()[0].become(TEMP_FUNCTION, first)
                return True
            block.going.append((TEMP_FUNCTION, entry))
        if hook and (hook.texts() or not first):
            rewrite_hooks(block, hook, first, rule)
        elif hook:
            hook.set(rule, first)
        return hook is not None
