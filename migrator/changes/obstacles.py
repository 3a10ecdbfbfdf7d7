"""Findings for what the file system keeps a conversion from reading or writing."""

from pathlib import PurePosixPath

from migrator.changes.draft import Draft
from migrator.changes.findings import MANUAL, Rule
from migrator.changes.layout import is_inside, name_of
from migrator.changes.patch import Patch
from migrator.changes.survey import Survey

NOT_FOLLOWED = Rule(
    "unvisited-folder",
    why="A project's folder that is a link, or cannot be listed, may hold unconverted files.",
    advice="Put the files themselves in the project and convert again, or convert them apart.",
)
IN_THE_WAY = Rule(
    "file-in-the-way",
    why="The conversion needs to add a file, but that name is taken or lies behind a link.",
    advice="Move what is there out of the way, then undo the conversion and run it again.",
)


def clear_obstacles(draft: Draft, survey: Survey) -> None:
    """Leave in the draft only changes that can be written, and a finding for each other one."""
    for path in [path for path in draft.patches if survey.layout.is_built(path)]:
        del draft.patches[path]
        draft.created.pop(path, None)
    taken = set(draft.files.paths)
    for path in list(draft.created):
        if _is_blocked(path, taken, survey) and not _is_there_already(draft, path, taken):
            del draft.created[path]
            _refuse(draft, path, IN_THE_WAY, f"{path} was not written: something is in its way.")
    for path, target in survey.disk.links.items():
        if target is not None and path in draft.patches and path not in draft.created:
            _move_to_target(draft, path, target)
    for folder in (*survey.disk.folder_links, *survey.disk.closed_folders):
        if _may_hide_sources(survey, folder):
            _refuse(draft, folder, NOT_FOLLOWED, "The files in this folder were not read.")


def _refuse(draft: Draft, path: str, rule: Rule, message: str) -> None:
    draft.patches[path] = Patch("")
    draft.patches[path].note(rule, 0, MANUAL, message)


def _is_blocked(path: str, taken: set[str], survey: Survey) -> bool:
    chain = [path, *map(str, PurePosixPath(path).parents)]
    in_the_way = any(part in taken or part in survey.disk.links for part in chain)
    return in_the_way or not is_inside(path) or (survey.root / path).is_dir()


def _is_there_already(draft: Draft, path: str, taken: set[str]) -> bool:
    """The user's own file, with the very content that is needed, stays the user's."""
    content = draft.created[path]
    wanted = content if isinstance(content, bytes) else draft.patches[path].result().encode()
    if path in taken and draft.files.data(path) == wanted:
        del draft.created[path], draft.patches[path]
        return True
    return False


def _move_to_target(draft: Draft, link: str, target: str) -> None:
    """A link stays a link: the file that it leads to is converted, once."""
    patch = draft.patches.pop(link)
    own = draft.patches.get(target)
    if not own or not (own.edits or own.notes):
        draft.patches[target] = patch
    elif own.result() != patch.result():
        message = f"The file is also used as {link}, which needs other changes than those made."
        own.note(NOT_FOLLOWED, 0, MANUAL, message, "Replace the link by a copy and convert again.")
    if link in draft.secrets:
        draft.secrets.setdefault(target, set()).update(draft.secrets[link])


def _may_hide_sources(survey: Survey, folder: str) -> bool:
    layout, target = survey.layout, survey.disk.links.get(folder)
    in_project = folder.startswith((*layout.dbt_roots, *layout.dataform_roots))
    if not in_project or layout.is_built(folder + "/") or name_of(folder).startswith("."):
        return False
    # What a link leads to is converted under its own name, if that is in a project too.
    return target is None or not (target == "." or f"{target}/".startswith(layout.dbt_roots))
