"""For rule authors: `python -m migrator.verify.engines.differential FILE` judges conversions."""

import argparse
import json
import re
import sys
import textwrap
from collections import Counter
from collections.abc import Iterable
from contextlib import closing

from migrator.lakehouse.outline import Outline
from migrator.verify.engines.result import recorded_result
from migrator.verify.engines.trial import Bench, Query, Trial

_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")


def read_queries(text: str) -> list[Query]:
    """Read JSON lines with an `sql`, or SQL parted by semicolons or else by blank lines."""
    if not text.lstrip().startswith("{"):
        return [Query(str(number), sql) for number, sql in enumerate(_statements(text), 1)]
    cases = [json.loads(line) for line in text.split("\n") if line.strip()]
    return [
        Query(
            case.get("id", str(n)), case["sql"], recorded_result(case) if "rows" in case else None
        )
        for n, case in enumerate(cases, 1)
    ]


def describe(trial: Trial) -> str:
    heading = trial.outcome + (f" (else {trial.run.outcome})" if trial.flags else "")
    details = [trial.converted.strip()]
    details += [f"! {flag.level} {flag.rule}: {flag.message}" for flag in trial.flags]
    details += [f"! {trial.run.reason}"] if trial.run.reason else []
    return f"{trial.query.name}: {heading}\n" + textwrap.indent("\n".join(details), "    ")


def report(trials: Iterable[Trial], *, quiet: bool = False) -> bool:
    """Print each verdict and the totals. Tell whether every query was right or flagged."""
    totals: Counter[str] = Counter()
    for trial in trials:
        totals[trial.outcome] += 1
        if not (quiet and trial.outcome == "right"):
            print(describe(trial), flush=True)
    print(", ".join(f"{outcome} {count}" for outcome, count in totals.most_common()))
    return totals.keys() <= {"right", "flagged"}


def main() -> int:
    parser = argparse.ArgumentParser(
        description="Convert BigQuery queries, and compare their results on ZetaSQL with those "
        "of their conversions on Spark, which stands in for the Lakehouse."
    )
    parser.add_argument(
        "file", type=argparse.FileType(encoding="utf-8-sig"), help=read_queries.__doc__
    )
    parser.add_argument("--zone", default="UTC", help="the Lakehouse session's time zone")
    parser.add_argument("--quiet", action="store_true", help="leave out the queries that are right")
    options = parser.parse_args()
    with options.file as file:
        try:
            queries = read_queries(file.read())
        except (ValueError, KeyError) as error:
            parser.error(f"cannot read the queries in {file.name}: {error!r}")

    from migrator.verify.engines.reference.engine import Reference
    from migrator.verify.engines.standin.engine import StandIn

    with closing(StandIn()) as standin:
        bench = Bench(Reference(), standin, options.zone)
        return 0 if report(bench.trials(queries), quiet=options.quiet) else 1


def _statements(text: str) -> list[str]:
    outline = Outline(text)
    cuts = [match.start() for match in re.finditer(";", outline.text)] or [
        blank.start()
        for start, end in outline.own_spans(0, len(text))
        for blank in _BLANK_LINE.finditer(outline.sql, start, end)
        if outline.text[blank.start()] == "\n"  # Not within a string or a comment.
    ]
    spans = zip([0, *(cut + 1 for cut in cuts)], [*cuts, len(text)], strict=True)
    return [text[start:end].strip() for start, end in spans if outline.text[start:end].strip()]


if __name__ == "__main__":
    sys.exit(main())
