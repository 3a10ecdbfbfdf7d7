"""A DAG's tasks, whether operators or decorated functions."""

from collections.abc import Iterator
from typing import NamedTuple

import libcst as cst

from migrator.pipeline.airflow.script import Script, keywords
from migrator.pipeline.airflow.values import is_known, value

# What every operator takes, and so what a task keeps when it gets another operator.
COMMON = frozenset(
    """dag default_args depends_on_past do_xcom_push doc doc_md email email_on_failure
    email_on_retry end_date execution_timeout executor executor_config inlets max_active_tis_per_dag
    max_retry_delay on_execute_callback on_failure_callback on_retry_callback on_skipped_callback
    on_success_callback outlets owner params pool pool_slots priority_weight queue retries
    retry_delay retry_exponential_backoff sla start_date task_display_name task_group trigger_rule
    wait_for_downstream weight_rule""".split()
)


class Step(NamedTuple):
    call: cst.Call  # What makes the task.
    function: cst.FunctionDef | None = None  # What it runs, if that is in the same file.
    # For a decorated function: its decorator and any `override()`, which take the arguments.
    settings: tuple[cst.BaseExpression, ...] = ()

    @property
    def arguments(self) -> dict[str, cst.BaseExpression]:
        """Those of its operator."""
        calls = (call for call in self.settings or [self.call] if isinstance(call, cst.Call))
        return {key: node for call in calls for key, node in keywords(call).items()}


def find_steps(script: Script) -> Iterator[Step]:
    for call in script.calls:
        if isinstance(script.parents[call], cst.Decorator) or _overridden(call):
            continue
        overridden = _overridden(call.func)
        function = _function(script, overridden or call.func)
        decorators = [d.decorator for d in function.decorators] if function else []
        if marks := [d for d in decorators if "task" in script.dotted(d).split(".")]:
            yield Step(call, function, (marks[0], call.func) if overridden else (marks[0],))
        elif "task_id" in keywords(call) or script.short(call) == "load_file":
            yield Step(call, _function(script, keywords(call).get("python_callable")))


def _overridden(node: cst.BaseExpression) -> cst.BaseExpression | None:
    """Give `f` in `f.override(...)`."""
    method = node.func if isinstance(node, cst.Call) else None
    is_override = isinstance(method, cst.Attribute) and method.attr.value == "override"
    return method.value if is_override and isinstance(method, cst.Attribute) else None


def _function(script: Script, node: cst.BaseExpression | None) -> cst.FunctionDef | None:
    binder = script.binder(node) if isinstance(node, cst.Name) else None
    return binder if isinstance(binder, cst.FunctionDef) else None


def variable(script: Script, call: cst.Call) -> cst.Name | None:
    """Give the name in `name = call`."""
    parent = script.parents[call]
    if isinstance(parent, cst.Assign) and len(parent.targets) == 1:
        target = parent.targets[0].target
        return target if isinstance(target, cst.Name) else None
    return None


def task_id(script: Script, step: Step) -> str:
    """Give its id, or nothing if that is not a constant."""
    found = value(script, step.arguments.get("task_id"))
    if found is None and step.function:
        found = step.function.name.value
    if not isinstance(found, str) or not is_known(found):
        return ""
    # Airflow numbers the later calls of a decorated function.
    calls = [s.call for s in find_steps(script) if step.settings and s.settings == step.settings]
    return f"{found}__{calls.index(step.call)}" if step.call in calls[1:] else found


def group_of(script: Script, step: Step) -> cst.CSTNode | None:
    """Give what stands for a task's group: a `with` block, a function, or the group's call."""
    if given := step.arguments.get("task_group"):
        return script.resolved(given)
    for node in script.ancestors(step.call):
        heads = [item.item for item in node.items] if isinstance(node, cst.With) else []
        heads += [decorator.decorator for decorator in getattr(node, "decorators", ())]
        if any(script.short(script.resolved(h)) in ("TaskGroup", "task_group") for h in heads):
            return node
    return None
