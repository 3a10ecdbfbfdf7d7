"""Reads one YAML file of properties into plain facts. It is pure, so workers can run it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from migrator.dbt.calls import read_calls
from migrator.dbt.resources import Kind, Resource, Setting, yaml_settings
from migrator.dbt.yaml_text import Node, read_yaml

_SECTIONS: dict[str, Kind] = {"models": "model", "seeds": "seed", "snapshots": "snapshot"}
_SOURCE_ALIASES = {"project": "database", "dataset": "schema"}


@dataclass
class Properties:
    # Source tables and YAML snapshots, which exist only here.
    defined: list[Resource] = field(default_factory=list)
    # What is said of models, seeds and snapshots that have files of their own.
    described: list[Resource] = field(default_factory=list)


def read_properties(path: str, text: str) -> Properties:
    root = read_yaml(text)
    found = Properties()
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
    return {c["name"].text: c["data_type"].text for c in entry["columns"] if c["name"].text}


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
    shared = _naming(source, path, "database", "project", "schema", "dataset")
    shared += yaml_settings(source["config"].entries.values(), "properties", path)
    for entry in source["tables"]:
        table = _resource("source", entry, path)
        table.source_name = source["name"].text
        table.settings[:0] = [*shared, *_naming(entry, path, "identifier")]
        yield table


def _naming(entry: Node, path: str, *keys: str) -> list[Setting]:
    found = yaml_settings(filter(None, (entry[key] for key in keys)), "properties", path)
    return [s._replace(key=_SOURCE_ALIASES.get(s.key, s.key)) for s in found]
