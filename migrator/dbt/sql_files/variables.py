"""What a Jinja name can hold at a place in a file: by `set`, `for`, `var()` and call sites."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from jinja2 import nodes

from migrator.dbt.resources import Resource, has_jinja
from migrator.dbt.sql_files.macros import Macros, macro_name
from migrator.dbt.target import type_lookup
from migrator.sql.tokens import CLOCKS
from migrator.template.blocks import Block, Branch, Template
from migrator.template.tags import Tag
from migrator.template.values import argument, dotted, possible, tree_of

Values = list[Any] | None

# What dbt's type macros gave on BigQuery. The generated overrides keep these meanings.
TYPE_MACROS = {
    "type_bigint": "INT64",
    "type_boolean": "BOOL",
    "type_float": "FLOAT64",
    "type_int": "INT64",
    "type_numeric": "NUMERIC",
    "type_string": "STRING",
    "type_timestamp": "TIMESTAMP",
}

# The rest of a macro that returns a word, or writes one with no white space around it.
_ONE_WORD = re.compile(
    r"""\s*(?:-?%\}\s*\{[{%]-?\s*(?:do\s+)?return\(\s*['"](\w+)['"]\s*\)\s*-?[%}]\}\s*\{%-?"""
    r"|(?:-%\}\s*|%\})(\w+)(?:\s*\{%-|\{%))\s*endmacro\s*-?%\}"
)


class Variables:
    def __init__(self, macros: Macros, template: Callable[[str], Template]) -> None:
        self.macros = macros
        self.template = template
        self._open: set[tuple[str, int, str]] = set()

    def of(self, resource: Resource, offset: int, node: nodes.Expr | None) -> Values:
        """List an expression's values where it stands, or give None if any is not known."""
        return possible(node, partial(self._lookup, resource, offset))

    def _lookup(self, resource: Resource, offset: int, node: nodes.Expr) -> Sequence[Any] | None:
        if isinstance(node, nodes.Name):
            key = (resource.path, offset, node.name)
            if key in self._open:
                return None
            self._open.add(key)
            try:
                return self._of_name(resource, offset, node.name)
            finally:
                self._open.remove(key)
        if isinstance(node, nodes.Call) and (found := self._of_call(resource, offset, node)):
            return found
        return type_lookup(node)

    def _of_call(self, resource: Resource, offset: int, call: nodes.Call) -> Values:
        name = dotted(call.node)
        if name == "var" and call.args and isinstance(call.args[0], nodes.Const):
            value = self.macros.project.vars.get(call.args[0].value)
            if value is None:
                return self.of(resource, offset, argument(call, "default", 1))
            return None if has_jinja(str(value)) else [value]
        if not (call.args or call.kwargs) and self.macros.implementation(name):
            return self._constant_word(name.rpartition(".")[2])
        if isinstance(call.node, nodes.Getattr) and call.node.attr in ("items", "upper", "lower"):
            owners, method = self.of(resource, offset, call.node.node), call.node.attr
            if owners and all(isinstance(o, dict if method == "items" else str) for o in owners):
                return [getattr(owner, method)() for owner in owners]
        return None

    def _constant_word(self, macro: str) -> Values:
        """Give the one word, such as a type or a date part, that a macro always writes."""
        text = self.macros.project.files.text(self.macros.homes[macro].path)
        found = re.search(rf"(?s)\{{%[-+]?\s*macro\s+{macro}\s*\(\s*\)(.*?endmacro.*?%\}})", text)
        body = _ONE_WORD.fullmatch(found[1]) if found else None
        word = body and (body[1] or body[2])
        return [word] if word and word.upper() not in CLOCKS else None

    def _of_name(self, resource: Resource, offset: int, name: str) -> Values:
        template = self.template(resource.path)
        if re.search(rf"\b{name}\.(append|extend|update|insert|pop|remove)\b", template.text):
            return None
        found: list[Values] = []
        for block, branch in reversed(list(_around(template.root, offset))):
            found += [self._assigned(resource, tag, name) for tag in _sets(branch, offset, name)]
            tree = tree_of(block.tag) if block and name in block.tag.code else None
            if isinstance(tree, nodes.For) and name in _targets(tree.target) and block:
                return _joined([*found, self._looped(resource, block, tree, name)])
            if isinstance(tree, nodes.Macro) and name in [arg.name for arg in tree.args] and block:
                return _joined([*found, self._passed(resource, block, tree, name)])
            if block and block.name in ("macro", "test"):
                break
        return _joined(found)

    def _assigned(self, resource: Resource, tag: Tag, name: str) -> Values:
        tree = tree_of(tag)
        if isinstance(tree, nodes.Assign) and isinstance(tree.node, nodes.Expr):
            return _unpacked(tree.target, name, self.of(resource, tag.start, tree.node))
        return None

    def _looped(self, resource: Resource, block: Block, loop: nodes.For, name: str) -> Values:
        lists = self.of(
            resource, block.start, loop.iter if isinstance(loop.iter, nodes.Expr) else None
        )
        if lists is None or not all(hasattr(each, "__iter__") for each in lists):
            return None
        return _unpacked(loop.target, name, [item for each in lists for item in each])

    def _passed(self, resource: Resource, block: Block, macro: nodes.Macro, name: str) -> Values:
        position = [arg.name for arg in macro.args].index(name)
        from_end = position - len(macro.args)
        default = macro.defaults[from_end] if -from_end <= len(macro.defaults) else None
        by_default = self.of(resource, block.start, default)
        found = []
        for caller, tag, call in self.macros.call_sites(macro_name(block)) or ():
            given = argument(call, name, position)
            if call.dyn_args or call.dyn_kwargs:
                return None
            found.append(self.of(caller, tag.start, given) if given else by_default)
        return _joined(found) if found else by_default


def _around(branch: Branch, offset: int) -> Iterator[tuple[Block | None, Branch]]:
    """Give the blocks that hold a place, outermost first, each with the branch that does."""
    block = None
    while True:
        yield block, branch
        blocks = (child for child in branch.children if isinstance(child, Block))
        inner = (
            (b, part) for b in blocks for part in b.branches if part.start <= offset < part.end
        )
        if (step := next(inner, None)) is None:
            return
        block, branch = step


def _sets(branch: Branch, offset: int, name: str) -> Iterator[Tag]:
    """Give the tags before a place that may set a name, leaving out the block that holds it."""
    sets_name = re.compile(rf"set\s[^=]*\b{name}\b")
    for child in branch.children:
        if child.end > offset:
            return
        if isinstance(child, Block) and child.name == "if":
            for inner in child.branches:
                yield from _sets(inner, offset, name)
        elif sets_name.match((tag := child.tag if isinstance(child, Block) else child).code):
            yield tag


def _targets(target: nodes.Node) -> list[str]:
    return list(map(dotted, target.items)) if isinstance(target, nodes.Tuple) else [dotted(target)]


def _unpacked(target: nodes.Node, name: str, values: Values) -> Values:
    if values is None or not isinstance(target, nodes.Tuple):
        return values
    names = _targets(target)
    fits = all(isinstance(value, (list, tuple)) and len(value) == len(names) for value in values)
    return [value[names.index(name)] for value in values] if fits and name in names else None


def _joined(lists: list[Values]) -> Values:
    if not lists or None in lists:
        return None
    return [value for values in lists for value in values or ()]
