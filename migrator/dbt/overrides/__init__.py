"""Adds the macros that make the adapter and the common packages give BigQuery's results."""

import re

from migrator.changes.draft import Draft
from migrator.changes.findings import REVIEW, Rule
from migrator.dbt.layout import join
from migrator.dbt.overrides.library import macro_files
from migrator.dbt.overrides.needs import needed
from migrator.dbt.overrides.survey import Survey
from migrator.dbt.project import Project
from migrator.options import Options

FOLDER = "bq2lh"

OVERRIDES = Rule(
    "adapter-differences",
    why="dbt-clickzetta and the packages' defaults differ from dbt-bigquery, so the project gets "
    "macros that keep BigQuery's results.",
)
UNPINNED_QUERIES = Rule(
    "macro-queries",
    why="Queries that macros run, and scripts in hooks, may miss the UTC pin, and only their "
    "first statement runs. The override that mends this cannot be used beside Python models or "
    "the project's own `statement` macro.",
    advice="Start each such query with `set cz.sql.timezone = UTC;`, and send one statement at a "
    "time after it.",
)
LONG_FLOATS = Rule(
    "key-from-long-float",
    why="Keys are BigQuery's for every type but one case: a FLOAT64 that needs over 15 digits, "
    "such as 1/3, may end in another digit as text. Keys still match each other.",
    advice="If you keep keys that BigQuery made from computed floats, make them again here.",
)

_KEY_MACRO = re.compile(r"macro (?:bq2lh_key|clickzetta__hash)\(")
_PURPOSES = {
    "contracts.sql": "Enforces model contracts, which fail with the adapter alone.",
    "dates.sql": "Keeps BigQuery's results for dbt's date macros, in any session time zone.",
    "dbt_date.sql": "Keeps BigQuery's results for dbt_date's macros.",
    "dbt_expectations.sql": "Keeps BigQuery's results for dbt_expectations' tests.",
    "dbt_utils.sql": "Keeps BigQuery's results for dbt_utils' macros.",
    "incremental.sql": "Builds incremental models as BigQuery does, --full-refresh included.",
    "session.sql": "Pins UTC where no pre-hook runs.",
    "snapshots.sql": "Builds snapshots as BigQuery does.",
    "tables.sql": "Creates tables from BigQuery's configs, with their columns in the same order.",
    "values.sql": "Keeps BigQuery's results for dbt's type, cast and text macros.",
}


def write_overrides(draft: Draft, project: Project, options: Options) -> None:
    survey = Survey(draft, project)
    wanted = needed(survey)
    if "statement" in wanted and (survey.has_python or "statement" in survey.own_macros):
        # dbt submits a Python model only from its own `statement`.
        wanted.remove("statement")
        draft.patch(project.path).note(UNPINNED_QUERIES, 0, REVIEW)
    folder = join((project.folders["macro"] or [join(project.root, "macros")])[0], FOLDER)
    for name, text in macro_files(wanted, survey.own_macros).items():
        path = join(folder, name)
        while path in draft.files.paths:
            path = path.removesuffix(".sql") + "_more.sql"
        patch = draft.create(path, text, OVERRIDES, _PURPOSES[name])
        if key := _KEY_MACRO.search(text):
            patch.note(LONG_FLOATS, key.start(), REVIEW)
