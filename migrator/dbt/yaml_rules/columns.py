"""Column types in YAML, and the column properties that the Lakehouse adapter ignores."""

import re
from functools import lru_cache, partial

from migrator.changes.findings import MANUAL, REVIEW, Note, Rule
from migrator.changes.patch import Edit, Patch
from migrator.dbt.column_types import sql_type
from migrator.dbt.outcomes import is_literal, outcomes
from migrator.dbt.resources import has_jinja
from migrator.dbt.target import retarget
from migrator.dbt.yaml_text import Node, convert_scalar
from migrator.settings import Settings
from migrator.sql.column_type import convert_type
from migrator.sql.context import Context

# Documentation often gives these without their members, and then there is nothing to convert.
_CONTAINER = re.compile(r"(?i)array|struct|record|repeated|array<(struct|record)>")

API_TYPE = Rule(
    "table-api-type",
    why="In BigQuery's table schemas FLOAT and INTEGER have 64 bits; on the Lakehouse, 32.",
)
JINJA_TYPE = Rule(
    "type-from-jinja",
    why="Jinja gives this type when dbt runs, so it cannot be converted. The Lakehouse refuses "
    "some of BigQuery's names, and reads `numeric`, `integer` and `float` as narrower types.",
    advice="Make it give a Lakehouse type, such as bigint, double or decimal(38,9).",
)
POLICY_TAGS = Rule(
    "policy-tags",
    why="The Lakehouse adapter ignores `policy_tags`, so the column loses its protection.",
    advice="Put a masking policy on the column, or narrow the table's grants, before loading it.",
    source="dynamic-mask.md",
)
CONSTRAINT = Rule(
    "not-null-constraint",
    why="BigQuery refused to build a table that broke a `not_null` constraint. The Lakehouse "
    "adapter writes no constraints into its tables.",
    advice="Add a `not_null` test, and run `dbt build` so that a failure stops what reads it.",
)


def rewrite_type(patch: Patch, node: Node, settings: Settings) -> None:
    """Convert a `data_type`, or an entry of a seed's `column_types`."""
    scalar = node.scalar
    if not scalar.value or _CONTAINER.fullmatch(scalar.value):
        return
    if scalar.style or scalar.in_flow or not scalar.value.isalnum():
        convert_scalar(patch, scalar, partial(_convert, string_type=settings.string_type))
        return
    # Most are one bare word, and a project has thousands of each.
    edits, notes = _converted_word(scalar.value, settings.string_type)
    at = scalar.start
    for start, end, text, rule in edits:
        patch.edits.append(Edit(at + start, at + end, text, rule))
    for note in notes:
        patch.notes.append(Note(note.rule, note.level, at, *note[3:]))


@lru_cache(maxsize=256)
def _converted_word(word: str, string_type: str) -> tuple[list[Edit], list[Note]]:
    patch = Patch(word)
    _convert(patch, string_type)
    return patch.flat(), patch.notes


def _convert(patch: Patch, string_type: str) -> None:
    context = Context(Settings(string_type=string_type))
    written = patch.text
    if has_jinja(written):
        _convert_choices(patch)
        return
    if sql_type(written) == written.strip():
        convert_type(patch, context)
        return
    named = Patch(sql_type(written) if written.isupper() else sql_type(written).lower())
    convert_type(named, context)
    patch.replace(API_TYPE, 0, len(written), named.result())


def _convert_choices(patch: Patch) -> None:
    """Convert the types that Jinja chose from on BigQuery."""
    choices = outcomes(patch.text, {})
    for choice in choices:
        inner = Patch(choice)
        if is_literal(choice):
            _convert(inner, "string")  # Other warehouses may share the branch.
        spelled = rf"""(?:(?<=["'])|(?<=%\}})|(?<=%\}}\s)){re.escape(choice)}(?=["']|\s*\{{%)"""
        found = list(re.finditer(spelled, patch.text))
        if not found:
            patch.note(JINJA_TYPE, 0, REVIEW)
        for match in found:
            patch.adopt(inner, *match.span(), inner.result())
    retarget(patch)


def rewrite_columns(patch: Patch, entry: Node, settings: Settings) -> None:
    """Rewrite the columns of a model, seed, snapshot or source table."""
    if any(constraint["type"].text == "not_null" for constraint in entry["constraints"]):
        patch.note(CONSTRAINT, entry["constraints"].offset, REVIEW)
    for column in entry["columns"]:
        keys = column.names()
        if "data_type" in keys:
            rewrite_type(patch, column["data_type"], settings)
        if "policy_tags" in keys and column["policy_tags"].data:
            message = f"{column['name'].text} loses the protection of its policy tags."
            patch.note(POLICY_TAGS, column["policy_tags"].offset, MANUAL, message)
        if "constraints" in keys:
            _check_constraints(patch, column)


def _check_constraints(patch: Patch, column: Node) -> None:
    """BigQuery did not enforce the other kinds either, and a test already does this one's job."""
    tests = column.first("data_tests", "tests")
    if any(test.text == "not_null" or "not_null" in test for test in tests):
        return
    for constraint in column["constraints"]:
        if constraint["type"].text == "not_null":
            message = f"A NULL in {column['name'].text} no longer fails the model's build."
            patch.note(CONSTRAINT, constraint.offset, REVIEW, message)
