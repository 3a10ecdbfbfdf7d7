"""`report.md`, written to be the text of a pull request."""

from collections import Counter
from collections.abc import Iterator, Sequence

from migrator.changes.findings import MANUAL, REVIEW, Finding
from migrator.changes.plan import Plan
from migrator.report.causes import (
    NOT_RUN,
    NULL_FOR_ERROR,
    Cause,
    causes,
    count,
    totals,
    untyped_columns,
)
from migrator.report.text import code, prose, table

LONGEST = 65_000  # GitHub takes 65,536 characters as a pull request's text.
CUT = "\n\nThe rest does not fit in a pull request. `report.json` has all of it.\n"
_STATUSES = {
    "converted": "Converted, with the same results",
    "review": "Will run, but may differ",
    "manual": "Need a person",
    "unchanged": "Unchanged",
    "pending": "Left for a later run",
}
_HEADINGS = {MANUAL: "Needs a person", REVIEW: "To review"}


def markdown_report(plan: Plan) -> str:
    """Show as many places for each cause as the size limit allows."""
    for most in (50, 20, 10, 5, 2, 1):
        text = "\n".join(_Page(plan, most).lines()) + "\n"
        if len(text.encode()) <= LONGEST:
            return text
    return text.encode()[: LONGEST - len(CUT)].rpartition(b"\n\n")[0].decode() + CUT


class _Page:
    def __init__(self, plan: Plan, most: int) -> None:
        self.plan = plan
        self.most = most  # Items in any one list.

    def lines(self) -> Iterator[str]:
        plan, findings = self.plan, self.plan.open_findings
        yield from self._opening()
        if plan.next_steps:
            yield from ("", "## Next steps", "")
            yield from (f"{n}. {prose(step)}" for n, step in enumerate(plan.next_steps, 1))
        typed = causes(plan)
        for level, heading in _HEADINGS.items():
            if group := [cause for cause in typed if cause.level == level]:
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

    def _opening(self) -> Iterator[str]:
        plan = self.plan
        yield from ("# Migration from BigQuery to the Lakehouse", "")
        earlier = plan.converted_earlier
        before = f" Earlier runs converted {count(earlier, 'file')}." if earlier else ""
        yield from (f"This run changes {count(len(plan.changes), 'file')}.{before}", "")
        rows = [[_STATUSES[key], f"{n:,}"] for key, n in totals(plan).items() if n]
        yield from table(["Files", "Count"], rows)
        for note in (*plan.notices, NULL_FOR_ERROR, f"{NOT_RUN} Lines are those of the originals."):
            yield from ("", prose(note))

    def _cause(self, cause: Cause) -> Iterator[str]:
        reach = f"{count(len(cause.findings), 'place')} in {count(cause.files, 'file')}"
        yield from ("", f"### {code(cause.rule)}: {reach}")
        groups: dict[tuple[str, str], list[Finding]] = {}
        for finding in cause.findings[: self.most]:
            groups.setdefault((finding.advice, finding.message), []).append(finding)
        for advice in dict.fromkeys(advice for advice, _ in groups):
            for (its_advice, message), places in groups.items():
                if its_advice == advice:
                    yield from ("", f"**Why:** {prose(message)}", "", *map(_place, places))
            if advice:
                yield from ("", f"**To do:** {prose(advice)}")
        yield from self._more(cause.findings)

    def _untyped(self, findings: list[Finding]) -> Iterator[str]:
        columns = untyped_columns(findings)
        if not columns:
            return
        settled = sum(len(group) for _, group in columns)
        yield from ("", "## Columns of unknown type", "")
        yield (
            f"A catalog would settle {settled:,} of {count(len(findings), 'open finding')}. Run "
            "`dbt docs generate` on BigQuery, or give `--catalog` an export of "
            "`INFORMATION_SCHEMA.COLUMNS`, and convert again."
        )
        for column, group in columns[: self.most]:
            yield from (
                "",
                f"{code(column)}, {count(len(group), 'place')}: {prose(group[0].message)}",
            )
            yield from ("", *map(_place, group[: max(self.most // 10, 1)]))
        yield from self._more(columns)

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
            yield from ("", f"## {title}", "", *table(header, rows[: self.most]), *self._more(rows))

    def _more(self, items: Sequence[object]) -> list[str]:
        rest = len(items) - self.most
        return ["", f"`report.json` has {rest:,} more."] if rest > 0 else []


def _at(finding: Finding) -> str:
    return code(f"{finding.path}:{finding.line}")


def _place(finding: Finding) -> str:
    return f"- {_at(finding)}: {code(finding.source)}" if finding.source else f"- {_at(finding)}"
