"""Runs a DAG file on stand-ins for whatever it imports, to see its tasks and their order."""

import builtins
from functools import partial
from itertools import pairwise, product
from pathlib import Path


class Loaded:
    def __init__(self, code):
        self.tasks, self.edges = {}, set()
        names = {"__builtins__": {**vars(builtins), "__import__": self._import}}
        exec(code, {**names, "__file__": "/repo/dags/d.py"})

    def _import(self, *_):
        return _Module(self)

    def link(self, first, second):
        lists = [side if isinstance(side, list) else [side] for side in (first, second)]
        self.edges |= {(before.name, after.name) for before, after in product(*lists)}

    def order(self, among):
        """Give each pair of these tasks of which the first comes before the second."""
        pairs = set(self.edges)
        while more := {(a, d) for a, b in pairs for c, d in self.edges if b == c} - pairs:
            pairs |= more
        return {pair for pair in pairs if set(pair) <= set(among)}


class _Task:
    def __init__(self, dag, kind, **arguments):
        self.dag, self.kind, self.arguments = dag, kind, arguments
        self.name = arguments.get("task_id") or arguments["group_id"]
        assert self.name not in dag.tasks
        dag.tasks[self.name] = self

    def __rshift__(self, other):
        self.dag.link(self, other)
        return other

    def __lshift__(self, other):
        self.dag.link(other, self)
        return other

    def __rrshift__(self, other):
        self.dag.link(other, self)
        return self

    def __rlshift__(self, other):
        self.dag.link(self, other)
        return self

    set_downstream, set_upstream = __rshift__, __lshift__


class _Module:
    def __init__(self, dag):
        self._dag = dag

    def __getattr__(self, name):
        if name.endswith(("Operator", "TaskGroup")):
            return partial(_Task, self._dag, name)
        return {"Path": Path, "chain": self._chain}.get(name, lambda *_, **given: given)

    def _chain(self, *links):
        for first, second in pairwise(links):
            by_item = isinstance(first, list) and isinstance(second, list)
            for pair in zip(first, second, strict=True) if by_item else [(first, second)]:
                self._dag.link(*pair)
