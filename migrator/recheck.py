"""Looks at files that people wrote or edited after a conversion, which are Lakehouse code."""

import re

from migrator.changes.draft import Draft
from migrator.changes.findings import MANUAL, Finding
from migrator.changes.layout import DBT_MARK, folders_with, is_sql, is_yaml
from migrator.changes.lock import Open
from migrator.changes.marks import still_there
from migrator.changes.secrets import Secrets
from migrator.changes.selection import Selection
from migrator.changes.survey import State, Survey
from migrator.changes.traces import Match
from migrator.errors import UnreadableError

# In YAML or Python: a profile or a type of BigQuery's, a GCP project's name, or Google's libraries.
_BIGQUERY_ONLY = re.compile(
    rb"""type["']?:\s*["']?(?:bigquery|(?:array<)?(?:int64|float64|bignumeric))\b
      | \b(?:database|project)["']?:\s*["']?\w+-\w
      | \bgoogle\.cloud\b | \bbigframes\b | \bgooglecloud\w+profilemapping\b""",
    re.VERBOSE,
)


def admit_newcomers(survey: Survey, selection: Selection) -> list[str]:
    """Mark as originals the new files that are BigQuery's, and those that `--select` names.

    Those that hold converted text are left to be checked, and each gets a notice.
    """
    notices = []
    # Rewriters never see a dbt project that was made from Dataform, so its files are only checked.
    made = folders_with(
        [path for path, entry in survey.entries.items() if entry.generated], DBT_MARK
    )
    for path in survey.paths(State.NEW, State.EDITED):
        seen = survey.seen[path]
        if (seen.entry and seen.entry.changed) or path.startswith(made):
            continue
        is_named = selection.names(path)
        if is_named or (seen.state is State.NEW and _is_bigquery(survey, path)):
            match = survey.converted_text_in(path)
            if not match or (is_named and not match.is_copy):
                seen.state = State.ORIGINAL
            elif selection.covers(path):
                notices.append(_held_back(path, match))
    return notices


def _held_back(path: str, match: Match) -> str:
    notice = f"{path} holds text that was converted in {match.path}, so it is only checked."
    return notice if match.is_copy else f"{notice} If it is all BigQuery's, name it with --select."


def recheck(survey: Survey, path: str) -> list[Open]:
    """Give the earlier findings whose lines survive, and what the Lakehouse would refuse."""
    entry = survey.seen[path].entry
    kept = still_there(entry.findings if entry else (), path, survey.text(path))
    ours = path.startswith(survey.layout.dbt_roots) or (entry and (entry.changed or entry.used))
    if not (is_yaml(path) or (ours and is_sql(path))):
        return kept
    known = {item.row for item in kept if item.finding.level == MANUAL}
    found = _checked(survey, path)
    fresh = [Open(finding, finding.line, "") for finding in found if finding.line not in known]
    return sorted([*kept, *fresh], key=lambda item: item.row)


def _checked(survey: Survey, path: str) -> list[Finding]:
    from migrator.dbt.sql_files.check import LakehouseWorld
    from migrator.dbt.yaml_rules.recheck import recheck_yaml
    from migrator.sql.convert import check_template

    draft = Draft(survey.files)
    with draft.guard(path):
        if is_sql(path):
            check_template(draft.patch(path), LakehouseWorld(draft.patch(path)))
        else:
            recheck_yaml(draft, path, in_project=path.startswith(survey.layout.dbt_roots))
    found = draft.patches[path].findings(path) if path in draft.patches else []
    return list(map(Secrets(draft.secrets).clean, found))


def _is_bigquery(survey: Survey, path: str) -> bool:
    if not is_sql(path):
        return bool(_BIGQUERY_ONLY.search(survey.data(path).lower()))
    from migrator.sql.convert import looks_like_bigquery

    try:
        return looks_like_bigquery(survey.files.text(path))
    except UnreadableError:
        return False
