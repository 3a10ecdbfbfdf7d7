"""Reads a model's text, and that of the macros it calls, for what changes from run to run."""

import re
from typing import NamedTuple

from migrator.dbt.calls import REF, SOURCE
from migrator.dbt.project import Project
from migrator.errors import UnreadableError
from migrator.lazy import lazy
from migrator.template.tags import find_tags

_COMMENT = re.compile(r"(?s)\{#.*?#\}")
_SQL_COMMENT = re.compile(r"(?s)('(?:\\.|[^'\\\n])*'|\"(?:\\.|[^\"\\\n])*\")|--[^\n]*|/\*.*?\*/")
_MACRO = re.compile(r"(?s)\{%[-+]?\s*macro\s+(?:\w+?__)?(\w+)(.*?)endmacro")
_CALL = re.compile(r"""adapter\.dispatch\(\s*["'](\w+)|(?:(\w+)\.)?\b(\w+)\s*\(""")
_INPUT = re.compile(r"\b(?:ref|source)\s*\(")
_HARD_CODED = re.compile(r"\s(?:from|join|FROM|JOIN)\s+[`\w.-]+\.`?(\w+)")
_VOLATILE_WORDS = ("current_", "rand", "now", "uuid", "session_user", "tablesample", "system_time")
_VOLATILE = re.compile(
    r"\b(?:current_(?:date|datetime|time|timestamp)|tablesample|system_time"
    r"|(?:rand|now|generate_uuid|session_user)(?=\s*\())\b"
)
_OF_THE_RUN = re.compile(
    r"(?<![\w.'\"])(?:(?:var|env_var|run_query|statement|is_incremental|should_full_refresh"
    r"|load_relation|set_sql_header|get_columns_in_\w+)(?=\s*\()"
    r"|this|run_started_at|invocation_\w+|flags|modules\.datetime|adapter\.(?!dispatch|quote)\w+)\b"
)
# The macros of dbt and its packages that write the same SQL on every run.
_STEADY = re.compile(
    r"type_\w+|(generate_)?surrogate_key|any_value|array_\w+|bool_or|(safe_)?cast\w*|concat|date"
    r"|dateadd|datediff|date_trunc|deduplicate|escape_single_quotes|except|generate_series"
    r"|get_url_\w+|group_by|hash|haversine_distance|intersect|last_day|length|listagg|pivot"
    r"|position|replace|right|safe_(add|divide|subtract)|slugify|split_part|string_literal"
    r"|width_bucket|date_part|day_(name|of_\w+)|month_name|(iso_)?week_\w+|(from|to)_unixtimestamp"
)


class Code(NamedTuple):
    obstacle: str  # Why it cannot be a dynamic table's query; empty if it can.
    inputs: list[tuple[str, str]]  # Source and table, with no source for a `ref()`.


class Reader:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.packages = {"dbt", "dbt_utils", *(package.name for package in project.packages)}
        self.packages -= {member.name for member in project.local_packages}
        self._macros: dict[str, Code] = {}

    @lazy
    def bodies(self) -> dict[str, str]:
        """Each macro's text, with that of all its dispatched versions."""
        found: dict[str, str] = {}
        for member in [self.project, *self.project.local_packages]:
            for file in member.of_kind("macro"):
                for name, body in _MACRO.findall(member.files.text(file.path)):
                    found[name] = found.get(name, "") + "{% " + body + "%}\n"
        return found

    def read(self, text: str, own: str = "") -> Code:
        try:
            return self._read(text, own)
        except UnreadableError:
            return Code("has Jinja that cannot be read", [])

    def _read(self, text: str, own: str) -> Code:
        text = _COMMENT.sub("", text)
        tags = (tag.code for tag in find_tags(text) if tag.name != "config")
        code = "\n".join(tags)
        inputs = [("", name) for _, name in REF.findall(code)] + SOURCE.findall(code)
        if found := _OF_THE_RUN.search(code):
            return Code(f"uses {found[0]}, which can change from one dbt run to the next", [])
        if word := _volatile(text):
            return Code(f"uses {word}, and a refresh does not work out old rows again", [])
        if len(_INPUT.findall(code)) > len(inputs):
            return Code("works out the name of an input while dbt runs", [])
        for dispatched, package, name in dict.fromkeys(_CALL.findall(code)):
            if package in self.packages and not _STEADY.fullmatch(name):
                return Code(f"calls {package}.{name}, whose SQL may change between runs", [])
            if package not in self.packages and (name := name or dispatched) in self.bodies:
                inner = self._macro(name)
                if inner.obstacle:
                    return Code(f"calls {name}, which {inner.obstacle}", [])
                inputs += inner.inputs
        # A model that is read by its table's name is an input too.
        named = (name for name in _HARD_CODED.findall(text) if name != own)
        return Code("", inputs + [("", name) for name in named if self.project.ref(name)])

    def _macro(self, name: str) -> Code:
        if name not in self._macros:
            self._macros[name] = Code("", [])  # The answer for a macro that calls itself.
            self._macros[name] = self.read(self.bodies[name])
        return self._macros[name]


def _volatile(text: str) -> str:
    """Strings are searched too, as they may hold SQL for a macro."""
    text = text.lower()
    if not any(word in text for word in _VOLATILE_WORDS):
        return ""
    found = _VOLATILE.search(_SQL_COMMENT.sub(lambda match: match[1] or " ", text))
    return found[0] if found else ""
