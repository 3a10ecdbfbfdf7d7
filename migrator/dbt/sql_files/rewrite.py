"""Converts the SQL of a project: each `.sql` file, and what its YAML holds."""

from migrator.changes.draft import Draft
from migrator.changes.findings import Note
from migrator.changes.patch import Edit, Patch
from migrator.dbt import target
from migrator.dbt.naming.in_jinja import rename_spelled
from migrator.dbt.project import Project
from migrator.dbt.resources import Resource
from migrator.dbt.sql_files.adapter import add_twins, check_tag
from migrator.dbt.sql_files.type_arguments import convert_type_arguments
from migrator.dbt.sql_files.world import Library
from migrator.dbt.yaml_rules.embedded_sql import convert_sites
from migrator.lazy import lazy
from migrator.sql.convert import convert_regions
from migrator.sql.regions import live_tags
from migrator.workers import shared

# Parsed SQL takes about a hundred times its size, so past this much it is dropped.
MOST_KEPT = 2_500_000
SITE_SIZE = 500  # What one piece of SQL in YAML costs, in characters of a model.


def rewrite_sql_files(draft: Draft, project: Project, jobs: int) -> None:
    converter = _Converter(project)
    sizes = {path: draft.size(path) for path in converter.resources}
    sizes |= {path: len(p.sites) * SITE_SIZE for path, p in project.properties.items() if p.sites}
    sizes = {path: size for path, size in sorted(sizes.items()) if draft.wanted(path)}
    for done, (path, (edits, notes)) in enumerate(shared(converter, sizes, jobs), 1):
        draft.progress(f"Converting {project.name}: {done:,} of {len(sizes):,} files")
        if edits or notes:
            draft.take(path, edits, notes)


class _Converter:
    """Gives one file's edits and notes. It may be sent to a worker process."""

    def __init__(self, project: Project) -> None:
        self.project = project
        found = reversed(project.resources)
        self.resources = {r.path: r for r in found if r.path.lower().endswith(".sql")}

    @lazy
    def library(self) -> Library:
        return Library(self.project)

    def __call__(self, path: str) -> tuple[list[Edit], list[Note]]:
        if self.library.size > MOST_KEPT:
            self.library.forget()
        draft = Draft(self.project.files)
        with draft.guard(path):
            if path in self.resources:
                _rewrite(draft.patch(path), self.resources[path], self.library)
            else:
                convert_sites(draft.patch(path), self.project.properties[path].sites, self.library)
        return draft.patches[path].edits, draft.patches[path].notes


def _rewrite(patch: Patch, resource: Resource, library: Library) -> None:
    template = library.template(resource.path)
    if resource.is_for_other_warehouses:
        target.retarget(patch, [tag for tag in template.tags if tag.name == "config"])
        return
    context, regions = library.context(resource), library.regions(resource)
    convert_regions(patch, template, regions, context)
    tags = list(live_tags(regions, context.world))
    target.retarget(patch, tags)
    for tag in tags:
        check_tag(patch, tag, library.macros)
        convert_type_arguments(patch, tag, context)
    rename_spelled(patch, tags, library.project.names)
    if resource.kind == "macro":
        add_twins(patch, template, library.macros)
