"""Adds tests and configs to dbt's YAML: to a resource's own entry, or else to one new file."""

from dataclasses import dataclass, field
from typing import Any

from migrator.changes.draft import Draft
from migrator.changes.findings import CONVERTED, Rule
from migrator.changes.patch import Patch
from migrator.dbt.layout import join
from migrator.dbt.project import Project
from migrator.dbt.resources import Resource
from migrator.dbt.seeds.seed_configs import free_path
from migrator.dbt.yaml_text import Node, add_entry, add_item, block_lines, read_yaml
from migrator.pipeline.tables import Table

Data = dict[str, Any]
_TESTS = ("data_tests", "tests")


@dataclass
class Entries:
    draft: Draft
    new: dict[Table, Data] = field(default_factory=dict)
    # For resources that have an entry: their tests by column, with "" for the table's own.
    added: dict[Table, dict[str, list[Data]]] = field(default_factory=dict)
    rules: dict[Table, Rule] = field(default_factory=dict)

    def describe(self, table: Table, rule: Rule) -> Data:
        """Give the new entry of a resource that has none."""
        self.rules.setdefault(table, rule)
        return self.new.setdefault(table, {"name": table.resource.name})

    def takes_tests(self, table: Table) -> bool:
        """A list that an anchor shares would give the test to other resources too."""
        return not table.resource.properties or not _is_shared(self._entry(table)[1], *_TESTS)

    def add_test(self, table: Table, column: str, test: Data, rule: Rule) -> None:
        if table.resource.properties:
            self.rules.setdefault(table, rule)
            self.added.setdefault(table, {}).setdefault(column, []).append(test)
            return
        owner = self.describe(table, rule)
        if column:
            columns = owner.setdefault("columns", [])
            if not any(other["name"].lower() == column.lower() for other in columns):
                columns.append({"name": column})
            owner = next(other for other in columns if other["name"].lower() == column.lower())
        owner.setdefault("tests" if "tests" in owner else "data_tests", []).append(test)

    def write(self) -> None:
        for table, tests in self.added.items():
            patch, entry = self._entry(table)
            _merge(patch, self.rules[table], entry, tests)
        for project in dict.fromkeys(table.project for table in self.new):
            self._write_new(project)

    def _entry(self, table: Table) -> tuple[Patch, Node]:
        assert table.resource.properties
        path, offset = table.resource.properties
        patch = self.draft.patch(path)
        entry = read_yaml(patch.text).at(offset).parent
        assert entry is not None
        return patch, entry

    def _write_new(self, project: Project) -> None:
        tables = [table for table in self.new if table.project is project]
        sections: dict[str, list[Data]] = {}
        for table in tables:
            entries = sections.setdefault(f"{table.resource.kind}s", [])
            if source := table.resource.source_name:
                if not any(entry["name"] == source for entry in entries):
                    schema = table.resource.value("schema")
                    entries.append({"name": source, "schema": schema, "tables": []})
                entries = next(entry for entry in entries if entry["name"] == source)["tables"]
            entries.append(self.new[table])
        text = "".join(f"{line}\n" for line in block_lines({"version": 2, **sections}))
        path = free_path(self.draft, join(project.folders["model"][0], "_pipeline"), ".yml")
        self.draft.create(path, text, self.rules[tables[0]])
        # dbt allows a seed one entry, so whoever adds configs to it later must find this one.
        seeds: dict[str, Resource] = {t.resource.name: t.resource for t in tables}
        for entry in read_yaml(text)["seeds"]:
            seeds[entry["name"].text].properties = (path, entry["name"].offset)


def _merge(patch: Patch, rule: Rule, entry: Node, tests: dict[str, list[Data]]) -> None:
    """Insertions at one place keep their order, so the most deeply nested are made first."""
    key = "tests" if " tests:" in patch.text and "data_tests:" not in patch.text else "data_tests"
    columns = {column["name"].text.lower(): column for column in entry["columns"]}
    own, new = list(tests.get("", [])), []
    for name, found in tests.items():
        column = columns.get(name.lower())
        if not name:
            continue
        if _is_shared(entry, "columns") or (column and _is_shared(column, *_TESTS)):
            own += [_on_table(test, name) for test in found]
        elif column:
            _extend(patch, rule, column, column.first(*_TESTS).key or key, found)
        else:
            new.append({"name": name, key: found})
    lists = [("columns", new), (entry.first(*_TESTS).key or key, own)]
    for name, items in sorted(lists, key=lambda pair: pair[0] not in entry):
        _extend(patch, rule, entry, name, items)
    patch.note(rule, entry["name"].offset, CONVERTED)


def _extend(patch: Patch, rule: Rule, owner: Node, key: str, items: list[Data]) -> None:
    if not items:
        return
    if key not in owner:
        add_entry(patch, rule, owner, key, items)
        return
    for item in items:
        add_item(patch, rule, owner[key], item)


def _is_shared(owner: Node, *keys: str) -> bool:
    node = owner.first(*keys)
    if node and node.parent is not owner:  # It comes from a merge key.
        return True
    return any(n.alias or n.start != n.raw.start_mark.index for n in (owner, node) if n)


def _on_table(test: Data, column: str) -> Data:
    [(kind, body)] = test.items()
    return {kind: {**body, "arguments": {"column_name": column, **body.get("arguments", {})}}}
