"""Finds the place in the Dataform project that a place in its translation came from."""

import re
from bisect import bisect_right
from difflib import SequenceMatcher

from migrator.dataform.actions import Remark
from migrator.dataform.sources import Sources
from migrator.dataform.translation import Origin, Translation

Place = tuple[str, int, int]  # A path, then a line and a column that count from 0.

SHORTEST_CLUE = 10
_JINJA = re.compile(r"\{\{.*?\}\}|\{%.*?%\}")
# What Dataform calls the settings that findings are about.
_SETTINGS = {
    "partition_by": "partitionBy",
    "partition_expiration_days": "partitionExpirationDays",
    "policy_tags": "bigqueryPolicyTags",
    "materialized='materialized_view'": "materialized",
    "incremental_predicates": "updatePartitionFilter",
    "identifier": "name",
}


class Places:
    def __init__(self, sources: Sources, translation: Translation) -> None:
        self.translation = translation
        self.lines = {path: text.split("\n") for path, text in sources.texts.items()}
        self.includes = [path for path in self.lines if path.startswith("includes/")]
        self._matches: dict[tuple[str, Origin], dict[int, int]] = {}

    def of_remark(self, remark: Remark) -> Place:
        start = remark.line - 1
        found = self._search(remark.path, remark.near, start) if remark.near else None
        return found or (remark.path, start, 0)

    def of(self, path: str, offset: int) -> Place | None:
        """Give None for text that has no origin, such as a generated macro's."""
        origins = self.translation.origins.get(path)
        if not origins:
            return None
        text = self.translation.files[path]
        row = text.count("\n", 0, offset)
        origin = origins[max(bisect_right([o.start for o in origins], row + 1) - 1, 0)]
        matches = self._matched(path, origin)
        rest = text[offset : text.find("\n", offset) % (len(text) + 1)]
        if row in matches:
            return (
                origin.path,
                matches[row],
                max(self.lines[origin.path][matches[row]].rfind(rest.strip()), 0),
            )
        earlier = max((at for at in matches if at < row), default=None)
        start = origin.line - 1 if earlier is None else matches[earlier] + 1
        start = min(start, len(self.lines[origin.path]) - 1)
        return self._by_text(origin, rest, start) or (origin.path, start, 0)

    def _matched(self, path: str, origin: Origin) -> dict[int, int]:
        """Pair the lines that the translation kept as they were."""
        if (path, origin) not in self._matches:
            ends = (o.start - 1 for o in self.translation.origins[path] if o.start > origin.start)
            ours = self.translation.files[path].split("\n")[origin.start - 1 : next(ends, None)]
            theirs = self.lines[origin.path][origin.line - 1 :]
            matcher = SequenceMatcher(None, [*map(str.strip, ours)], [*map(str.strip, theirs)])
            self._matches[path, origin] = {
                origin.start - 1 + a + step: origin.line - 1 + b + step
                for a, b, size in matcher.get_matching_blocks()
                for step in range(size)
                if re.search(r"\w", ours[a + step])
            }
        return self._matches[path, origin]

    def _by_text(self, origin: Origin, rest: str, start: int) -> Place | None:
        """Look for ever shorter beginnings of a line: in the action's file, then in includes."""
        setting = next((name for key, name in _SETTINGS.items() if rest.startswith(key)), "")
        clue = setting or _JINJA.split(rest.lstrip("\"'"))[0].strip()
        ends = [len(clue), *(m.end() for m in reversed([*re.finditer(r"\w+\(?", clue[:200])]))]
        for end in dict.fromkeys(ends):
            paths = [origin.path, *(self.includes if end >= SHORTEST_CLUE else [])]
            for path in paths if end > 2 else ():
                if found := self._search(path, clue[:end], start if path == origin.path else 0):
                    return found
        return None

    def _search(self, path: str, clue: str, start: int) -> Place | None:
        lines = self.lines.get(path, [])
        for row in [*range(start, len(lines)), *reversed(range(min(start, len(lines))))]:
            if clue in lines[row]:
                return path, row, lines[row].index(clue)
        return None
