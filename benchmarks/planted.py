"""Counts the mistranslations that `verify` catches on generated rows, and its false alarms.

Each case of tests/differential/cases.jsonl becomes a model, and its inline rows become source
tables of which only the column types are kept. The mistranslations are plain sqlglot's.
"""

import argparse
import json
import logging
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import sqlglot

from migrator import convert_project
from migrator.changes.write import write_in_place
from migrator.lakehouse.outline import Outline
from migrator.verify.engines.judge import judge
from migrator.verify.engines.literals import select_rows
from migrator.verify.engines.local import LocalEngines
from migrator.verify.engines.result import QueryError, recorded_result
from migrator.verify.request import Request
from migrator.verify.results import Check
from migrator.verify.run import Run
from migrator.verify.trees import find_trees

CASES = Path(__file__).parent.parent / "tests" / "differential" / "cases.jsonl"
PROJECT = "name: cases\nprofile: cases\nmodels:\n  +materialized: table\n"


class Model(NamedTuple):
    name: str
    sql: str  # Its sources are named `cases.<table>`.
    sources: dict[str, list[dict[str, str]]]
    case: dict
    rows: dict[str, str]  # The case's own rows for each source, as Lakehouse SQL.


def recast(case: dict, engines: LocalEngines) -> Model | None:
    """Put a source in place of each CTE that only lists rows."""
    sql, name, sources = case["sql"], re.sub(r"\W", "_", case["id"]), {}
    outline, rows = Outline(sql), {}
    for cte in reversed(list(re.finditer(r"(?:\bwith|,)\s+(\w+)\s+as\s*\(", outline.text))):
        start, end = cte.end(), outline.closers[cte.end() - 1]
        with suppress(QueryError):
            if not re.search(r"\bfrom\s+(?!unnest\s*\(\s*(array<.*>)?\[)", outline.text[start:end]):
                listed = engines.reference.run(sql[start:end])
                table = f"{name}__{cte[1]}"
                sources[table] = [{"name": c.name, "data_type": c.type} for c in listed.columns]
                rows[table] = select_rows(listed)
                sql = f"{sql[:start]}SELECT * FROM cases.{table}{sql[end:]}"
    usable = sources and all(case["columns"]) and not re.search(r"\{[{%#]", sql)
    return Model(name, sql, sources, case, rows) if usable else None


def by_sqlglot(sql: str) -> str:
    return sqlglot.transpile(sql, read="bigquery", write="spark")[0]


def mistranslated(models: list[Model], engines: LocalEngines) -> Iterator[Model]:
    """Give those whose translation by sqlglot runs, and is wrong on the case's own rows."""
    for model in models:
        with suppress(sqlglot.errors.SqlglotError):
            expected, sql = recorded_result(model.case), by_sqlglot(model.sql)
            for table, rows in model.rows.items():
                sql = re.sub(rf"\bcases\.{table}\b", lambda _, rows=rows: f"({rows})", sql)
            if judge(engines.standin, expected._replace(ordered=False), sql).outcome == "wrong":
                yield model


def write_model(folder: Path, name: str, sql: str) -> None:
    text = re.sub(r"\bcases\.(\w+__\w+)", r"{{ source('cases', '\1') }}", sql)
    (folder / "models" / f"{name}.sql").write_text(text, encoding="utf-8")


def converted_project(folder: Path, models: list[Model]) -> list[Model]:
    """Write and convert the project, and give the models that have no finding."""
    (folder / "models").mkdir()
    (folder / "dbt_project.yml").write_text(PROJECT)
    tables = [{"name": n, "columns": columns} for m in models for n, columns in m.sources.items()]
    sources = {"sources": [{"name": "cases", "tables": tables}]}
    (folder / "models" / "sources.yml").write_text(json.dumps(sources, indent=1))
    for model in models:
        write_model(folder, model.name, model.sql)
    write_in_place(plan := convert_project(folder))
    flagged = {Path(finding.path).stem for finding in plan.open_findings}
    return [model for model in models if model.name not in flagged]


def verify(folder: Path, models: list[Model], engines: LocalEngines, seed: int) -> list[Check]:
    request = Request(select=[model.name for model in models], seed=seed)
    return Run(request, find_trees(folder, None), engines).verify().models if models else []


def report(title: str, checks: list[Check], wanted: str) -> None:
    totals = Counter(check.result for check in checks)
    print(f"{title}: {len(checks)}; " + ", ".join(f"{n} {r}" for r, n in totals.most_common()))
    for check in (check for check in checks if check.result != wanted):
        print(f"  {check.result} {check.name}: {check.reason}", *check.examples[:1], flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a pattern for the cases' ids")
    parser.add_argument("--part", choices=["right", "planted"], help="run only one half")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    logging.getLogger("sqlglot").setLevel(logging.ERROR)
    cases = [json.loads(line) for line in CASES.read_text(encoding="utf-8").split("\n") if line]
    cases = [case for case in cases if re.search(options.only, case["id"])]
    with closing(LocalEngines()) as engines, TemporaryDirectory() as scratch:
        folder = Path(scratch)
        models = [model for case in cases if (model := recast(case, engines))]
        print(f"{len(models)} of {len(cases)} cases can be recast over sources.", flush=True)
        right = converted_project(folder, models)
        if options.part != "planted":
            report(
                "Conversions with no finding", verify(folder, right, engines, options.seed), "same"
            )
        if options.part != "right":
            wrong = list(mistranslated(models, engines))
            for model in wrong:
                write_model(folder, model.name, by_sqlglot(model.sql))
            report("Mistranslations", verify(folder, wrong, engines, options.seed), "different")


if __name__ == "__main__":
    main()
