"""Runs the rewriters, in order, over the BigQuery originals."""

from migrator.changes.draft import Draft
from migrator.changes.layout import DATAFORM_MARKS, folders_with
from migrator.dbt.repository import read_projects
from migrator.options import Options
from migrator.pipeline.rewrite import rewrite_pipeline
from migrator.workers import collector_paused


@collector_paused()
def rewrite(draft: Draft, options: Options) -> None:
    projects = read_projects(draft, options)
    # Before the SQL is converted, because it adds seeds and marks models as dynamic tables.
    rewrite_pipeline(draft, projects, options)
    from migrator.dbt.rewrite import rewrite_projects  # It needs the rules, loaded by now.

    rewrite_projects(draft, projects, options)
    if folders_with(draft.files.paths, *DATAFORM_MARKS):
        from migrator.dataform.rewrite import rewrite_dataform

        rewrite_dataform(draft, options)
