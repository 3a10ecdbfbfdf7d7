"""Finds the file in the repository that a DAG names by its place on a worker."""

import posixpath
from collections.abc import Sequence

from migrator.dbt.layout import is_inside

# Around the source of what a DAG works out while it runs, in the text of a value.
UNKNOWN, UNKNOWN_END = "‹", "›"


def dags_folder(dag: str) -> str:
    """Give the folder that Airflow puts on Python's path."""
    folders = dag.split("/")[:-1]
    return "/".join(folders[: folders.index("dags") + 1] if "dags" in folders else folders)


def airflow_home(dag: str) -> str:
    return posixpath.dirname(dags_folder(dag))


def locate(paths: Sequence[str], named: str, dag: str) -> str | None:
    """Give the one file whose path ends as the name does, or with which the name ends."""
    known = named.replace("\\", "/").rpartition(UNKNOWN_END)[2]
    parts = [part for part in posixpath.normpath(known).split("/") if part not in ("", ".", "..")]
    tail, home = "/" + "/".join(parts), airflow_home(dag)
    near = [
        path
        for path in paths
        if parts and path.endswith(parts[-1]) and is_inside(path, home)
        if f"/{path}".endswith(tail) or tail.endswith("/" + path[len(home) :].lstrip("/"))
    ]
    exact = (posixpath.join(folder, tail[1:]) for folder in (posixpath.dirname(dag), home))
    return next((path for path in exact if path in near), near[0] if len(near) == 1 else None)
