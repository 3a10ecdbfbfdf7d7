"""Works out the files that dbt's `+model`, `model+` and `tag:name` stand for."""

from collections.abc import Iterable, Mapping, Sequence

from migrator.changes.selection import matches
from migrator.dbt.project import Project
from migrator.dbt.resources import Resource


def selected_files(selector: str, projects: Sequence[Project]) -> frozenset[str]:
    """Give the files of the nodes that a selector means, with the YAML that describes them."""
    nodes = {id(node): node for project in projects for node in project.resources}
    parents = {
        id(node): [id(other) for other in project.inputs(node)]
        for project in projects
        for node in project.resources
    }
    children: dict[int, list[int]] = {}
    for child, inputs in parents.items():
        for parent in inputs:
            children.setdefault(parent, []).append(child)
    named = {key for key, node in nodes.items() if _is_named(node, selector.strip("+"))}
    above = _reached(named, parents if selector.startswith("+") else {})
    below = _reached(named, children if selector.endswith("+") else {})
    chosen = [nodes[key] for key in above | below if key in nodes]
    return frozenset({n.path for n in chosen} | {n.properties[0] for n in chosen if n.properties})


def _is_named(node: Resource, name: str) -> bool:
    if not name.startswith("tag:"):
        return matches(name, node.path)
    layers = (setting.value for setting in node.settings if setting.key == "tags")
    tag = name.removeprefix("tag:")
    return any(tag in (tags if isinstance(tags, list) else [tags]) for tags in layers)


def _reached(start: Iterable[int], edges: Mapping[int, list[int]]) -> set[int]:
    found, waiting = set(start), list(start)
    while waiting:
        fresh = set(edges.get(waiting.pop(), ())) - found
        found |= fresh
        waiting += fresh
    return found
