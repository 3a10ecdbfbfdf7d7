"""Builds Dataform projects in memory."""

from migrator.changes.draft import Draft
from migrator.changes.files import MemoryFiles
from migrator.dataform.rewrite import bigquery_projects, rewrite_dataform
from migrator.options import Options

SETTINGS = {"workflow_settings.yaml": "defaultProject: acme-prod\ndefaultDataset: shop\n"}
ORDERS = {"definitions/orders.sqlx": 'config { type: "table" }\nSELECT 1 AS id\n'}


def translated(files):
    """Give the dbt project as it is before its SQL is converted."""
    return bigquery_projects(MemoryFiles({**SETTINGS, **files}), Options(dataform_folder=""))


class Converted:
    def __init__(self, files, options=None):
        self.draft = Draft(MemoryFiles({**SETTINGS, **files}))
        rewrite_dataform(self.draft, options or Options())
        self.files = self.draft.created
        self.findings = [f for path, p in self.draft.patches.items() for f in p.findings(path)]

    def open(self, path=None):
        """Give the rule, level and line of each finding that leaves work."""
        left = (f for f in self.findings if f.level != "converted" and path in (None, f.path))
        return [(f.rule, f.level, f.line) for f in left]
