"""All that is done for one repository: fetch, convert, commit, report, push."""

import os
from dataclasses import replace
from pathlib import Path

from migrator.batch.clone import Clone
from migrator.batch.copies import Copy, Record, tree_hash
from migrator.batch.git import Git, GitError
from migrator.batch.orders import Orders
from migrator.batch.results import FAILED, STATUSES, Cause, Result
from migrator.batch.sources import Source
from migrator.changes.findings import CONVERTED, Finding
from migrator.changes.layout import LOCK_FILE, OWN_FILES, is_inside
from migrator.changes.plan import FilePlan, Plan
from migrator.changes.write import write_copy, write_in_place
from migrator.convert import convert_project
from migrator.errors import DEBUG, CannotRunError, reason, some
from migrator.report.causes import GET_A_CATALOG, causes, only_lacks_a_type, totals
from migrator.report.folder import write_reports
from migrator.settings import SETTINGS_FILE
from migrator.workers import collector_paused

UNTYPED = "unknown-column-types"
NO_TYPES = "The right conversion depends on the types of columns that nothing declares."
_CODE = (".sql", ".sqlx", ".yml", ".yaml")


def migrate(orders: Orders, source: Source) -> tuple[Result, bool]:
    """Give a repository's result, and whether its copy from an earlier run still served."""
    try:
        if source.problem:
            raise CannotRunError(source.problem)
        job = _Job(orders, source)
        with job.copy.held():
            record, inputs = job.copy.record(), orders.hash + job.source_hash()
            is_current = record is not None and record.inputs == inputs
            if not (record and is_current):
                with collector_paused():
                    record = job.copy.finish(job.convert(), inputs)
            result = job.push(record) if orders.push else record.result
        return replace(result, source=source.shown), is_current
    except Exception as error:
        if os.environ.get(DEBUG) and not isinstance(error, CannotRunError):
            raise
        return Result(source.shown, FAILED, reason(error)), False


class _Job:
    def __init__(self, orders: Orders, source: Source) -> None:
        self.orders, self.source = orders, source
        self.copy = Copy(orders.out, source)
        self.result = Result(source.shown, CONVERTED, copy=self.copy.relative)
        self.head = ""  # The source's last commit, if it has one.

    def source_hash(self) -> str:
        folder, git = self.source.folder, Git(self.source, self.copy.scratch)
        if not folder:
            self.head = git.remote_commit("HEAD")
            if not self.head:
                raise CannotRunError("The repository has no commit on its default branch.")
            return self.head
        if (folder / ".git").exists():
            try:
                self.head = git.remote_commit("HEAD")
            except GitError as error:
                self.result.uncommitted = f"No commit was made, as {error}"
        return tree_hash(folder, self.head)

    def convert(self) -> Result:
        folder, clone = self.source.folder, Clone(self.source, self.copy.unfinished)
        if not folder:
            clone.fetch()
            clone.check_out()
        plan = self._plan(folder or clone.folder)
        whole = replace(plan, files=[*plan.files, *self._settings_for(plan.root)])
        if folder:
            write_copy(whole, clone.folder)
            if self.head:
                self._add_history(folder, whole)
        else:
            write_in_place(whole)
        if self.head and plan.writes and not self.result.uncommitted:
            self._commit(clone, whole)
        write_reports(replace(plan, root=clone.folder))
        return self._measured(plan)

    def push(self, record: Record) -> Result:
        result = record.result
        try:
            if result.uncommitted:
                raise CannotRunError("It has no commit.")
            if result.commit and not result.pushed:
                Clone(self.source, self.copy.folder).push(result.commit, result.branch)
                result.pushed = True
                record.save(self.copy.folder)
        except CannotRunError as error:
            return replace(result, status=FAILED, error=f"Converted, but not pushed. {error}")
        return result

    def _plan(self, root: Path) -> Plan:
        orders = self.orders
        try:
            return convert_project(
                root,
                settings=orders.settings,
                catalog=orders.catalog,
                dynamic_tables=orders.dynamic_tables,
                for_copy=not self.head,
            )
        except CannotRunError as error:  # A clone's scratch folder means nothing to the user.
            raise CannotRunError(str(error).replace(str(root), self.source.shown)) from None

    def _settings_for(self, root: Path) -> list[FilePlan]:
        """Add the shared settings, without which a later `convert` would take theirs back."""
        shared = self.orders.settings_files
        names = {*shared, *OWN_FILES} - {LOCK_FILE}
        if not any(os.path.lexists(root / name) or not is_inside(name) for name in names):
            return [FilePlan(name, None, data) for name, data in shared.items()]
        if shared:
            self.result.notes.append(
                f"The shared {SETTINGS_FILE} was used, but not added, as the repository has "
                "settings files of its own. Make sure that they say the same."
            )
        return []

    def _add_history(self, folder: Path, plan: Plan) -> None:
        """Make a folder's copy a clone too, unless a commit would take in unfinished work."""
        history = Clone(self.source, self.copy.scratch / "history")
        history.fetch()
        history.git("read-tree", "HEAD")
        known = {file.path for file in (plan.lock, *plan.files)}
        differing = history.uncommitted(folder)
        if code := sorted(p for p in differing if p in known or p.lower().endswith(_CODE)):
            self.result.uncommitted = f"No commit was made: first commit or stash {some(code)}."
        else:
            (history.folder / ".git").rename(self.copy.unfinished / ".git")

    def _commit(self, clone: Clone, plan: Plan) -> None:
        written = {file.path for file in plan.writes}
        taken = written & {LOCK_FILE, *clone.uncommitted(clone.folder)}
        if left := sorted(written - taken):
            self.result.notes.append(f"Not in the commit, as git ignores them: {some(left)}.")
        if taken:
            self.result.branch = self.orders.branch
            self.result.commit = clone.commit(taken, self.orders.branch)

    def _measured(self, plan: Plan) -> Result:
        result = self.result
        result.causes = [_cause(c.rule, c.findings, c.message) for c in causes(plan)]
        if untyped := list(filter(only_lacks_a_type, plan.open_findings)):
            result.causes.append(_cause(UNTYPED, untyped, NO_TYPES, GET_A_CATALOG))
        levels = {cause.level for cause in result.causes}
        result.status = next((status for status in STATUSES if status in levels), CONVERTED)
        result.files = totals(plan)
        result.notes += plan.notices
        return result


def _cause(name: str, findings: list[Finding], message: str, advice: str = "") -> Cause:
    first = next((finding for finding in findings if finding.message == message), findings[0])
    files = len({finding.path for finding in findings})
    return Cause(name, first.level, len(findings), files, message, advice or first.advice)
