"""Brings Airflow's requirements in line with the converted DAGs."""

import re
from collections.abc import Collection

from migrator.changes.findings import REVIEW, Rule
from migrator.changes.patch import Patch

REQUIREMENT = Rule(
    "airflow-requirement",
    why="The workers need the Lakehouse's adapter, and no longer what only served BigQuery.",
    advice="Remove the pin, or install dbt in an environment of its own.",
)

FILES = re.compile(r"(?:^|/)(?:requirements[\w.-]*\.txt|Dockerfile[\w.-]*)$")
_VERSION = r"(?:[ \t]*[=<>~!]=?[ \t]*[\w.*]+,?)*"
_ADAPTER = re.compile(rf"(?im)^[^#\n]*?(?<![\w\[,-])(dbt[-_]bigquery{_VERSION})")
_EXTRAS = re.compile(r"(?im)^[^#\n]*?(?:astronomer-cosmos|apache-airflow)(\[[^\]]*\])")
_LINE = re.compile(r"(?m)^([A-Za-z][\w.-]*)([^\r\n]*)(?:\r?\n)?")
# Each package that may go, and the import that keeps it.
_KEPT_BY = {
    r"apache-airflow-providers-google|google-cloud-bigquery.*|db-dtypes": "google",
    r"pandas-gbq": "gbq",
    r"astro-sdk-python": "from astro",
    r"soda-core.*|soda-bigquery": "soda",
}


def rewrite_requirements(patch: Patch, code: str, wanted: Collection[str], is_list: bool) -> None:
    """`code` is the converted Python, and `wanted` the packages that it needs besides."""
    text, missing = patch.text, list(wanted)
    for match in _ADAPTER.finditer(text):
        patch.replace(REQUIREMENT, *match.span(1), "dbt-clickzetta")
    for match in _EXTRAS.finditer(text) if is_list else ():
        extras = [extra.strip() for extra in match[1][1:-1].split(",")]
        missing += ["dbt-clickzetta"] * ("dbt-bigquery" in extras)
        gone = ["dbt-bigquery", *(["google"] if "google" not in code else [])]
        if (left := [extra for extra in extras if extra not in gone]) != extras:
            patch.replace(REQUIREMENT, *match.span(1), f"[{','.join(left)}]" if left else "")
    for line in _LINE.finditer(text) if is_list else ():
        name = line[1].lower().replace("_", "-")
        if any(re.fullmatch(p, name) and use not in code for p, use in _KEPT_BY.items()):
            patch.replace(REQUIREMENT, *line.span(), "")
        elif name == "protobuf" and re.match(r"\s*(==\s*[1-4]\.|<)", line[2]):
            message = "dbt 1.10 and later need a newer protobuf than this pin allows."
            patch.note(REQUIREMENT, line.start(), REVIEW, message)
    if is_list and (new := [name for name in dict.fromkeys(missing) if name not in text]):
        lead = "" if patch.result().endswith("\n") or not patch.result() else "\n"
        patch.replace(REQUIREMENT, len(text), len(text), lead + "".join(f"{n}\n" for n in new))
