"""The results of many repositories, ranked, and their JSON and CSV."""

import csv
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from io import StringIO

from migrator.batch.results import FAILED, STATUSES, Cause, Result
from migrator.batch.sources import Shard
from migrator.changes.findings import CONVERTED, MANUAL, REVIEW
from migrator.errors import some
from migrator.report.text import plain
from migrator.version import __version__

FORMAT = 1
WORDS = {FAILED: "failed", MANUAL: "with manual work", REVIEW: "to review", CONVERTED: "converted"}


@dataclass
class Reach:
    """One cause, in all the repositories that have it, the worst hit first."""

    rule: str
    level: str
    places: list[tuple[Result, Cause]] = field(default_factory=list)

    @property
    def files(self) -> int:
        return sum(cause.files for _, cause in self.places)

    @property
    def findings(self) -> int:
        return sum(cause.findings for _, cause in self.places)

    @property
    def example(self) -> Cause:
        return self.places[0][1]


class Summary:
    def __init__(
        self, results: Iterable[Result], shard: Shard | None = None, missing: Iterable[str] = ()
    ) -> None:
        self.results = sorted(results, key=lambda result: result.rank)
        self.shard = shard
        self.missing = list(missing)  # The shards that a merge lacks, each as I/N.
        self.causes = _reaches(self.results)
        self.totals = {key: sum(r.status == key for r in self.results) for key in STATUSES}

    @property
    def headline(self) -> str:
        number = len(self.results)
        parts = ", ".join(f"{n:,} {WORDS[status]}" for status, n in self.totals.items() if n)
        text = (
            f"{number:,} {'repository' if number == 1 else 'repositories'}: {parts or 'no work'}."
        )
        return (
            f"{text} Incomplete: no results of shard {some(self.missing)}."
            if self.missing
            else text
        )

    def needs_a_person(self, strict: bool) -> bool:
        statuses = (FAILED, MANUAL, REVIEW) if strict else (FAILED, MANUAL)
        return bool(self.missing) or any(self.totals[status] for status in statuses)


def _reaches(results: list[Result]) -> list[Reach]:
    """Put what needs a person first, then what reaches the most repositories."""
    found: dict[tuple[str, str], Reach] = {}
    places = [(result, cause) for result in results for cause in result.causes]
    for result, cause in sorted(places, key=lambda place: -place[1].files):
        key = (cause.rule, cause.level)
        found.setdefault(key, Reach(*key)).places.append((result, cause))
    return sorted(
        found.values(), key=lambda r: (r.level != MANUAL, -len(r.places), -r.files, r.rule)
    )


def as_json(summary: Summary) -> str:
    document = {
        "version": FORMAT,
        "bq2lh": __version__,
        "summary": summary.totals,
        "shard": asdict(summary.shard) if summary.shard else None,
        "missing_shards": summary.missing,
        "repositories": [asdict(result) for result in summary.results],
        "causes": [
            {**asdict(reach.example), "findings": reach.findings, "files": reach.files}
            | {"repositories": [result.source for result, _ in reach.places]}
            for reach in summary.causes
        ],
    }
    return json.dumps(document, indent=1) + "\n"


def repositories_csv(summary: Summary) -> str:
    header = "source,status,manual findings,review findings,manual files,review files"
    header += ",converted files,top cause,copy,branch,pushed,notes"
    rows = (
        (
            *(result.source, result.status, result.findings(MANUAL), result.findings(REVIEW)),
            *(result.files.get(status, 0) for status in STATUSES[1:]),
            result.causes[0].rule if result.causes else "",
            *(result.copy, result.branch, "yes" if result.pushed else "no"),
            " ".join(result.remarks),
        )
        for result in summary.results
    )
    return _csv(header, rows)


def causes_csv(summary: Summary) -> str:
    rows = (
        (r.rule, r.level, len(r.places), r.files, r.findings, r.example.message, r.example.advice)
        for r in summary.causes
    )
    return _csv("rule,level,repositories,files,findings,example,advice", rows)


def _csv(header: str, rows: Iterable[Iterable[object]]) -> str:
    """The BOM tells Excel that it is UTF-8."""
    text = StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(header.split(","))
    writer.writerows([_as_text(c) if isinstance(c, str) else c for c in row] for row in rows)
    return "\ufeff" + text.getvalue()


def _as_text(cell: str) -> str:
    """A spreadsheet would run what starts like a formula, and respell a number or a date."""
    cell = plain(cell)
    is_read = cell.startswith("\t") or cell.lstrip().startswith((*"=+-@＝＋－＠0123456789",))
    return f"'{cell}" if is_read else cell
