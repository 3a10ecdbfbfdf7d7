"""Converts a small repository in memory."""

from pathlib import Path
from textwrap import dedent

import yaml

from migrator.changes.draft import Draft
from migrator.changes.files import MemoryFiles
from migrator.options import Options
from migrator.rewrite import rewrite

FIXTURE = Path(__file__).parents[2] / "fixtures" / "pipeline" / "before"
PROJECT = {
    "dbt/dbt_project.yml": "name: shop\nprofile: shop\nmodels:\n  +materialized: table\n",
    "dbt/profiles.yml": "shop:\n  target: dev\n  outputs:\n"
    "    dev: {type: bigquery, project: shop-prod, dataset: main}\n",
}
SOURCES = "sources:\n  - name: main\n    tables:\n      - name: raw\n"


def files_under(root):
    paths = (path for path in root.rglob("*") if path.is_file())
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


class Converted:
    def __init__(self, files, dynamic_tables=False):
        texts = {p: dedent(text) if isinstance(text, str) else text for p, text in files.items()}
        self.draft = Draft(MemoryFiles({**PROJECT, **texts}))
        rewrite(self.draft, Options(dynamic_tables=dynamic_tables))

    def __getitem__(self, path):
        made = self.draft.created.get(path)
        return made.decode() if isinstance(made, bytes) else self.draft.patch(path).result()

    def yaml(self, path="dbt/models/_pipeline.yml"):
        return yaml.safe_load(self[path])

    def findings(self, *levels):
        """Give the findings at some levels; by default, the open ones."""
        return [
            finding
            for path, patch in sorted(self.draft.patches.items())
            for finding in patch.findings(path)
            if finding.level in (levels or ("review", "manual"))
        ]

    def messages(self, level="manual"):
        return "\n".join(finding.message for finding in self.findings(level))

    def write(self, root):
        for path in {*self.draft.files.paths, *self.draft.created}:
            is_changed = path in self.draft.created or (
                path in self.draft.patches and self.draft.patches[path].edits
            )
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(
                self[path].encode() if is_changed else self.draft.files.data(path)
            )
        return root
