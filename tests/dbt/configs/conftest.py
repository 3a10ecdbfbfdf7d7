import pytest

from migrator import convert_project
from migrator.changes.write import write_in_place


@pytest.fixture(scope="session")
def converted_copy(tmp_path_factory):
    """Write a BigQuery project's files to a new folder, convert it there, and give the folder."""

    def convert(files):
        root = tmp_path_factory.mktemp("project")
        for name, text in {"dbt_project.yml": "name: shop\nprofile: shop\n", **files}.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text, encoding="utf-8")
        write_in_place(convert_project(root))
        return root

    return convert
