"""Turns the rewriters' patch for one file into its new bytes and its findings."""

from codecs import BOM_UTF8
from collections.abc import Collection
from dataclasses import dataclass, field

from migrator.changes.draft import Draft
from migrator.changes.findings import CONVERTED, MANUAL, UNREADABLE, Finding
from migrator.changes.lock import Open
from migrator.changes.marks import place
from migrator.changes.patch import Edit, Patch, apply
from migrator.changes.secrets import Secrets
from migrator.changes.traces import traces_left


@dataclass
class Outcome:
    data: bytes | None  # None means that the original stands.
    original: str = ""
    edits: list[Edit] = field(default_factory=list)
    rewrites: list[Finding] = field(default_factory=list)
    open: list[Open] = field(default_factory=list)
    unreadable: bool = False
    traces: tuple[str, ...] = ()

    @property
    def used(self) -> bool:
        return bool(self.edits or self.rewrites or self.open)


def drop_skipped(draft: Draft, rules: Collection[str]) -> None:
    """Take out all that the rules named in `skip_rules` did, the files they added included."""
    rules = set(rules) - {UNREADABLE.name}  # Its note is what keeps such a file as it is.
    for path, patch in list(draft.patches.items()) if rules else ():
        if path in draft.created and patch.notes and patch.notes[0].rule in rules:
            del draft.created[path], draft.patches[path]
        patch.edits = [edit for edit in patch.edits if edit.rule not in rules]
        patch.notes = [note for note in patch.notes if note.rule not in rules]


def outcome_of(draft: Draft, path: str, secrets: Secrets) -> Outcome:
    patch = draft.patches.get(path)
    if patch is None:
        return Outcome(None)
    failures = [note for note in patch.notes if note.rule == UNREADABLE.name]
    if failures and path not in draft.created:
        patch = Patch(draft.text_or_empty(path))
        patch.notes = [note._replace(offset=min(note.offset, len(patch.text))) for note in failures]
    try:
        edits = patch.flat()
    except RecursionError:
        patch = Patch(patch.text)
        patch.note(UNREADABLE, 0, MANUAL, "The rewrites in this file nest too deeply.")
        edits = []
    text = apply(patch.text, edits)
    findings = patch.findings(path)
    holds_secret = bool(findings or edits) and secrets.shown_by(path, patch.text)
    if holds_secret:
        findings = [secrets.clean(finding) for finding in findings]
    remaining = [finding for finding in findings if finding.level != CONVERTED]
    placed = place(remaining, patch.text, text, edits)
    return Outcome(
        _data(draft, path, text, bool(edits)),
        "" if path in draft.created else patch.text,
        [] if path in draft.created else edits,
        [finding for finding in findings if finding.level == CONVERTED],
        # The hash of a line that was withheld would let a short password be guessed.
        [item if item.finding.source else item._replace(mark="") for item in placed],
        bool(failures),
        () if holds_secret or path in draft.created else traces_left(patch.text, text, edits),
    )


def _data(draft: Draft, path: str, text: str, edited: bool) -> bytes | None:
    if path in draft.created:
        content = draft.created[path]
        # A patch with plain headers cannot add an empty file.
        return (content if isinstance(content, bytes) else text.encode()) or b"\n"
    if not edited:
        return None
    return (BOM_UTF8 if draft.files.data(path).startswith(BOM_UTF8) else b"") + text.encode()
