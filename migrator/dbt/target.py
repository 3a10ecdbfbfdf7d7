"""Jinja that asks about the warehouse: what it found on BigQuery, and what it must ask now."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from jinja2 import nodes

from migrator.changes.findings import MANUAL, Rule
from migrator.changes.patch import Patch
from migrator.template.code import Value, read_code
from migrator.template.tags import Tag, find_tags
from migrator.template.values import dotted, parse, truth

BIGQUERY, LAKEHOUSE = "bigquery", "clickzetta"
MENTION = re.compile(
    r"\.(?:project|dataset|(?<=adapter\.)type|(?<=target\.)(?:loc|type|\w+_project))"
    r"""|target(?:\[|\.get\()\s*['"](?:project|dataset|type)"""
)

ALIASES = {"project": "database", "dataset": "schema"}
_RELATION = re.compile(r"(target|this|\w*relation\w*|model|node)\.(project|dataset)\b")
_TYPE = re.compile(r"""target(?:\.|\[['"]|\.get\(['"])type|adapter\.type""")
_SET = re.compile(r"(?s)\{%[-+]?\s*set\s+(\w+)\s*=(.*?)%\}")
_BY_KEY = re.compile(r"""\btarget(?:\[|\.get\()\s*['"](project|dataset)['"]""")
_MISSING = re.compile(r"target\.(location|execution_project|quota_project|priority|method)\b")

TARGET = Rule(
    "bigquery-target",
    why="The Lakehouse target has the type `clickzetta`, and a `database` and a `schema` in "
    "place of `project` and `dataset`.",
    advice="Use a var: the Lakehouse target has no such field.",
)


def asks_type(code: str) -> bool:
    return "type" in code and _TYPE.search(code) is not None


def type_variables(text: str) -> set[str]:
    """Name the variables that hold the target's type, or the types that it is compared with."""
    if not asks_type(text):
        return set()
    asked = " ".join(tag.code for tag in find_tags(text) if asks_type(tag.code))
    return {
        name
        for name, value in _SET.findall(text)
        if "var(" not in value
        and (asks_type(value) or (BIGQUERY in value and re.search(rf"\b{name}\b", asked)))
    }


def type_lookup(node: nodes.Expr, warehouse: str = BIGQUERY) -> Sequence[Any] | None:
    """Know the target's type, and nothing else."""
    name = dotted(node.node if isinstance(node, nodes.Call) else node)
    if isinstance(node, nodes.Call) and name == "target.get" and node.args == [nodes.Const("type")]:
        name = "target.type"
    return [warehouse] if name in ("target.type", "adapter.type") else None


def on_bigquery(test: nodes.Node | None, warehouse: str = BIGQUERY) -> bool | None:
    """Decide a test by the target's type. Give None if that does not settle it."""
    if isinstance(test, nodes.Output) and len(test.nodes) == 1:
        test = test.nodes[0]
    if not isinstance(test, nodes.Expr):
        return None
    return truth(test, lambda node: type_lookup(node, warehouse))


def false_on_bigquery(text: str) -> bool:
    body = parse(text.strip()) if asks_type(text) else None
    return body is not None and len(body) == 1 and on_bigquery(body[0]) is False


def retarget(patch: Patch, tags: Iterable[Tag] | None = None) -> None:
    if not MENTION.search(patch.text):
        return
    variables = type_variables(patch.text)
    for tag in find_tags(patch.text) if tags is None else tags:
        if MENTION.search(tag.code) or BIGQUERY in tag.code:
            tests_type = (
                asks_type(tag.code)
                or (tag.name in ("if", "elif") and asks_type(patch.text))
                or not variables.isdisjoint(re.findall(r"\w+", tag.code))
            )
            for value in (inner for outer in read_code(tag) for inner in outer.walk()):
                for part in filter(None, [value.key, value]):
                    _retarget_value(patch, part, tests_type)
            for key in _BY_KEY.finditer(patch.text, tag.start, tag.end):
                patch.replace(TARGET, *key.span(1), ALIASES[key[1]])


def _retarget_value(patch: Patch, value: Value, tests_type: bool) -> None:
    if value.kind == "string":
        if tests_type and value.string == BIGQUERY:
            patch.replace(TARGET, value.start + 1, value.end - 1, LAKEHOUSE)
    elif field := _RELATION.match(value.text):
        start, end = (value.start + offset for offset in field.span(2))
        patch.replace(TARGET, start, end, ALIASES[field[2]])
    elif missing := _MISSING.match(value.text):
        patch.note(TARGET, value.start, MANUAL, f"`{missing[0]}` renders as empty text.")
