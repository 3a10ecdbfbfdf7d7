"""Writes the files that every dbt project needs, and the macros that stand in for Dataform."""

import re
from importlib.resources import files
from typing import Any

from migrator.dataform.graph import identifier
from migrator.dataform.sources import Sources
from migrator.dataform.translation import Translation, as_yaml

AFFIXES = {"schema_suffix": "schemaSuffix", "table_prefix": "tablePrefix"}

# Each file of macros/, and what shows that a project uses it.
_MACROS = {
    "names.sql": "",
    "script.sql": "materialized='script'",
    "disabled.sql": "materialized='disabled'",
    "assertions.sql": r"(?m)^ *- (?:unique_key:|row_condition:|no_rows$)",
    "resolve.sql": r"\bresolve\(",
    "run_date.sql": r"\brun_date\(",
    "unconverted.sql": r"\bunconverted\(",
}


def affix_vars(sources: Sources) -> dict[str, str]:
    """Name the vars for the suffix and the prefix, out of the way of the project's own."""
    return {var: f"dataform_{var}" if var in sources.vars else var for var in AFFIXES}


def write_skeleton(out: Translation, sources: Sources, constants: dict[str, Any]) -> None:
    written, names = "\n".join(out.files.values()), affix_vars(sources)
    for file, sign in _MACROS.items():
        if re.search(sign, written):
            text = (files("migrator.dataform") / "macros" / file).read_text(encoding="utf-8")
            for usual, name in names.items():
                text = text.replace(f"var('{usual}'", f"var('{name}'")
            out.add(f"macros/dataform/{file}", text)
    # A name of its own, since a project named `dbt` or `ref` would hide what dbt gives macros.
    schema = sources.defaults["schema"]
    project = re.sub(r"\A(?=\d)", "_", identifier(f"{schema}_project").lower())
    affixes = {names[var]: sources.setting(setting) for var, setting in AFFIXES.items()}
    settings = {
        "name": project,
        "profile": project,
        "require-dbt-version": ">=1.10.8",
        "vars": {**affixes, **sources.vars, **constants},
    }
    out.add("dbt_project.yml", as_yaml(settings), sources.settings_path)
    database = sources.defaults["database"] or "{{ env_var('GOOGLE_CLOUD_PROJECT', 'project') }}"
    output = {"type": "bigquery", "method": "oauth", "project": database, "dataset": schema}
    profile = {"target": "default", "outputs": {"default": {**output, "threads": 4}}}
    out.add("profiles.yml", as_yaml({project: profile}), sources.settings_path)
