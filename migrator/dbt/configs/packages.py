"""Says which packages cannot work, and lets the project's overrides reach those that can."""

import re

from migrator.changes.draft import Draft
from migrator.changes.findings import CONVERTED, MANUAL, REVIEW, Level, Rule
from migrator.changes.patch import Patch
from migrator.dbt.configs.in_yaml import insert_before
from migrator.dbt.project import Package, Project
from migrator.dbt.yaml_text import Node

PACKAGE = Rule(
    "unconverted-package",
    why="An installed package is not converted. It has no macros for this adapter, so its "
    "defaults run in place of the ones that it has for BigQuery.",
    advice="Copy the package into the repository, install it with `local:` and convert again, or "
    "do without it.",
)
DISPATCH = Rule(
    "dispatch-order",
    why="dbt finds the generated macros only if the search order names this project before the "
    "package.",
)

_OVERRIDDEN = frozenset(["dbt", "dbt_utils", "dbt_date", "dbt_expectations"])
_VERDICTS: dict[str, tuple[Level, str]] = {
    "elementary": (MANUAL, "has no macros for the Lakehouse: its models, tests and hooks fail"),
    "dbt_external_tables": (MANUAL, "cannot create the Lakehouse's external tables"),
    r"fivetran_utils|snowplow\w*|fhir_dbt_utils|ga4|dbt_ga4|dbt_artifacts|re_data|dbt_ml\w*"
    r"|\w*bigquery\w*": (MANUAL, "runs SQL that is written for other warehouses"),
    "codegen": (REVIEW, "no longer lists the fields of a struct in the YAML that it generates"),
    "spark_utils": (REVIEW, "has no effect: this adapter never falls back to `spark__` macros"),
}
_UNKNOWN: tuple[Level, str] = (REVIEW, "is not converted, and its default SQL is unchecked")


def report_packages(draft: Draft, project: Project) -> None:
    converted = {local.root for local in project.local_packages}
    for package in project.packages:
        if package.name not in _OVERRIDDEN and package.local_root not in converted:
            level, verdict = _verdict(package)
            message = f"The package {package.name} {verdict}."
            draft.patch(package.path).note(PACKAGE, package.offset, level, message)


def _verdict(package: Package) -> tuple[Level, str]:
    name = "fivetran_utils" if "fivetran/" in package.origin.lower() else package.name
    return next((v for pattern, v in _VERDICTS.items() if re.fullmatch(pattern, name)), _UNKNOWN)


def rewrite_dispatch(patch: Patch, root: Node, project: Project) -> None:
    for entry in root["dispatch"]:
        namespace, order = entry["macro_namespace"].text, entry["search_order"]
        names = [item.text for item in order]
        if namespace not in _OVERRIDDEN or namespace not in names:
            continue
        place = names.index(namespace)
        if project.name not in names[:place]:
            insert_before(patch, DISPATCH, list(order)[place], project.name)
            patch.note(DISPATCH, order.offset, CONVERTED)
