"""Adds configs to seeds: in their own properties, or else in one new file."""

from typing import Any

from migrator.changes.draft import Draft
from migrator.changes.findings import Rule
from migrator.changes.patch import Patch
from migrator.dbt.layout import join
from migrator.dbt.project import Project
from migrator.dbt.resources import Resource
from migrator.dbt.yaml_text import Node, add_entry, block_lines, read_yaml

Config = dict[str, Any]


def add_configs(
    draft: Draft, project: Project, configs: dict[Resource, Config], rule: Rule
) -> None:
    undescribed = {}
    for seed, config in configs.items():
        if seed.properties:
            path, offset = seed.properties
            patch = draft.patch(path)
            entry = read_yaml(patch.text).at(offset).parent
            if entry is not None:
                _merge(patch, rule, entry, {"config": config})
        else:
            undescribed[seed.name] = {"name": seed.name, "config": config}
    if undescribed:
        path = free_path(draft, join(project.folders["seed"][0], "_lakehouse_seeds"), ".yml")
        lines = block_lines({"version": 2, "seeds": list(undescribed.values())})
        draft.create(path, "".join(f"{line}\n" for line in lines), rule)


def _merge(patch: Patch, rule: Rule, mapping: Node, values: Config) -> None:
    for key, value in values.items():
        if key in mapping:
            if isinstance(value, dict):
                _merge(patch, rule, mapping[key], value)
        else:
            name = mapping["name"]
            add_entry(patch, rule, mapping, key, value, name if name.parent is mapping else None)


def free_path(draft: Draft, stem: str, extension: str) -> str:
    while stem + extension in draft.files.paths or stem + extension in draft.created:
        stem += "_"
    return stem + extension
