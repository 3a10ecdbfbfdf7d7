"""Reads one YAML file of properties into facts and edits. It is pure, so workers can run it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from migrator.changes.findings import Note
from migrator.changes.patch import Edit, Patch
from migrator.dbt.calls import read_calls
from migrator.dbt.naming.names import Names
from migrator.dbt.resources import Kind, Resource, Setting, yaml_settings
from migrator.dbt.target import ALIASES
from migrator.dbt.yaml_rules.property_file import rewrite_properties
from migrator.dbt.yaml_rules.sites import Site
from migrator.dbt.yaml_text import Node, read_yaml
from migrator.settings import Settings

_SECTIONS: dict[str, Kind] = {"models": "model", "seeds": "seed", "snapshots": "snapshot"}
_FRESHNESS = ("freshness", "loaded_at_field", "loaded_at_query")


@dataclass
class Properties:
    # Source tables and YAML snapshots, which exist only here.
    defined: list[Resource] = field(default_factory=list)
    # What is said of models, seeds and snapshots that have files of their own.
    described: list[Resource] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    sites: list[Site] = field(default_factory=list)


def read_properties(path: str, text: str, names: Names, settings: Settings) -> Properties:
    root, patch = read_yaml(text), Patch(text)
    sites = rewrite_properties(patch, root, names, settings)
    found = Properties(edits=patch.edits, notes=patch.notes, sites=sites)
    for section, kind in _SECTIONS.items():
        for entry in root[section]:
            resource = _resource(kind, entry, path)
            if relation := entry["relation"].text:
                read_calls(resource, relation)
            (found.defined if relation else found.described).append(resource)
            found.described += _versions(resource, entry)
    for source in root["sources"]:
        found.defined += _source_tables(source, path)
    return found


def _resource(kind: Kind, entry: Node, path: str) -> Resource:
    name = entry["name"]
    return Resource(
        kind,
        name.text,
        path,
        name.offset,
        settings=yaml_settings(entry["config"].entries.values(), "properties", path),
        documented=_documented(entry),
        properties=(path, name.offset),
    )


def _documented(entry: Node) -> dict[str, str]:
    documented = {column["name"].text: column["data_type"].text for column in entry["columns"]}
    documented.pop("", None)
    return documented


def _versions(model: Resource, entry: Node) -> Iterator[Resource]:
    for version in entry["versions"]:
        own = _resource("model", version, model.path)
        own.name = version["defined_in"].text or f"{model.name}_v{version['v'].text}"
        own.properties = model.properties
        if own.name != model.name:
            own.settings[:0] = model.settings
            own.documented = {**model.documented, **own.documented}
        yield own


def _source_tables(source: Node, path: str) -> Iterator[Resource]:
    shared = _stated(source, path, "database", "project", "schema", "dataset", *_FRESHNESS)
    shared += yaml_settings(source["config"].entries.values(), "properties", path)
    for entry in source["tables"]:
        table = _resource("source", entry, path)
        table.source_name = source["name"].text
        table.settings[:0] = [*shared, *_stated(entry, path, "identifier", *_FRESHNESS)]
        yield table


def _stated(entry: Node, path: str, *keys: str) -> list[Setting]:
    found = yaml_settings((entry[key] for key in keys if key in entry), "properties", path)
    return [s._replace(key=ALIASES.get(s.key, s.key)) for s in found]
