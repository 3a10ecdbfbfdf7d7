"""Writes the files that every dbt project needs, and the macros that stand in for Dataform."""

import re
from importlib.resources import files
from typing import Any

from migrator.changes.findings import MANUAL, Rule
from migrator.dataform.actions import Action, Remark
from migrator.dataform.graph import identifier
from migrator.dataform.sources import Sources
from migrator.dataform.translation import Translation, as_yaml
from migrator.sql.tokens import RESERVED

SECRET_VAR = Rule(
    "dataform-secret-var",
    why="A var that holds a password, a key or a token is not copied to the dbt project.",
    advice="Set that environment variable wherever dbt runs. Until then the var is empty.",
)

AFFIXES = {"schema_suffix": "schemaSuffix", "table_prefix": "tablePrefix"}

_QUOTING = {"schema": "schema", "name": "identifier"}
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


def write_skeleton(
    out: Translation, sources: Sources, constants: dict[str, Any], built: list[Action]
) -> None:
    _write_macros(out, sources)
    # With an ending, since a project named `dbt` or `ref` would hide what dbt gives macros.
    name = identifier(f"{sources.defaults['schema']}_project").lower()
    name = f"_{name}" if name[0].isdigit() else name
    settings: dict[str, Any] = {"name": name, "profile": name, "require-dbt-version": ">=1.10.8"}
    if quoted := [
        key for part, key in _QUOTING.items() if any(_needs_quotes(a.target[part]) for a in built)
    ]:
        settings["quoting"] = dict.fromkeys(quoted, True)
    affixes = {var: sources.setting(AFFIXES[usual]) for usual, var in affix_vars(sources).items()}
    settings["vars"] = {**affixes, **sources.vars, **_hidden(out, sources), **constants}
    out.add("dbt_project.yml", as_yaml(settings), sources.settings_path)
    out.add("profiles.yml", as_yaml({name: _profile(sources)}), sources.settings_path)


def _write_macros(out: Translation, sources: Sources) -> None:
    written = "\n".join(out.files.values())
    for file, sign in _MACROS.items():
        if re.search(sign, written):
            text = (files("migrator.dataform") / "macros" / file).read_text(encoding="utf-8")
            for usual, var in affix_vars(sources).items():
                text = text.replace(f"var('{usual}'", f"var('{var}'")
            out.add(f"macros/dataform/{file}", text)


def _needs_quotes(name: str) -> bool:
    return name[:1].isdigit() or name.upper() in RESERVED


def _hidden(out: Translation, sources: Sources) -> dict[str, str]:
    hidden = {var: f"{{{{ env_var('{identifier(var).upper()}', '') }}}}" for var in sources.secrets}
    for var, value in hidden.items():
        message = f"The var {var} is now {value}."
        out.remarks.append(Remark(SECRET_VAR, MANUAL, message, sources.settings_path, near=var))
    return hidden


def _profile(sources: Sources) -> dict[str, Any]:
    # With no project in the settings, Dataform took the one that it ran in.
    project = sources.defaults["database"] or "unnamed-project"
    output = {"type": "bigquery", "method": "oauth", "project": project}
    output["dataset"] = sources.defaults["schema"]
    return {"target": "default", "outputs": {"default": {**output, "threads": 4}}}
