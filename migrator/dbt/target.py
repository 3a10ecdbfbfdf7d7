"""Jinja's `target` in configs and YAML values: what it was on BigQuery, and its new names."""

import re
from functools import lru_cache

import jinja2
from jinja2 import nodes

from migrator.changes.findings import MANUAL, Rule
from migrator.changes.patch import Patch
from migrator.template.code import read_code
from migrator.template.tags import find_tags

MENTION = re.compile(r"target\.(?:project|dataset|location|type)\b")

_RENAMED = {"target.project": "target.database", "target.dataset": "target.schema"}

TARGET_IN_YAML = Rule(
    "target-in-yaml",
    why="The Lakehouse target has the type `clickzetta`, and a `database` and a `schema` in "
    "place of `project` and `dataset`.",
    advice="Use a var: the Lakehouse target has no location.",
)


@lru_cache(maxsize=512)
def parse(text: str) -> list[nodes.Node] | None:
    try:
        return jinja2.Environment().parse(text).body
    except (jinja2.TemplateSyntaxError, RecursionError):
        return None


def on_bigquery(test: nodes.Node | None) -> bool | None:
    """Decide a test that depends on `target.type`. Give None if that does not settle it."""
    match test:
        case nodes.Compare(
            expr=nodes.Getattr(node=nodes.Name(name="target"), attr="type"), ops=[operand]
        ):
            named = [constant.value for constant in operand.find_all(nodes.Const)]
            return ("bigquery" in named) == (operand.op in ("eq", "in")) if named else None
        case nodes.Filter(name="as_bool" | "as_native") | nodes.Output(nodes=[_]):
            return on_bigquery(next(test.iter_child_nodes()))
        case nodes.Not():
            inner = on_bigquery(test.node)
            return None if inner is None else not inner
        case nodes.And() | nodes.Or():
            sides, decisive = (
                {on_bigquery(test.left), on_bigquery(test.right)},
                test.operator == "or",
            )
            return decisive if decisive in sides else None if None in sides else not decisive
    return None


def false_on_bigquery(text: str) -> bool:
    body = parse(text.strip()) if "target.type" in text else None
    return body is not None and len(body) == 1 and on_bigquery(body[0]) is False


def retarget(patch: Patch) -> None:
    if not MENTION.search(patch.text):
        return
    for tag in find_tags(patch.text):
        for value in (inner for outer in read_code(tag) for inner in outer.walk()):
            name = ".".join(value.text.split(".")[:2]) if value.kind in ("name", "call") else ""
            if name in _RENAMED:
                patch.replace(TARGET_IN_YAML, value.start, value.start + len(name), _RENAMED[name])
            elif name == "target.location":
                patch.note(TARGET_IN_YAML, value.start, MANUAL, f"`{name}` renders as empty text.")
            elif value.text[1:-1] == "bigquery" and "target.type" in tag.code:
                patch.replace(TARGET_IN_YAML, value.start + 1, value.end - 1, "clickzetta")
