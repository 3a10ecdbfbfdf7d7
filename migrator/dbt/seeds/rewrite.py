"""Makes each seed load with the types and values that it had on BigQuery."""

import re

from migrator.changes.draft import Draft
from migrator.changes.findings import CONVERTED, MANUAL, REVIEW, Rule
from migrator.dbt.calls import REF
from migrator.dbt.column_types import sql_type
from migrator.dbt.layout import join
from migrator.dbt.project import Project
from migrator.dbt.resources import Resource
from migrator.dbt.seed_data import inferred_type, is_null
from migrator.dbt.seeds.seed_configs import Config, add_configs, free_path
from migrator.dbt.seeds.short_years import (
    has_short_year,
    needs_quotes,
    parsing_query,
    short_year_formats,
)
from migrator.dbt.yaml_rules.columns import rewrite_type
from migrator.dbt.yaml_text import read_yaml, set_value
from migrator.sql.convert import check_template
from migrator.sql.types import DAYS

Place = tuple[str, int, str]  # A `column_types` by its file and offset, and a column in it.

SEED_CONFIG = Rule(
    "seed-inference",
    why="The Lakehouse adapter loads a seed's date-times in the session's zone, where BigQuery's "
    "have none, and does not quote its column names.",
)
NULL_TEXT = Rule(
    "seed-null-text",
    why="BigQuery loaded a seed's `null` or blank field as text. The Lakehouse adapter loads NULL.",
    advice="If the text is meant, restore it with COALESCE where the seed is read.",
)
SHORT_YEAR = Rule(
    "seed-two-digit-year",
    why="The Lakehouse cannot load a date with a two-digit year, so the column loads as text, and "
    "a model parses it for the seed's readers.",
    advice="Check the format. Tests on the seed, and readers outside dbt, see the text.",
)


def rewrite_seeds(draft: Draft, project: Project) -> None:
    configs: dict[Resource, Config] = {}
    as_text: set[Place] = set()
    for seed in project.of_kind("seed"):
        if seed.path not in draft.created and not seed.disabled:
            with draft.guard(seed.path):
                if config := _rewrite_seed(draft, project, seed, as_text):
                    configs[seed] = config
    add_configs(draft, project, configs, SEED_CONFIG)
    seeds = (r for p in project.properties.values() for r in p.described if r.kind == "seed")
    for path in dict.fromkeys([project.path, *(seed.path for seed in seeds)]):
        _rewrite_column_types(draft, project, path, as_text)


def _rewrite_column_types(draft: Draft, project: Project, path: str, as_text: set[Place]) -> None:
    patch = draft.patch(path)
    if "column_types" not in patch.text:
        return
    for types in read_yaml(patch.text)["seeds"].walk():
        if types.key.lstrip("+") == "column_types":
            for column in types.entries.values():
                if (path, types.offset, column.key) in as_text:
                    set_value(patch, SHORT_YEAR, column, project.settings.string_type)
                    patch.note(SHORT_YEAR, column.offset, CONVERTED)
                else:
                    rewrite_type(patch, column, project.settings)


def _rewrite_seed(draft: Draft, project: Project, seed: Resource, as_text: set[Place]) -> Config:
    """Give the configs that the seed needs beyond those that it has."""
    values = project.seed_values(seed)
    stated = {name: sql_type(str(t)).upper() for name, t in seed.merged("column_types").items()}
    types = {name: stated.get(name) or inferred_type(values[name]) for name in values}
    added = {n: "timestamp_ntz" for n in types if types[n] == "DATETIME" and n not in stated}
    _report_null_text(draft, seed, {n: values[n] for n in types if types[n] == "STRING"})
    if formats := _short_years(draft, seed, values, types):
        _parse_for_readers(draft, project, seed, types, formats)
    for name in formats:
        if place := _own_place(project, seed, name):
            as_text.add(place)
        else:
            added[name] = project.settings.string_type
    config: Config = {"column_types": added} if added else {}
    if any(map(needs_quotes, values)) and "quote_columns" not in seed.config:
        config["quote_columns"] = True
    if config and seed.properties:
        draft.patch(seed.properties[0]).note(SEED_CONFIG, seed.properties[1], CONVERTED)
    return config


def _report_null_text(draft: Draft, seed: Resource, texts: dict[str, list[str]]) -> None:
    if names := [name for name, values in texts.items() if any(map(is_null, values))]:
        message = (
            f"{', '.join(names)}: a field that is `null` or only spaces was text, and is NULL."
        )
        draft.patch(seed.path).note(NULL_TEXT, 0, REVIEW, message)


def _short_years(
    draft: Draft, seed: Resource, values: dict[str, list[str]], types: dict[str, str]
) -> dict[str, str]:
    formats = {}
    for name in (name for name in types if types[name] in DAYS):
        dates = [value for value in values[name] if not is_null(value)]
        if not any(map(has_short_year, dates)):
            continue
        patch = draft.patch(seed.path)
        fitting = short_year_formats(dates)
        if fitting:
            formats[name] = fitting[0]
            others = f" Its values also fit {fitting[1]}." if len(fitting) > 1 else ""
            patch.note(SHORT_YEAR, 0, REVIEW, f"{name} is parsed as {fitting[0]}.{others}")
        else:
            message = f"{name} holds two-digit years, and no one format fits all its values."
            patch.note(SHORT_YEAR, 0, MANUAL, message, "Write its dates as YYYY-MM-DD.")
    return formats


def _own_place(project: Project, seed: Resource, column: str) -> Place | None:
    """Find where a column's type is set, unless that also types other seeds."""
    setting = next(
        s for s in reversed(seed.settings) if s.key == "column_types" and column in (s.value or ())
    )
    shared = any(
        setting in other.settings for other in project.of_kind("seed") if other is not seed
    )
    return None if shared else (setting.path, setting.offset, column)


def _parse_for_readers(
    draft: Draft, project: Project, seed: Resource, types: dict[str, str], formats: dict[str, str]
) -> None:
    name = f"{seed.name}_parsed"
    while project.ref(name):
        name += "_"
    path = free_path(draft, join(project.folders["model"][0], name), ".sql")
    readers = [r for p in [project, *project.used_by] for r in p.resources if seed.name in r.refs]
    # A dynamic table cannot read a view.
    inlined = any(reader.name in project.dynamic_tables for reader in readers)
    config = f"{{{{ config(materialized='{'ephemeral' if inlined else 'view'}') }}}}\n\n"
    query = parsing_query(f"{{{{ ref('{seed.name}') }}}}", types, formats, project.context())
    check_template(draft.create(path, config + query, SHORT_YEAR))
    draft.graph[path] = [seed.path]
    for reader_path in dict.fromkeys(reader.path for reader in readers):
        patch = draft.patch(reader_path)
        for match in REF.finditer(patch.text):
            if match[2] == seed.name and not re.match(r"\w", patch.text[match.start() - 1]):
                patch.replace(SHORT_YEAR, *match.span(2), name)
        inputs = draft.graph.get(reader_path, [])
        inputs[:] = [path if other == seed.path else other for other in inputs]
