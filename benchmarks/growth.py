"""Times `convert --diff` on generated projects, and on ones ten times their size."""

import random
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import bq2lh

COLUMNS = 36
FOLDER = 70  # Models that read from one source, and from each other.
VALUES = (
    *["{column}"] * 6,
    "coalesce({column}, 0)",
    "safe_cast({column} as int64)",
    "cast(safe_divide({column}, 7) as int64)",
    "date_diff(current_date(), date_add(date '2024-01-01', interval {column} day), month)",
    "case when {column} > 10 then 1 else 0 end",
)
SOURCE = "{{{{ source('raw', 'table_{}') }}}}"


def query(chance: random.Random, table: str) -> str:
    items = (
        f"{chance.choice(VALUES).format(column=f'source.measure_{n}')} as measure_{n}"
        for n in range(COLUMNS)
    )
    listed = ",\n    ".join(items)
    return f"select\n    {listed}\nfrom {table} as source\nwhere source.measure_0 is not null\n"


def many_models(root: Path, size: int) -> None:
    chance = random.Random(size)
    for n in range(1400 * size):
        folder, place = divmod(n, FOLDER)
        upstream = f"{{{{ ref('model_{n - chance.randint(1, place or 1)}') }}}}"
        write(
            root / f"models/part_{folder}/model_{n}.sql",
            query(chance, upstream if place else SOURCE.format(folder)),
        )
        columns = "".join(
            f"      - name: measure_{c}\n        tests: [not_null]\n" for c in range(COLUMNS)
        )
        write(
            root / f"models/part_{folder}/model_{n}.yml",
            f"models:\n  - name: model_{n}\n    columns:\n{columns}",
        )


def one_model(root: Path, size: int) -> None:
    chance = random.Random(size)
    parts = [query(chance, SOURCE.format(n % 20)) for n in range(250 * size)]
    write(root / "models/long.sql", "union all\n".join(parts))


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def time(build: Callable[[Path, int], None], size: int) -> float:
    with TemporaryDirectory() as folder:
        root = Path(folder)
        write(root / "dbt_project.yml", "name: grown\nprofile: grown\n")
        tables = "".join(f"      - name: table_{n}\n" for n in range(20 * size))
        write(root / "models/sources.yml", f"sources:\n  - name: raw\n    tables:\n{tables}")
        build(root, size)
        sql = sum(path.stat().st_size for path in root.rglob("*.sql")) / 1e6
        cost = bq2lh("convert", root, "--diff")
    print(f"{build.__name__:12}{sql:5.1f} MB of SQL {cost.seconds:6.1f} s {cost.megabytes:6.0f} MB")
    return cost.seconds


if __name__ == "__main__":
    for shape in (many_models, one_model):
        small = time(shape, 1)
        print(f"  ten times the size takes {time(shape, 10) / small:.1f} times as long")
