"""Takes tasks out of a DAG's dependencies, and joins what came before them to what came after."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import libcst as cst

from migrator.pipeline.airflow.script import Script

Task = cst.CSTNode | str  # The call that makes it, or else its source.
Edge = tuple[Task, Task]


class Link(NamedTuple):
    """One operand of a chain: a task, or a list of them."""

    node: cst.BaseExpression
    items: list[cst.BaseExpression]
    is_list: bool


class Chain(NamedTuple):
    """`a >> [b, c] >> d`, `d << a`, `chain(a, b)` or `a.set_downstream(b)`."""

    node: cst.BaseExpression
    links: list[Link]  # As they are written.
    is_backward: bool = False
    pairs_lists: bool = False  # `chain` joins two lists item by item.


class Rejoined(NamedTuple):
    chains: dict[cst.BaseExpression, list[Link]]  # What is left of each chain that changes.
    added: list[tuple[cst.BaseExpression, str]]  # A new statement, and the chain that it follows.


class Graph:
    def __init__(self, script: Script) -> None:
        self.script = script
        statements = (node for node in script.parents if isinstance(node, cst.Expr))
        self.chains = [chain for node in statements if (chain := self._chain(node.value))]
        self.mentions = {item for c in self.chains for link in c.links for item in link.items}
        self.edges = {edge for chain in self.chains for edge in self._edges(chain, chain.links)}

    def task(self, item: cst.BaseExpression) -> Task:
        node = self.script.resolved(item)
        return node if isinstance(node, cst.Call) else self.script.code(item)

    def leads_to(self, first: Task, second: Task) -> bool:
        return second in _reach(self.edges, first)

    def _chain(self, node: cst.BaseExpression) -> Chain | None:
        if isinstance(node, cst.BinaryOperation):
            kind, operands = type(node.operator), []
            rest: cst.BaseExpression = node
            while isinstance(rest, cst.BinaryOperation) and type(rest.operator) is kind:
                operands.append(rest.right)
                rest = rest.left
                if rest.lpar:
                    break
            if kind in (cst.RightShift, cst.LeftShift) and not isinstance(
                rest, cst.BinaryOperation
            ):
                return Chain(node, [*map(_link, [rest, *operands[::-1]])], kind is cst.LeftShift)
        elif isinstance(node, cst.Call) and not any(arg.star or arg.keyword for arg in node.args):
            links, dotted = [_link(arg.value) for arg in node.args], self.script.dotted(node)
            if dotted.startswith("airflow.") and dotted.endswith(".chain"):
                return Chain(node, links, pairs_lists=True)
            method = node.func.attr.value if isinstance(node.func, cst.Attribute) else ""
            if isinstance(node.func, cst.Attribute) and method in (
                "set_downstream",
                "set_upstream",
            ):
                return Chain(node, [_link(node.func.value), *links], method == "set_upstream")
        return None

    def _edges(self, chain: Chain, links: Sequence[Link]) -> Iterator[Edge]:
        for first, second in pairwise(links[::-1] if chain.is_backward else links):
            by_item = first.is_list and second.is_list
            pairs = (
                zip(first.items, second.items, strict=False)
                if by_item
                else product(first.items, second.items)
            )
            yield from ((self.task(before), self.task(after)) for before, after in pairs)

    def without(self, going: Collection[Task]) -> Rejoined | None:
        """Give None if the same order cannot be written without those tasks."""
        changed: dict[cst.BaseExpression, list[Link]] = {}
        edges: set[Edge] = set()
        for chain in self.chains:
            links = [
                link._replace(items=items)
                for link in chain.links
                if (items := [item for item in link.items if self.task(item) not in going])
            ]
            if links != chain.links:
                if any(map(self._are_lists, pairwise(links))):
                    return None
                changed[chain.node] = links
            edges.update(self._edges(chain, links))
        added = []
        for before, after in self._bridges(going):
            if after not in _reach(edges, before):
                statement = self._statement(before, after, list(changed)[-1])
                if not statement:
                    return None
                added.append((list(changed)[-1], statement))
                edges.add((before, after))
        return Rejoined(changed, added)

    def _are_lists(self, links: tuple[Link, Link]) -> bool:
        """A variable that holds no call may hold a list."""
        return all(k.is_list or isinstance(self.task(k.node), str) for k in links)

    def _bridges(self, going: Collection[Task]) -> list[Edge]:
        through = {edge for edge in self.edges if edge[0] in going}
        found = {
            (before, after)
            for before, gone in self.edges
            if gone in going and before not in going
            for after in _reach(through, gone)
            if after not in going
        }
        return sorted(found, key=lambda edge: [self._place(task) for task in edge])

    def _place(self, task: Task) -> tuple[int, str]:
        return (0, task) if isinstance(task, str) else (self.script.start(task), "")

    def _statement(self, before: Task, after: Task, place: cst.BaseExpression) -> str:
        """Both tasks need a variable that has its value by then."""
        script, names = self.script, []
        for task in (before, after):
            if isinstance(task, str) or script.start(task) > script.start(place):
                return ""
            assignment = script.parents[task]
            block = script.parents[script.statement(place)]
            if not isinstance(assignment, cst.Assign) or not script.is_within(task, block):
                return ""
            names.append(script.code(assignment.targets[0].target))
        return " >> ".join(names)


def _link(node: cst.BaseExpression) -> Link:
    if isinstance(node, cst.List | cst.Tuple):
        return Link(node, [element.value for element in node.elements], True)
    return Link(node, [node], False)


def _reach(edges: Collection[Edge], start: Task) -> set[Task]:
    found: set[Task] = set()
    newest = {start}
    while newest:
        newest = {after for before, after in edges if before in newest} - found
        found |= newest
    return found
