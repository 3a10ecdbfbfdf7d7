"""Decides, for each file, whether the rewriters' result applies, and what the lock says next."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from migrator.changes.draft import Draft
from migrator.changes.layout import DBT_MARK, name_of
from migrator.changes.lock import Entry, digest
from migrator.changes.outcome import Outcome, outcome_of
from migrator.changes.plan import FilePlan
from migrator.changes.secrets import Secrets
from migrator.changes.selection import Selection
from migrator.changes.survey import Seen, State, Survey

Chooser = Callable[[FilePlan, Secrets], bool]


@dataclass
class Decisions:
    """The files that the draft settles. All others stay as the survey found them."""

    survey: Survey
    draft: Draft
    secrets: Secrets
    selection: Selection
    choose: Chooser | None
    inputs_changed: bool
    complete: bool  # The rewriters saw every original, so their result may replace an earlier one.
    files: dict[str, FilePlan] = field(default_factory=dict)
    entries: dict[str, Entry] = field(default_factory=dict)
    passed_over: list[str] = field(default_factory=list)  # Edited, so not converted again.
    lacking: list[str] = field(default_factory=list)  # Left pending, though models rely on them.

    def make(self) -> None:
        touched = (path for path, patch in self.draft.patches.items() if patch.edits or patch.notes)
        for path in sorted({*self.survey.seen, *touched}):
            seen = self.survey.seen.get(path) or self._untracked(path)
            if seen.entry:
                self.entries[path] = replace(seen.entry, stale=self._is_stale(seen.entry))
            if path in self.draft.created or (seen.entry and seen.entry.generated):
                self._generated(path, seen)
            else:
                self._source(path, seen)

    def _untracked(self, path: str) -> Seen:
        """A file that the lock has no cause to track has never been changed."""
        data = self.survey.content(path)
        return Seen(State.GONE) if data is None else Seen(State.ORIGINAL, digest(data))

    def _is_stale(self, entry: Entry) -> bool:
        return not entry.pending and (entry.stale or self.inputs_changed)

    def _source(self, path: str, seen: Seen) -> None:
        entry = seen.entry
        if seen.state is State.GONE and not (entry and entry.before):
            self._about_no_file(path)
        elif seen.state is State.ORIGINAL:
            waiting = Entry(seen.digest, seen.digest, pending=True)
            self._take(path, seen.digest, self._outcome(path), otherwise=waiting)
        elif entry and self.complete and self._is_due(path, entry):
            if seen.state is State.DONE:
                self._take(path, entry.before, self._outcome(path), origin=entry.origin)
            else:
                self._leave(path, seen, entry)

    def _about_no_file(self, path: str) -> None:
        """Keep findings on a folder, or on a file that could not be made, while they recur."""
        self.entries.pop(path, None)
        self.files[path] = FilePlan(path, open=self._outcome(path).open)
        if self.files[path].open:
            self.entries[path] = Entry(findings=tuple(self.files[path].open))

    def _is_due(self, path: str, entry: Entry) -> bool:
        """`dbt_project.yml` follows every run, as newly converted models may need more of it."""
        return self._is_stale(entry) or name_of(path) == DBT_MARK

    def _generated(self, path: str, seen: Seen) -> None:
        entry, needed = seen.entry, path in self.draft.created
        if entry and entry.pending and not needed:
            del self.entries[path]
        elif not entry or entry.pending:
            self._take(path, "", self._outcome(path), otherwise=Entry(generated=True, pending=True))
        elif not self.complete:
            self.entries[path] = replace(entry, stale=True)
        elif seen.state is not State.DONE or entry.origin:
            self._leave(path, seen, entry)
        elif needed:
            self._take(path, "", self._outcome(path))
        # A seed may by now be the only copy of its data.
        elif self._is_stale(entry) and not path.lower().endswith(".csv"):
            self._remove(path)
        else:
            self.entries[path] = replace(entry, stale=False)

    def _leave(self, path: str, seen: Seen, entry: Entry) -> None:
        """Never undo a person's edit or deletion, but say when an edited file misses out."""
        self.entries[path] = replace(entry, stale=False)
        if seen.state is State.EDITED:
            data = self._outcome(path).data
            if (entry.before if data is None else digest(data)) != entry.after:
                self.passed_over.append(path)

    def _outcome(self, path: str) -> Outcome:
        return outcome_of(self.draft, path, self.secrets)

    def _take(
        self,
        path: str,
        key: str,
        outcome: Outcome,
        otherwise: Entry | None = None,
        origin: str = "",
    ) -> None:
        generated = path in self.draft.created
        now = self.survey.content(path)
        after = outcome.data
        if after is None and now is not None:
            after = now if digest(now) == key else self.draft.files.data(path)
        if generated and now and after and digest(now) == digest(after):
            after = now
        file = FilePlan(
            path, now, after, outcome.original, outcome.edits, outcome.rewrites, outcome.open
        )
        if self.survey.lock and not file.changes:
            file.rewrites = []
        if not self._is_wanted(file):
            if otherwise:
                self.entries[path] = otherwise
                self.files[path] = FilePlan(path, now, now, pending=True)
                self.lacking += [path] if file.changes and _is_relied_on(path) else []
            elif file.changes:
                self.entries[path] = replace(self.entries[path], stale=True)
            return
        self.files[path] = file
        self.entries[path] = Entry(
            key,
            key if after is None else digest(after),
            origin,
            generated=generated,
            unreadable=outcome.unreadable,
            used=outcome.used and outcome.data is None,
            findings=tuple(outcome.open),
            traces=outcome.traces,
        )

    def _remove(self, path: str) -> None:
        file = FilePlan(path, self.survey.data(path), None)
        if self._is_wanted(file):
            self.files[path] = file
            del self.entries[path]

    def _is_wanted(self, file: FilePlan) -> bool:
        if not self.selection.covers(file.path):
            return False
        return not (self.choose and file.changes) or self.choose(file, self.secrets)


def _is_relied_on(path: str) -> bool:
    """The project file holds the UTC pin."""
    return name_of(path) in (DBT_MARK, "profiles.yml") or "/macros/" in f"/{path}"
