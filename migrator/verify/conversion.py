"""What the converter knows of the originals: their projects, column types and findings."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from migrator.changes.draft import Draft, Files
from migrator.changes.files import MemoryFiles, Overlay
from migrator.changes.findings import MANUAL, Finding
from migrator.changes.inputs import Catalog, recall, with_catalog
from migrator.changes.layout import DATAFORM_MARKS, DBT_MARK, LOCK_FILE, folders_with
from migrator.changes.lock import parse_lock
from migrator.dbt.project import Project
from migrator.dbt.repository import read_projects
from migrator.errors import CannotRunError
from migrator.options import Options
from migrator.rewrite import rewrite
from migrator.settings_file import find_settings
from migrator.verify.trees import Trees


class Conversion:
    def __init__(self, trees: Trees, catalog: Path | None) -> None:
        self._trees = trees
        self._options = Options(find_settings(trees.root), catalog)
        self._catalog = Catalog("", None)
        if LOCK_FILE in trees.converted.listed:
            inputs = parse_lock(trees.converted.data(LOCK_FILE)).inputs
            self._options = replace(
                self._options,
                dynamic_tables=inputs.dynamic_tables,
                dataform_folder=inputs.dataform_folder,
            )
            self._catalog = Catalog(inputs.catalog, None, remembered=not catalog)
            recall(trees.root, self._catalog)
        self.original = self._as_dbt(trees.original)
        draft = Draft(self.original)
        with with_catalog(self._options, self._catalog) as options:
            self.projects = [p for p in read_projects(draft, options) if self._is_wanted(p)]
        self.secrets = {secret for found in draft.secrets.values() for secret in found}
        if not self.projects:
            raise CannotRunError("No dbt project for BigQuery was found with a converted twin.")

    def findings(self, paths: Iterable[str]) -> list[Finding]:
        patches = self._draft.patches
        return [f for path in paths if path in patches for f in patches[path].findings(path)]

    def open_work(self, paths: Iterable[str]) -> list[Finding]:
        """Give the `manual` findings of the files that nobody has edited since."""
        return [f for f in self.findings(paths) if f.level == MANUAL and self._untouched(f.path)]

    def _untouched(self, path: str) -> bool:
        disk = self._trees.converted
        written = self._draft.patches[path].result()
        return path in disk.listed and disk.text(path).split() == written.split()

    @cached_property
    def _draft(self) -> Draft:
        draft = Draft(self.original)
        with with_catalog(self._options, self._catalog) as options:
            rewrite(draft, options)
        return draft

    def _is_wanted(self, project: Project) -> bool:
        within = self._trees.within
        inside = not within or f"{project.root}/".startswith(f"{within}/")
        # A local package is verified through the projects that use it, which give it its vars.
        alone = not project.used_by or project.root == within != ""
        return inside and alone and project.path in self._trees.converted.listed

    def _as_dbt(self, files: Files) -> Files:
        """Put, in place of each Dataform project, the dbt project for BigQuery that it makes."""
        roots = folders_with(files.paths, *DATAFORM_MARKS)
        if not roots:
            return files
        from migrator.dataform.rewrite import bigquery_projects

        disk = self._trees.converted.listed
        if DBT_MARK in disk and roots == ("",) and DBT_MARK not in files.paths:
            self._options = replace(self._options, dataform_folder="")
        made = MemoryFiles(bigquery_projects(files, self._options)).contents
        marks = (root + mark for root in roots for mark in DATAFORM_MARKS)
        return Overlay(files, {**dict.fromkeys(marks), **made})
