"""Writes `studio/`: one refresh task for each dynamic table, and the script that sets them up."""

import json
import posixpath
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from migrator.changes.draft import Draft
from migrator.changes.findings import MANUAL, REVIEW, Rule
from migrator.dbt.layout import join
from migrator.dbt.naming.names import table_identifier
from migrator.dbt.project import Project
from migrator.dbt.resources import Resource
from migrator.dbt.seeds.seed_configs import free_path
from migrator.dbt.seeds.short_years import needs_quotes
from migrator.pipeline.dynamic.rewrite import Chosen
from migrator.pipeline.studio.cron import NoCronError, studio_cron
from migrator.pipeline.tables import dataset_of, table_name
from migrator.pipeline.writing import identifier, template

FOLDER = "studio"
UNKNOWN_SCHEMA = "<schema>"

STUDIO_TASK = Rule(
    "studio-task",
    why="A refresh does not cascade, so each dynamic table gets a Studio task that waits for those "
    "of its inputs.",
    source="task_scheduling_dependency.md",
)
SCHEDULE = Rule(
    "studio-schedule",
    why="The refresh tasks take the schedule of the DAG that runs dbt.",
    advice="Check the first run's time in Studio, and stop the DAG from running dbt on these "
    "models once the tasks are deployed: two refreshes of one table must not overlap.",
)
_BY_HAND = "The tasks stay drafts. Choose a schedule: `python studio/tasks.py setup --cron EXPR`."


class Schedule(NamedTuple):
    """When a DAG that runs dbt does so."""

    text: str  # A cron expression or preset; otherwise the Python that gives it.
    zone: str
    path: str
    offset: int
    project: Project | None


def write_studio(
    draft: Draft, dynamic: Mapping[Project, Chosen], schedules: Sequence[Schedule]
) -> None:
    projects = [
        {
            "name": project.name,
            "manifest": posixpath.relpath(join(project.generated[0], "manifest.json"), FOLDER),
            "cron": _cron(draft, [s for s in schedules if s.project in (project, None)]),
            "tasks": _tasks(draft, project, chosen),
        }
        for project, chosen in dynamic.items()
        if chosen
    ]
    if not projects:
        return
    listing = json.dumps({"version": 1, "projects": projects}, indent=2, ensure_ascii=False)
    draft.create(f"{FOLDER}/tasks.json", listing + "\n", STUDIO_TASK)
    draft.create(f"{FOLDER}/tasks.py", template("studio_tasks.py"), STUDIO_TASK)
    draft.next_steps.append(
        "After `dbt run` and then `dbt compile` on the target to schedule, create its tasks with "
        f"`python {FOLDER}/tasks.py setup` (`--dry-run` shows the cz-cli commands)."
    )


def _tasks(draft: Draft, project: Project, chosen: Chosen) -> list[dict[str, Any]]:
    tasks: dict[Resource, dict[str, Any]] = {}
    for model, verdict in chosen.items():
        path = free_path(draft, f"{FOLDER}/refresh/{identifier(model.name)}", ".sql")
        table = _table(project, model)
        draft.create(path, f"REFRESH DYNAMIC TABLE {table};\n", STUDIO_TASK)
        tasks[model] = {
            "name": f"refresh_{posixpath.basename(path).removesuffix('.sql')}",
            "model": model.path.removeprefix(f"{project.root}/"),
            "table": table,
            "file": path.removeprefix(f"{FOLDER}/"),
            "after": sorted(tasks[read]["name"] for read in verdict.inputs if read in tasks),
        }
    return list(tasks.values())


def _table(project: Project, model: Resource) -> str:
    elsewhere = "database" in model.config or "project" in model.config
    dataset = "" if elsewhere else dataset_of(project, model)
    parts = (project.names.schema(dataset), table_identifier(table_name(model)))
    return ".".join((f"`{p}`" if needs_quotes(p) else p) if p else UNKNOWN_SCHEMA for p in parts)


def _cron(draft: Draft, schedules: list[Schedule]) -> str | None:
    if not schedules:
        return None
    first = schedules[0]
    patch = draft.patch(first.path)
    if len({(schedule.text, schedule.zone) for schedule in schedules}) > 1:
        message = "Several DAGs run dbt on different schedules, so the refresh tasks have none."
        patch.note(SCHEDULE, first.offset, MANUAL, message, _BY_HAND)
        return None
    try:
        cron = studio_cron(first.text)
    except NoCronError as error:
        message = f"The refresh tasks cannot take the schedule {first.text}: {error}."
        patch.note(SCHEDULE, first.offset, MANUAL, message, _BY_HAND)
        return None
    message = (
        f"The refresh tasks run at `{cron}`. Airflow's times were in {first.zone}, and Studio's "
        "zone is not documented."
    )
    if cron.split()[5] != "?":
        message += " Nor is the day on which its week starts: cz-cli sends Monday as 1."
    patch.note(SCHEDULE, first.offset, REVIEW, message)
    return cron
