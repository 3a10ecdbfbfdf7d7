"""Converts the SQL that an operator is given, where it is written: in a string or in a file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import libcst as cst

from migrator.changes.draft import Draft
from migrator.changes.findings import REVIEW, Rule
from migrator.changes.patch import Patch
from migrator.dbt.naming.names import Names
from migrator.pipeline.airflow.script import Script, argument
from migrator.pipeline.airflow.values import is_known, pieces, value
from migrator.pipeline.paths import locate
from migrator.sql.context import Context
from migrator.sql.convert import convert_template

RUN_TIME_PROJECT = Rule(
    "dag-project-from-variable",
    why="This table's GCP project is filled in when the DAG runs, and must now be a workspace.",
    advice="Give the variable the workspace's name, which cannot hold a hyphen.",
)

_HOLE = re.compile(r"\{\{ python_(\d+) \}\}")
_INCLUDE = re.compile(r"""\{%-?\s*include\s+["']([^"']+)["']\s*-?%\}""")
_FILLED_PROJECT = re.compile(r"\{\{[^{}]*\}\}`?\.`?(?:\w|\{\{[^{}]*\}\})+`?\.`?[\w{]")
Piece = str | cst.BaseExpression | cst.FormattedStringExpression


class NoSqlError(Exception):
    """The message is a sentence that says why an operator cannot be converted."""


@dataclass
class SqlText:
    draft: Draft
    context: Context
    names: Names
    done: set[object] = field(default_factory=set)  # Several tasks may share a string or a file.

    def places(self, script: Script, node: cst.BaseExpression) -> list[cst.BaseExpression | str]:
        """Give the strings, and the paths of the files, that hold an argument's SQL."""
        node = script.resolved(node)
        if isinstance(node, cst.List | cst.Tuple):
            return [place for item in node.elements for place in self.places(script, item.value)]
        if isinstance(node, cst.Call) and script.short(node) in ("dedent", "strip"):
            inner = argument(node, "text", 0) or getattr(node.func, "value", None)
            return self.places(script, inner) if isinstance(inner, cst.BaseExpression) else []
        text = str(value(script, _opened(script, node) or node))
        if text.endswith(".sql"):
            return [self._file(script, text)]
        if not any(isinstance(piece, str) for piece in _flat(node)):
            raise NoSqlError("Its SQL is put together while the DAG runs.")
        files = [self._file(script, name) for name in _INCLUDE.findall(text)]
        return [*files, *([node] if _INCLUDE.sub("", text).strip() else [])]

    def _file(self, script: Script, name: str) -> str:
        if path := locate(self.draft.files.paths, name, script.path):
            return path
        raise NoSqlError(f"Its SQL is in {name}, which is not one file of the repository.")

    def text(self, script: Script, place: cst.BaseExpression | str) -> str:
        return self.draft.files.text(place) if isinstance(place, str) else str(value(script, place))

    def convert(self, script: Script, place: cst.BaseExpression | str) -> None:
        if place in self.done:
            return
        self.done.add(place)
        if isinstance(place, str):
            with self.draft.guard(place):
                self._convert(self.draft.patch(place))
            return
        holes: list[str] = []
        inner = Patch("".join(self._piece(script, piece, holes) for piece in _flat(place)))
        self._convert(inner)
        script.patch.adopt(inner, *script.span(place), _literal(place, inner.result(), holes))

    def _convert(self, patch: Patch) -> None:
        convert_template(patch, self.context)
        if found := _FILLED_PROJECT.search(patch.text):
            patch.note(RUN_TIME_PROJECT, found.start(), REVIEW)

    def _piece(self, script: Script, piece: Piece, holes: list[str]) -> str:
        """A constant is written out only if the conversion has to see it, or to rename it."""
        if isinstance(piece, str):
            return piece
        is_field = isinstance(piece, cst.FormattedStringExpression)
        known = value(
            script, piece.expression if isinstance(piece, cst.FormattedStringExpression) else piece
        )
        if isinstance(known, str) and is_known(known):
            renamed = {self.names.sole, *self.names.workspaces, *self.names.schemas}
            if not re.fullmatch(r"[\w.]*", known) or renamed & set(known.split(".")):
                return known
        holes.append(script.code(piece) if is_field else f"{{{script.code(piece)}}}")
        return f"{{{{ python_{len(holes) - 1} }}}}"


def _opened(script: Script, node: cst.BaseExpression) -> cst.BaseExpression | None:
    """Give the path in `Path(x).read_text()`, `open(x).read()` or `f.read()` under a `with`."""
    if not isinstance(node, cst.Call) or not isinstance(node.func, cst.Attribute):
        return None
    file = node.func.value
    if node.func.attr.value == "read_text":
        return file
    blocks = [above for above in script.ancestors(node) if isinstance(above, cst.With)]
    opened = blocks[0].items[0].item if blocks and isinstance(file, cst.Name) else file
    if node.func.attr.value == "read" and isinstance(opened, cst.Call):
        return argument(opened, "file", 0) if script.short(opened) == "open" else None
    return None


def _flat(node: cst.BaseExpression) -> Iterator[Piece]:
    if isinstance(node, cst.BaseString):
        yield from pieces(node)
    elif isinstance(node, cst.BinaryOperation) and isinstance(node.operator, cst.Add):
        yield from _flat(node.left)
        yield from _flat(node.right)
    else:
        yield node


def _literal(node: cst.BaseExpression, sql: str, holes: list[str]) -> str:
    """Write SQL as one Python string, quoted as it was if it was one."""
    mark, prefix = '"""', ""
    if isinstance(node, cst.SimpleString | cst.FormattedString):
        mark, prefix = node.quote, node.prefix
    if any(mark[0] in hole for hole in holes) and len(mark) == 1:
        mark *= 3
    parts = _HOLE.split(sql)
    is_formatted = bool(parts[1:])
    needs_escapes = mark in sql or sql.endswith(("\\", mark[0])) or ("\n" in sql and len(mark) == 1)
    is_raw = "r" in prefix and not needs_escapes
    for index, part in enumerate(parts):
        if index % 2:
            part = holes[int(part)]
        else:
            part = part if is_raw else _escaped(part, mark, is_last=index == len(parts) - 1)
            part = part.replace("{", "{{").replace("}", "}}") if is_formatted else part
        parts[index] = part
    return f"{'r' * is_raw}{'f' * is_formatted}{mark}{''.join(parts)}{mark}"


def _escaped(text: str, mark: str, is_last: bool) -> str:
    text = text.replace("\\", "\\\\").replace("\r", "\\r")
    if len(mark) == 1:
        return text.replace(mark, f"\\{mark}").replace("\n", "\\n")
    return re.sub(
        f"{mark[0]}(?={mark[:2]}{'|' + mark[0] + '*$' if is_last else ''})", rf"\\{mark[0]}", text
    )
