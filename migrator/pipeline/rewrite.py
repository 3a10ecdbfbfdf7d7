"""Migrates what stands around the dbt projects. What a repository lacks is never imported."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from migrator.changes.draft import Draft
from migrator.dbt.layout import YAML, is_own
from migrator.dbt.project import Project
from migrator.errors import UnreadableError
from migrator.options import Options
from migrator.pipeline.airflow.finding import airflow_files, concerns_us, report_helpers
from migrator.pipeline.dynamic.rewrite import (
    Chosen,
    list_dynamic_tables,
    make_dynamic_tables,
    seeds_read,
)

_SODA = re.compile(
    rb"(?m)(?:^|\r)[^\w\r\n#]*(?:checks for |for each (?:dataset|table) |filter \S+ \["
    rb"|configurations for |data_source \S+:|failed rows:)"
)


def rewrite_pipeline(draft: Draft, projects: Sequence[Project], options: Options) -> None:
    if not projects:
        return
    python = _outside_dbt(draft, projects, (".py",))
    found = airflow_files(python)
    dags = [path for path in found if concerns_us(python[path])]
    scans = [
        path for path, data in _outside_dbt(draft, projects, YAML).items() if _SODA.search(data)
    ]
    if found:
        report_helpers(draft, {p: data for p, data in python.items() if p not in dags}, found)
    if dags or scans:
        _rewrite_all(draft, projects, options, python, dags, scans)
    elif options.dynamic_tables:
        from migrator.pipeline.studio.rewrite import write_studio

        write_studio(draft, _dynamic_tables(draft, projects, options), [])
    else:
        _dynamic_tables(draft, projects, options)


def _rewrite_all(
    draft: Draft,
    projects: Sequence[Project],
    options: Options,
    python: Mapping[str, bytes],
    dags: list[str],
    scans: list[str],
) -> None:
    """Each step needs the one before: seeds take Soda's types, and tests and tasks the seeds."""
    from migrator.pipeline.airflow.rewrite import Airflow
    from migrator.pipeline.entries import Entries
    from migrator.pipeline.loads.rewrite import Loads
    from migrator.pipeline.soda.reading import read_scan
    from migrator.pipeline.soda.rewrite import Soda
    from migrator.pipeline.studio.rewrite import write_studio

    scan, entries = read_scan(draft, scans), Entries(draft)
    loads = Loads(draft, projects, entries, scan.stated_types)
    airflow = Airflow(draft, projects, dags)
    airflow.convert_loads(loads)
    tested = Soda(draft, projects, scan, loads.finish(), entries).rewrite()
    entries.write()
    dynamic = _dynamic_tables(draft, projects, options)
    write_studio(draft, dynamic, list(airflow.schedules()))
    if dags:
        airflow.rewrite(python, tested, [s for c in dynamic.values() for s in seeds_read(c)])


def _dynamic_tables(
    draft: Draft, projects: Sequence[Project], options: Options
) -> dict[Project, Chosen]:
    if options.dynamic_tables:
        return {project: make_dynamic_tables(draft, project) for project in projects}
    for project in projects:
        list_dynamic_tables(draft, project)
    return {}


def _outside_dbt(
    draft: Draft, projects: Sequence[Project], endings: tuple[str, ...]
) -> dict[str, bytes]:
    """Read the repository's own files of a kind, but for those that dbt reads."""
    generated = [folder for project in projects for folder in project.generated]
    found = {}
    for path in draft.files.paths:
        if not path.lower().endswith(endings) or any(path in p.listing for p in projects):
            continue
        if is_own(path, generated) and "/." not in f"/{path}" and draft.wanted(path):
            with suppress(UnreadableError):
                found[path] = draft.files.data(path)
    return found
