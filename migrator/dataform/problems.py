"""Reports the files and actions that could not be translated."""

from collections.abc import Iterator

from migrator.changes.findings import MANUAL, Rule
from migrator.dataform.actions import TABLES, Action, Evaluation, Remark
from migrator.dataform.configs import LOST_SETTING
from migrator.dataform.graph import Graph, is_unconverted
from migrator.dataform.sources import Sources
from migrator.dataform.text import TABLE, has_code

JAVASCRIPT = Rule(
    "dataform-javascript",
    why="JavaScript that cannot be evaluated gives no SQL to convert.",
    advice="Mend the script and convert again. Copy a package's code to includes/ and require it "
    "by its path. Or write this part of the dbt project by hand.",
)
UNSUPPORTED = Rule(
    "dataform-unconverted-action",
    why="dbt has no counterpart of this action. If others read its table, that is now a source.",
    advice="Do its work in a model or a task of its own.",
)
MISSING = Rule(
    "dataform-missing-action",
    why="No action has this name, so it is taken to be a table that is made elsewhere.",
    advice="Check its entry in models/_sources.yml. If a package or a file that failed defines "
    "it, mend that and convert again.",
)


def problems(evaluation: Evaluation, graph: Graph, sources: Sources) -> Iterator[Remark]:
    for error in evaluation.errors:
        cause = error.get("cause", error)
        elsewhere = cause["path"] != error["path"]
        place = f" ({cause['path']}, line {cause['line']})" if elsewhere else ""
        message = f"This could not be evaluated: {error['message'].rstrip('.')}{place}."
        yield Remark(JAVASCRIPT, MANUAL, message, error["path"], error["line"])
    for action in graph.actions.values():
        if action.kind == "missing":
            message = f"No action is named {action.name}, so it is now a source."
            yield action.remark(MISSING, MANUAL, message, action.name)
        elif reason := _problem(action, graph):
            yield action.remark(UNSUPPORTED, MANUAL, reason)
    for key in ("databaseSuffix", "disableAssertions"):
        if sources.setting(key):
            message = f"`{key}` does not carry over; set the workspace or `--exclude` in dbt."
            yield Remark(LOST_SETTING, MANUAL, message, sources.settings_path)


def _problem(action: Action, graph: Graph) -> str:
    if action.failed:
        return ""
    if action.key in graph.twins and action.kind != "declaration":
        return f"An earlier action has the same schema and name as {action.name}."
    if is_unconverted(action):
        kind = "action compiled just in time" if "jitCode" in action.settings else action.kind
        return f"dbt has no counterpart of a Dataform {kind}."
    has_query = any(has_code(p.text or p.code) for p in action.pieces.get("query", []))
    if action.kind in (*TABLES, "assertion") and not has_query and "parent" not in action.settings:
        return f"{action.name} has no query, so dbt cannot run it."
    return unit_test_problem(action, graph) if action.kind == "test" else ""


def unit_test_problem(test: Action, graph: Graph) -> str:
    tested = graph.actions.get(test.tested)
    if not tested or tested.kind not in TABLES or graph.role(tested) != "model":
        return "The table or view that this tests was not converted."
    read = {
        key for piece in tested.pieces.get("query", []) for key in TABLE.findall(piece.text or "")
    }
    for key in sorted(read - {tested.key}):
        name = graph.actions[key].name
        if key not in test.inputs:
            return f"The test has no input for {name}."
        if key not in graph.needs[tested.key]:
            return f"dbt cannot put a test's rows in place of resolve('{name}')."
    return ""
