"""Turns the BigQuery outputs of a `profiles.yml` into Lakehouse ones."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from migrator.changes.draft import Draft
from migrator.changes.findings import CONVERTED, REVIEW, Rule
from migrator.changes.patch import Patch
from migrator.dbt.naming.names import GCP_PROJECT, Names
from migrator.dbt.naming.uses import Use
from migrator.dbt.resources import has_jinja
from migrator.dbt.yaml_text import (
    Node,
    add_entry,
    read_yaml,
    remove_entries,
    rename_key,
    set_value,
)

WORKSPACE = "{{ env_var('CLICKZETTA_WORKSPACE') }}"
LOGIN = {
    "service": "{{ env_var('CLICKZETTA_SERVICE') }}",
    "instance": "{{ env_var('CLICKZETTA_INSTANCE') }}",
    "username": "{{ env_var('CLICKZETTA_USERNAME') }}",
    "password": "{{ env_var('DBT_ENV_SECRET_CLICKZETTA_PASSWORD') }}",
    "vcluster": "{{ env_var('CLICKZETTA_VCLUSTER', 'default') }}",
}

_FILE_NAME = re.compile(r"(?i)(.*[._-])?profiles?([._-].*)?\.ya?ml(\.\w+)?")
_KEPT = frozenset(["type", "threads", "project", "database", "dataset", "schema"])
_SAFEGUARDS = {
    "maximum_bytes_billed": "nothing caps what a query may cost",
    "impersonate_service_account": "dbt runs with the rights of CLICKZETTA_USERNAME",
}
_SECRET_KEY = (
    r"(?:\w+_)?(?:private_key(?:_id|_passphrase)?|token|secret|password|pass|access_key|api_key)"
    r"|keyfile_json"
)
_SECRET_LINE = re.compile(rf"""(?im)\b(?:{_SECRET_KEY})["']?[ \t]*:[ \t]*(\S[^\r\n]*)""")
_DEFAULT = re.compile(r"""env_var\(\s*["'][^"']*["']\s*,\s*["']([^"']+)""")

PROFILE = Rule(
    "bigquery-profile",
    why="dbt-clickzetta logs in with a user name and a password, which come from the environment, "
    "and has none of BigQuery's job settings.",
    advice="Set the same limit on the Lakehouse user or its virtual cluster.",
)


class ProfileFile(NamedTuple):
    path: str
    root: Node

    def outputs(self, profile: str | None = None) -> list[Node]:
        profiles = self.root.entries.values() if profile is None else [self.root[profile]]
        return [output for p in profiles for output in p["outputs"].entries.values()]

    def uses(self) -> Iterator[Use]:
        for output in filter(is_bigquery, self.outputs()):
            if project := output.first("project", "database"):
                yield Use(project.text, project.offset)


def is_bigquery(output: Node) -> bool:
    return "bigquery" in output["type"].text.lower()


def read_profiles(draft: Draft, paths: list[str]) -> list[ProfileFile]:
    """Read the profile files among the paths, and note their secrets, readable or not."""
    found = []
    for path in paths:
        name = posixpath.basename(path)
        if "profile" in name.lower() and _FILE_NAME.fullmatch(name):
            with draft.guard(path):
                text = draft.files.text(path)
                if "outputs" in text:
                    _keep_secret(draft, path, _secrets_in_lines(text))
                    found.append(ProfileFile(path, read_yaml(text)))
                    _keep_secret(draft, path, _secrets_in_values(found[-1].root))
    return found


def _keep_secret(draft: Draft, path: str, values: Iterator[str]) -> None:
    for value in values:
        secrets = _DEFAULT.findall(value) if has_jinja(value) else [value, *value.splitlines()]
        for secret in (secret.strip(" \t\r\n\"',") for secret in secrets):
            if re.search(r"\w", secret):
                draft.secrets.setdefault(path, set()).add(secret)


def _secrets_in_lines(text: str) -> Iterator[str]:
    """Find those in comments too, and in a file that does not parse."""
    values = (re.sub(r"\s+#.*", "", value) for value in _SECRET_LINE.findall(text))
    return (value for value in values if not re.match(r"[*&|>#]|null$", value))


def _secrets_in_values(root: Node) -> Iterator[str]:
    for node in root.walk():
        if node.text and re.fullmatch(_SECRET_KEY, node.key, re.IGNORECASE):
            yield node.text
            if node.scalar.style not in ("|", ">"):
                yield node.source[node.scalar.start : node.scalar.end]


def rewrite_profiles(patch: Patch, file: ProfileFile, names: Names) -> None:
    outputs = list(filter(is_bigquery, file.outputs()))
    # Outputs that merge one anchor share its entries, each of which is rewritten once.
    entries = {node.offset: node for output in outputs for node in output.entries.values()}
    for output in outputs:
        if "project" not in output and "database" not in output:
            add_entry(patch, PROFILE, output, "workspace", WORKSPACE)
    for node in entries.values():
        _rewrite_entry(patch, node, names)
    others = [output for output in file.outputs() if not is_bigquery(output)]
    shared = {node.offset for output in others for node in output.entries.values()}
    going = {at: n for at, n in entries.items() if n.key not in _KEPT and at not in shared}
    needed = set(_values_in_use(file.root, set(going)))
    remove_entries(
        patch, PROFILE, (n for n in going.values() if n.alias or id(n.raw) not in needed)
    )


def _values_in_use(node: Node, going: set[int]) -> Iterator[int]:
    """An entry must stay if one that stays is an alias of its value."""
    for child in node.written():
        if child.offset not in going or not child.raw_key:
            yield id(child.raw)
            yield from _values_in_use(child, going)


def _rewrite_entry(patch: Patch, node: Node, names: Names) -> None:
    if node.key == "type" and node.parent is not None:
        set_value(patch, PROFILE, node, "clickzetta")
        patch.note(PROFILE, node.offset, CONVERTED)
        for key, value in LOGIN.items():
            add_entry(patch, PROFILE, node.parent, key, value, after=node)
    elif node.key in ("project", "database"):
        rename_key(patch, PROFILE, node, "workspace")
        is_sole = names.drops_out(node.text) or not node.text
        set_value(patch, GCP_PROJECT, node, WORKSPACE if is_sole else names.workspace(node.text))
    elif node.key in ("dataset", "schema"):
        rename_key(patch, PROFILE, node, "schema")
        if node.text in names.schemas:
            set_value(patch, PROFILE, node, names.schema(node.text))
    elif node.key in _SAFEGUARDS:
        message = f"`{node.key}` has no counterpart and is dropped, so {_SAFEGUARDS[node.key]}."
        patch.note(PROFILE, node.offset, REVIEW, message)


def next_steps(needs_workspace: bool) -> list[str]:
    workspace = "CLICKZETTA_WORKSPACE, " if needs_workspace else ""
    return [
        f"Set CLICKZETTA_SERVICE, CLICKZETTA_INSTANCE, {workspace}CLICKZETTA_USERNAME, "
        "DBT_ENV_SECRET_CLICKZETTA_PASSWORD and, unless it is `default`, CLICKZETTA_VCLUSTER.",
        "Run `pip install dbt-clickzetta`, and check the login with `dbt debug`.",
        "Copy the source tables to the Lakehouse, then run `dbt deps` and `dbt build`.",
    ]
