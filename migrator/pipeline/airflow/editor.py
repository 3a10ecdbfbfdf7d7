"""Edits to a DAG: tasks that go or get another operator, and the tidying that follows."""

import re
from collections.abc import Mapping, Sequence

import libcst as cst

from migrator.changes.findings import Rule
from migrator.changes.patch import keep
from migrator.pipeline.airflow.edges import Chain, Graph, Link
from migrator.pipeline.airflow.removal import remove_items, remove_statements
from migrator.pipeline.airflow.script import Script, Statement
from migrator.pipeline.airflow.steps import COMMON, Step, find_steps, group_of, task_id, variable
from migrator.pipeline.writing import identifier

# A task with one of these does more than stand between others.
_EFFECTS = frozenset(["trigger_rule", "outlets", "on_success_callback", "on_execute_callback"])


class Editor:
    def __init__(self, script: Script) -> None:
        self.script, self.patch = script, script.patch
        self.graph = Graph(script)
        self.new_imports: dict[str, Rule] = {}
        self._going: dict[Step, Rule] = {}
        self._gone: dict[Statement, Rule] = {}
        self._retired: dict[Step, Rule] = {}
        self._new_names: set[str] = set()

    def quote(self, text: str) -> str:
        """Write a string with the quotes that the file prefers."""
        written, source = repr(text), self.script.text
        prefers_double = source.count('"') > source.count("'")
        return f'"{written[1:-1]}"' if prefers_double and not {*"'\""} & {*text} else written

    def list_of(self, step: Step, texts: Sequence[str]) -> str:
        """Write a list for one of a task's arguments."""
        items, unit = list(map(self.quote, texts)), self.script.module.default_indent
        if len(line := ", ".join(items)) <= 60:
            return f"[{line}]"
        indent = self.script.indent(self.script.statement(step.call)) + unit
        return "[\n" + "".join(f"{indent}{unit}{item},\n" for item in items) + f"{indent}]"

    def require(self, rule: Rule, module: str, name: str) -> str:
        if name not in self.script.imported:
            self.new_imports.setdefault(f"from {module} import {name}", rule)
        return name

    def standard(self, rule: Rule, module: str, name: str) -> str:
        """Import one of Airflow's own operators from where the DAG's version keeps it."""
        is_new = re.search(r"airflow\.(sdk|providers\.standard)", self.script.text)
        package = "airflow.providers.standard" if is_new else "airflow"
        return self.require(rule, f"{package}.operators.{module}", name)

    def kept(self, node: cst.CSTNode) -> str:
        return keep(*self.script.span(node))

    def replace(
        self, step: Step, rule: Rule, operator: str, arguments: Mapping[str, str], name: str = ""
    ) -> None:
        """Give a task another operator. It takes the new `name` if nothing knows its old one."""
        script, call = self.script, step.call
        old = task_id(script, step)
        name = self._free(name) if name and not self._is_named_in_text(step, old) else ""
        own = self.quote(name or old or script.short(call))
        if not name and "task_id" in step.arguments and not (step.settings and old):
            own = self.kept(step.arguments["task_id"])
        common = {key: self.kept(node) for key, node in step.arguments.items() if key in COMMON}
        written = {"task_id": own, **arguments, **common}
        statement = script.statement(call)
        indent = script.indent(statement)
        inner = indent + script.module.default_indent
        lines = "".join(f"{inner}{k}{'' if k == '**' else '='}{v},\n" for k, v in written.items())
        text = f"{operator}(\n{lines}{indent})"
        self._retired[step] = rule
        if call in self.graph.mentions:
            name = name or self._free(f"{identifier(old)}_task")
            start = script.start(statement)
            self.patch.edit(rule, start, start, f"{name} = {text}\n\n{indent}")
            text = name
        elif name and (target := variable(script, call)):
            for use in [target, *script.uses(target.value, script.parents[call])]:
                self.patch.edit(rule, *script.span(use), name)
        self.patch.edit(rule, *script.span(call), text)

    def _is_named_in_text(self, step: Step, name: str) -> bool:
        """A branch or an XCom names a task by its id."""
        own = [range(*self.script.span(node)) for node in (step.call, step.function) if node]
        mentions = re.finditer(rf"""["'.]{re.escape(name)}["']""", self.script.text)
        return not name or any(all(m.start() not in span for span in own) for m in mentions)

    def _free(self, name: str) -> str:
        while self.script.is_taken(name) or name in self._new_names:
            name += "_"
        self._new_names.add(name)
        return name

    def remove(self, step: Step, rule: Rule) -> None:
        self._going[step] = rule

    def remove_assignment(self, call: cst.Call, rule: Rule) -> None:
        self._gone[self.script.statement(call)] = rule

    def finish(self) -> None:
        """A task that cannot be taken out with the order kept stays, as one that does nothing."""
        removable = self._removable()
        going: dict[cst.CSTNode | str, Rule] = {}
        for step, rule in self._going.items():
            if step.call in removable:
                going[step.call] = self._retired[step] = rule
                if step.call not in self.graph.mentions:
                    self._gone[self.script.statement(step.call)] = rule
            else:
                empty = self.standard(rule, "empty", "EmptyOperator")
                self.replace(step, rule, empty, {})
        if going:
            self._rejoin(going)
        self._remove_functions()
        remove_statements(self.script, self._gone)

    def _removable(self) -> list[cst.Call]:
        calls = [step.call for step in self._going if self._is_detachable(step)]
        if self.graph.without(calls):
            return calls
        found: list[cst.Call] = []
        for call in calls * 2:  # One may be able to go only once a later one has.
            if call not in found and self.graph.without([*found, call]):
                found.append(call)
        return found

    def _is_detachable(self, step: Step) -> bool:
        script, call = self.script, step.call
        name = task_id(script, step)
        if _EFFECTS & set(step.arguments) or (name and self._is_named_in_text(step, name)):
            return False
        # Under another trigger rule, what a task waits for directly decides whether it runs.
        if "trigger_rule" in script.text or self._would_empty_its_group(step):
            return False
        if target := variable(script, call):
            uses = script.uses(target.value, script.parents[call])
            stands_alone = len(getattr(script.statement(call), "body", ())) == 1
            return stands_alone and all(
                self.graph.task(u) is call and u in self.graph.mentions for u in uses
            )
        return call in self.graph.mentions or isinstance(script.parents[call], cst.Expr)

    def _would_empty_its_group(self, step: Step) -> bool:
        """Airflow draws no dependency through an empty group, so its last task stays."""
        group = group_of(self.script, step)
        members = [
            s for s in find_steps(self.script) if group and group_of(self.script, s) is group
        ]
        return step in members[-1:] and all(member in self._going for member in members)

    def _rejoin(self, going: dict[cst.CSTNode | str, Rule]) -> None:
        rejoined, script = self.graph.without(going), self.script
        assert rejoined
        rule = next(iter(going.values()))
        added: dict[cst.BaseExpression, list[str]] = {}
        for node, statement in rejoined.added:
            added.setdefault(node, []).append(statement)
        for chain in self.graph.chains:
            if (links := rejoined.chains.get(chain.node)) is None:
                continue
            line_break = f"\n{script.indent(chain.node)}"
            if len(links) > 1:
                self._shorten(chain, links, rule)
                end = script.span(chain.node)[1]
                for statement in added.get(chain.node, []):
                    self.patch.edit(rule, end, end, line_break + statement)
                continue
            # A call in what is left still has to make its task.
            items = (item for link in links for item in link.items)
            calls = [self.kept(item) for item in items if isinstance(item, cst.Call)]
            if lines := [*calls, *added.get(chain.node, [])]:
                self.patch.edit(rule, *script.span(chain.node), line_break.join(lines))
            else:
                self._gone[script.statement(chain.node)] = rule

    def _shorten(self, chain: Chain, links: Sequence[Link], rule: Rule) -> None:
        left = {link.node: link for link in links}
        remove_items(self.script, rule, [link.node for link in chain.links], left)
        for link in chain.links:
            if link.node in left:
                remove_items(self.script, rule, link.items, left[link.node].items)

    def keeps(self, step: Step) -> bool:
        """Tell whether the function of a task that is gone has other callers."""
        return step in self._retired and bool(step.function) and step.function not in self._gone

    def _remove_functions(self) -> None:
        script = self.script
        for step, rule in self._retired.items():
            if function := step.function:
                uses = script.uses(function.name.value, function)
                if all(any(script.is_within(u, s.call) for s in self._retired) for u in uses):
                    self._gone[function] = rule
