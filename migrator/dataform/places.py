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
        rows = range(remark.line - 1, len(self.lines.get(remark.path, [])) if remark.near else 0)
        found = self._search(remark.path, remark.near, rows) if rows else None
        return found or (remark.path, remark.line - 1, 0)

    def of(self, path: str, offset: int) -> Place:
        origins = self.translation.origins[path]
        text = self.translation.files[path]
        row = text.count("\n", 0, offset)
        origin = origins[max(bisect_right([o.start for o in origins], row + 1) - 1, 0)]
        matches, lines = self._matched(path, origin), self.lines[origin.path]
        rest = text[offset:].partition("\n")[0].strip()
        if row in matches:
            return origin.path, matches[row], max(lines[matches[row]].rfind(rest), 0)
        start = max((matches[at] + 1 for at in matches if at < row), default=origin.line - 1)
        end = min((matches[at] for at in matches if at > row), default=len(lines))
        found = self._by_text(origin.path, rest, range(start, end))
        return found or (origin.path, min(start, len(lines) - 1), 0)

    def _matched(self, path: str, origin: Origin) -> dict[int, int]:
        """Pair the lines that the translation kept as they were."""
        if (path, origin) not in self._matches:
            lines = self.translation.files[path].split("\n")
            ends = (o.start - 1 for o in self.translation.origins[path] if o.start > origin.start)
            ours = _telling(lines, origin.start - 1, next(ends, len(lines)))
            source = self.lines[origin.path]
            theirs = _telling(source, origin.line - 1, len(source))
            matcher = SequenceMatcher(None, [*ours.values()], [*theirs.values()])
            rows, source_rows = list(ours), list(theirs)
            self._matches[path, origin] = {
                rows[a + step]: source_rows[b + step]
                for a, b, size in matcher.get_matching_blocks()
                for step in range(size)
            }
        return self._matches[path, origin]

    def _by_text(self, path: str, rest: str, gap: range) -> Place | None:
        """Look for ever shorter beginnings of a line: where it should be, then further off."""
        setting = next((name for key, name in _SETTINGS.items() if rest.startswith(key)), "")
        clue = setting or _JINJA.split(rest.lstrip("\"'"))[0].strip()
        ends = [len(clue), *(m.end() for m in reversed([*re.finditer(r"\w+\(?", clue[:200])]))]
        for end in (end for end in dict.fromkeys(ends) if end > 2):
            others = self.includes if end >= SHORTEST_CLUE and not setting else []
            tries = [(path, gap), *((other, None) for other in [*others, path])]
            for found in filter(
                None, (self._search(file, clue[:end], rows) for file, rows in tries)
            ):
                return found
        return None

    def _search(self, path: str, clue: str, rows: range | None) -> Place | None:
        lines = self.lines[path]
        for row in range(len(lines)) if rows is None else rows:
            if clue in lines[row]:
                return path, row, lines[row].index(clue)
        return None


def _telling(lines: list[str], start: int, end: int) -> dict[int, str]:
    """Give the lines that hold a word, by row. Blank lines and brackets would match anywhere."""
    return {row: lines[row].strip() for row in range(start, end) if re.search(r"\w", lines[row])}
