"""A small rewriter and a project for it, to test all that lies around the real rewriters.

Like some real rewrites, its shift of an index is wrong when it is applied twice.
"""

import re
import subprocess
from pathlib import Path

import pytest

from migrator import convert_project
from migrator.changes.findings import MANUAL, REVIEW, Note, Rule
from migrator.changes.write import write_in_place

SHIFT = Rule("toy-shift", why="Indexes count from 1.")
TEXT = Rule("toy-text", why="Text has another name.")
NO_TWIN = Rule("toy-no-twin", why="There is no such function.", advice="Choose another hash.")
UNSURE = Rule("toy-unsure", why="The type is not known.", advice="Give a catalog.")
ADDED = Rule("toy-added", why="The project needs this file.")
SECRET = "s3cr3t-t0ken-0123456789"

PROJECT = {
    "dbt_project.yml": "name: shop\n",
    "models/a.sql": "select at(1), cast(x as STRING)\nfrom t\n",
    "models/b.sql": "select\n  at(5),\n  farm(k),\n  y\nfrom t\n",
    "models/plain.sql": "select 1\n",
}


def rewrite(draft, options):
    for path in draft.files.paths:
        with draft.guard(path):
            if path.endswith(".sql"):
                _sql(draft, path, options)
            elif path == "profiles.yml" and SECRET in draft.files.text(path):
                draft.secrets[path] = {SECRET}
                at = draft.files.text(path).index(SECRET)
                draft.patch(path).replace(TEXT, at, at + len(SECRET), "x", REVIEW, f"Was {SECRET}.")
    if options.dynamic_tables:
        draft.create("studio/tasks/a.sql", f"refresh a -- {options.settings.string_type}\n", ADDED)
    draft.next_steps.append("Run `dbt build`.")


def _sql(draft, path, options):
    patch = draft.patch(path)
    for match in re.finditer(r"at\((\d+)\)", patch.text):
        patch.replace(SHIFT, *match.span(1), str(int(match[1]) + 1))
    for match in re.finditer("STRING", patch.text):
        patch.replace(TEXT, *match.span(), options.settings.string_type)
    for match in re.finditer("WIDE", patch.text):
        patch.replace(TEXT, *match.span(), "one,\n  two")
    for match in re.finditer("farm", patch.text):
        patch.note(NO_TWIN, match.start(), MANUAL)
    for match in re.finditer(r"maybe\((\w+)\)", patch.text):
        if options.catalog or "target/catalog.json" in draft.files.paths:
            patch.replace(UNSURE, *match.span(), f"typed({match[1]})")
        else:
            patch.edit(UNSURE, *match.span(), f"guess({match[1]})")
            note = Note(UNSURE.name, REVIEW, match.start(), UNSURE.why, UNSURE.advice, match[1])
            patch.notes.append(note)
    if "helper" in patch.text:
        draft.create("macros/new/helper.sql", "{% macro helper() %}{% endmacro %}\n", ADDED)


def _check(patch, world):
    for match in re.finditer("STRING", patch.text):
        patch.note(TEXT, match.start(), MANUAL)


def install(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("migrator.rewrite.rewrite", rewrite)
    monkeypatch.setattr("migrator.sql.convert.check_template", _check)
    monkeypatch.setattr("migrator.sql.convert.looks_like_bigquery", lambda text: "STRING" in text)
    rules = {rule.name: rule for rule in (SHIFT, TEXT, NO_TWIN, UNSURE, ADDED)}
    monkeypatch.setattr("migrator.catalogue.all_rules", lambda settings=None: rules)


class Folder:
    def __init__(self, root: Path, files=PROJECT) -> None:
        self.root = root
        for path, content in files.items():
            self[path] = content

    def __getitem__(self, path: str) -> str:
        return (self.root / path).read_bytes().decode()

    def __setitem__(self, path: str, content: str | bytes) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(content.encode() if isinstance(content, str) else content)

    def __contains__(self, path: str) -> bool:
        return (self.root / path).exists()

    def plan(self, **options):
        return convert_project(self.root, **options)

    def convert(self, **options):
        plan = self.plan(**options)
        write_in_place(plan)
        return plan

    def tree(self) -> dict[str, bytes | None]:
        """Give every file and folder, but for git's and the journal's."""
        paths = (path.relative_to(self.root) for path in self.root.rglob("*"))
        return {
            path.as_posix(): None
            if (self.root / path).is_dir()
            else (self.root / path).read_bytes()
            for path in paths
            if not {".git", ".bq2lh"} & set(path.parts)
        }

    def git(self, *arguments: str, send: bytes = b"") -> None:
        who = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
        plain = ("-c", "core.autocrlf=false", "-c", "commit.gpgsign=false")
        command = ["git", *who, *plain, *arguments]
        subprocess.run(command, cwd=self.root, input=send, check=True, capture_output=True)

    def commit(self) -> None:
        self.git("init")
        self.git("add", ".")
        self.git("commit", "-m", "Save")


@pytest.fixture
def project(tmp_path, monkeypatch) -> Folder:
    install(monkeypatch)
    return Folder(tmp_path / "project")
