"""Rewrites `dbt_project.yml`: its configs and hooks, the UTC pin, and the search order."""

import re
from collections.abc import Iterator
from dataclasses import replace

from migrator.changes.findings import CONVERTED, MANUAL, Rule
from migrator.changes.patch import Patch
from migrator.dbt.configs.hooks import SCRIPT, rewrite_hooks
from migrator.dbt.configs.in_yaml import yaml_block
from migrator.dbt.configs.keys import TEST_SQL
from migrator.dbt.configs.packages import rewrite_dispatch
from migrator.dbt.configs.rewriter import Rewriter
from migrator.dbt.overrides.statements import PIN, is_script
from migrator.dbt.resources import Kind, config_key
from migrator.dbt.yaml_text import Node, add_entry, dump, read_yaml

UTC_PIN = Rule(
    "utc-pin",
    why="BigQuery works in UTC and the Lakehouse in UTC+8, so each node first sets its "
    "connection's time zone. The adapter's profile has no field for it.",
    source="sql-parmaters.md",
)

_PIN_HERE_ONLY = f"{{{{ '{PIN}' if target.type == 'clickzetta' else '' }}}}"
_PINNED: dict[str, Kind] = {"models": "model", "seeds": "seed", "snapshots": "snapshot"}
# With no `+`, dbt takes these for folders, but what they hold is the user's data and no config.
_MAPPINGS = frozenset(["column_types", "docs", "labels", "meta", "partition_by", "vars"])
_LINE_END = re.compile(r"\r?\n")


def rewrite_project_file(rewriter: Rewriter) -> None:
    project = rewriter.project
    patch = rewriter.draft.patch(project.path)
    root = read_yaml(patch.text)
    rewrite_dispatch(patch, root, project)
    _rewrite_run_hooks(rewriter, patch, root)
    _rewrite_sections(rewriter, patch, root)


def _rewrite_sections(rewriter: Rewriter, patch: Patch, root: Node) -> None:
    project = rewriter.project
    pin = _PIN_HERE_ONLY if rewriter.survey.is_multi_warehouse else PIN
    kinds = {node.kind for node in rewriter.survey.resources}
    # dbt warns of a section that applies to nothing.
    pinned = [name for name, kind in _PINNED.items() if kind in kinds]
    context = replace(project.context(), utc=True)
    for name in (*_PINNED, "tests", "data_tests"):
        section = root[name]
        for level in _levels(section):
            pins = level is section and name in pinned
            adds = pins and not any(config_key(key) == "pre_hook" for key in level.entries)
            block = yaml_block(patch, _configs(level), context, refilled=adds)
            if not rewriter.rewrite(block, project.path, [pin] if pins else [], UTC_PIN):
                _add_pin(patch, section, pin)
            block.finish()
    for name in pinned:
        if name not in root:
            add_entry(patch, UTC_PIN, root, name, {"+pre-hook": pin})
        elif not root[name]:
            add_entry(patch, UTC_PIN, root[name], "+pre-hook", pin)
        patch.note(UTC_PIN, root[name].offset, CONVERTED)


def _levels(level: Node) -> Iterator[Node]:
    if level.is_mapping:
        yield level
        for key, child in level.entries.items():
            if not key.startswith("+"):
                yield from _levels(child)


def _configs(level: Node) -> Iterator[Node]:
    for key, node in level.entries.items():
        if config_key(key) in TEST_SQL:  # Converted with the tests' other SQL in YAML.
            continue
        if key.startswith("+") or (node and not node.is_mapping and level.key not in _MAPPINGS):
            yield node


def _add_pin(patch: Patch, section: Node, pin: str) -> None:
    """Put it at the top of the section, where a reader finds it."""
    line_end = _LINE_END.search(patch.text, section.offset)
    if section.is_flow or section.alias or line_end is None:
        add_entry(patch, UTC_PIN, section, "+pre-hook", pin)
        return
    first = section.written()[0].offset
    indent = patch.text[patch.text.rfind("\n", 0, first) + 1 : first]
    patch.edit(UTC_PIN, line_end.start(), line_end.start(), f"\n{indent}+pre-hook: {dump(pin)}")


def _rewrite_run_hooks(rewriter: Rewriter, patch: Patch, root: Node) -> None:
    """They run on dbt's main connection, which has no pin, and past the generated `statement`."""
    nodes = filter(None, [root["on-run-start"], root["on-run-end"]])
    block = yaml_block(patch, nodes, rewriter.project.context())
    for entry in block.entries:
        rewrite_hooks(block, entry)
        for text in entry.texts():
            for name in re.findall(r"(\w+)\s*\(", text.value):
                if _writes_script(rewriter.macro_body(name)):
                    message = f"Only the first of the statements that {name} writes will run."
                    patch.note(SCRIPT, text.offset, MANUAL, message)
    block.finish()


def _writes_script(body: str) -> bool:
    return is_script(body) and not re.search(r"\b(?:run_query|statement)\s*\(", body)
