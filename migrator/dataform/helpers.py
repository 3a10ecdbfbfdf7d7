"""Turns the constants and template functions of includes/ into vars and macros."""

import re
from collections import defaultdict
from functools import cache
from typing import Any

from migrator.changes.findings import CONVERTED, Rule
from migrator.changes.patch import Patch
from migrator.dataform.actions import Action, Evaluation, Piece, Remark
from migrator.dataform.graph import unused
from migrator.dataform.sqlx import js_code
from migrator.dataform.text import TABLE, TAG, jinja, masked, tag
from migrator.errors import UnreadableError
from migrator.sql.context import Context
from migrator.sql.convert import convert_template
from migrator.template.code import quote

HELPER = Rule(
    "dataform-helper",
    why="A constant of includes/ becomes a var, and a function that only fills in a template "
    "becomes a macro.",
)
EXPANSION = Rule(
    "dataform-expansion",
    why="JavaScript with no faithful Jinja form is evaluated, and the SQL that it gave is written.",
)

# Values that are no SQL of their own, so that nothing in them needs converting.
_WORDS = re.compile(r"[\w.%:@/-]+(?: [A-Za-z_]\w*)?")
_ARGUMENT = r"""'[^'\\\n]*'|"[^"\\\n]*"|-?\d+"""
_CALL = re.compile(rf"(\w+\.\w+)\(((?:\s*(?:{_ARGUMENT})\s*,?)*)\s*\)")
_HEAD = re.compile(r"(?:function\b\s*)?(?:\w*\s*\(([\w\s,]*)\)|(\w+))\s*(?:=>)?")
_ONLY_JOINS = re.compile(r"(?:[\w\s+;{}]|(?<![=!])=(?![=>]))*")
_JINJA_WORDS = frozenset("and false is none not or self this true varargs".split())
_NATIVE = re.compile(r"(?:ctx\.)?(?:ref|resolve|self|when|incremental)\s*\(")


def is_words(text: str) -> bool:
    return bool(_WORDS.fullmatch(text)) and not re.search(r"(?i)current_|[a-z]/|--", text)


class Helpers:
    def __init__(self, evaluation: Evaluation, taken_vars: list[str]) -> None:
        self.exports = evaluation.exports
        self.vars: dict[str, Any] = {}
        self.macros: dict[str, dict[str, str]] = defaultdict(dict)  # By include, then by name.
        self.expansions: dict[str, dict[str, None]] = defaultdict(dict)  # By action.
        self.remarks: list[Remark] = []
        self._var_names: dict[str, str] = {}
        self._macro_names: dict[str, str] = {}
        self._taken_vars = {name.lower() for name in taken_vars}
        self._taken_macros = {"run_date", "schema_suffix", "table_prefix", "run_query", "run_hooks"}

    def write(self, action: Action, slot: str, piece: Piece, text: str) -> str:
        """Give what stands for a placeholder whose SQL is `text` in every run."""
        if piece.text is None:
            return tag(f"unconverted({quote(' '.join(piece.code.split()))})")
        if not piece.code or _NATIVE.match(piece.code):
            return text
        written = None
        if action.kind != "test" and text.strip() and not TAG.search(text):
            written = self._as_var(piece.code, text.strip())
            written = written or self._as_macro(action, piece.code, text)
        rule = HELPER if written else EXPANSION
        self.remarks.append(Remark(rule, CONVERTED, "", action.path, piece.line, "${"))
        if written:
            return text.replace(text.strip(), tag(written), 1)
        self.expansions[action.key][_origin(piece.code)] = None
        return text

    def _as_var(self, code: str, text: str) -> str | None:
        value = self.exports.get(code, {}).get("value")
        if str(value) != text or isinstance(value, bool) or not is_words(text):
            return None
        if code not in self._var_names:
            self._var_names[code] = unused(_snake(code.partition(".")[2]), self._taken_vars)
            self.vars[self._var_names[code]] = value
        return f"var({quote(self._var_names[code])})"

    def _as_macro(self, action: Action, code: str, text: str) -> str | None:
        call = _CALL.fullmatch(code)
        name, arguments = (call[1], re.findall(_ARGUMENT, call[2])) if call else (code, [])
        export = self.exports.get(name, {})
        template = export.get("template" if call else "value")
        parameters = _parameters(export["source"]) if "source" in export else []
        values = [argument.strip("'\"") for argument in arguments]
        if not isinstance(template, str) or parameters is None or len(parameters) != len(values):
            return None
        if TABLE.sub(lambda match: values[int(match[1])], template) != text:
            return None
        if action.has_script_names or ";" in masked(text) or not all(map(is_words, values)):
            return None
        body = jinja(TABLE.sub(lambda match: tag(parameters[int(match[1])]), template.strip()))
        if not _converts_alone(body):
            return None
        if name not in self._macro_names:
            macro = self._macro_names[name] = unused(_snake(name), self._taken_macros)
            head = f"{{% macro {macro}({', '.join(parameters)}) -%}}"
            self.macros[export["path"]][macro] = f"{head}\n    {body}\n{{%- endmacro %}}\n"
        return f"{self._macro_names[name]}({', '.join(arguments)})"


@cache
def _converts_alone(template: str) -> bool:
    """SQL whose rewrite rests on its columns' types is better expanded where these are known."""
    patch = Patch(template)
    convert_template(patch, Context(utc=False))
    return all(note.level == CONVERTED for note in patch.notes)


def _parameters(source: str) -> list[str] | None:
    """Give a function's parameters, if all that it does is join them with text."""
    head = _HEAD.match(source)
    try:
        if not head or not _ONLY_JOINS.fullmatch(js_code(source[head.end() :])):
            return None
    except UnreadableError:
        return None
    taken = set(_JINJA_WORDS)
    return [unused(_snake(name), taken) for name in re.findall(r"\w+", head[1] or head[2] or "")]


def _snake(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|\W", "_", name).lower()


def _origin(code: str) -> str:
    match = re.match(r"[\w.]+(\()?", code)
    return f"{match[0]}{')' if match[1] else ''}" if match else "an expression"
