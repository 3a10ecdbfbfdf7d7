"""Finds every block of configs in a project, and has it rewritten."""

import re
from collections.abc import Iterator
from dataclasses import replace

from migrator.changes.draft import Draft
from migrator.changes.patch import Patch
from migrator.dbt.calls import config_calls
from migrator.dbt.configs.entries import Block
from migrator.dbt.configs.headers import rename_calls, rewrite_header_blocks
from migrator.dbt.configs.in_calls import call_block, indirect_block, spread
from migrator.dbt.configs.in_yaml import yaml_block
from migrator.dbt.configs.keys import NAMES
from migrator.dbt.configs.max_partition import VARIABLE, rewrite_max_partition
from migrator.dbt.configs.packages import report_packages
from migrator.dbt.configs.project_file import rewrite_project_file
from migrator.dbt.configs.remarks import remark_on_project, remark_on_sql
from migrator.dbt.configs.rewriter import Rewriter
from migrator.dbt.overrides.survey import Survey
from migrator.dbt.project import Project
from migrator.dbt.resources import Resource
from migrator.dbt.target import asks_type, on_bigquery
from migrator.dbt.yaml_text import read_yaml
from migrator.options import Options
from migrator.sql.context import Context
from migrator.template.blocks import read_template
from migrator.template.code import read_code
from migrator.template.tags import find_tags
from migrator.template.values import tree_of

_CONFIG_CALL = re.compile(r"(?<![\w.])config\s*\(")


def rewrite_configs(draft: Draft, project: Project, options: Options) -> None:
    rewriter = Rewriter(draft, project, Survey(draft, project))
    # A pre-hook pins UTC before any config's SQL runs, even a view's hooks.
    context = replace(project.context(), utc=True)
    with draft.guard(project.path):
        rewrite_project_file(rewriter)
    _rewrite_properties(rewriter, context)
    files: dict[str, list[Resource]] = {}
    for node in project.resources:
        if node.path.lower().endswith(".sql") and not node.is_for_other_warehouses:
            files.setdefault(node.path, []).append(node)
    builders: set[str] = set()
    for path, nodes in files.items():
        with draft.guard(path):
            builders.update(_rewrite_calls(rewriter, nodes, context))
            _rewrite_body(rewriter, nodes, context)
    for node in project.of_kind("macro") if builders else ():
        with draft.guard(node.path):
            _rewrite_builders(rewriter, node.path, builders, context)
    report_packages(draft, project)
    remark_on_project(draft, project)


def _rewrite_properties(rewriter: Rewriter, context: Context) -> None:
    offsets: dict[str, set[int]] = {}
    for node in rewriter.project.of_kind("model", "seed", "snapshot"):
        for setting in node.settings:
            if setting.place == "properties" and rewriter.concerns(setting):
                offsets.setdefault(setting.path, set()).add(setting.offset)
    for path, places in offsets.items():
        with rewriter.draft.guard(path):
            patch = rewriter.draft.patch(path)
            root = read_yaml(patch.text)
            mappings = (root.at(offset).parent for offset in sorted(places))
            for mapping in {m.start: m for m in mappings if m is not None}.values():
                block = yaml_block(patch, mapping.written(), context)
                rewriter.rewrite(block, path)
                block.finish()


def _rewrite_calls(rewriter: Rewriter, nodes: list[Resource], context: Context) -> Iterator[str]:
    """Rewrite a file's `config()` calls, and name the macros that build configs for them."""
    path = nodes[0].path
    text = rewriter.draft.files.text(path)
    settings = [s for node in nodes for s in node.settings if s.place == "call"]
    unread = any(node.open_config or node.kind in ("macro", "generic_test") for node in nodes)
    if not (_CONFIG_CALL.search(text) if unread else any(map(rewriter.concerns, settings))):
        return
    patch, foreign = rewriter.draft.patch(path), list(_other_warehouses(text))
    for call, _ in config_calls(text):
        if any(call.start in span for span in foreign):
            continue
        blocks = [call_block(patch, call, context)]
        for source in spread(call):
            if source.kind == "name":
                blocks += _dictionaries(patch, 0, len(text), source.text, context)
                continue
            blocks.append(indirect_block(patch, source, context))
            if source.kind == "call":
                # These are the macro's own parameters, which it may use for anything.
                blocks[-1].entries = [e for e in blocks[-1].entries if e.key not in NAMES]
                yield source.text.rpartition(".")[2]
        for block in blocks:
            rewriter.rewrite(block, path)
            block.finish()


def _other_warehouses(text: str) -> Iterator[range]:
    """Give the branches that BigQuery never took."""
    for block in read_template(text).root.blocks(apart=True) if asks_type(text) else ():
        settled = False
        for branch in block.branches if block.name == "if" else ():
            assert branch.tag
            holds = branch.tag.name == "else" or on_bigquery(tree_of(branch.tag))
            if settled or holds is False:
                yield range(branch.start, branch.end)
            settled |= bool(holds)


def _rewrite_builders(rewriter: Rewriter, path: str, names: set[str], context: Context) -> None:
    text = rewriter.draft.files.text(path)
    for macro in re.finditer(r"(?s)\{%[-+]?\s*macro\s+(\w+).*?endmacro\s*[-+]?%\}", text):
        if macro[1] in names:
            for block in _dictionaries(rewriter.draft.patch(path), *macro.span(), "", context):
                rewriter.rewrite(block, path)


def _dictionaries(patch: Patch, start: int, end: int, name: str, context: Context) -> list[Block]:
    """Give the dictionaries that tags which mention a name set, pass on or return."""
    tags = (t for t in find_tags(patch.text, start, end) if "{" in t.code and t.name != "macro")
    values = [v for tag in tags if re.search(rf"\b{name}\b", tag.code) for v in read_code(tag)]
    passed = [item for v in values if v.kind == "call" and v.text != "config" for item in v.items]
    found = (value for value in [*values, *passed] if value.kind == "dict" and value.key is None)
    return [indirect_block(patch, value, context) for value in found]


def _rewrite_body(rewriter: Rewriter, nodes: list[Resource], context: Context) -> None:
    draft, node = rewriter.draft, nodes[0]
    text = draft.files.text(node.path)
    headers = [s for each in nodes for s in each.settings if s.key == "sql_header"]
    functions = {f for s in headers for f in rewriter.functions.get((s.path, s.offset), ())}
    if "set_sql_header" in text:
        functions |= rewrite_header_blocks(draft.patch(node.path), context, node.kind == "macro")
    if functions:
        rename_calls(draft.patch(node.path), functions)
    if VARIABLE in text:
        rewrite_max_partition(draft.patch(node.path), node)
    remark_on_sql(draft, rewriter.project, node, text)
