"""Finds the models that depend on `manual` work which lies in a macro or in YAML."""

import re
from collections.abc import Iterator
from functools import cached_property

from migrator.changes.draft import Draft
from migrator.changes.findings import MANUAL
from migrator.dbt.project import Project

_MACRO = re.compile(r"\{%[-+]?\s*macro\s+(?:(?:default|bigquery)__)?(\w+)")
_TAG = re.compile(r"(?s)\{[{%].*?(?:[%}]\}|\Z)")
_Entry = tuple[int, list[str]]  # Where an entry in YAML starts, and the models that it concerns.


def trace_manual_work(draft: Draft, project: Project) -> None:
    """Fill in `draft.reach`, from which reports tell what a finding blocks."""
    entries, callers = _entries(project), _Callers(draft, project)
    for path, patch in draft.patches.items():
        if path in draft.graph:
            continue
        for offset in {note.offset for note in patch.notes if note.level == MANUAL}:
            if path in callers.macro_files:
                models = callers.of_macro_at(path, offset)
            else:
                above = (entry for entry in entries.get(path, ()) if entry[0] <= offset)
                _, models = max(above, default=(0, []))
            if models:
                draft.reach[path, patch.text.count("\n", 0, offset) + 1] = models


def _entries(project: Project) -> dict[str, list[_Entry]]:
    """Give, by YAML file, its source tables with their readers, and its models."""
    readers: dict[tuple[str, str], list[str]] = {}
    found: dict[str, list[_Entry]] = {}
    for model in project.of_kind("model", "snapshot", "seed"):
        for source in model.sources:
            readers.setdefault(source, []).append(model.path)
        if model.properties:
            found.setdefault(model.properties[0], []).append((model.properties[1], [model.path]))
    for table in project.of_kind("source"):
        its_readers = readers.get((table.source_name, table.name), [])
        found.setdefault(table.path, []).append((table.offset, its_readers))
    return found


class _Callers:
    """Follows calls by name alone, through other macros."""

    def __init__(self, draft: Draft, project: Project) -> None:
        self.draft = draft
        self.macro_files = {resource.path for resource in project.of_kind("macro")}
        self.models = [resource.path for resource in project.of_kind("model", "snapshot")]
        self.known: dict[str, set[str]] = {}

    def of_macro_at(self, path: str, offset: int) -> list[str]:
        waiting = [name for start, name, _ in self._definitions(path) if start <= offset][-1:]
        found: set[str] = set()
        while waiting:
            fresh = self._direct(waiting.pop()) - found
            found |= fresh
            waiting += fresh.difference(self.models)
        return sorted(found.intersection(self.models))

    def _direct(self, macro: str) -> set[str]:
        """Give a macro's callers: macros by name, and models by path."""
        if macro not in self.known:
            call = re.compile(rf"\b{macro}\s*\(")
            self.known[macro] = {
                caller
                for caller, text in self._bodies
                if macro in text and any(map(call.search, _TAG.findall(text)))
            }
        return self.known[macro]

    @cached_property
    def _bodies(self) -> list[tuple[str, str]]:
        macros = [found[1:] for path in self.macro_files for found in self._definitions(path)]
        return [*macros, *((path, self.draft.text_or_empty(path)) for path in self.models)]

    def _definitions(self, path: str) -> Iterator[tuple[int, str, str]]:
        text = self.draft.text_or_empty(path)
        found = list(_MACRO.finditer(text))
        ends = [match.start() for match in found[1:]] + [len(text)]
        for match, end in zip(found, ends, strict=False):
            yield match.start(), match[1], text[match.end() : end]
