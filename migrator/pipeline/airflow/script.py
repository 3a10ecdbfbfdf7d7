"""A parsed Python file: where its nodes are, and what its names stand for."""

import re
from collections import defaultdict
from collections.abc import Iterator

import libcst as cst
from libcst.helpers import get_full_name_for_node
from libcst.metadata import MetadataWrapper, PositionProvider

from migrator.changes.patch import Patch
from migrator.errors import UnreadableError

Statement = cst.SimpleStatementLine | cst.BaseCompoundStatement
Import = cst.Import | cst.ImportFrom


class Script(cst.CSTVisitor):
    def __init__(self, path: str, patch: Patch) -> None:
        super().__init__()
        self.path, self.patch, self.text = path, patch, patch.text
        self.parents: dict[cst.CSTNode, cst.CSTNode] = {}
        self.calls: list[cst.Call] = []
        self.imports: list[Import] = []
        self.imported: dict[str, str] = {}  # A local name: the dotted name that it stands for.
        self._names: dict[str, list[cst.Name]] = defaultdict(list)
        self._binders: dict[tuple[cst.CSTNode, str], list[cst.CSTNode]] = defaultdict(list)
        self._stack: list[cst.CSTNode] = []
        self._lines = [0, *(end.end() for end in re.finditer("\n", self.text))]
        if bare := re.search(r"\r(?!\n)", self.text):
            raise UnreadableError("This Python has lines that end in a bare CR.", bare.start())
        try:
            self.module = cst.parse_module(self.text)
        except cst.ParserSyntaxError as error:
            at = self._lines[min(error.raw_line, len(self._lines)) - 1]
            raise UnreadableError("This Python is malformed.", at) from None
        self._places = MetadataWrapper(self.module, unsafe_skip_copy=True).resolve(PositionProvider)
        self.module.visit(self)

    def on_visit(self, node: cst.CSTNode) -> bool:
        if self._stack:
            self.parents[node] = self._stack[-1]
        self._stack.append(node)
        if isinstance(node, cst.Call):
            self.calls.append(node)
        elif isinstance(node, cst.Name):
            self._add_name(node)
        elif isinstance(node, Import):
            self.imports.append(node)
            self.imported |= {local: dotted for _, local, dotted in aliases(node)}
        return not isinstance(node, Import | cst.BaseParenthesizableWhitespace)

    def on_leave(self, original_node: cst.CSTNode) -> None:
        self._stack.pop()

    def _add_name(self, name: cst.Name) -> None:
        parent = self.parents[name]
        if name is getattr(parent, "attr", None) or name is getattr(parent, "keyword", None):
            return
        target: cst.CSTNode = name
        while isinstance(self.parents[target], cst.Element | cst.Tuple | cst.List):
            target = self.parents[target]
        owner = self.parents[target]
        if target in (getattr(owner, "target", None), getattr(owner, "name", None)):
            binder = self.parents[owner] if isinstance(owner, cst.AssignTarget) else owner
            scope = self.scope(owner) if isinstance(owner, cst.FunctionDef) else self.scope(name)
            self._binders[scope, name.value].append(binder if target is name else target)
        else:
            self._names[name.value].append(name)

    def ancestors(self, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def scope(self, node: cst.CSTNode) -> cst.CSTNode:
        return next(
            (a for a in self.ancestors(node) if isinstance(a, cst.FunctionDef)), self.module
        )

    def statement(self, node: cst.CSTNode) -> Statement:
        return next(n for n in [node, *self.ancestors(node)] if isinstance(n, Statement))

    def is_within(self, node: cst.CSTNode, outer: cst.CSTNode) -> bool:
        return node is outer or outer in self.ancestors(node)

    def binder(self, name: cst.Name) -> cst.CSTNode | None:
        """Give the one assignment, function or parameter that gives a name its value."""
        scope = self.scope(name)
        while (scope, name.value) not in self._binders and scope is not self.module:
            scope = self.scope(scope)
        binders = self._binders.get((scope, name.value), [])
        return binders[0] if len(binders) == 1 else None

    def uses(self, name: str, binder: cst.CSTNode | None = None) -> list[cst.Name]:
        """Give the places that read a name, less those that surely mean another binder's."""
        found = self._names.get(name, [])
        return [use for use in found if binder is None or self.binder(use) in (binder, None)]

    @property
    def reads(self) -> Iterator[cst.Name]:
        return (use for uses in self._names.values() for use in uses)

    def is_taken(self, name: str) -> bool:
        return name in self.imported or any(name == bound for _, bound in self._binders)

    def resolved(self, node: cst.BaseExpression) -> cst.BaseExpression:
        """Follow a variable that is assigned once to its expression."""
        seen = set()
        while isinstance(node, cst.Name) and node not in seen:
            seen.add(node)
            binder = self.binder(node)
            if isinstance(binder, cst.Assign | cst.AnnAssign) and binder.value:
                node = binder.value
        return node

    def dotted(self, node: cst.CSTNode) -> str:
        """Give what a name, or the function of a call, is called outside this file."""
        head, dot, rest = (get_full_name_for_node(node) or "").partition(".")
        return self.imported.get(head, head) + dot + rest

    def short(self, node: cst.CSTNode) -> str:
        return self.dotted(node).rpartition(".")[2]

    def span(self, node: cst.CSTNode) -> tuple[int, int]:
        """An expression's span takes in its parentheses, and a function's its decorators."""
        first = next(iter(getattr(node, "decorators", ())), node)
        last = node
        if isinstance(node, cst.BaseExpression) and node.lpar:
            first, last = node.lpar[0], node.rpar[-1]
        start, end = self._places[first].start, self._places[last].end
        return self._lines[start.line - 1] + start.column, self._lines[end.line - 1] + end.column

    def start(self, node: cst.CSTNode) -> int:
        return self.span(node)[0]

    def code(self, node: cst.CSTNode) -> str:
        return self.text[slice(*self.span(node))]

    def indent(self, node: cst.CSTNode) -> str:
        line = self.text[self.text.rfind("\n", 0, self.start(node)) + 1 : self.start(node)]
        return line[: len(line) - len(line.lstrip())]


def aliases(node: Import) -> Iterator[tuple[cst.ImportAlias, str, str]]:
    """Give each imported name as it is written, as the file calls it, and in full."""
    module = ""
    if isinstance(node, cst.ImportFrom):
        module = f"{get_full_name_for_node(node.module) if node.module else ''}."
    for alias in () if isinstance(node.names, cst.ImportStar) else node.names:
        name = alias.evaluated_name
        head = name.partition(".")[0]
        yield alias, alias.evaluated_alias or head, module + (name if alias.asname else head)


def keywords(call: cst.Call) -> dict[str, cst.BaseExpression]:
    return {arg.keyword.value: arg.value for arg in call.args if arg.keyword}


def argument(call: cst.Call, keyword: str, position: int) -> cst.BaseExpression | None:
    plain = [arg.value for arg in call.args if not arg.keyword and not arg.star]
    return keywords(call).get(keyword) or (plain[position] if position < len(plain) else None)


def is_spelled_out(call: cst.Call) -> bool:
    """Tell whether every argument is a keyword in sight."""
    return all(arg.keyword for arg in call.args)
