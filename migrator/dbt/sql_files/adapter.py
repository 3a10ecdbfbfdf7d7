"""Jinja that leans on dbt-bigquery: its macros' prefix, its methods and its names for types."""

import re

from migrator.changes.findings import CONVERTED, MANUAL, REVIEW, Rule
from migrator.changes.patch import Patch, keep
from migrator.dbt.sql_files.macros import Macros, macro_name
from migrator.dbt.target import BIGQUERY, LAKEHOUSE
from migrator.template.blocks import Template
from migrator.template.tags import Tag

TWIN = Rule(
    "bigquery-macro",
    why="Dispatch would pass over a `bigquery__` macro, so it gets a `clickzetta__` twin.",
    advice="Call the macro by its plain name, or write a `clickzetta__` version of it.",
)
ADAPTER_METHOD = Rule(
    "bigquery-adapter-method",
    why="dbt-clickzetta has no such method.",
    advice="Do the same with SQL through `run_query`, or remove the call.",
)
TYPE_TEST = Rule(
    "column-type-in-jinja",
    why="This compares a column's type with BigQuery's name for it. The Lakehouse gives other "
    "names, in lower case: `bigint`, `double`, `timestamp_ntz`.",
    advice="Compare with the Lakehouse's name, or use `is_string()`, `is_number()` and the like.",
)
GLUED_RELATION = Rule(
    "relation-without-space",
    why="Only BigQuery's backticks kept this table's name apart from the word beside it.",
)

_METHODS = re.compile(
    r"\badapter\.(add_time_ingestion_partition_column|alter_table_add_columns|copy_table"
    r"|describe_relation|get_bq_table|get_columns_in_select_sql|get_common_options"
    r"|get_dataset_location|get_partitions_metadata|get_table_options|get_view_options"
    r"|grant_access_to|is_replaceable|load_dataframe|nest_column_data_types|parse_partition_by"
    r"|update_columns|update_table_description|upload_file)\b"
)
_TYPE_TEST = re.compile(
    r"""\.(data_type|dtype|mode)\b.*['"](?i:int64|integer|float|numeric|bignumeric|bool|string"""
    r"|bytes|date|time|record|struct|array|repeated|json|geography)",
    re.DOTALL,
)
_DIRECT_CALL = re.compile(rf"\b{BIGQUERY}(__\w+)\s*\(")


def add_twins(patch: Patch, template: Template, macros: Macros) -> None:
    """Repeat each `bigquery__` macro, so that every edit in it lands in the second copy."""
    for block in template.root.blocks():
        name = macro_name(block)
        if name.startswith(f"{BIGQUERY}__") and not macros.is_unused_on_bigquery(name):
            original = patch.text[block.start : block.end]
            patch.edit(
                TWIN, block.start, block.end, f"{original}\n\n{keep(block.start, block.end)}"
            )
            start = block.tag.code_start + block.tag.code.index(name)
            patch.edit(TWIN, start, start + len(BIGQUERY), LAKEHOUSE)
            patch.note(TWIN, block.start, CONVERTED)


def check_tag(patch: Patch, tag: Tag, macros: Macros) -> None:
    if tag.name in ("ref", "source", "this"):
        _set_apart(patch, tag)
    if "adapter." in tag.code:
        for method in _METHODS.finditer(tag.code):
            message = f"dbt-clickzetta has no `{method[0]}`."
            patch.note(ADAPTER_METHOD, tag.code_start + method.start(), MANUAL, message)
    if "type" in tag.code and (test := _TYPE_TEST.search(tag.code)):
        patch.note(TYPE_TEST, tag.code_start + test.start(), REVIEW)
    for call in _DIRECT_CALL.finditer(tag.code) if tag.name != "macro" else ():
        start = tag.code_start + call.start()
        if BIGQUERY + call[1] in macros.homes:
            patch.replace(TWIN, start, start + len(BIGQUERY), LAKEHOUSE)
        else:
            patch.note(TWIN, start, MANUAL, f"`{BIGQUERY}{call[1]}` is not this project's macro.")


def _set_apart(patch: Patch, tag: Tag) -> None:
    text = patch.text
    before, after = text[tag.start - 1 : tag.start].isalpha(), text[tag.end : tag.end + 1].isalpha()
    lead = text[max(tag.start - 80, 0) : tag.start] if before or after else ""
    if lead.rstrip().lower().endswith(("from", "join")):
        spaced = " " * before + keep(tag.start, tag.end) + " " * after
        patch.replace(GLUED_RELATION, tag.start, tag.end, spaced)
