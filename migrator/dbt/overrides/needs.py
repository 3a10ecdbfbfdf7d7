"""Works out which overrides a project needs, from what its files mention."""

import re
from collections.abc import Iterator

from migrator.dbt.overrides.library import library
from migrator.dbt.overrides.survey import Survey

_SPINE = "dateadd datediff statement"
_URL = "split_part position safe_cast"
_CALENDAR = f"""{_SPINE} date_trunc last_day type_int convert_timezone today get_base_dates
    date_part day_of_week day_name month_name week_start iso_week_start"""
_CLOCK = "convert_timezone today"
# The overrides behind a package's macro or test, by a pattern for its name.
_REACHES = {
    r"(dbt|dbt_utils)\.(date_spine|get_intervals_between)": _SPINE,
    r"dbt_utils\.(recency|sequential_values)": "dateadd",
    r"dbt_utils\.get_url_\w+": _URL,
    r"dbt_utils\.(not_null_proportion|equality)": "type_numeric",
    r"dbt_utils\.get_(relations|tables)_by_\w+": "get_table_types_sql",
    r"dbt_utils\.get_(column_values|single_value|query_results_as_dict)": "statement",
    r"dbt_date\.(date_spine|get_\w+|periods_since)": _CALENDAR,
    r"dbt_date\.(now|today)": _CLOCK,
    r"dbt_date\.(yesterday|tomorrow|n_\w+|round_timestamp)": f"{_CLOCK} dateadd date_trunc",
    r"dbt_date\.((last|next)_\w+|\w*week\w*|day_\w+|month_\w+)": _CALENDAR,
    r"dbt_expectations\.\w*regex\w*": "regexp_instr",
    r"dbt_expectations\.\w*(median|quantile|percentile)\w*": "quantile",
    r"dbt_expectations\.\w*recent_data": f"{_CLOCK} dateadd",
    r"dbt_expectations\.\w*(n_datepart|moving_stdevs)": f"{_CALENDAR} type_datetime",
    r"dbt_expectations\.\w*(equal_other_table|equal_expression|proportion|to_be_within)\w*": (
        "type_float type_numeric"
    ),
}
_CONFIGS = {
    "partition_by": "partition_cols create_partitioned_table_as",
    "contract": "get_assert_columns_equivalent get_select_subquery",
    "persist_docs": "alter_column_comment",
    "grants": "support_multiple_grantees_per_dcl_statement",
}
_WORDS = {
    "loaded_at_field": "collect_freshness",
    "loaded_at_query": "collect_freshness_custom_sql",
    "audit_helper.": "statement generate_surrogate_key",
    "unit_tests:": "materialization_unit",
}
_SNAPSHOTS = "materialization_snapshot check_time_data_types snapshot_merge_sql"
_CORE_FILES = ("dates.sql", "values.sql")

_QUALIFIED = re.compile(r"dbt(?:_utils|_date|_expectations)?\.\w+")
_TAG = re.compile(r"(?s)\{[{%].*?[}%]\}")
_BARE_CALL = re.compile(r"""(?:[{(,=~\[]|call|do)-?\s*(\w+)\(""")


def needed(survey: Survey) -> set[str]:
    return {name for names in _needs(survey) for name in names.split()}


def _needs(survey: Survey) -> Iterator[str]:
    yield "materialization_test"
    yield from (names for key, names in _CONFIGS.items() if survey.configures(key))
    yield from (names for word, names in _WORDS.items() if word in survey.text)
    if survey.materializes("incremental") or survey.has_foreign_packages:
        yield f"materialization_incremental {_CONFIGS['partition_by']}"
    if survey.materializes("copy"):
        yield "materialization_copy"
    if any(resource.kind == "snapshot" for resource in survey.resources):
        yield f"{_SNAPSHOTS} snapshot_hash_arguments"
    core = {n for n, macro in library().items() if macro.file in _CORE_FILES and "bq2lh" not in n}
    if survey.has_foreign_packages:
        yield " ".join([*core, "generate_surrogate_key", "statement"])
    yield from _called(survey, core)


def _called(survey: Survey, core: set[str]) -> Iterator[str]:
    tags = "\n".join(set(_TAG.findall(survey.sql)) | set(_TAG.findall(survey.project_files)))
    bare = set(_BARE_CALL.findall(tags)) - survey.own_macros
    used = set(_QUALIFIED.findall(survey.text)) | {f"dbt.{name}" for name in bare}
    for qualified in used:
        package, _, name = qualified.partition(".")
        if name in core or (name in library() and library()[name].file == f"{package}.sql"):
            yield name
    for pattern, names in _REACHES.items():
        if any(re.fullmatch(pattern, name) for name in used):
            yield names
    if used & {"dbt.run_query", "dbt.statement"} or _hooks_may_run_scripts(survey):
        yield "statement"


def _hooks_may_run_scripts(survey: Survey) -> bool:
    """Tell whether a hook may hold statements that could not be split where they are written."""
    settings = (s for resource in survey.resources for s in resource.settings)
    hooks = {repr(s.value) if s.known else "" for s in settings if s.key.endswith("_hook")}
    if any(";" in hook and ("{%" in hook or "'sql'" in hook) for hook in hooks):
        return True
    built = any("(" in "".join(_TAG.findall(hook)) for hook in hooks)
    return "" in hooks or (";" in survey.macros and (built or "_hook" in survey.macros))
