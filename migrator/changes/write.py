"""Carries out a plan, in place or in a copy: all of it, or none."""

import os
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from migrator.changes.disk import current, exclusive, put, remove_empty_folders, staged
from migrator.changes.files import DiskFiles
from migrator.changes.journal import Journal, Step, fingerprint
from migrator.changes.plan import Plan
from migrator.changes.undo import take_back
from migrator.errors import CannotRunError


def write_in_place(plan: Plan) -> None:
    if not plan.writes:
        return
    try:
        with exclusive(plan.root):
            _write(plan)
    except OSError as error:
        raise CannotRunError(_failure(plan.root, error)) from None


def check_destination(root: Path, out: Path) -> None:
    if out.resolve().is_relative_to(root.resolve()):
        raise CannotRunError(f"--out must lie outside {root}, which it leaves untouched.")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise CannotRunError(f"{out} is not an empty folder, and --out overwrites nothing.")


def write_copy(plan: Plan, out: Path) -> Plan:
    """Copy the folder, convert the copy, and give the plan as it applies there."""
    check_destination(plan.root, out)
    moved = replace(plan, root=out.resolve())
    existed = out.exists()
    try:
        _copy(plan.root, moved.root)
        write_in_place(moved)
    except BaseException:
        shutil.rmtree(moved.root, ignore_errors=True)
        if existed:
            moved.root.mkdir(exist_ok=True)
        raise
    return moved


def _copy(root: Path, out: Path) -> None:
    disk = DiskFiles(root)
    journal = [file.relative_to(root).as_posix() for file in Journal(root).files()]
    out.mkdir(parents=True, exist_ok=True)
    for path in (*disk.paths, *disk.folder_links, *journal):
        (out / path).parent.mkdir(0o700 if path in journal else 0o777, parents=True, exist_ok=True)
        if target := disk.links.get(path):  # It must lead to the copy, not back to the source.
            (out / path).symlink_to(os.path.relpath(out / target, (out / path).parent))
        else:
            shutil.copy2(root / path, out / path, follow_symlinks=False)


def _write(plan: Plan) -> None:
    root, writes, journal = plan.root, plan.writes, Journal(plan.root)
    if journal.unfinished():
        raise CannotRunError("Another conversion was interrupted meanwhile. Run again.")
    for file in (plan.lock, *writes):
        if current(root, file.path) != file.before:
            raise CannotRunError(f"{file.path} changed during the run, so nothing was written.")
    steps = [Step(file.path, fingerprint(file.before), fingerprint(file.after)) for file in writes]
    replaced = [file.before for file in writes if file.before is not None]
    added = _folders([file.path for file in writes if file.before is None])
    with staged(root, {file.path: file.after for file in writes}) as ready:
        made = [folder for folder in added if not (root / folder).exists()]
        run = journal.begin(steps, replaced, plan.keepsakes, made)
        try:
            for path, scratch in ready.items():
                put(root, path, scratch)
            run.finish()
        except BaseException:
            # If this fails too, the journal stays unfinished and the next run takes it back.
            with suppress(OSError):
                take_back(root, run)
            raise
    remove_empty_folders(root, _folders([file.path for file in writes if file.after is None]))


def _folders(paths: list[str]) -> list[str]:
    return sorted({str(folder) for path in paths for folder in PurePosixPath(path).parents} - {"."})


def _failure(root: Path, error: OSError) -> str:
    file = error.filename2 or error.filename or root
    state = "Run `bq2lh undo`" if Journal(root).unfinished() else "Nothing was changed"
    return f"Could not write {file}: {error.strerror}. {state}."
