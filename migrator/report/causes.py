"""Counts and groups a plan's findings, the same way for every report."""

from collections import Counter
from dataclasses import dataclass

from migrator.changes.findings import CONVERTED, MANUAL, Finding, Level
from migrator.changes.plan import FilePlan, Plan
from migrator.report.blockage import Blockage

NULL_FOR_ERROR = (
    "Where BigQuery raises an error (a failed cast, a division by zero, an index out of range), "
    "the Lakehouse gives NULL. A model that relied on such an error to stop bad data needs a test."
)
NOT_RUN = "Nothing was run on BigQuery or on a Lakehouse to make this report."
GET_A_CATALOG = (
    "Convert again with `--catalog FILE`: the `catalog.json` that `dbt docs generate` writes on "
    "BigQuery, or an export of `INFORMATION_SCHEMA.COLUMNS`."
)
STATUSES = ("converted", "review", "manual", "unchanged", "pending")


@dataclass
class Cause:
    """The open findings that one rule gave at one level."""

    rule: str
    level: Level
    findings: list[Finding]  # Those that block the most models come first.
    blocks: int = 0  # The models that hold its `manual` findings or depend on them.

    @property
    def files(self) -> int:
        return len({finding.path for finding in self.findings})

    @property
    def message(self) -> str:
        """The commonest of its messages."""
        return Counter(finding.message for finding in self.findings).most_common(1)[0][0]

    @property
    def extent(self) -> str:
        extent = f"{count(len(self.findings), 'place')} in {count(self.files, 'file')}"
        return f"{extent}, blocking {count(self.blocks, 'model')}" if self.blocks else extent


def only_lacks_a_type(finding: Finding) -> bool:
    return bool(finding.untyped) and finding.level != MANUAL


def causes(plan: Plan) -> list[Cause]:
    """Put what needs a person first, then what blocks the most models or reaches the most files.

    Findings that only lack a type have one cure, and are left to `untyped_columns`.
    """
    groups: dict[tuple[str, Level], list[Finding]] = {}
    for finding in plan.open_findings:
        if not only_lacks_a_type(finding):
            groups.setdefault((finding.rule, finding.level), []).append(finding)
    blockage = Blockage(plan)
    for group in groups.values():
        group.sort(key=lambda finding: -len(blockage.models([finding])))
    found = [Cause(*key, group, len(blockage.models(group))) for key, group in groups.items()]
    return sorted(found, key=lambda c: (c.level != MANUAL, -c.blocks, -c.files, c.rule))


def untyped_columns(findings: list[Finding]) -> list[tuple[str, list[Finding]]]:
    """Group the findings that a catalog would settle by column, the commonest first."""
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.untyped:
            groups.setdefault(finding.untyped, []).append(finding)
    return sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))


def catalog_would_settle(findings: list[Finding]) -> str:
    settled, among = sum(1 for f in findings if f.untyped), count(len(findings), "open finding")
    return f"A catalog would settle {settled:,} of {among}." if settled else ""


def standing(file: FilePlan) -> str:
    """Give a file's status in the whole migration, earlier runs included."""
    if file.pending:
        return "pending"
    status = file.status
    return CONVERTED if status == "unchanged" and file.earlier else status


def totals(plan: Plan, this_run: bool = False) -> dict[str, int]:
    """Count files by status; a pending file is counted as that alone."""
    counts = Counter(f.status if this_run and not f.pending else standing(f) for f in plan.files)
    return {key: counts[key] for key in STATUSES}


def verdict(plan: Plan) -> tuple[str, str]:
    """Say how much is done, and what is left."""
    files, total = totals(plan), len(plan.files)
    ready = files["converted"] + files["unchanged"]
    blocked = len(Blockage(plan).models(plan.open_findings))
    blocking = f", blocking {blocked:,} of {count(len(plan.graph), 'model')}" if blocked else ""
    left = {
        "manual": f"{'needs' if files['manual'] == 1 else 'need'} a person{blocking}.",
        "review": "will run, but may give other results.",
        "pending": f"{'is' if files['pending'] == 1 else 'are'} left for a later run.",
    }
    sentences = [f"{count(files[key], 'file')} {end}" for key, end in left.items() if files[key]]
    return (
        f"{ready:,} of {count(total, 'file')} {'is' if ready == 1 else 'are'} ready",
        " ".join(sentences) or "Nothing needs a person.",
    )


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
