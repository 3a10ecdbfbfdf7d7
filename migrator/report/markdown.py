"""`report.md`, written to be the text of a pull request."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from migrator.changes.findings import MANUAL, REVIEW, Finding
from migrator.changes.plan import Plan
from migrator.report.causes import (
    GET_A_CATALOG,
    NOT_RUN,
    NULL_FOR_ERROR,
    Cause,
    catalog_would_settle,
    causes,
    count,
    totals,
    untyped_columns,
    verdict,
)
from migrator.report.text import code, prose, table

LONGEST = 65_000  # GitHub takes 65,536 characters as a pull request's text.
CUT = "\n\nThe rest does not fit in a pull request. `report.html` has all of it.\n"
LINES = "Lines are those of the original file or, if it was edited since, of the file as it is."
LONGEST_QUOTE = 120
MOST_UNFOLDED = 8  # A longer list is folded away.
_STATUSES = {
    "converted": "Converted, with the same results",
    "review": "Will run, but may differ",
    "manual": "Need a person",
    "unchanged": "Needed no change",
    "pending": "Left for a later run",
}
_HEADINGS = {MANUAL: "Needs a person", REVIEW: "To review"}


def markdown_report(plan: Plan) -> str:
    """Show as many places for each cause as the size limit allows."""
    page = _Page(plan)
    for most in (50, 20, 10, 5, 2, 1):
        text = "\n".join(page.lines(most)) + "\n"
        if len(text.encode()) <= LONGEST:
            return text
    return text.encode()[: LONGEST - len(CUT)].rpartition(b"\n\n")[0].decode() + CUT


class _Page:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.causes = causes(plan)
        self.columns = untyped_columns(plan.open_findings)
        self.most = 0  # Items in any one list.

    def lines(self, most: int) -> Iterator[str]:
        self.most = most
        plan, findings = self.plan, self.plan.open_findings
        yield from self._opening()
        yield from self._at_a_glance(findings)
        if plan.next_steps:
            yield from ("", "## Next steps", "")
            yield from (f"{n}. {prose(step)}" for n, step in enumerate(plan.next_steps, 1))
        for level, heading in _HEADINGS.items():
            if group := [cause for cause in self.causes if cause.level == level]:
                yield from ("", f"## {heading}")
                yield from (line for cause in group for line in self._cause(cause))
        yield from self._untyped(findings)
        yield from self._rewrites()
        for title, rows in plan.tables.items():
            cells = [[prose(cell) for cell in row] for row in rows]
            yield from self._table(prose(title), cells[0], cells[1:]) if cells else ()
        taken = [item.finding for file in plan.files for item in file.accepted]
        yield from self._table(
            "Accepted", ["Rule", "Where"], [[code(f.rule), _at(f)] for f in taken]
        )
        yield from ("", "## How far this is checked", "", NOT_RUN, "", NULL_FOR_ERROR, "", LINES)

    def _opening(self) -> Iterator[str]:
        plan = self.plan
        done, left = verdict(plan)
        yield from ("# Migration from BigQuery to the Lakehouse", "", f"**{done}.** {left}", "")
        rows = [[_STATUSES[key], f"{n:,}"] for key, n in totals(plan).items() if n]
        yield from table(["Files", "Count"], rows)
        for notice in plan.notices:
            yield from ("", prose(notice))

    def _at_a_glance(self, findings: list[Finding]) -> Iterator[str]:
        """Rank the work, unless there is so little that the sections below show it at once."""
        if len(self.causes) < 3:
            return
        rows = [
            [code(cause.rule), cause.level, cause.extent, prose(cause.message)]
            for cause in self.causes[:MOST_UNFOLDED]
        ]
        yield from ("", "## What to do first", "", *table(["Cause", "Level", "Reach", "Why"], rows))
        if settled := catalog_would_settle(findings):
            yield from ("", f"{settled} See the columns of unknown type below.")

    def _cause(self, cause: Cause) -> Iterator[str]:
        yield from ("", f"### {code(cause.rule)}: {cause.extent}")
        groups: dict[str, dict[str, list[Finding]]] = {}
        for finding in cause.findings[: self.most]:
            groups.setdefault(finding.advice, {}).setdefault(finding.message, []).append(finding)
        for advice, by_message in groups.items():
            for message, places in by_message.items():
                yield from ("", f"**Why:** {prose(message)}")
                yield from _folded(len(places), "place", map(_place, places))
            if advice:
                yield from ("", f"**To do:** {prose(advice)}")
        yield from self._more(cause.findings)

    def _untyped(self, findings: list[Finding]) -> Iterator[str]:
        if not self.columns:
            return
        yield from ("", "## Columns of unknown type", "")
        yield f"{catalog_would_settle(findings)} {GET_A_CATALOG}"
        shown, lines = self.columns[: self.most], []
        for column, group in shown:
            lines.append(
                f"- {code(column)}, {count(len(group), 'place')}: {prose(group[0].message)}"
            )
            lines += [f"  {_place(finding)}" for finding in group[: max(self.most // 10, 1)]]
        yield from _folded(len(shown), "column", lines)
        yield from self._more(self.columns)

    def _rewrites(self) -> Iterator[str]:
        places: Counter[str] = Counter()
        files: Counter[str] = Counter()
        for file in self.plan.files:
            rules = [finding.rule for finding in file.rewrites]
            places.update(rules)
            files.update(set(rules))
        ranked = sorted(places, key=lambda rule: (-places[rule], rule))
        rows = [[code(rule), f"{places[rule]:,}", f"{files[rule]:,}"] for rule in ranked]
        yield from self._table("Converted with the same results", ["Rule", "Places", "Files"], rows)

    def _table(self, title: str, header: list[str], rows: list[list[str]]) -> Iterator[str]:
        if rows:
            shown = rows[: self.most]
            yield from ("", f"## {title}", *_folded(len(shown), "row", table(header, shown)))
            yield from self._more(rows)

    def _more(self, items: Sequence[object]) -> list[str]:
        rest = len(items) - self.most
        return ["", f"`report.html` has {rest:,} more."] if rest > 0 else []


def _folded(number: int, noun: str, lines: Iterable[str]) -> list[str]:
    if number <= MOST_UNFOLDED:
        return ["", *lines]
    return ["", f"<details><summary>{count(number, noun)}</summary>", "", *lines, "", "</details>"]


def _at(finding: Finding) -> str:
    return code(f"{finding.path}:{finding.line}")


def _place(finding: Finding) -> str:
    source = finding.source.strip()
    if len(source) > LONGEST_QUOTE:
        indent = len(finding.source) - len(finding.source.lstrip())
        start = max(min(finding.column - indent - 20, len(source) - LONGEST_QUOTE), 0)
        end = start + LONGEST_QUOTE
        source = "…" * (start > 0) + source[start:end] + "…" * (end < len(source))
    return f"- {_at(finding)}: {code(source)}" if source else f"- {_at(finding)}"
