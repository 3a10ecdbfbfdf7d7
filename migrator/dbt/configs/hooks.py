"""Converts the SQL of hooks, with one statement to a hook."""

import re
from collections.abc import Sequence
from functools import partial

from migrator.changes.findings import CONVERTED, MANUAL, Rule
from migrator.changes.patch import Patch
from migrator.dbt.configs.entries import Block, Entry, Text, converted
from migrator.dbt.configs.keys import GRANTS
from migrator.dbt.overrides.statements import code_only, is_script, split
from migrator.sql.context import Context
from migrator.sql.convert import convert_template

NODE_HOOKS = ("pre_hook", "post_hook")

SCRIPT = Rule(
    "multi-statement-hook",
    why="The connector runs only the first statement of a hook, and discards the rest without a "
    "message, so each statement becomes a hook of its own.",
    advice="Give each statement a list item of its own, or send each with run_query.",
)
ROW_POLICY = Rule(
    "row-access-policy",
    why="The Lakehouse has no row access policies of this form. The hook fails, and without it "
    "every reader sees every row.",
    advice="Give readers a view that filters on current_user() or current_roles() in place of "
    "the table, then remove the hook.",
)
NO_POLICIES = Rule(
    "drop-row-access-policies",
    why="A Lakehouse table has no row access policies to drop.",
)

_DROP_POLICIES = re.compile(r"(?i)\s*drop\s+all\s+row\s+access\s+policies\s+on\s+\S+\s*;?\s*")
_LEFT_AS_WRITTEN = {
    ROW_POLICY: re.compile(r"(?i)\brow\s+access\s+polic"),
    GRANTS: re.compile(r"(?i)(?:^|;)\s*(?:grant|revoke)\s"),
}


def rewrite_hooks(
    block: Block, entry: Entry, first: Sequence[str] = (), rule: Rule = SCRIPT
) -> None:
    """Convert an entry's hooks. `first` are Lakehouse statements that `rule` puts before them."""
    texts = entry.texts()
    obsolete = [
        text
        for text in texts
        if text.can_be_list and _DROP_POLICIES.fullmatch(code_only(text.value))
    ]
    if obsolete and isinstance(entry.value, str | list) and block.remove and not first:
        whole = entry.value if isinstance(entry.value, list) else [entry.value]
        if whole == [text.value for text in obsolete]:
            block.drop(NO_POLICIES, entry, CONVERTED)
            return
    for index, text in enumerate(texts):
        before = first if index == 0 else ()
        if text in obsolete[:1]:
            text.become(NO_POLICIES, before)
            block.patch.note(NO_POLICIES, text.offset, CONVERTED)
        else:
            _rewrite(block, entry, text, before, rule)


def _rewrite(block: Block, entry: Entry, text: Text, first: Sequence[str], rule: Rule) -> None:
    patch, convert = block.patch, partial(_convert, context=block.context)
    statements = split(text.value)
    splits = len(statements) > 1 and text.can_be_list and "{%" not in text.value
    if entry.key not in NODE_HOOKS and not splits and is_script(text.value):
        # A node's hooks go through the generated `statement`, which splits them as they run.
        patch.note(SCRIPT, text.offset, MANUAL, "Only this hook's first statement will run.")
    if not splits and not first:
        text.convert(convert)
        return
    pieces = [
        converted(patch, s, text.offset, convert) for s in (statements if splits else [text.value])
    ]
    hooks = [*first, *pieces]
    text.become(rule if first else SCRIPT, hooks if text.can_be_list else [";\n".join(hooks)])
    if splits:
        patch.note(SCRIPT, text.offset, CONVERTED)


def _convert(patch: Patch, context: Context) -> None:
    code = code_only(patch.text)
    for rule, pattern in _LEFT_AS_WRITTEN.items():
        if pattern.search(code) and (rule is not GRANTS or "roles/" in patch.text):
            patch.note(rule, 0, MANUAL)
            return
    convert_template(patch, context)
