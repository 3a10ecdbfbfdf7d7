"""Builds a small repository in memory, and runs the dbt readers and YAML rewriters on it."""

from textwrap import dedent

from migrator.changes.draft import Draft
from migrator.changes.files import MemoryFiles
from migrator.dbt.repository import read_projects
from migrator.dbt.rewrite import rewrite_beside_sql
from migrator.dbt.sql_files.rewrite import rewrite_sql_files
from migrator.options import Options
from migrator.settings import Settings


def profile(*projects, name="shop"):
    outputs = (
        f"    t{index}: {{type: bigquery, project: {project}, dataset: d}}\n"
        for index, project in enumerate(projects)
    )
    return f"{name}:\n  outputs:\n{''.join(outputs)}"


class Repository:
    def __init__(self, files, catalog=None, **settings):
        if not any(path.endswith("dbt_project.yml") for path in files):
            files = {"dbt_project.yml": "name: shop\nprofile: shop\n", **files}
        self.draft = Draft(MemoryFiles({path: dedent(text) for path, text in files.items()}))
        self.projects = read_projects(self.draft, Options(Settings(**settings), catalog))
        self.project = self.projects[0]

    def rewrite(self):
        rewrite_beside_sql(self.draft, self.projects)
        for project in self.projects:
            rewrite_sql_files(self.draft, project, jobs=1)
        return self

    def __getitem__(self, path):
        return self.draft.patch(path).result()

    def findings(self, *levels):
        """Give the rule, path and line of findings at some levels; by default, the open ones."""
        return [
            (finding.rule, finding.path, finding.line)
            for path, patch in sorted(self.draft.patches.items())
            for finding in patch.findings(path)
            if finding.level in (levels or ("review", "manual"))
        ]
