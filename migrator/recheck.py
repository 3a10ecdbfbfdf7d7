"""Looks at files that people wrote or edited after a conversion, which are Lakehouse code."""

import re

from migrator.changes.findings import MANUAL, UNREADABLE
from migrator.changes.layout import DBT_MARK, folders_with, is_sql
from migrator.changes.lock import Open
from migrator.changes.marks import still_there
from migrator.changes.patch import Patch
from migrator.changes.secrets import Secrets
from migrator.changes.selection import Selection
from migrator.changes.survey import State, Survey
from migrator.errors import UnreadableError

# In YAML or Python: a profile or a type of BigQuery's, a GCP project's name, or Google's libraries.
_BIGQUERY_ONLY = re.compile(
    rb"""type["']?:\s*["']?(?:bigquery|(?:array<)?(?:int64|float64|bignumeric))\b
      | \b(?:database|project)["']?:\s*["']?\w+-\w
      | \bgoogle\.cloud\b | \bbigframes\b | \bgooglecloud\w+profilemapping\b""",
    re.VERBOSE,
)


def admit_newcomers(survey: Survey, selection: Selection) -> None:
    """Mark as originals the new files that are BigQuery's, and those that `--select` names."""
    # Rewriters never see a dbt project that was made from Dataform, so its files are only checked.
    made = folders_with(
        [path for path, entry in survey.entries.items() if entry.generated], DBT_MARK
    )
    for path in survey.paths(State.NEW, State.EDITED):
        seen = survey.seen[path]
        if (seen.entry and seen.entry.changed) or path.startswith(made):
            continue
        if selection.names(path) or (seen.state is State.NEW and _is_bigquery(survey, path)):
            seen.state = State.ORIGINAL


def recheck(survey: Survey, path: str) -> list[Open]:
    """Give the earlier findings whose lines survive, and what the Lakehouse would refuse."""
    entry = survey.seen[path].entry
    text = survey.data(path).decode("utf-8-sig", errors="replace")
    kept = still_there(entry.findings if entry else (), path, text)
    ours = path.startswith(survey.layout.dbt_roots) or (entry and (entry.changed or entry.used))
    if not (ours and is_sql(path)):
        return kept
    known = {item.row for item in kept if item.finding.level == MANUAL}
    found = (Secrets().clean(finding) for finding in _checked(survey, path).findings(path))
    fresh = [Open(finding, finding.line, "") for finding in found if finding.line not in known]
    return sorted([*kept, *fresh], key=lambda item: item.row)


def _checked(survey: Survey, path: str) -> Patch:
    from migrator.dbt.sql_files.check import LakehouseWorld
    from migrator.sql.convert import check_template

    patch = Patch("")
    try:
        patch = Patch(survey.files.text(path))
        check_template(patch, LakehouseWorld(patch))
    except UnreadableError as error:
        patch.note(UNREADABLE, error.offset, MANUAL, error.message)
    return patch


def _is_bigquery(survey: Survey, path: str) -> bool:
    if not is_sql(path):
        return bool(_BIGQUERY_ONLY.search(survey.data(path).lower()))
    from migrator.sql.convert import looks_like_bigquery

    try:
        return looks_like_bigquery(survey.files.text(path))
    except UnreadableError:
        return False
