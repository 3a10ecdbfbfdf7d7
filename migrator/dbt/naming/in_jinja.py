"""GCP projects that Jinja spells out, away from the table names that it puts them in."""

import re
from collections.abc import Iterator

from migrator.changes.findings import REVIEW
from migrator.changes.patch import Patch
from migrator.dbt.naming.names import GCP_PROJECT, Names
from migrator.dbt.outcomes import TARGET
from migrator.template.code import quote
from migrator.template.tags import Tag

_ID = r"[a-z][a-z0-9]*(?:-[a-z0-9]+)+"
_NAMER = re.compile(r"(?s)\bmacro\s+\w*generate_database_name\b.*?endmacro")
# An id as a whole string, or as the whole of a branch's text.
_NAMED = re.compile(rf"""(?:['"]|%\}}\s*)({_ID})(?=['"]|\s*\{{)""")
_NOT_A_NAME = re.compile(r"""(?:\.name\s*(?:[!=]=|(?:not\s+)?in\s*[\[(][^\])]*)|var\()\s*['"]\Z""")
_SET = re.compile(rf"""set\s+(\w+)\s*=\s*(['"]`?({_ID})((?:[`.]+[\w-]+){{0,2}})`?['"])\s*-?%\}}""")
_IN_STRING = re.compile(rf"""['"]`?({_ID})['"`.]""")
_TABLE_PLACE = re.compile(r"(?i)\b(?:from|join|into|table|update|merge)\s+`?\Z")


def spelled_projects(text: str) -> Iterator[tuple[str, int]]:
    """Give each id that surely names where a table lies, with its offset."""
    yield from ((match[1], match.start(1)) for match in _database_names(text))
    yield from ((match[3], match.start(3)) for match in _table_variables(text))


def _database_names(text: str) -> Iterator[re.Match[str]]:
    for macro in _NAMER.finditer(text) if "generate_database_name" in text else ():
        for match in _NAMED.finditer(text, *macro.span()):
            if not _NOT_A_NAME.search(text, macro.start(), match.start(1)):
                yield match


def _table_variables(text: str) -> Iterator[re.Match[str]]:
    """Give the `set` tags of names that do nothing but begin a table's name."""
    for match in _SET.finditer(text):
        tags = re.finditer(r"(?s)\{[{%].*?[%}]\}", text)
        uses = [t for t in tags if t.end() != match.end() and re.search(rf"\b{match[1]}\b", t[0])]
        if uses and all(_begins_table(use, match[1], match[4].count(".")) for use in uses):
            yield match


def _begins_table(use: re.Match[str], variable: str, dots: int) -> bool:
    text, start = use.string, use.start()
    rest = re.match(r"(?:[\w.`-]|\{\{.*?\}\})*", text[use.end() : use.end() + 300])
    return (
        use[0].strip("{}- ") == variable
        and bool(_TABLE_PLACE.search(text, max(start - 80, 0), start))
        and dots + re.sub(r"\{\{.*?\}\}", "", rest[0] if rest else "").count(".") == 2
    )


def rename_spelled(patch: Patch, tags: list[Tag], names: Names) -> None:
    """Rename the ids that name a table's place, and report a known id in any other string."""
    done = set()
    for match in _database_names(patch.text):
        patch.replace(GCP_PROJECT, *match.span(1), names.workspaces.get(match[1], match[1]))
        done.add(match.start(1))
    for match in _table_variables(patch.text):
        patch.replace(GCP_PROJECT, *match.span(2), _renamed(match[2], names))
        done.add(match.start(3))
    for tag in (tag for tag in tags if "-" in tag.code and tag.name != "config"):
        for match in _IN_STRING.finditer(patch.text, tag.start, tag.end):
            is_known = match[1] == names.sole or match[1] in names.workspaces
            at = match.start(1)
            if is_known and at not in done and not any(e.start <= at < e.end for e in patch.edits):
                workspace = names.workspaces.get(match[1], TARGET)
                message = f"This string still holds the GCP project {match[1]}."
                advice = f"If it names where a table lies, or the target, write {workspace}."
                patch.note(GCP_PROJECT, at, REVIEW, message, advice)


def _renamed(literal: str, names: Names) -> str:
    project, *rest = literal[1:-1].replace("`", "").split(".")
    parts = names.table_name([project, *rest, "t", "t"][:3])
    kept = parts[: len(parts) - 2 + len(rest)]
    return quote(".".join(kept), literal[0]) if kept else TARGET
