"""Small BigQuery projects, converted on disk, and `verify` on the session's engines."""

from pathlib import Path

from migrator import convert_project
from migrator.changes.write import write_in_place
from migrator.verify.engines.local import LocalEngines
from migrator.verify.request import Request
from migrator.verify.trees import find_trees

BASE = {
    "dbt_project.yml": "name: shop\nprofile: shop\nmodels:\n  +materialized: table\n",
    # With no project, dbt-bigquery would ask Google's default credentials for one.
    "profiles.yml": "shop:\n  target: dev\n  outputs:\n    dev: {type: bigquery, method: oauth, "
    "dataset: mart}\n",
    "models/sources.yml": """
sources:
  - name: raw
    tables:
      - name: orders
        columns:
          - {name: id, data_type: int64}
          - {name: status, data_type: string}
          - {name: amount, data_type: float64}
          - {name: placed_at, data_type: timestamp}
""",
    "models/orders.sql": """
select id, status, cast(amount as int64) as rounded, date(placed_at) as day, 100 / amount as share
from {{ source('raw', 'orders') }} where status != 'void'
""",
}


def converted(folder: Path, files: dict[str, str]) -> Path:
    for path, text in {**BASE, **files}.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    write_in_place(convert_project(folder))
    return folder


def edit(file: Path, old: str, new: str) -> None:
    text = file.read_text(encoding="utf-8")
    assert old in text
    file.write_text(text.replace(old, new), encoding="utf-8")


def verify(folder: Path, reference, standin, **asked):
    from migrator.verify.run import Run

    engines = LocalEngines(reference, standin)
    return Run(Request(**asked), find_trees(folder, asked.get("original")), engines).verify()


def contents(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
