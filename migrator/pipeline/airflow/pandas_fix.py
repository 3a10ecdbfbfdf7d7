"""Recognises a task that only rewrites a CSV's dates with pandas."""

import posixpath
from dataclasses import dataclass, field

import libcst as cst

from migrator.pipeline.airflow.script import Import, Script, argument, keywords
from migrator.pipeline.airflow.values import is_known, is_path_call, value


@dataclass
class Fix:
    source: str = ""
    encoding: str = "utf-8"
    delimiter: str = ","
    dates: dict[str, str] = field(default_factory=dict)  # Column: format, if it gives one.
    obstacle: str = ""


def read_fix(script: Script, function: cst.FunctionDef, file: str) -> Fix | None:
    """Give what a function does, if it is the one that writes that file."""
    calls = [call for call in script.calls if script.is_within(call, function)]
    written = (
        value(script, argument(c, "path_or_buf", 0)) for c in calls if _is(script, c, "to_csv")
    )
    if posixpath.basename(file) not in (posixpath.basename(str(path)) for path in written):
        return None
    fix = Fix()
    for line in function.body.body:
        statements = [*line.body] if isinstance(line, cst.SimpleStatementLine) else []
        if not statements or not all(
            _understood(script, statement, fix) for statement in statements
        ):
            code = script.code(line).partition("\n")[0].strip()
            return Fix(obstacle=f"{function.name.value} does more than parse dates: {code}")
    if not is_known(posixpath.basename(fix.source)) or not fix.source:
        return Fix(obstacle=f"{function.name.value} makes the file, from none in the repository.")
    return fix


def _is(script: Script, node: cst.CSTNode, name: str) -> bool:
    return isinstance(node, cst.Call) and script.short(node) == name


def _understood(script: Script, statement: cst.CSTNode, fix: Fix) -> bool:
    if isinstance(statement, Import):
        return True
    if not isinstance(statement, cst.Assign | cst.Expr):
        return False
    node = statement.value
    target = statement.targets[0].target if isinstance(statement, cst.Assign) else None
    if isinstance(target, cst.Subscript):
        return _date(script, target, node, fix)
    if target is not None and not isinstance(target, cst.Name):
        return False
    if not isinstance(node, cst.Call) or is_path_call(script, node):
        return isinstance(node, cst.BaseString | cst.BinaryOperation | cst.Call)
    options = {key: value(script, given) for key, given in keywords(node).items()}
    if _is(script, node, "read_csv") and not fix.source and is_known(options.get("encoding")):
        fix.source = str(value(script, argument(node, "filepath_or_buffer", 0)))
        fix.encoding = options.pop("encoding", fix.encoding)
        fix.delimiter = options.pop("sep", options.pop("delimiter", fix.delimiter))
        return set(options) <= {"filepath_or_buffer", "low_memory"} and len(fix.delimiter) == 1
    if _is(script, node, "to_csv"):
        return options.pop("index", True) is False and set(options) <= {"path_or_buf", "encoding"}
    return script.short(node) in ("print", "info", "debug")


def _date(script: Script, target: cst.Subscript, node: cst.BaseExpression, fix: Fix) -> bool:
    """`df['a'] = pd.to_datetime(df['a'], format=...)`"""
    index = target.slice[0].slice
    if not isinstance(node, cst.Call) or not isinstance(index, cst.Index):
        return False
    column, given = value(script, index.value), argument(node, "arg", 0)
    form = value(script, keywords(node).get("format")) or ""
    fix.dates[str(column)] = form
    return (
        _is(script, node, "to_datetime")
        and isinstance(given, cst.Subscript)
        and script.code(given).replace('"', "'") == script.code(target).replace('"', "'")
        and is_known([column, form])
        and set(keywords(node)) <= {"arg", "format", "errors", "utc"}
    )
