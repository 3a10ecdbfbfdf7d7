"""A cheap scan for the places that name a GCP project."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from migrator.dbt.calls import config_calls
from migrator.dbt.naming.in_jinja import spelled_projects
from migrator.dbt.resources import config_key
from migrator.dbt.yaml_text import Node, read_yaml

PROJECT_KEYS = frozenset(["database", "project", "target_database", "target_project"])

PROJECT_VAR = re.compile(r"(?i)(\w+_)?(project(_?id)?|database)")

_KEY = re.compile(r"""(?:database|project)["']?[ \t]*[:=]""")
# Where a key of that name is the user's own, and means nothing to dbt.
_FREE_FORM = frozenset(["meta", "vars", "labels", "columns", "unit_tests", "dbt-cloud", "external"])

_TAG = r"\{\{[^{}]*\}\}"
_PART = rf"(?:[\w-]|{_TAG})+"
_REST = rf"`?\.`?(?!(?i:information_schema)\b){_PART}`?\.`?[\w{{*]"
_QUOTED = re.compile(rf"`((?:[\w.-]+:)?{_PART}){_REST}")
_DOTTED = re.compile(r"\.[\w`]+\.")
_BARE = re.compile(rf"\b(?:from|join|FROM|JOIN|From|Join)\s+({_PART}){_REST}")
_NOT_A_TABLE = re.compile(r"(?i)(?:\bdistinct|\bextract\s*\(\s*[\w()]+)\s+\Z")
_COMPARED = re.compile(
    r"""target\.(?:project|database)\s*(?:[!=]=|(?:not\s+)?in)\s*([\[("'][^%}]*)"""
)
_LISTED = re.compile(r"""\A["']([^"']+)|(?:\A[\[(]|,)\s*["']([^"']+)""")
_ID = re.compile(r"(?:[\w.-]+:)?[a-z][a-z0-9-]+[a-z0-9]")
_COMMENT = re.compile(r"""'[^'\n]*'|"[^"\n]*"|(\{#.*?#\}|--[^\n]*|#[^\n]*|/\*.*?\*/)""", re.DOTALL)


class Use(NamedTuple):
    text: str  # An id, or Jinja.
    offset: int
    needs_name: bool = False  # The project cannot drop out, even if it is the only one.


def uses_in_yaml(text: str) -> Iterator[Use]:
    """Give the projects of sources and configs, and of the tables that SQL in the YAML reads."""
    if _KEY.search(text):
        yield from (Use(node.text, node.offset) for node in _project_nodes(read_yaml(text)))
    yield from _compared(text)
    if _DOTTED.search(text) and any(True for _ in _hard_coded(text)):
        for node in _sql_nodes(read_yaml(text)):
            yield from (Use(use.text, node.offset) for use in _hard_coded(node.text))


def _project_nodes(node: Node) -> Iterator[Node]:
    for child in node.entries.values() if node.is_mapping else node:
        if config_key(child.key) in PROJECT_KEYS and child.text:
            yield child
        elif child.key.lstrip("+") not in _FREE_FORM:
            yield from _project_nodes(child)


def _sql_nodes(node: Node) -> Iterator[Node]:
    for child in node.entries.values() if node.is_mapping else node:
        if child.key.lstrip("+") not in ("description", "meta"):
            yield from [child] if child.text else _sql_nodes(child)


def uses_in_vars(project_file: str, for_packages: bool) -> Iterator[Use]:
    """Give the vars that hold a project, to judge by their names and values.

    A package's sources take theirs from a var, which dbt does not render for them.
    """
    for node in read_yaml(project_file)["vars"].walk():
        if PROJECT_VAR.fullmatch(node.key) and _ID.fullmatch(node.text):
            is_database = node.key.lower().endswith("database")
            if "-" in node.text or (for_packages and is_database):
                yield Use(node.text, node.offset, needs_name=for_packages)


def uses_in_code(text: str) -> Iterator[Use]:
    """Give the projects that the SQL of a DAG spells out."""
    found = (Use(match[1], match.start(1)) for match in _QUOTED.finditer(text))
    return (use for use in found if "{" not in use.text and _is_project(use.text))


def uses_in_sql(text: str) -> Iterator[Use]:
    for project, offset in spelled_projects(text):
        yield Use(project, offset, needs_name="generate_database_name" in text)
    yield from _compared(text)
    if _KEY.search(text):
        for call, _ in config_calls(text):
            for item in (item for item in call.items if item.keyword in PROJECT_KEYS):
                code = f"{{{{ {text[item.start : item.end]} }}}}"
                yield Use(item.string if item.kind == "string" else code, item.start)
    yield from (use for use in _hard_coded(text) if _uncommented(text)[use.offset] != " ")


def _compared(text: str) -> Iterator[Use]:
    """Give the projects that the target's is compared with, which shows that it has several."""
    for match in _COMPARED.finditer(text):
        for alone, listed in _LISTED.findall(match[1]):
            yield Use(alone or listed, match.start(), needs_name=True)


def _hard_coded(text: str) -> Iterator[Use]:
    """Give the project of each `project.dataset.table`."""
    for match in _QUOTED.finditer(text):
        whole = text[match.end(1)] == "."
        if _is_project(match[1]) and (whole or not _is_alias(match[1], text)):
            yield Use(match[1], match.start(1))
    if "}}." not in text and not _DOTTED.search(text):
        return
    for match in _BARE.finditer(text):
        name = match[1]
        if not _is_project(name) or _NOT_A_TABLE.search(
            text[max(match.start() - 60, 0) : match.start()]
        ):
            continue
        if not _is_alias(name, text):
            yield Use(name, match.start(1))


def _is_alias(name: str, text: str) -> bool:
    """`orders.address.lines` may be a field of a table that is already in the query."""
    return name.isalnum() and bool(re.search(rf"[\s.]`?{name}`?(?:[\s,)]|\Z)", _uncommented(text)))


@lru_cache(maxsize=1)
def _uncommented(text: str) -> str:
    """Blank the comments out, keeping every offset."""
    return _COMMENT.sub(lambda match: " " * len(match[1]) if match[1] else match[0], text)


def _is_project(name: str) -> bool:
    if "{" in name:
        return "var(" in name  # A macro's parameter, or `this.database`, names none by itself.
    return bool(_ID.fullmatch(name)) and not name.startswith("region-")
