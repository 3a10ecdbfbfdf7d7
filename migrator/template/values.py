"""The values that a Jinja expression can have, worked out without running anything."""

import copy
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from math import prod
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.visitor import NodeTransformer

from migrator.template.tags import Tag

MOST_VALUES = 200

# Gives every value of a name or a call, or None if they are not known.
Lookup = Callable[[nodes.Expr], Sequence[Any] | None]

_ENVIRONMENT = jinja2.Environment(undefined=jinja2.StrictUndefined, extensions=["jinja2.ext.do"])
_ENVIRONMENT.filters.update(dict.fromkeys(("as_bool", "as_text", "as_number"), lambda value: value))
# Jinja folds constants itself. These are the parts that cannot make it run long.
_FILTERS = frozenset("as_bool as_number as_text first int last lower string trim upper".split())
_COSTLY = (nodes.Mul, nodes.Pow, nodes.Mod)
_ENDINGS = {"if": "{% endif %}", "for": "{% endfor %}", "macro": "{% endmacro %}"}


@lru_cache(maxsize=16384)
def parse(text: str) -> list[nodes.Node] | None:
    try:
        return _ENVIRONMENT.parse(text).body
    except (jinja2.TemplateSyntaxError, RecursionError):
        return None


def _parse(text: str) -> nodes.Node | None:
    return next(iter(parse(text) or ()), None)


def expression(code: str) -> nodes.Expr | None:
    output = _parse(f"{{{{ {code} }}}}")
    return output.nodes[0] if isinstance(output, nodes.Output) else None


def tree_of(tag: Tag) -> nodes.Node | None:
    """Parse one tag. A condition gives its test, and a block's opening an empty block."""
    if tag.kind == "expression":
        return expression(tag.code)
    if tag.name in ("if", "elif", "do", "call"):
        return expression(tag.code[len(tag.name) :])
    return _parse(f"{{% {tag.code} %}}{_ENDINGS.get(tag.name, '')}")


def dotted(node: nodes.Node) -> str:
    """Give a name such as `dbt_utils.star`, or "" for anything else."""
    if isinstance(node, nodes.Getattr):
        return (owner := dotted(node.node)) and f"{owner}.{node.attr}"
    if isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Const):
        return (owner := dotted(node.node)) and f"{owner}.{node.arg.value}"
    return node.name if isinstance(node, nodes.Name) else ""


def argument(call: nodes.Call, keyword: str, position: int) -> nodes.Expr | None:
    named = next((pair.value for pair in call.kwargs if pair.key == keyword), None)
    return named or (call.args[position] if position < len(call.args) else None)


def possible(node: nodes.Expr | None, lookup: Lookup) -> list[Any] | None:
    """List the values of an expression, or give None if any is not known."""
    if node is None or any(map(_is_costly, [node, *node.find_all(nodes.Expr)])):
        return None
    free = {repr(leaf): leaf for leaf in _leaves(node)}
    choices = []
    for leaf in free.values():
        if (values := lookup(leaf)) is None:
            return _of_either_branch(node, lookup)
        choices.append(values)
    if prod(map(len, choices)) > MOST_VALUES:
        return None
    found: list[Any] = []
    for chosen in product(*choices):
        filled = _Filler(dict(zip(free, chosen, strict=True))).visit(node)
        try:
            value = filled.set_environment(_ENVIRONMENT).as_const()
        except (nodes.Impossible, jinja2.UndefinedError):
            return None
        if isinstance(value, jinja2.Undefined):
            return None
        found += [] if value in found else [value]
    return found


def truth(node: nodes.Expr | None, lookup: Lookup) -> bool | None:
    """Decide a condition, even if a part that does not matter is unknown."""
    if isinstance(node, nodes.Not):
        inner = truth(node.node, lookup)
        return None if inner is None else not inner
    if isinstance(node, (nodes.And, nodes.Or)):
        deciding = isinstance(node, nodes.Or)
        sides = [truth(node.left, lookup), truth(node.right, lookup)]
        return deciding if deciding in sides else None if None in sides else not deciding
    if isinstance(node, nodes.Filter) and node.name in ("as_bool", "as_native"):
        return truth(node.node, lookup)
    outcomes = set(map(bool, possible(node, lookup) or ()))
    return outcomes.pop() if len(outcomes) == 1 else None


def _of_either_branch(node: nodes.Expr, lookup: Lookup) -> list[Any] | None:
    if not isinstance(node, nodes.CondExpr):
        return None
    first = possible(node.expr1, lookup)
    second = possible(node.expr2, lookup) if node.expr2 else [""]
    return None if first is None or second is None else first + second


def _is_costly(node: nodes.Node) -> bool:
    return isinstance(node, _COSTLY) or (
        isinstance(node, nodes.Filter) and node.name not in _FILTERS
    )


def _is_leaf(node: nodes.Node) -> bool:
    return isinstance(node, (nodes.Name, nodes.Call)) or dotted(node).startswith("target.")


def _leaves(node: nodes.Node) -> Iterator[nodes.Expr]:
    if isinstance(node, nodes.Expr) and _is_leaf(node):
        yield node
    else:
        for child in node.iter_child_nodes():
            yield from _leaves(child)


class _Filler(NodeTransformer):
    """Copies a tree with constants in place of its names and calls."""

    def __init__(self, values: dict[str, Any]) -> None:
        self.values = values

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        if _is_leaf(node):
            return nodes.Const(self.values[repr(node)])
        node = copy.copy(node)
        for name, value in node.iter_fields():
            if isinstance(value, list):
                setattr(node, name, list(value))
        return super().generic_visit(node)
