"""Works out which overrides a project needs, from what its files mention."""

import re
from collections.abc import Iterator
from functools import cached_property

from migrator.changes.draft import Draft
from migrator.dbt.layout import is_inside
from migrator.dbt.overrides.library import DEFINITION, defined_name, library
from migrator.dbt.overrides.statements import statement_spans
from migrator.dbt.project import Project
from migrator.dbt.sql_files.macros import WAREHOUSES
from migrator.errors import UnreadableError

# Packages whose use of dbt's macros is listed below, or that no override would mend. Any other
# may call any of dbt's macros, and bring incremental models.
_KNOWN_PACKAGES = re.compile(
    "dbt_(utils|date|expectations|external_tables)|audit_helper|codegen|elementary|spark_utils"
)

_WAREHOUSES = "|".join(sorted(WAREHOUSES))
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


class Survey:
    """The text of a project and of its local packages, whose macros dispatch to the root's."""

    def __init__(self, draft: Draft, project: Project) -> None:
        self.draft = draft
        self.project = project
        self.members = [project]
        for member in self.members:
            self.members += [p for p in member.local_packages if p not in self.members]
        self.resources = [resource for p in self.members for resource in p.resources]

    def read(self, path: str) -> str:
        try:
            return self.draft.files.text(path)
        except UnreadableError:  # Whoever reads it first reports it.
            return ""

    @cached_property
    def sql(self) -> str:
        paths = {r.path for r in self.resources if r.path.lower().endswith(".sql")}
        created = (
            text
            for path, text in self.draft.created.items()
            if isinstance(text, str) and path.endswith((".sql", ".yml"))
            if is_inside(path, self.project.root)
        )
        return "\n".join([*map(self.read, sorted(paths - set(self.draft.created))), *created])

    @cached_property
    def project_files(self) -> str:
        return "\n".join(self.read(member.path) for member in self.members)

    @cached_property
    def text(self) -> str:
        properties = (self.read(path) for member in self.members for path in member.properties)
        return "\n".join([self.sql, self.project_files, *properties])

    @cached_property
    def macros(self) -> str:
        return "\n".join(self.read(r.path) for r in self.project.of_kind("macro", "generic_test"))

    @cached_property
    def own_macros(self) -> set[str]:
        live = re.sub(r"(?s)\{#.*?#\}", "", self.macros)
        return set(map(defined_name, DEFINITION.finditer(live)))

    @cached_property
    def keys(self) -> set[str]:
        return {setting.key for resource in self.resources for setting in resource.settings}

    @cached_property
    def has_foreign_packages(self) -> bool:
        local = {member.root for member in self.members}
        packages = (p for member in self.members for p in member.packages)
        outside = (package.name for package in packages if package.local_root not in local)
        return not all(map(_KNOWN_PACKAGES.fullmatch, outside))

    @cached_property
    def is_multi_warehouse(self) -> bool:
        """Tell whether the project also runs elsewhere, where it must stay as it was."""
        profiles = "\n".join(map(self.read, self.project.profiles))
        asks = "target.type" in self.text or "adapter.dispatch" in self.macros
        return bool(
            re.search(rf"""(?m)^[^#\n]*\btype["']?\s*:\s*["']?(?:{_WAREHOUSES})\b""", profiles)
            or (asks and re.search(rf"""(?:{_WAREHOUSES})(?:__|["'])""", self.text))
        )

    @property
    def has_python(self) -> bool:
        return any(resource.is_python for resource in self.resources)

    def configures(self, key: str) -> bool:
        """Tell whether any node may have a config, which macros can also build."""
        if key in self.keys or re.search(rf"(?m)^[^#\n]*\b{key}\s*:", self.project_files):
            return True
        return any(resource.open_config for resource in self.resources) and key in self.sql

    def materializes(self, name: str) -> bool:
        kinds = {resource.materialized for resource in self.resources}
        if name in kinds or re.search(rf"materialized\s*:.*\b{name}\b", self.project_files):
            return True
        return None in kinds and (f"'{name}'" in self.text or f'"{name}"' in self.text)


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
    built = any(not hook or "(" in "".join(_TAG.findall(hook)) for hook in hooks)
    return built and (len(statement_spans(survey.macros)) > 1 or "" in hooks)
