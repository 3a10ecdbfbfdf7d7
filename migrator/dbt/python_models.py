"""Makes the mechanical changes to a Python model, and reports the rest."""

import re
from bisect import bisect_right
from collections.abc import Sequence

import libcst as cst
import libcst.matchers as m
from libcst.helpers import get_full_name_for_node
from libcst.metadata import MetadataWrapper, PositionProvider

from migrator.changes.findings import CONVERTED, MANUAL, Rule
from migrator.changes.patch import Patch
from migrator.dbt.project import Project
from migrator.dbt.resources import Resource
from migrator.errors import UnreadableError

_GOOGLE_CONFIG = re.compile(
    r"submission_method|dataproc_\w+|gcs_bucket|compute_region|notebook_template_id"
    r"|enable_list_inference|intermediate_format|jar_file_uri|batch_id|timeout"
)
_ZETTAPARK = {
    "pyspark.sql.functions": "clickzetta.zettapark.functions",
    "pyspark.sql.types": "clickzetta.zettapark.types",
    "pyspark.sql.window": "clickzetta.zettapark.window",
}
_ZETTAPARK_NAMES = frozenset(["functions", "types", "Window", "DataFrame", "Column", "Row"])

PYTHON_MODEL = Rule(
    "python-model",
    why="A Python model ran on Dataproc or BigFrames. It now runs inside dbt on ZettaPark, whose "
    "DataFrames resemble PySpark's but are not the same.",
    advice="Install dbt-clickzetta[python], and check each DataFrame call against ZettaPark.",
    source="LakehousePythonZettapark.md",
)
GOOGLE_CONFIG = Rule(
    "python-submission-config",
    why="These configs chose where Google ran the model, and mean nothing on the Lakehouse.",
)
IMPORT = Rule(
    "python-spark-import",
    why="ZettaPark takes the place of `pyspark.sql`. It has none for BigFrames, Google's clients "
    "or the rest of Spark.",
    advice="Rewrite the code that uses this import with ZettaPark or pandas.",
    source="LakehousePythonZettapark.md",
)
RELATION = Rule(
    "python-relation",
    why="In a Python model, the Lakehouse adapter looks for a `ref` in the model's own schema and "
    "for a source in a schema of the source's name, and has no `is_incremental`.",
    advice="Keep the call so that dbt sees the dependency, and read the table with "
    "`session.table('schema.table')`.",
)


def rewrite_python_model(patch: Patch, model: Resource, project: Project) -> None:
    try:
        wrapper = MetadataWrapper(cst.parse_module(patch.text), unsafe_skip_copy=True)
    except cst.ParserSyntaxError as error:
        raise UnreadableError(f"This Python is malformed: {error.message}") from None
    wrapper.visit(_Rewriter(patch, model, project))


class _Rewriter(cst.CSTVisitor):
    METADATA_DEPENDENCIES = (PositionProvider,)

    def __init__(self, patch: Patch, model: Resource, project: Project) -> None:
        self.patch = patch
        self.model = model
        self.project = project
        self.lines = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", patch.text))]
        self.session = "session"

    def span(self, node: cst.CSTNode) -> tuple[int, int]:
        at = self.get_metadata(PositionProvider, node)
        start, end = (self.lines[p.line - 1] + p.column for p in (at.start, at.end))
        return start, end

    def visit_FunctionDef(self, node: cst.FunctionDef) -> None:
        if node.name.value == "model":
            self.patch.note(PYTHON_MODEL, self.span(node)[0], MANUAL)
            self.session = node.params.params[-1].name.value if node.params.params else ""

    def visit_Import(self, node: cst.Import) -> None:
        for alias in node.names:
            # Without `as`, the code spells the module's name out wherever it uses it.
            self.rewrite_import(alias.name, _ZETTAPARK if alias.asname else {})

    def visit_ImportFrom(self, node: cst.ImportFrom) -> None:
        aliases = node.names if isinstance(node.names, Sequence) else []
        known = aliases and all(alias.evaluated_name in _ZETTAPARK_NAMES for alias in aliases)
        whole = {"pyspark.sql": "clickzetta.zettapark"} if known else {}
        if node.module and not node.relative:
            self.rewrite_import(node.module, _ZETTAPARK | whole)

    def rewrite_import(self, module: cst.CSTNode, counterparts: dict[str, str]) -> None:
        name = get_full_name_for_node(module) or ""
        if name in counterparts:
            self.patch.replace(IMPORT, *self.span(module), counterparts[name])
        elif name.partition(".")[0] in ("pyspark", "bigframes", "google", "pandas_gbq"):
            self.patch.note(IMPORT, self.span(module)[0], MANUAL, f"{name} has no counterpart.")

    def visit_Attribute(self, node: cst.Attribute) -> None:
        if m.matches(node, m.Attribute(m.Name("dbt"), m.Name("is_incremental"))):
            message, advice = "`dbt.is_incremental` is missing.", "Rebuild the table on each run."
            self.patch.note(RELATION, self.span(node)[0], MANUAL, message, advice)

    def visit_Call(self, node: cst.Call) -> None:
        name = get_full_name_for_node(node.func)
        literals = [arg.value for arg in node.args if isinstance(arg.value, cst.SimpleString)]
        if name == "dbt.config":
            self.drop_configs(node)
        elif name in ("dbt.ref", "dbt.source") and literals:
            self.check_relation(node, name, [str(text.evaluated_value) for text in literals])
        elif name == f"{self.session}.sql":
            message = "This query ran on Spark, not on BigQuery, and is left as it is."
            self.patch.note(PYTHON_MODEL, self.span(node)[0], MANUAL, message)

    def drop_configs(self, call: cst.Call) -> None:
        text = self.patch.text
        for argument in call.args:
            if argument.keyword and _GOOGLE_CONFIG.fullmatch(argument.keyword.value):
                start, end = self.span(argument.keyword)[0], self.span(argument.value)[1]
                self.patch.note(GOOGLE_CONFIG, start, CONVERTED)
                if isinstance(argument.comma, cst.Comma):
                    end = self.span(argument.comma)[1]
                end += len(text[end:]) - len(text[end:].lstrip(" "))
                line = self.lines[bisect_right(self.lines, start) - 1]
                if not text[line:start].strip() and text[end] in "\r\n":
                    start, end = line, self.lines[bisect_right(self.lines, end)]
                self.patch.edit(GOOGLE_CONFIG, start, end, "")

    def check_relation(self, call: cst.Call, function: str, names: list[str]) -> None:
        if function == "dbt.ref":
            other = self.project.ref(names[-1])
            found = other is not None and other.materialized != "ephemeral"
            expected = {"schema": self.model.value("schema", ""), "alias": names[-1]}
            defaults = {"schema": "", "alias": names[-1]}
        else:
            other = self.project.source(names[0], names[-1])
            found = other is not None
            expected = defaults = {"schema": names[0], "identifier": names[-1]}
        if not (
            other and found and all(other.value(k, defaults[k]) == expected[k] for k in expected)
        ):
            message = f"`{function}` would look for {names[-1]} in the wrong place."
            self.patch.note(RELATION, self.span(call)[0], MANUAL, message)
