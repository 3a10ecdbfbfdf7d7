"""Rewrites a repository's DAGs together, as they share tables, SQL files and requirements."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from migrator.changes.draft import Draft
from migrator.dbt.layout import join
from migrator.dbt.overrides import statements
from migrator.dbt.project import Project
from migrator.dbt.resources import Resource
from migrator.dbt.sql_files.world import Library
from migrator.lazy import lazy
from migrator.pipeline.airflow import requirements, sql_tasks
from migrator.pipeline.airflow.dag import Dag
from migrator.pipeline.airflow.schedules import read_schedules
from migrator.pipeline.airflow.soda_steps import SODA_STEP
from migrator.pipeline.airflow.sql_text import SqlText
from migrator.pipeline.loads.rewrite import Loads
from migrator.pipeline.paths import airflow_home, dags_folder
from migrator.pipeline.soda.rewrite import Tested
from migrator.pipeline.studio.rewrite import Schedule
from migrator.pipeline.tables import nearest
from migrator.pipeline.writing import template
from migrator.sql.relations import Relation
from migrator.sql.world import World


class _Tables(World):
    """A DAG's SQL has none of dbt's Jinja, but the catalog and the sources type its tables."""

    def __init__(self, project: Project) -> None:
        self.project = project

    @lazy
    def library(self) -> Library:
        return Library(self.project)

    def table(self, parts: Sequence[str]) -> Relation | None:
        return self.library.context(Resource("test", "", "")).world.table(parts)


class Airflow:
    def __init__(self, draft: Draft, projects: Sequence[Project], paths: Sequence[str]) -> None:
        self.draft, self.projects = draft, projects
        names = projects[0].names
        context = replace(projects[0].context(), utc=True, world=_Tables(projects[0]))
        sql = SqlText(draft, context, names)
        self.dags: list[Dag] = []
        for path in paths:
            with draft.guard(path):
                self.dags.append(Dag(draft, path, sql))

    def convert_loads(self, loads: Loads) -> None:
        found = [route.load for dag in self.dags for route in dag.routes.values()]
        counts = Counter((load.dataset, load.table) for load in found)
        sql = "\n".join(task.text for dag in self.dags for task in dag.tasks.values())
        for load in found:
            load.has_other_loads = counts[load.dataset, load.table] > 1
            load.has_other_readers = bool(re.search(rf"\.`?{re.escape(load.table)}\b", sql))
        for dag in self.dags:
            with self.draft.guard(dag.script.path):
                dag.convert_loads(loads)

    def schedules(self) -> Iterator[Schedule]:
        for dag in self.dags:
            if any(run.verbs & {"run", "build"} for run in dag.runs):
                homes = nearest(self.projects, dag.script.path)
                project = homes[0] if len(homes) == 1 else None
                for text, zone, offset in read_schedules(dag.script):
                    yield Schedule(text, zone, dag.script.path, offset, project)

    def rewrite(
        self, sources: Mapping[str, bytes], tested: Mapping[str, Tested], frozen: Sequence[Resource]
    ) -> None:
        for dag in self.dags:
            with self.draft.guard(dag.script.path):
                dag.rewrite(self.projects, tested, frozen)
        code = {dag.script.path: dag.script.patch.result() for dag in self.dags}
        folders = {dags_folder(path) for path, text in code.items() if sql_tasks.OPERATOR in text}
        for folder in sorted(folders):
            path = join(folder, f"{sql_tasks.MODULE}.py")
            self.draft.create(path, _operator(), sql_tasks.SQL_TASK)
        self._requirements(sources, code, ["clickzetta-connector"] if folders else [])
        if folders or any(dag.runs for dag in self.dags):
            self.draft.next_steps.append(
                "Give Airflow's workers, and whatever parses its DAGs, dbt-clickzetta and the "
                "CLICKZETTA variables that the profile reads."
            )

    def _requirements(
        self, sources: Mapping[str, bytes], code: Mapping[str, str], wanted: list[str]
    ) -> None:
        others = (data.decode(errors="replace") for p, data in sources.items() if p not in code)
        imports = re.findall(
            r"(?m)^\s*(?:from|import) .*|_gbq\(", "\n".join([*code.values(), *others])
        )
        # Soda's own helper stays in the repository, but only a task that is left can run it.
        used = [line for line in imports if "soda" not in line]
        notes = (note for dag in self.dags for note in dag.script.patch.notes)
        used += ["soda" for note in notes if note.rule == SODA_STEP.name and note.advice]
        folders = {"", *map(airflow_home, code), *map(dags_folder, code)}
        for path in self.draft.files.paths:
            if posixpath.dirname(path) in folders and requirements.FILES.search(path):
                with self.draft.guard(path):
                    own = wanted if posixpath.basename(path) == "requirements.txt" else []
                    patch, is_list = self.draft.patch(path), path.endswith(".txt")
                    requirements.rewrite_requirements(patch, "\n".join(used), own, is_list)


def _operator() -> str:
    text = template("lakehouse_operator.py").replace("@PIN@", statements.PIN)
    text = text.replace('r"@STATEMENT@"', repr(statements.STATEMENT))
    return text.replace('r"@COMMENT@"', repr(statements.COMMENT)).replace(
        "  # type: ignore[misc]", ""
    )
