"""Works out the constants in a DAG without running it."""

import ast
from collections.abc import Iterator
from typing import Any

import libcst as cst

from migrator.pipeline.airflow.script import Script
from migrator.pipeline.paths import UNKNOWN, UNKNOWN_END

_CONSTANTS = {"None": None, "True": True, "False": False}
_PATHS = ("join", "Path", "PurePath", "str", "abspath", "fspath")
LONGEST = 1_000_000


def value(script: Script, node: cst.BaseExpression | None, depth: int = 0) -> Any:
    """Give a Python value. What only a run can tell is text, with its source between marks."""
    if node is None:
        return None
    node = script.resolved(node)

    def inner(part: cst.BaseExpression) -> Any:
        return value(script, part, depth + 1) if depth < 12 else _unknown(script, part)

    if isinstance(node, cst.Name) and node.value in _CONSTANTS:
        return _CONSTANTS[node.value]
    if isinstance(node, cst.Integer | cst.Float):
        return node.evaluated_value
    if isinstance(node, cst.List | cst.Tuple):
        return [inner(element.value) for element in node.elements]
    if isinstance(node, cst.Dict) and (pairs := entries(script, node)) is not None:
        return {key: inner(item) for key, item in pairs.items()}
    if isinstance(node, cst.BaseString):
        return "".join(p if isinstance(p, str) else _filled(script, p, inner) for p in pieces(node))
    parts, joint = _joined(script, node)
    texts = [inner(part) for part in parts]
    if texts and all(isinstance(text, str) for text in texts) and sum(map(len, texts)) < LONGEST:
        return joint.join(texts)
    return _unknown(script, node)


def _joined(script: Script, node: cst.BaseExpression) -> tuple[list[cst.BaseExpression], str]:
    if isinstance(node, cst.BinaryOperation) and isinstance(node.operator, cst.Add | cst.Divide):
        return [node.left, node.right], "" if isinstance(node.operator, cst.Add) else "/"
    is_method = isinstance(node, cst.Call) and script.dotted(node) == "join"  # Of a string.
    if isinstance(node, cst.Call) and script.short(node) in _PATHS and not is_method:
        return [arg.value for arg in node.args], "/"
    return [], ""


def is_path_call(script: Script, call: cst.Call) -> bool:
    return script.short(call) in _PATHS


def _filled(script: Script, part: cst.FormattedStringExpression, inner: Any) -> str:
    is_plain = not (part.conversion or part.format_spec or part.equal)
    return str(inner(part.expression)) if is_plain else _unknown(script, part)


def _unknown(script: Script, node: cst.CSTNode) -> str:
    return UNKNOWN + script.code(node).replace(UNKNOWN_END, "") + UNKNOWN_END


def is_known(found: Any) -> bool:
    """Airflow fills in its templates only when a task runs."""
    return UNKNOWN not in str(found) and "{{" not in str(found)


def pieces(node: cst.BaseString) -> Iterator[str | cst.FormattedStringExpression]:
    """Give a string's text, and the expressions that an f-string puts in it."""
    if isinstance(node, cst.ConcatenatedString):
        yield from pieces(node.left)
        yield from pieces(node.right)
    elif isinstance(node, cst.SimpleString):
        yield str(node.evaluated_value)
    elif isinstance(node, cst.FormattedString):
        for part in node.parts:
            if isinstance(part, cst.FormattedStringText):
                # The `.` keeps a last quote or backslash of the text from the closing quote.
                written = f"{node.start.lower().replace('f', '')}{part.value}.{node.end}"
                yield ast.literal_eval(written)[:-1].replace("{{", "{").replace("}}", "}")
            elif isinstance(part, cst.FormattedStringExpression):
                yield part


def entries(
    script: Script, node: cst.BaseExpression | None
) -> dict[str, cst.BaseExpression] | None:
    """Give a dictionary's expressions by key, if it is written out."""
    node = script.resolved(node) if node else None
    if not isinstance(node, cst.Dict):
        return None
    found = {}
    for element in node.elements:
        if not isinstance(element, cst.DictElement) or not isinstance(
            element.key, cst.SimpleString
        ):
            return None
        found[str(element.key.evaluated_value)] = element.value
    return found


def strings_in(script: Script, node: cst.CSTNode) -> list[str]:
    """Give the text of every string and constant that a piece of code mentions."""
    if isinstance(node, cst.BaseString | cst.Name):
        found = value(script, node) if node in script.parents else None
        return (
            [found]
            if isinstance(found, str) and not found.startswith(UNKNOWN + script.code(node))
            else []
        )
    return [text for child in node.children for text in strings_in(script, child)]
