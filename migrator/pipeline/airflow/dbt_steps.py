"""How a DAG runs dbt: what its steps already build and test, and how to add one more."""

import posixpath
import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

import libcst as cst

from migrator.changes.findings import REVIEW, Rule
from migrator.dbt.layout import is_inside, join
from migrator.pipeline.airflow.editor import Editor
from migrator.pipeline.airflow.script import Script, argument, keywords
from migrator.pipeline.airflow.steps import COMMON, Step
from migrator.pipeline.airflow.values import entries, is_known, value
from migrator.pipeline.tables import Table

NEW_DBT_STEP = Rule(
    "dag-runs-dbt",
    why="This task now runs dbt, and the DAG has no other task that shows how.",
    advice="Make sure that the worker has dbt on its PATH, and the project at this place.",
)

_COSMOS_SETTINGS = ("project_config", "profile_config", "execution_config", "operator_args")
_COMMAND = re.compile(r"\bdbt\s+(?:--?\S+\s+)*?(run|build|test|seed)\b([^;&|\n]*)")
_SELECTION = re.compile(
    r"\s+(?:-[smf]|--(?:select|models?|exclude|selector|full-refresh))(?:[ =]+(?!-)\S+)*(?!\S)"
)


class Run(NamedTuple):
    """A Cosmos group or DAG, or a shell task with a dbt command."""

    call: cst.Call
    verbs: set[str]
    select: list[str] | None  # Empty for the whole project; None if it is not understood.
    command: str = ""


def find_runs(script: Script) -> list[Run]:
    runs = []
    for call in script.calls:
        command = value(script, keywords(call).get("bash_command"))
        if script.short(call) in ("DbtTaskGroup", "DbtDag"):
            runs.append(_cosmos(script, call))
        elif re.fullmatch(r"cosmos\..*Dbt(Run|Build)(?!Operation)\w*Operator", script.dotted(call)):
            runs.append(Run(call, {"run"}, None))
        elif isinstance(command, str) and (found := list(_COMMAND.finditer(command))):
            whole = [match[1] for match in found if not _SELECTION.search(match[2])]
            verbs = {"seed", "run", "test"} if "build" in whole else set(whole)
            runs.append(
                Run(call, verbs or {match[1] for match in found}, [] if whole else None, command)
            )
    return runs


def _cosmos(script: Script, call: cst.Call) -> Run:
    given = keywords(call).get("render_config")
    render = script.resolved(given) if given else None
    options = keywords(render) if isinstance(render, cst.Call) else {}
    select = value(script, options.get("select")) or []
    is_in_sight = render is None or isinstance(render, cst.Call)
    is_narrowed = {"exclude", "selector"} & {*options, *keywords(call)} or "select" in keywords(
        call
    )
    is_plain = is_in_sight and not is_narrowed and isinstance(select, list) and is_known(select)
    is_untested = "none" in str(value(script, options.get("test_behavior")) or "").lower()
    verbs = {"seed", "run"} if is_untested else {"seed", "run", "test"}
    return Run(call, verbs, select if is_plain else None)


def covers(run: Run, verb: str, table: Table) -> bool:
    """Tell whether a run surely seeds, or tests, a table."""
    project, resource = table
    # Cosmos makes no task of a source, nor of the tests of a model that it does not build.
    is_rendered = resource.kind != "source" and resource.materialized != "ephemeral"
    if verb not in run.verbs or run.select is None or not (run.command or is_rendered):
        return False
    paths = [
        join(project.root, s.removeprefix("path:")) for s in run.select if s.startswith("path:")
    ]
    named = resource.name in run.select or any(is_inside(resource.path, path) for path in paths)
    return named or not run.select


def beside(editor: Editor, rule: Rule, path: str) -> str:
    """Give Python for a path in the repository, wherever the repository is deployed."""
    folder = posixpath.dirname(editor.script.path)
    parts = posixpath.relpath(f"/{path}", f"/{folder}").split("/")
    rest = "/".join(part for part in parts if part not in (".", ".."))
    root = f"{editor.require(rule, 'pathlib', 'Path')}(__file__).parents[{parts.count('..')}]"
    return f"{root} / {editor.quote(rest)}" if rest else root


def run_dbt(
    editor: Editor,
    step: Step,
    rule: Rule,
    runs: Sequence[Run],
    verb: str,
    select: list[str],
    root: str,
) -> None:
    """Make a task run `dbt seed` or `dbt test`, in the way that the DAG's other tasks run dbt."""
    name = f"seed_{select[0]}" if verb == "seed" else ""
    for run in runs:
        copy = _like_shell if run.command else _like_cosmos
        if arguments := copy(editor, run, step, verb, select):
            operator = editor.script.code(run.call.func)
            if not run.command:
                operator = editor.require(
                    rule, "cosmos.operators.local", f"Dbt{verb.title()}LocalOperator"
                )
            editor.replace(step, rule, operator, arguments, name)
            return
    command = editor.quote(shlex.join(["dbt", verb, "--select", *select]))
    arguments = {"bash_command": command, "cwd": f"str({beside(editor, rule, root)})"}
    operator = editor.standard(rule, "bash", "BashOperator")
    editor.replace(step, rule, operator, arguments, name)
    editor.patch.note(NEW_DBT_STEP, editor.script.start(step.call), REVIEW)


def _like_shell(
    editor: Editor, run: Run, step: Step, verb: str, select: list[str]
) -> dict[str, str]:
    script, given = editor.script, keywords(run.call)
    copied = {key: given[key] for key in ("cwd", "env", "append_env") if key in given}
    node = script.resolved(given["bash_command"])
    source = script.code(node)
    found = list(_COMMAND.finditer(source[:-1].rstrip("\"'")))
    if not isinstance(node, cst.SimpleString | cst.FormattedString) or len(found) != 1:
        return {}
    if not _is_ready(script, [node, *copied.values()], step) or "\\" in found[0][2]:
        return {}
    match = found[0]
    options = _SELECTION.sub("", match[2].rstrip())
    gap = match[2][len(match[2].rstrip()) :]
    own = f"{verb} --select {' '.join(select)}{options}{gap}"
    command = source[: match.start(1)] + own + source[match.end() :]
    return {"bash_command": command} | {key: script.code(node) for key, node in copied.items()}


def _like_cosmos(
    editor: Editor, run: Run, step: Step, verb: str, select: list[str]
) -> dict[str, str]:
    script, given = editor.script, keywords(run.call)
    nodes = {key: given[key] for key in _COSMOS_SETTINGS if key in given}
    if not {"project_config", "profile_config"} <= set(nodes):
        return {}
    execution = nodes.get("execution_config")
    how = script.code(script.resolved(execution)) if execution else ""
    is_local = not re.search(r"ExecutionMode\.(?!LOCAL)", how)
    twice = COMMON & set(step.arguments) & set(entries(script, nodes.get("operator_args")) or ())
    if twice or not is_local or not _is_ready(script, list(nodes.values()), step):
        return {}
    holder = execution if execution and "dbt_project_path" in how else nodes["project_config"]
    arguments = {
        "project_dir": _field(script, holder, "dbt_project_path"),
        "profile_config": editor.kept(nodes["profile_config"]),
        "select": editor.list_of(step, select),
    }
    if execution:
        arguments["dbt_executable_path"] = _field(script, execution, "dbt_executable_path")
    if "operator_args" in nodes:
        arguments["**"] = script.code(nodes["operator_args"])
    return arguments


def _field(script: Script, config: cst.BaseExpression, name: str) -> str:
    given = keywords(config).get(name) if isinstance(config, cst.Call) else None
    if isinstance(config, cst.Call) and script.short(config) == "ProjectConfig":
        given = argument(config, name, 0)
    return script.code(given) if given else f"{script.code(config)}.{name}"


def _is_ready(script: Script, nodes: Sequence[cst.CSTNode], step: Step) -> bool:
    """Tell whether every variable in these expressions has its value where the step stands."""
    names = (name for name in script.reads if any(script.is_within(name, n) for n in nodes))
    outer = set(script.ancestors(script.scope(step.call)))
    return all(
        script.scope(binder) in outer
        or (
            script.scope(binder) is script.scope(step.call)
            and script.start(binder) < script.start(step.call)
        )
        for binder in filter(None, map(script.binder, names))
    )
