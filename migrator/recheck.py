"""Looks at files that people wrote or edited after a conversion, which are Lakehouse code."""

import re
from collections.abc import Iterator

from migrator.changes.draft import Draft
from migrator.changes.findings import MANUAL, Finding
from migrator.changes.layout import DBT_MARK, folders_with, is_sql, is_yaml
from migrator.changes.lock import Open
from migrator.changes.marks import still_there
from migrator.changes.originals import lost_originals
from migrator.changes.secrets import Secrets
from migrator.changes.selection import Selection
from migrator.changes.survey import State, Survey
from migrator.errors import UnreadableError

_WORD = re.compile(rb"\w+")
# In YAML or Python: a profile or a type of BigQuery's, a GCP project's name, or Google's libraries.
_BIGQUERY_ONLY = re.compile(
    rb"""type["']?:\s*["']?(?:bigquery|(?:array<)?(?:int64|float64|bignumeric))\b
      | \b(?:database|project)["']?:\s*["']?\w+-\w
      | \bgoogle\.cloud\b | \bbigframes\b | \bgooglecloud\w+profilemapping\b""",
    re.VERBOSE,
)


def admit_newcomers(survey: Survey, selection: Selection) -> list[str]:
    """Mark as originals the new files that are BigQuery's, and those that `--select` names.

    Those that may hold converted text are left to be checked, and each gets a notice.
    """
    newcomers = list(_newcomers(survey, selection))
    lost = lost_originals(survey) if newcomers else {}
    notices = []
    for path in newcomers:
        match = survey.converted_text_in(path)
        kin = match.path if match else _resembled(survey.data(path), lost)
        if match and match.is_copy:
            notice = f"{path} holds text that was converted in {kin}, so it is only checked."
        elif kin and not selection.names(path):
            notice = (
                f"{path} may hold text that was converted in {kin}, so it is only checked. "
                "If it is all BigQuery's, name it with --select."
            )
        else:
            survey.seen[path].state = State.ORIGINAL
            continue
        notices += [notice] if selection.covers(path) else []
    return notices


def _newcomers(survey: Survey, selection: Selection) -> Iterator[str]:
    # Rewriters never see a dbt project that was made from Dataform, so its files are only checked.
    made = folders_with(
        [path for path, entry in survey.entries.items() if entry.generated], DBT_MARK
    )
    for path in survey.paths(State.NEW, State.EDITED):
        seen = survey.seen[path]
        if (seen.entry and seen.entry.changed) or path.startswith(made):
            continue
        if selection.names(path) or (seen.state is State.NEW and _is_bigquery(survey, path)):
            yield path


def _resembled(data: bytes, lost: dict[str, bytes]) -> str | None:
    """Give a lost file that this may be, edited just where its traces were.

    A text with all of an original's words has had nothing rewritten, and is that original.
    """
    words = set(_WORD.findall(data.lower()))
    for path, original in lost.items():
        theirs = set(_WORD.findall(original.lower()))
        if max(len(theirs) / 2, len(words) / 4) < len(words & theirs) < len(theirs):
            return path
    return None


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
