"""The reasons for which a folder is not converted at all."""

from migrator.changes.journal import Journal
from migrator.changes.layout import DATAFORM_MARKS, DBT_MARK, LOCK_FILE
from migrator.changes.lock import parse_lock
from migrator.changes.survey import Survey
from migrator.errors import CannotRunError


def refuse_unless_convertible(survey: Survey) -> None:
    root = survey.root
    if Journal(root).files(".unfinished"):
        raise CannotRunError(
            f"A conversion of {root} is under way or was interrupted. "
            "`bq2lh convert` in place makes it again, and `bq2lh undo` takes it back."
        )
    if not survey.lock:
        _refuse_if_part_of_a_conversion(survey)
    if survey.layout.dbt_roots or survey.layout.dataform_roots:
        return
    if survey.apart:
        inner = root / survey.apart[0]
        raise CannotRunError(f"{inner} was converted on its own. Run there, or undo that first.")
    marks = ", ".join((DBT_MARK, *DATAFORM_MARKS))
    raise CannotRunError(f"There is no dbt or Dataform project in {root} (no {marks}).")


def _refuse_if_part_of_a_conversion(survey: Survey) -> None:
    """Its lock is further up, so converting from here would convert the same files twice."""
    for folder in survey.root.parents:
        if (folder / LOCK_FILE).is_file():
            prefix = survey.root.relative_to(folder).as_posix() + "/"
            entries = parse_lock((folder / LOCK_FILE).read_bytes()).entries
            if any(path.startswith(prefix) and entry.changed for path, entry in entries.items()):
                raise CannotRunError(
                    f"This project was converted as part of {folder}. Run bq2lh there."
                )
