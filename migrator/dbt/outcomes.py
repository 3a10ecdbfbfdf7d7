"""Tells which texts a Jinja value, such as a GCP project or a type, could give on BigQuery."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from jinja2 import nodes

from migrator.dbt.resources import has_jinja
from migrator.dbt.target import on_bigquery
from migrator.template.values import parse

TARGET = "target.database"


def outcomes(text: str, variables: Mapping[str, Any]) -> list[str]:
    """Give each text or, where only dbt will know it, the Jinja that gets it."""
    text = text.strip().strip("`")
    if not has_jinja(text):
        return [text] if text else []
    if (body := parse(text)) is None:
        return [text]
    return list(dict.fromkeys(found or text for found in _in_body(body, variables)))


def is_literal(outcome: str) -> bool:
    return not has_jinja(outcome) and not outcome.startswith(("var(", "env_var(", TARGET))


def _in_body(body: Sequence[nodes.Node], variables: Mapping[str, Any]) -> Iterator[str | None]:
    """Give None for a name that is put together from several pieces."""
    pieces = [
        piece
        for node in body
        for piece in (node.iter_child_nodes() if isinstance(node, nodes.Output) else [node])
        if not (isinstance(piece, nodes.TemplateData) and piece.data.isspace())
    ]
    if len(pieces) > 1:
        yield None
    elif pieces:
        yield from _in_node(pieces[0], variables)


def _in_node(node: nodes.Node | None, variables: Mapping[str, Any]) -> Iterator[str | None]:
    match node:
        case None:
            return
        case nodes.TemplateData(data=str(name)) | nodes.Const(value=str(name)):
            yield name.strip()
        case nodes.Getattr(node=nodes.Name(name="target"), attr="project" | "database"):
            yield TARGET
        case nodes.Filter(name="trim" | "string" | "as_text" | "lower"):
            yield from _in_node(node.node, variables)
        case nodes.CondExpr():
            branches = [(node.test, [node.expr1]), (None, [node.expr2] if node.expr2 else [])]
            yield from _in_branches(branches, variables)
        case nodes.If():
            tested = [(branch.test, branch.body) for branch in [node, *node.elif_]]
            yield from _in_branches([*tested, (None, node.else_)], variables)
        case nodes.Call(node=nodes.Name(name="env_var"), args=[nodes.Const(value=name), *_]):
            yield f"env_var('{name}')"
        case nodes.Call(node=nodes.Name(name="var"), args=[nodes.Const(value=name), *default]):
            if isinstance(value := variables.get(name), str):
                yield from outcomes(value, {k: v for k, v in variables.items() if k != name})
            else:
                yield from _in_node(default[0], variables) if default else [f"var('{name}')"]
        case _:
            yield None


def _in_branches(
    branches: Sequence[tuple[nodes.Node | None, Sequence[nodes.Node]]],
    variables: Mapping[str, Any],
) -> Iterator[str | None]:
    for test, body in branches:
        taken = on_bigquery(test)
        if taken is not False:
            yield from _in_body(body, variables)
        if taken:
            return
