"""The short summary that ends a run, and findings one at a time."""

from collections.abc import Iterator

from typer import style

from migrator.changes.findings import MANUAL, REVIEW, Finding
from migrator.changes.plan import Plan
from migrator.report.causes import GET_A_CATALOG, catalog_would_settle, causes, count, totals
from migrator.report.text import plain

MOST_SHOWN = 6
COLOURS = {"converted": "green", REVIEW: "yellow", MANUAL: "red"}
_STATUSES = {
    "converted": "converted",
    "review": "to review",
    "manual": "with manual work",
    "unchanged": "unchanged",
    "pending": "pending",
}
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def summary(plan: Plan, written: bool) -> Iterator[str]:
    yield style(_headline(plan, written), bold=True)
    parts = (
        style(f"{number:,} {_STATUSES[key]}", fg=COLOURS.get(key))
        for key, number in totals(plan).items()
        if number
    )
    yield "Files: " + ", ".join(parts)
    if not written:
        yield from (f"  would change {plain(file.path)}" for file in plan.changes[:MOST_SHOWN])
        yield from _more(len(plan.changes), "file")
    yield from _findings(plan)
    if written and plan.changes and plan.next_steps:
        yield from ("", style("Next steps", bold=True))
        yield from (f"  {n}. {plain(step)}" for n, step in enumerate(plan.next_steps, 1))


def _headline(plan: Plan, written: bool) -> str:
    if plan.changes:
        return f"{'Changed' if written else 'Would change'} {count(len(plan.changes), 'file')}."
    earlier = plan.converted_earlier
    return "Nothing to change." + (
        f" Earlier runs converted {count(earlier, 'file')}." * bool(earlier)
    )


def _findings(plan: Plan) -> Iterator[str]:
    """Show a few findings in full; of many, show the first place of each main cause."""
    findings = plan.open_findings
    if not findings:
        return
    yield ""
    if len(findings) <= MOST_SHOWN:
        ranked = sorted(findings, key=lambda finding: finding.level != MANUAL)
        yield "\n\n".join(dict.fromkeys(map(describe, ranked)))
    else:
        found = causes(plan)
        for cause in found[:MOST_SHOWN]:
            first = cause.findings[0]
            yield f"{_label(first)}: {cause.extent}"
            yield f"    {plain(first.message)}"
            yield style(f"    such as {plain(first.path)}:{first.line}", dim=True)
        yield from _more(len(found), "cause")
    if settled := catalog_would_settle(findings):
        yield from ("", settled, f"    {GET_A_CATALOG}")


def _more(number: int, noun: str) -> list[str]:
    return [f"  and {count(number - MOST_SHOWN, 'more ' + noun)}"] if number > MOST_SHOWN else []


def _label(finding: Finding) -> str:
    return f"{style(plain(finding.level), fg=COLOURS.get(finding.level))} {plain(finding.rule)}"


def describe(finding: Finding) -> str:
    place = f"{plain(finding.path)}:{finding.line}:{finding.column}"
    lines = [f"{place}: {_label(finding)}: {plain(finding.message)}"]
    if finding.source:
        lines.append(style(f"    | {plain(finding.source.strip())}", dim=True))
    if finding.advice:
        lines.append(f"    {plain(finding.advice)}")
    return "\n".join(lines)


def coloured_diff(diff: bytes) -> str:
    lines = []
    for line in diff.decode(errors="replace").removesuffix("\n").split("\n"):
        is_header = line.startswith(("--- a/", "+++ b/", "--- /dev/null", "+++ /dev/null"))
        colour = None if is_header else _DIFF_COLOURS.get(line[:1])
        lines.append(style(plain(line.removesuffix("\r")), fg=colour, bold=is_header or None))
    return "\n".join(lines)
