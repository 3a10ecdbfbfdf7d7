"""Plans the conversion of a folder. Nothing here writes."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from migrator.changes.decide import Chooser, Decisions
from migrator.changes.draft import Draft
from migrator.changes.files import Overlay
from migrator.changes.inputs import Catalog, find_catalog, inputs_of, recall, with_catalog
from migrator.changes.layout import LOCK_FILE
from migrator.changes.lock import Lock, digest
from migrator.changes.marks import accepted
from migrator.changes.obstacles import clear_obstacles
from migrator.changes.originals import recover
from migrator.changes.outcome import drop_skipped
from migrator.changes.plan import FilePlan, Plan
from migrator.changes.preflight import refuse_unless_convertible
from migrator.changes.secrets import Secrets
from migrator.changes.selection import Selection
from migrator.changes.survey import State, Survey
from migrator.errors import UnreadableError, some
from migrator.options import Options
from migrator.recheck import admit_newcomers, recheck
from migrator.settings import Settings
from migrator.settings_file import check_rule_names, find_settings


def convert_project(
    path: str | os.PathLike[str],
    *,
    settings: Settings | None = None,
    catalog: str | os.PathLike[str] | None = None,
    dynamic_tables: bool | None = None,
    select: Sequence[str] = (),
    exclude: Sequence[str] = (),
    jobs: int = 1,
    for_copy: bool = False,
    choose: Chooser | None = None,
    progress: Callable[[str], None] = lambda stage: None,
) -> Plan:
    """Give the changes that would migrate a project, or a repository that holds some.

    `settings` default to the folder's `bq2lh.yml`, and `dynamic_tables` to the last run's choice.
    `choose` is asked about each file that would change; one that it declines stays pending.
    """
    progress("Reading files")
    survey = Survey(Path(path))
    refuse_unless_convertible(survey)
    earlier = survey.lock.inputs if survey.lock else None
    options = Options(settings or find_settings(survey.root), jobs=jobs)
    if earlier:
        options = replace(
            options, dynamic_tables=earlier.dynamic_tables, dataform_folder=earlier.dataform_folder
        )
    elif for_copy and survey.layout.dataform_roots == ("",) and not survey.layout.dbt_roots:
        options = replace(options, dataform_folder="")
    if dynamic_tables is not None:
        options = replace(options, dynamic_tables=dynamic_tables)
    if catalog:
        options = replace(options, catalog=Path(catalog))
    selection = Selection(tuple(select), tuple(exclude))
    return _Planner(survey, options, selection, choose, progress).plan()


class _Planner:
    def __init__(
        self,
        survey: Survey,
        options: Options,
        selection: Selection,
        choose: Chooser | None,
        progress: Callable[[str], None],
    ) -> None:
        self.survey, self.options, self.selection = survey, options, selection
        self.choose, self.progress = choose, progress
        self.catalog: Catalog = find_catalog(survey, options.catalog, _is_bigquerys)
        self.inputs = inputs_of(options, self.catalog)
        self.inputs_changed = bool(survey.lock and survey.lock.inputs != self.inputs)
        self.result = Plan(survey.root, [], FilePlan(LOCK_FILE, survey.lock_data, survey.lock_data))

    def plan(self) -> Plan:
        survey, plan = self.survey, self.result
        self._follow_graph()
        plan.notices += admit_newcomers(survey, self.selection)
        plan.next_steps = survey.lock.next_steps if survey.lock else []
        for folder in survey.apart:
            plan.notices.append(f"{folder} has its own {LOCK_FILE} and was left alone.")
        decided = self._convert() if self._has_originals() or self._has_stale() else {}
        files = {path: self._as_found(path) for path in survey.seen if path not in decided}
        plan.files = [file for _, file in sorted({**files, **decided}.items()) if file]
        done = {path: survey.seen[path].entry for path in survey.paths(State.DONE, State.EDITED)}
        for file in plan.files:
            file.earlier = bool((entry := done.get(file.path)) and entry.changed)
        self.selection.check([*(file.path for file in plan.files), *survey.files.paths])
        self._accept()
        return plan

    def _has_originals(self) -> bool:
        return not self.survey.lock or any(
            self.selection.covers(path)
            for path, seen in self.survey.seen.items()
            if seen.state is State.ORIGINAL
            or (seen.entry and seen.entry.pending and seen.entry.generated)
        )

    def _has_stale(self) -> bool:
        return any(
            seen.entry and (self.inputs_changed or seen.entry.stale) and self.selection.covers(path)
            for path, seen in self.survey.seen.items()
            if seen.state is State.DONE
        )

    def _convert(self) -> dict[str, FilePlan]:
        survey, plan = self.survey, self.result
        found = recover(survey)
        recall(survey.root, self.catalog)
        complete = self._is_complete(found.missing)
        if not complete and not self._has_originals():
            return {}
        ignored = dict.fromkeys(self.catalog.ignored)
        unwanted = {*found.missing, *survey.paths(State.NEW)}
        draft = Draft(Overlay(found.files, ignored), _Except(unwanted), self.progress)
        self._rewrite(draft)
        plan.secrets = secrets = Secrets(draft.secrets)
        decisions = Decisions(
            survey, draft, secrets, self.selection, self.choose, self.inputs_changed, complete
        )
        decisions.make()
        if decisions.passed_over:
            plan.notices.append(
                "These files would now be converted differently, but were edited and so are left "
                f"as they are: {some(decisions.passed_over)}."
            )
        if decisions.lacking:
            plan.notices.append(
                "Converted models give the right results only once these are converted too: "
                f"{some(decisions.lacking)}."
            )
        plan.graph, plan.reach = draft.graph, draft.reach
        plan.next_steps = [secrets.hide(step) for step in dict.fromkeys(draft.next_steps)]
        for title, rows in draft.tables.items():
            plan.tables[title] = [[secrets.hide(cell) for cell in row] for row in rows]
        self._record(Lock(self.inputs, decisions.entries, plan.next_steps))
        return decisions.files

    def _is_complete(self, missing: list[str]) -> bool:
        """Without all that an earlier conversion had, a new one could only be worse."""
        lacks = []
        if missing:
            lacks.append(f"neither the journal nor git has the original of {some(missing)}")
        if self.catalog.remembered and self.catalog.data is None:
            lacks.append("the catalog that was used then is not at hand (give it with --catalog)")
        if lacks:
            reasons = ", and ".join(lacks)
            self.result.notices.append(f"Files converted earlier stay as they are: {reasons}.")
        return not lacks

    def _rewrite(self, draft: Draft) -> None:
        self.progress(f"Converting {len(self.survey.seen):,} files")
        from migrator.rewrite import rewrite

        settings = self.options.settings
        self._check_rules(set(settings.skip_rules))
        with with_catalog(self.options, self.catalog) as options:
            rewrite(draft, options)
        self.progress("Putting the changes together")
        drop_skipped(draft, settings.skip_rules)
        clear_obstacles(draft, self.survey)

    def _record(self, lock: Lock) -> None:
        plan, data = self.result, lock.dump()
        if plan.lock.before is None or digest(plan.lock.before) != digest(data):
            plan.lock.after = data
        for path, entry in lock.entries.items():
            seen = self.survey.seen.get(path)
            if not entry.generated and (not seen or seen.state is State.ORIGINAL):
                plan.keepsakes[entry.before] = self.survey.data(path)
        if self.catalog.data is not None and not self.catalog.remembered:
            plan.keepsakes[self.catalog.key] = self.catalog.data

    def _as_found(self, path: str) -> FilePlan | None:
        seen, data = self.survey.seen[path], self.survey.content(path)
        file = FilePlan(path, data, data)
        if seen.state is State.ORIGINAL or (seen.entry and seen.entry.pending):
            file.pending = True
            return file if data is not None or (seen.entry and seen.entry.generated) else None
        if seen.state is State.GONE and seen.entry and seen.entry.after:
            return None
        if seen.entry and seen.state in (State.DONE, State.GONE):
            file.open = list(seen.entry.findings)
        elif self.selection.covers(path):
            skipped = self.options.settings.skip_rules
            file.open = [o for o in recheck(self.survey, path) if o.finding.rule not in skipped]
        return file

    def _follow_graph(self) -> None:
        if patterns := self.selection.graph_patterns:
            from migrator.dbt.repository import read_projects
            from migrator.dbt.selectors import selected_files

            projects = read_projects(Draft(recover(self.survey).files), self.options)
            self.selection.from_graph.update({p: selected_files(p, projects) for p in patterns})

    def _accept(self) -> None:
        listed = self.options.settings.accept
        met = {finding.rule for finding in self.result.open_findings}
        self._check_rules({acceptance.rule for acceptance in listed} - met)
        for file in self.result.files:
            if file.open and (taken := accepted(file.open, file.after or b"", listed)):
                file.accepted = [item for item in file.open if item in taken]
                file.open = [item for item in file.open if item not in taken]

    def _check_rules(self, names: set[str]) -> None:
        """The catalogue is slow to load, so it is asked only about names that are in doubt."""
        if names:
            from migrator.catalogue import all_rules

            check_rule_names(names, all_rules(self.options.settings))


class _Except:
    """A test of paths that, unlike a lambda, can be sent to a worker process."""

    def __init__(self, paths: set[str]) -> None:
        self.paths = paths

    def __call__(self, path: str) -> bool:
        return path not in self.paths


def _is_bigquerys(catalog: bytes) -> bool:
    from migrator.dbt.catalog import read_catalog

    try:
        return read_catalog(catalog) is not None
    except UnreadableError:
        return False
