"""Finds the models that depend on `manual` work which lies in a macro or in YAML."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from migrator.changes.draft import Draft
from migrator.changes.findings import MANUAL
from migrator.dbt.project import Project
from migrator.errors import UnreadableError

_MACRO = re.compile(r"\{%[-+]?\s*macro\s+(?:(?:default|bigquery)__)?(\w+)")
_Part = tuple[int, list[str]]  # Where a part of a file starts, and the models that use it.


def trace_manual_work(draft: Draft, project: Project) -> None:
    """Fill in `draft.reach`, from which reports tell what a finding blocks."""
    entries, callers = _entries(project), _Callers(draft, project)
    for path, patch in draft.patches.items():
        offsets = {note.offset for note in patch.notes if note.level == MANUAL}
        if not offsets or path in draft.graph:
            continue
        parts = callers.parts(path) if path in callers.macros else sorted(entries.get(path, ()))
        starts = [start for start, _ in parts]
        for offset in offsets:
            if index := bisect_right(starts, offset):
                draft.reach[path, patch.text.count("\n", 0, offset) + 1] = parts[index - 1][1]


def _entries(project: Project) -> dict[str, list[_Part]]:
    """Give, by YAML file, its source tables with their readers, and its models."""
    readers: dict[tuple[str, str], list[str]] = {}
    found: dict[str, list[_Part]] = {}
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
        self.macros = {resource.path for resource in project.of_kind("macro")}
        self.models = [resource.path for resource in project.of_kind("model", "snapshot")]
        self.calls: dict[str, set[str]] | None = None

    def parts(self, path: str) -> list[_Part]:
        return [(start, self._models(name)) for start, name, _ in self._definitions(path)]

    def _models(self, macro: str) -> list[str]:
        if self.calls is None:
            self.calls = self._read_calls()
        found, waiting = {macro}, [macro]
        while waiting:
            fresh = self.calls.get(waiting.pop(), set()) - found
            found |= fresh
            waiting += fresh
        return sorted(found.intersection(self.models))

    def _read_calls(self) -> dict[str, set[str]]:
        """Give each macro's callers: macros by name, and models by path."""
        bodies = [(name, body) for path in self.macros for _, name, body in self._definitions(path)]
        calls: dict[str, set[str]] = {name: set() for name, _ in bodies}
        for caller, text in [*bodies, *((path, self._text(path)) for path in self.models)]:
            for tag in re.findall(r"(?s)\{[{%].*?[%}]\}", text):
                for name in calls.keys() & re.findall(r"(\w+)\s*\(", tag):
                    calls[name].add(caller)
        return calls

    def _definitions(self, path: str) -> Iterator[tuple[int, str, str]]:
        text = self._text(path)
        found = list(_MACRO.finditer(text))
        ends = [match.start() for match in found[1:]] + [len(text)]
        for match, end in zip(found, ends, strict=False):
            yield match.start(), match[1], text[match.end() : end]

    def _text(self, path: str) -> str:
        try:
            return self.draft.files.text(path)
        except UnreadableError:
            return ""
