"""Rewrites one DAG, task by task."""

from collections.abc import Mapping, Sequence

import libcst as cst

from migrator.changes.draft import Draft
from migrator.changes.findings import CONVERTED, MANUAL, Rule
from migrator.dbt.project import Project
from migrator.dbt.resources import Resource
from migrator.pipeline.airflow import sql_tasks
from migrator.pipeline.airflow.cosmos import rewrite_packages, rewrite_profiles
from migrator.pipeline.airflow.dbt_steps import covers, find_runs, run_dbt
from migrator.pipeline.airflow.editor import Editor
from migrator.pipeline.airflow.file_loads import Route, is_load, other_user, read_route
from migrator.pipeline.airflow.finding import GOOGLE_CODE
from migrator.pipeline.airflow.leftovers import report_leftovers
from migrator.pipeline.airflow.schedules import is_dag
from migrator.pipeline.airflow.script import Script
from migrator.pipeline.airflow.soda_steps import SODA_STEP, scanned, soda_use
from migrator.pipeline.airflow.sql_text import NoSqlError, SqlText
from migrator.pipeline.airflow.steps import Step, find_steps
from migrator.pipeline.airflow.tidy import tidy
from migrator.pipeline.loads.copy import COPY
from migrator.pipeline.loads.load import BY_HAND, NoSeedError
from migrator.pipeline.loads.rewrite import Loads
from migrator.pipeline.loads.seeds import FILE_LOAD, Seed
from migrator.pipeline.soda.rewrite import Tested
from migrator.pipeline.tables import Table


class Dag:
    """Its loads come first, as Soda's tests and the dynamic tables depend on the seeds."""

    def __init__(self, draft: Draft, path: str, sql: SqlText) -> None:
        self.draft, self.sql = draft, sql
        self.script = script = Script(path, draft.patch(path))
        self.editor = Editor(script)
        self.steps = list(find_steps(script))
        self.runs = find_runs(script)
        self.settled: set[cst.CSTNode] = set()  # Calls that are converted, or have their finding.
        self.routes: dict[Step, Route] = {}
        self.loaded: dict[Step, Seed | str] = {}
        self.tasks: dict[Step, sql_tasks.SqlTask] = {}
        for step in self.steps:
            try:
                if is_load(script, step):
                    self.routes[step] = read_route(script, step, self.steps)
                elif task := sql_tasks.read_task(self.editor, step, sql):
                    self.tasks[step] = task
            except NoSeedError as error:
                self._leave(step, BY_HAND, *error.args)
            except NoSqlError as error:
                self._leave(step, GOOGLE_CODE, f"{script.short(step.call)} stays. {error}")

    def _leave(self, step: Step, rule: Rule, message: str, advice: str = "") -> None:
        self.settled.add(step.call)
        self.script.patch.note(rule, self.script.start(step.call), MANUAL, message, advice)

    def _note(self, step: Step, rule: Rule, message: str = "") -> None:
        self.settled.add(step.call)
        self.script.patch.note(rule, self.script.start(step.call), CONVERTED, message)

    def convert_loads(self, loads: Loads) -> None:
        for step, route in self.routes.items():
            try:
                self.loaded[step] = loads.convert(route.load)
            except NoSeedError as error:
                self._leave(step, BY_HAND, *error.args)
                self.settled.update(feeder.call for feeder in route.feeders)

    def rewrite(
        self, projects: Sequence[Project], tested: Mapping[str, Tested], frozen: Sequence[Resource]
    ) -> None:
        """`frozen` are the seeds that dynamic tables read, which a run must not recreate."""
        self.settled.update(rewrite_profiles(self.draft, self.editor, projects))
        for step, made in self.loaded.items():
            self._replace_load(step, made, frozen)
        self._remove_feeders()
        for step, task in self.tasks.items():
            self._replace_sql(step, task)
        for step in self.steps:
            if use := soda_use(self.script, step):
                self._replace_scan(step, use, tested)
        self.editor.finish()
        functions = {s.function for s in self.steps if s.call in self.settled and s.function}
        functions -= {step.function for step in self.steps if self.editor.keeps(step)}
        report_leftovers(self.script, self.settled | functions, self.steps)
        rewrite_packages(self.script)
        tidy(self.script, self.editor.new_imports, is_dag(self.script))

    def _replace_load(self, step: Step, made: Seed | str, frozen: Sequence[Resource]) -> None:
        editor = self.editor
        if isinstance(made, str):
            operator = editor.require(COPY, sql_tasks.MODULE, sql_tasks.OPERATOR)
            script = "/".join(made.split("/")[-2:])
            editor.replace(step, COPY, operator, {"sql": editor.quote(script)})
            self._note(step, COPY, f"The task now runs {made}.")
            return
        seed = Table(made.project, made.resource)
        later = [run for run in self.runs if editor.graph.leads_to(step.call, run.call)]
        first = [r for r in later if not any(editor.graph.leads_to(o.call, r.call) for o in later)]
        is_seeded = not made.load.has_other_readers and any(covers(r, "seed", seed) for r in first)
        if made.resource in frozen or is_seeded:
            editor.remove(step, FILE_LOAD)
        else:
            run_dbt(
                editor, step, FILE_LOAD, self.runs, "seed", [made.resource.name], made.project.root
            )
        message = f"{made.load.table} is now the seed {made.resource.path}."
        if made.resource in frozen:
            message += " Dynamic tables read it, so the DAG does not load it again on each run."
        self._note(step, FILE_LOAD, message)

    def _remove_feeders(self) -> None:
        """A step stays if anything but the converted loads needs what it makes."""
        needed = {
            f for step, r in self.routes.items() if step not in self.loaded for f in r.feeders
        }
        feeders = [feeder for step in self.loaded for feeder in self.routes[step].feeders]
        for step in self.loaded:
            route = self.routes[step]
            if other_user(self.script, route.target, [*self.loaded, *feeders]):
                needed.update(route.feeders)
        for feeder in dict.fromkeys(feeders):
            if feeder not in needed:
                self.editor.remove(feeder, FILE_LOAD)
                self._note(feeder, FILE_LOAD, "The file no longer goes through this task.")

    def _replace_sql(self, step: Step, task: sql_tasks.SqlTask) -> None:
        script = self.script
        self.settled.add(step.call)
        if script.short(step.call) == sql_tasks.NEW_DATASET:
            dataset = sql_tasks.dataset_of(script, step)
            is_loaded = any(self.routes[load].load.dataset == dataset for load in self.loaded)
            is_needed = any(is_load(script, s) and s not in self.loaded for s in self.steps)
            is_needed |= any(dataset in other.text for other in self.tasks.values())
            if is_loaded and not is_needed:
                self.editor.remove(step, FILE_LOAD)
                self._note(step, FILE_LOAD, "The schema is now made when its table is loaded.")
                return
        sql_tasks.convert_task(self.editor, step, task, self.sql)

    def _replace_scan(self, step: Step, use: str, tested: Mapping[str, Tested]) -> None:
        files = [tested[path] for path in scanned(self.script, step, tested)]
        tables = [table for file in files for table in file.tables]
        if use != "only" or not files or not all(file.is_whole for file in files):
            why = "does more than scan" if use != "only" else "runs checks that have no dbt test"
            self._leave(step, SODA_STEP, f"This task {why}, and Soda still reads BigQuery.")
            return
        # What tests a table before this step does so in time for whatever waits for the step.
        earlier = [run for run in self.runs if self.editor.graph.leads_to(run.call, step.call)]
        if all(any(covers(run, "test", table) for run in earlier) for table in tables):
            self.editor.remove(step, SODA_STEP)
            self._note(step, SODA_STEP, f"{SODA_STEP.why} The dbt task before it runs them.")
        else:
            tags = [f"tag:{file.tag}" for file in files]
            run_dbt(self.editor, step, SODA_STEP, self.runs, "test", tags, tables[0].project.root)
            self._note(step, SODA_STEP)
