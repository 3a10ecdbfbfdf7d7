"""Migrates each Dataform project: to dbt for BigQuery in memory, then as any dbt project."""

from dataclasses import dataclass
from itertools import islice

from migrator.changes.draft import Draft, Files
from migrator.changes.files import MemoryFiles
from migrator.changes.findings import CONVERTED, MANUAL, Note, Rule
from migrator.changes.layout import DATAFORM_MARKS, DBT_MARK, folders_with
from migrator.changes.obstacles import IN_THE_WAY
from migrator.changes.outcome import drop_skipped
from migrator.dataform.places import Place, Places
from migrator.dataform.skeleton import affix_vars
from migrator.dataform.sources import LINE_END, read_sources, settings_path
from migrator.dataform.translate import Translator
from migrator.dbt.repository import read_projects
from migrator.dbt.rewrite import rewrite_projects
from migrator.options import Options
from migrator.pipeline.rewrite import rewrite_pipeline

DBT_FILE = Rule(
    "dataform-dbt-file",
    why="The file is part of the dbt project that takes the Dataform project's place.",
)


@dataclass
class _Translated:
    translator: Translator
    folder: str  # The dbt project's, as a prefix of paths.

    @property
    def files(self) -> dict[str, str]:
        return {self.folder + path: text for path, text in self.translator.out.files.items()}


def bigquery_projects(files: Files, options: Options) -> dict[str, str | bytes]:
    """Give the dbt projects for BigQuery that stand for the Dataform ones, under their paths."""
    projects = _translate(Draft(files), options)
    return {path: text for project in projects for path, text in project.files.items()}


def rewrite_dataform(draft: Draft, options: Options) -> None:
    translated = _translate(draft, options)
    texts = {path: text for project in translated for path, text in project.files.items()}
    inner = Draft(MemoryFiles(texts), progress=draft.progress)
    projects = read_projects(inner, options)
    rewrite_pipeline(inner, projects, options)
    rewrite_projects(inner, projects, options)
    drop_skipped(inner, options.settings.skip_rules)
    for path in sorted({*texts, *inner.created}):
        content = inner.created.get(path, "")
        text = content if isinstance(content, bytes) else inner.patch(path).result()
        draft.create(path, text, DBT_FILE)
    for project in translated:
        _report(draft, inner, project)
    for path, patch in inner.patches.items():
        if path in draft.created:
            draft.patches[path].notes += [_moved(n, inner, path) for n in patch.notes]
    draft.graph |= inner.graph
    draft.next_steps += inner.next_steps
    for title, (header, *rows) in inner.tables.items():
        draft.tables.setdefault(title, [header]).extend(rows)


def _translate(draft: Draft, options: Options) -> list[_Translated]:
    found = []
    for root in folders_with(draft.files.paths, *DATAFORM_MARKS):
        settings = settings_path(draft, root)
        folder = f"{root}{options.dataform_folder}/" if options.dataform_folder else root
        with draft.guard(settings):
            if folder + DBT_MARK in draft.files.paths:
                message = f"{folder or './'} already holds a dbt project, so none was written."
                draft.patch(settings).note(IN_THE_WAY, 0, MANUAL, message)
                continue
            draft.progress(f"Evaluating the Dataform project in {root or './'}")
            translator = Translator(read_sources(draft, root))
            if secrets := translator.sources.secrets:
                draft.secrets[settings] = set(secrets.values())
            translator.translate()
            found.append(_Translated(translator, folder))
    return found


def _report(draft: Draft, inner: Draft, project: _Translated) -> None:
    """Put the findings on the Dataform files, and take them out of the inner draft."""
    translator, folder = project.translator, project.folder
    sources, out = translator.sources, translator.out
    places = Places(sources, out)
    for remark in out.remarks:
        rule, level = remark.rule, remark.level
        advice = "" if level == CONVERTED else rule.advice
        note = Note(rule.name, level, 0, remark.message or rule.why, advice)
        home = translator.homes.get(remark.action)
        _add(draft, sources.root, places.of_remark(remark), note, [folder + home] if home else [])
    for path, origins in out.origins.items():
        for source in dict.fromkeys(origin.path for origin in origins):
            draft.reach.setdefault((sources.root + source, 0), []).append(folder + path)
        notes = inner.patch(folder + path).notes
        # What only the dbt project has, such as its profile, is converted from nothing.
        is_new = origins[0].path == sources.settings_path
        for note in dict.fromkeys(n for n in notes if n.level != CONVERTED or not is_new):
            _add(draft, sources.root, places.of(path, note.offset), note, [folder + path])
        notes.clear()
    _summarize(draft, project)


def _add(draft: Draft, root: str, place: Place, note: Note, reached: list[str]) -> None:
    path, row, column = place
    patch = draft.patch(root + path)
    start = max((end.end() for end in islice(LINE_END.finditer(patch.text), row)), default=0)
    patch.notes.append(note._replace(offset=min(start + column, len(patch.text))))
    if note.level != CONVERTED and reached:
        draft.reach.setdefault((root + path, row + 1), []).extend(reached)


def _moved(note: Note, inner: Draft, path: str) -> Note:
    """Carry a note on a file with no origin to the same place in that file's result."""
    edits = [edit for edit in inner.patches[path].flat() if edit.end <= note.offset]
    shift = sum(len(edit.text) - (edit.end - edit.start) for edit in edits)
    return note._replace(offset=note.offset + shift)


def _summarize(draft: Draft, project: _Translated) -> None:
    translator, folder = project.translator, project.folder
    rows = draft.tables.setdefault("Dataform actions", [["Action", "Defined in", "Now in"]])
    for key, action in translator.graph.actions.items():
        home = folder + translator.homes[key] if key in translator.homes else "not converted"
        name = f"{action.target['schema']}.{action.name}"
        rows.append([name, translator.sources.root + action.path, home])
    suffix = affix_vars(translator.sources)["schema_suffix"]
    draft.next_steps += [
        f"Run `dbt build` in {folder or './'} in place of `dataform run`. It also skips whatever "
        "reads a table whose test failed; Dataform skipped only what waited for the assertion.",
        f"In place of `--schema-suffix x`, pass `--vars '{{{suffix}: x}}'`.",
    ]
