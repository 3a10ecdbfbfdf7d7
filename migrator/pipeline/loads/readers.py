"""Points the readers of a loaded table at its seed, and hands the source's properties over."""

import re
from collections.abc import Sequence
from typing import Any

from migrator.changes.draft import Draft
from migrator.changes.findings import CONVERTED, MANUAL, Rule
from migrator.changes.patch import Patch
from migrator.dbt.calls import SOURCE
from migrator.dbt.layout import YAML
from migrator.dbt.overrides.statements import code_only
from migrator.dbt.resources import Resource
from migrator.dbt.sql_files.world import Library
from migrator.dbt.yaml_rules.embedded_sql import convert_sites
from migrator.dbt.yaml_text import Node, read_yaml, remove_entries
from migrator.pipeline.loads.seeds import Seed
from migrator.pipeline.tables import lost_alias

READER = Rule(
    "reader-of-seed",
    why="The table is now a seed, so it is read through ref(), and dbt builds it first.",
    advice="Give the macro the seed itself, whose parsed columns hold text, or name the columns.",
)
SOURCE_GONE = Rule(
    "source-is-seed",
    why="The table is now a seed, which takes over its description and tests.",
    advice="If its rows must still be recent, test the newest of them in a singular test.",
)

_HANDED_OVER = ("description", "columns", "tests", "data_tests")
_TAG_END = re.compile(r"\s*[-+]?\}\}")


def rewire(draft: Draft, seed: Seed) -> None:
    project = seed.project
    names = {(source.source_name, source.name) for source in seed.sources}
    needles = [seed.load.table.encode(), *(name.encode() for _, name in names)]
    for member in [project, *project.used_by]:
        for path in [member.path, *member.listing]:
            if path.lower().endswith((".sql", *YAML)) or path.endswith(".py"):
                with draft.guard(path):
                    if any(needle in draft.files.data(path) for needle in needles):
                        _rewire_file(draft, path, seed, names, member.resources)


def _rewire_file(
    draft: Draft, path: str, seed: Seed, names: set[tuple[str, str]], nodes: Sequence[Resource]
) -> None:
    patch = draft.patch(path)
    before = len(patch.edits)
    for match in SOURCE.finditer(patch.text):
        if (match[1], match[2]) in names and not re.match(r"\w", patch.text[match.start() - 1]):
            _replace_call(patch, match, seed, is_sql=path.lower().endswith(".sql"))
    if path.lower().endswith(".sql"):
        _replace_hard_coded(patch, seed)
    if len(patch.edits) > before:
        for node in nodes:
            if node.path == path and node.kind != "source":
                node.refs.append(seed.resource.name)
        if path in draft.graph:
            draft.graph[path].append(seed.read_as.path)


def _replace_call(patch: Patch, match: re.Match[str], seed: Seed, is_sql: bool) -> None:
    text = patch.text
    mark = text[match.start(1) - 1]
    mark = "\\" + mark if text[match.start(1) - 2] == "\\" else mark
    call, end = f"ref({mark}{seed.read_as.name}{mark})", match.end()
    is_alone = text[: match.start()].rstrip("-+ \t\r\n").endswith("{{")
    if is_sql and is_alone and (closing := _TAG_END.match(text, end)):
        alias = lost_alias(text, closing.end(), seed.load.table) if seed.is_renamed else ""
        call, end = (call + closing[0] + alias, closing.end()) if alias else (call, end)
    elif is_sql and seed.parsed:
        message = f"{seed.read_as.name} is inlined, so a macro cannot look its columns up."
        patch.note(READER, match.start(), MANUAL, message)
    patch.replace(READER, match.start(), end, call)


def _replace_hard_coded(patch: Patch, seed: Seed) -> None:
    dataset, table = re.escape(seed.load.dataset), re.escape(seed.load.table)
    name = rf"(?i:\b(?:from|join))(\s+)`?(?:[\w-]+`?\.`?)?{dataset}`?\.`?{table}\b`?"
    code = ""
    for match in re.finditer(name, patch.text):
        code = code or code_only(patch.text)
        if code[match.start()] not in " ?":
            alias = lost_alias(patch.text, match.end(), seed.load.table) if seed.is_renamed else ""
            # With the space before it, this edit takes the place of the one that renames tables.
            text = f"{match[1]}{{{{ ref('{seed.read_as.name}') }}}}{alias}"
            patch.replace(READER, match.start(1), match.end(), text)


def handed_over(draft: Draft, seed: Seed) -> dict[str, Any]:
    """Give what the source's entry says of the table, as it is once converted."""
    for source in seed.sources[:1]:
        properties = seed.project.properties[source.path]
        patch = Patch(draft.files.text(source.path))
        patch.edits += [*properties.edits, *draft.patch(source.path).edits]
        convert_sites(patch, properties.sites, Library(seed.project))
        for entry in _entries(read_yaml(patch.result()), [source]):
            return {key: entry[key].data for key in _HANDED_OVER if entry[key]}
    return {}


def remove_sources(draft: Draft, sources: Sequence[Resource]) -> None:
    for path in dict.fromkeys(source.path for source in sources):
        patch = draft.patch(path)
        root = read_yaml(patch.text)
        tables = _entries(root, [source for source in sources if source.path == path])
        emptied = [s for s in root["sources"] if s["tables"] and set(s["tables"]) <= set(tables)]
        inside = {table for source in emptied for table in source["tables"]}
        remove_entries(patch, SOURCE_GONE, [*emptied, *(t for t in tables if t not in inside)])
        for table in tables:
            patch.note(SOURCE_GONE, table.offset, CONVERTED)
    for source in sources:
        if source.value("freshness"):
            message = "dbt checks the freshness of sources only, and this table is now a seed."
            draft.patch(source.path).note(SOURCE_GONE, source.offset, MANUAL, message)


def _entries(root: Node, tables: Sequence[Resource]) -> list[Node]:
    wanted = {(table.source_name, table.name) for table in tables}
    return [
        table
        for source in root["sources"]
        for table in source["tables"]
        if (source["name"].text, table["name"].text) in wanted
    ]
