"""Removes the imports and constants that a DAG's rewrite left unused, and adds new imports."""

import ast
from collections import Counter
from collections.abc import Mapping

import libcst as cst

from migrator.changes.findings import CONVERTED, MANUAL, Rule
from migrator.pipeline.airflow.removal import remove_items, remove_statements
from migrator.pipeline.airflow.script import Script, Statement, aliases

GOOGLE = ("airflow.providers.google", "google.cloud", "pandas_gbq", "cosmos.profiles.bigquery")

UNUSED = Rule("unused-import", why="Nothing in the converted DAG uses this any more.")
WOULD_BREAK = Rule(
    "dag-would-break",
    why="A DAG whose rewrite would not be valid Python is left as it is.",
    advice="Put one statement on each line and convert again, or migrate the DAG by hand.",
)


def is_googles(dotted: str) -> bool:
    is_old = dotted.startswith("airflow.contrib.") and any(
        word in dotted.lower() for word in ("bigquery", "gcs", "gcp", "dataflow", "dataproc")
    )
    return is_old or dotted.startswith(GOOGLE) or dotted.startswith("cosmos.profiles.Google")


def tidy(script: Script, new_imports: Mapping[str, Rule], is_dag: bool) -> bool:
    """Give False if the rewrite had to be dropped."""
    patch = script.patch
    before = _reads(script.text)
    try:
        after = _reads(patch.result())
    except SyntaxError:
        patch.edits.clear()
        patch.notes[:] = [note for note in patch.notes if note.level != CONVERTED]
        patch.note(WOULD_BREAK, 0, MANUAL)
        return False
    going = _constants(script, before, after, is_dag)
    for node in script.imports:
        named = list(aliases(node))
        staying = [
            alias
            for alias, local, dotted in named
            if after[local] or not (before[local] or (is_dag and is_googles(dotted)))
        ]
        if len(staying) == len(named) or _is_edited(script, node):
            continue
        patch.note(UNUSED, script.start(node), CONVERTED)
        if staying:
            remove_items(script, UNUSED, [alias for alias, _, _ in named], staying)
        elif len(getattr(script.statement(node), "body", ())) == 1:
            going[script.statement(node)] = UNUSED
    _add_imports(script, new_imports)
    remove_statements(script, going)
    return True


def _reads(code: str) -> Counter[str]:
    names = (node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name))
    return Counter(name.id for name in names if isinstance(name.ctx, ast.Load))


def _constants(
    script: Script, before: Counter[str], after: Counter[str], is_dag: bool
) -> dict[Statement, Rule]:
    """Other files may import the constants of a module that is no DAG."""
    going: dict[Statement, Rule] = {}
    for node in reversed(script.parents) if is_dag else ():
        if isinstance(node, cst.Assign) and isinstance(
            node.value, cst.BaseString | cst.List | cst.Dict
        ):
            names = [script.code(target.target) for target in node.targets]
            statement = script.statement(node)
            alone = len(getattr(statement, "body", ())) == 1
            unused = all(before[name] and not after[name] for name in names)
            if unused and alone and not _is_edited(script, node):
                going[statement] = UNUSED
                script.patch.note(UNUSED, script.start(node), CONVERTED)
                after.subtract(_reads(f"({script.code(node.value)})"))
    return going


def _is_edited(script: Script, node: cst.CSTNode) -> bool:
    start, end = script.span(node)
    return any(edit.start < end and start < edit.end for edit in script.patch.edits)


def _add_imports(script: Script, lines: Mapping[str, Rule]) -> None:
    """They go after the last import of the first run of them."""
    top = [s for s in script.module.body if s in map(script.statement, script.imports)]
    body = list(script.module.body)
    run = [s for n, s in enumerate(top) if body.index(s) == body.index(top[0]) + n]
    at = script.text.find("\n", script.span(run[-1])[1]) + 1 if run else script.start(body[0])
    for line in sorted(lines):
        script.patch.edit(lines[line], at, at, f"{line}\n")
