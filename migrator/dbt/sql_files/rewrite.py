"""Converts each `.sql` file of a project."""

from migrator.changes.draft import Draft
from migrator.changes.patch import Patch
from migrator.dbt import target
from migrator.dbt.project import Project
from migrator.dbt.resources import Resource
from migrator.dbt.sql_files.adapter import add_twins, check_tag
from migrator.dbt.sql_files.world import Library
from migrator.sql.convert import convert_regions
from migrator.sql.regions import live_tags


def rewrite_sql_files(draft: Draft, project: Project) -> None:
    library = Library(project)
    found = {r.path: r for r in reversed(project.resources) if r.path.lower().endswith(".sql")}
    for path, resource in sorted(found.items()):
        if draft.wanted(path):
            with draft.guard(path):
                _rewrite(draft.patch(path), resource, library)


def _rewrite(patch: Patch, resource: Resource, library: Library) -> None:
    template = library.template(resource.path)
    enabled = resource.config.get("enabled")
    if enabled and target.false_on_bigquery(enabled.jinja):
        target.retarget(patch, [tag for tag in template.tags if tag.name == "config"])
        return
    context, regions = library.context(resource), library.regions(resource)
    convert_regions(patch, template, regions, context)
    tags = list(live_tags(regions, context.world))
    target.retarget(patch, tags)
    for tag in tags:
        check_tag(patch, tag, library.macros)
    if resource.kind == "macro":
        add_twins(patch, template, library.macros)
