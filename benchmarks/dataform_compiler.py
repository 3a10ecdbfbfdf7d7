"""Compares the dbt project made from a Dataform project with what Google's compiler finds in it.

    dataform compile --json PROJECT > compiled.json
    python benchmarks/dataform_compiler.py PROJECT compiled.json [PROJECT compiled.json ...]

Compile on the same day, in UTC, if the project reads the clock. Needs the `verify` extra.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from datetime import datetime, timedelta, timezone
from pathlib import Path
from types import SimpleNamespace

import jinja2
import yaml

from migrator import convert_project
from migrator.changes.draft import Draft
from migrator.changes.files import DiskFiles
from migrator.changes.write import write_copy
from migrator.dataform.sources import read_sources
from migrator.dataform.translate import Translator

SECTIONS = ("tables", "operations", "assertions", "declarations", "notebooks")
LOGIN = ("SERVICE", "INSTANCE", "USERNAME", "WORKSPACE")


def parsed(project: Path) -> dict:
    """Convert a project, and give the manifest of `dbt parse` with dbt-clickzetta."""
    login = {f"CLICKZETTA_{name}": "unused" for name in LOGIN}
    login["DBT_ENV_SECRET_CLICKZETTA_PASSWORD"] = "unused"
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out")
        write_copy(convert_project(project, for_copy=True), out)
        dbt = [Path(sys.executable).with_name("dbt"), "parse", "--quiet"]
        subprocess.run(dbt, cwd=out, env={**os.environ, **login, "DO_NOT_TRACK": "1"}, check=True)
        return json.loads((out / "target/manifest.json").read_text(encoding="utf-8"))


class Comparison:
    def __init__(self, project: Path, compiled: dict) -> None:
        self.compiled = compiled
        self.theirs = {name(a["target"]): a for key in SECTIONS for a in compiled.get(key, [])}
        self.translator = Translator(read_sources(Draft(DiskFiles(project)), ""))
        self.files = self.translator.translate().files
        self.graph = self.translator.graph
        found = (a for a in self.graph.actions.values() if a.kind not in ("test", "missing"))
        self.ours = {name(action.target): action for action in found}
        self.manifest = manifest = parsed(project)
        disabled = [node for nodes in manifest["disabled"].values() for node in nodes]
        self.nodes = [*manifest["nodes"].values(), *manifest["sources"].values(), *disabled]
        self.by_name = {(node.get("source_name"), node["name"]): node for node in self.nodes}
        self.counts: Counter[str] = Counter()

    def count(self, what: str, same: bool, about: object) -> None:
        self.counts[what] += same
        self.counts[f"all {what}"] += 1
        if not same:
            print(f"  {what}: {about}", file=sys.stderr)

    def run(self) -> Counter[str]:
        for key in sorted({*self.theirs, *self.ours}):
            self.count("actions", key in self.theirs and self.is_in_dbt(key), key)
        for key, action in self.theirs.items():
            if self.is_in_dbt(key):
                self.compare_edges(key, action)
                self.compare_sql(key, action)
        found = [test["name"] for test in self.manifest["unit_tests"].values()]
        for test in self.compiled.get("tests", []):
            self.count("actions", re.sub(r"\W", "_", test["name"]) in found, test["name"])
        return self.counts

    def node(self, key: str) -> dict | None:
        """Give an action's node; for an assertion in a table's config, the table's."""
        action = self.ours[key]
        own = action.settings.get("parent", action.key)
        return self.by_name.get((self.graph.sources.get(own), self.graph.names.get(own)))

    def is_in_dbt(self, key: str) -> bool:
        if key not in self.ours or not (node := self.node(key)):
            return False
        if "parent" in self.ours[key].settings:
            tested = (other.get("attached_node") for other in self.nodes)
            return self.ours[key].disabled or node["unique_id"] in tested
        table = [node["schema"], node.get("alias") or node["identifier"]]
        return node["resource_type"] == "test" or table == key.replace("-", "_").split(".")[1:]

    def compare_edges(self, key: str, action: dict) -> None:
        """An edge to an assertion in a table's config counts as one to that table."""
        node = self.node(key)
        needed = (self.node(name(target)) for target in action.get("dependencyTargets", []))
        theirs = {(other.get("source_name"), other["name"]) for other in needed}
        ours = {(None, ref["name"]) for ref in node.get("refs", [])}
        ours |= {tuple(source) for source in node.get("sources", [])}
        if "parentAction" in action:
            ours = {(None, node["name"])}
        for edge in theirs | ours:
            self.count("edges", edge in theirs and edge in ours, (key, edge))

    def compare_sql(self, key: str, action: dict) -> None:
        """Render the translation, before its SQL is converted. Scripts with variables differ."""
        if "parentAction" in action or "DECLARE" in str(action.get("preOps")).upper():
            return
        for field, incremental in (("query", False), ("incrementalQuery", True)):
            if field in action:
                ours = self.render(self.ours[key], incremental)
                self.count("queries", words(ours) == words(action[field]), (key, field))

    def render(self, action, incremental: bool) -> str:
        tables = {
            (self.graph.sources.get(key), self.graph.names[key]): f"`{name(other.target)}`"
            for key, other in self.graph.actions.items()
            if key in self.graph.names
        }
        macros = [text for path, text in self.files.items() if re.fullmatch(r"macros/[^/]+", path)]
        environment = jinja2.Environment()
        environment.globals |= {
            "config": lambda **_: "",
            "ref": lambda model: tables[None, model],
            "source": lambda *names: tables[names],
            "resolve": lambda *names: tables[(None, *names)[-2:]],
            "this": Table(action.target),
            "is_incremental": lambda: incremental,
            "var": yaml.safe_load(self.files["dbt_project.yml"])["vars"].get,
            "schema_suffix": str,
            "table_prefix": str,
            "return": str,
            "run_started_at": datetime.now(timezone.utc),
            "modules": SimpleNamespace(datetime=SimpleNamespace(timedelta=timedelta)),
        }
        if clock := self.files.get("macros/dataform/run_date.sql"):
            run_date = environment.from_string(clock).module.run_date
            environment.globals["run_date"] = lambda *a, **k: run_date(*a, **k).strip()
        text = "".join([*macros, self.files[self.graph.path(action)]])
        return environment.from_string(text).render()


class Table(SimpleNamespace):
    def __init__(self, target: dict) -> None:
        super().__init__(**target)

    def __str__(self) -> str:
        return f"`{name(vars(self))}`"


def name(target: dict) -> str:
    return ".".join(target.get(part, "") for part in ("database", "schema", "name"))


def words(sql: str) -> list[str]:
    return re.findall(r"\w+|[^\s\w]", re.sub(r"(?s)--[^\n]*|/\*.*?\*/", " ", sql))


def main(paths: list[str]) -> None:
    if not paths or len(paths) % 2:
        sys.exit(__doc__)
    print("| Project | Actions | Edges | Queries |\n|---|---|---|---|")
    for project, compiled in zip(map(Path, paths[::2]), map(Path, paths[1::2]), strict=True):
        counts = Comparison(project, json.loads(compiled.read_text(encoding="utf-8"))).run()
        cells = (f"{counts[k]} of {counts[f'all {k}']}" for k in ("actions", "edges", "queries"))
        print(f"| {project.name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
