"""Places each Soda check's tests in the dbt project that builds or reads its table."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from migrator.changes.draft import Draft
from migrator.changes.findings import CONVERTED, MANUAL, REVIEW, Rule
from migrator.dbt.layout import join
from migrator.dbt.overrides import FOLDER
from migrator.dbt.project import Project
from migrator.dbt.resources import Resource, Setting
from migrator.dbt.seeds.seed_configs import free_path
from migrator.dbt.sql_files.world import Library
from migrator.pipeline.entries import Entries
from migrator.pipeline.loads.seeds import Seed
from migrator.pipeline.soda.reading import NO_TEST, Check, Scan
from migrator.pipeline.soda.sql import CheckSql
from migrator.pipeline.soda.thresholds import NoTestError
from migrator.pipeline.soda.translate import SINGULAR, Test, family, translate
from migrator.pipeline.tables import Table, find_tables, nearest
from migrator.pipeline.writing import identifier, template

SODA_CHECK = Rule(
    "soda-check",
    why="Soda cannot read the Lakehouse, so the check becomes a dbt test with the same outcome.",
)
SODA_VARIABLE = Rule(
    "soda-variable",
    why="A scan's variable becomes a dbt variable of the same name.",
    advice="Give it a value under `vars` in dbt_project.yml, or with --vars.",
)

_FLAT_ARGUMENTS = re.compile(r"(?i)require_generic_test_arguments_property:\s*false")


class Tested(NamedTuple):
    """What became of the checks in one file."""

    tag: str
    tables: list[Table]  # Those that its tests read.
    is_whole: bool


@dataclass
class Soda:
    draft: Draft
    projects: Sequence[Project]
    scan: Scan
    seeds: Mapping[Resource, Seed]  # By the seed, and by each source table that it replaces.
    entries: Entries
    files: dict[str, Tested] = field(default_factory=dict)
    names: set[str] = field(default_factory=set)
    kinds: dict[Project, set[str]] = field(default_factory=dict)
    libraries: dict[Project, Library] = field(default_factory=dict)

    def rewrite(self) -> dict[str, Tested]:
        self.names = {test.name for project in self.projects for test in project.of_kind("test")}
        for check in self.scan.checks:
            file = self.files.setdefault(check.path, self._tested(check.path))
            patch = self.draft.patch(check.path)
            try:
                names = self._convert(check, file)
            except NoTestError as error:
                patch.note(NO_TEST, check.offset, MANUAL, str(error))
                self.files[check.path] = file._replace(is_whole=False)
            else:
                patch.note(SODA_CHECK, check.offset, CONVERTED, f"It is now the dbt test {names}.")
        for project, kinds in self.kinds.items():
            self._write_macros(project, kinds)
        if self.kinds:
            self.draft.next_steps.append(
                'Soda\'s checks are now dbt tests: `dbt test --select "tag:soda_*"` runs them, '
                "with dbt 1.10.5 or later. Delete Soda's files once none has a finding left."
            )
        return self.files

    def _tested(self, path: str) -> Tested:
        tag = "soda_" + identifier(posixpath.splitext(posixpath.basename(path))[0])
        while any(file.tag == tag for file in self.files.values()):
            tag += "_"
        return Tested(tag, [], path not in self.scan.left)

    def _convert(self, check: Check, file: Tested) -> str:
        """Nothing is placed until every test of the check is known to work."""
        tests = translate(check, self.scan)
        is_query = tests[0].kind == SINGULAR
        tables = [] if is_query else [self._table(check.table, check.path)]
        project = tables[0].project if tables else self._home(check)
        if project not in self.libraries:
            self.libraries[project] = Library(project)
        sql = CheckSql(self.libraries[project])
        call_for = partial(self._call, check.path, project, tables)
        for test in tests:
            _convert_sql(test, sql, tables, call_for)
        owners = [None if is_query else self._owner(tables[0], test) for test in tests]
        if not all(self.entries.takes_tests(owner) for owner in owners if owner):
            raise NoTestError("Its table shares its list of tests with others, through an anchor.")
        names = [self._name(check, test) for test in tests]
        for test, name, owner in zip(tests, names, owners, strict=True):
            self._place(project, owner, check, test, name, file.tag)
        file.tables.extend([*filter(None, owners), *tables])
        patch = self.draft.patch(check.path)
        patch.notes += [note._replace(offset=check.offset) for note in sql.notes]
        if sql.variables:
            message = f"The test needs these dbt variables: {', '.join(sorted(sql.variables))}."
            patch.note(SODA_VARIABLE, check.offset, REVIEW, message)
        return " and ".join(names)

    def _home(self, check: Check) -> Project:
        name = check.table.rpartition(".")[2]
        found = [t.project for t in find_tables(self.projects, name, "", check.path)]
        homes = list(dict.fromkeys(found)) or nearest(self.projects, check.path)
        if len(homes) != 1:
            raise NoTestError("It is not clear which dbt project the check belongs to.")
        return homes[0]

    def _table(self, written: str, path: str) -> Table:
        *_, dataset, name = [self.scan.dataset, *re.sub(r"[\"`]", "", written).split(".")]
        found = find_tables(self.projects, name, dataset, path)
        found = [
            Table(t.project, self.seeds[t.resource].resource) if t.resource in self.seeds else t
            for t in found
        ]
        # A project may declare one of its own models as a source too.
        found = list(dict.fromkeys([t for t in found if t.resource.kind != "source"] or found))
        if len(found) == 1:
            return found[0]
        homes = nearest(self.projects, path)
        if found or not dataset or len(homes) != 1 or not name.isidentifier():
            how_many = "Several dbt resources are" if found else "No dbt resource is"
            raise NoTestError(f"{how_many} called {written or 'by this check'}.")
        schema = Setting("schema", homes[0].names.schema(dataset), True, "properties", path, 0)
        source = Resource("source", name, "", source_name=f"soda_{dataset}", settings=[schema])
        homes[0].add(source)
        self.entries.describe(Table(homes[0], source), SODA_CHECK)
        return Table(homes[0], source)

    def _call(self, path: str, project: Project, tables: list[Table], name: str) -> str:
        table = self._table(name, path)
        if table.project not in (project, *project.local_packages):
            raise NoTestError(f"{name} belongs to another dbt project.")
        seed = self.seeds.get(table.resource)
        tables.append(Table(table.project, seed.read_as) if seed else table)
        return tables[-1].call

    def _owner(self, table: Table, test: Test) -> Table:
        """Tests read a seed as models do, but a model that is inlined has no columns to list."""
        seed = self.seeds.get(table.resource)
        if seed and test.kind != "soda_schema":
            return Table(table.project, seed.read_as)
        parsed = {name.lower(): type_ for name, type_ in seed.parsed.items()} if seed else {}
        types = test.arguments.get("types", {})
        for column, wanted in types.items():
            if column.lower() in parsed and family(parsed[column.lower()]) == wanted:
                types[column] = "string"
        return table

    def _name(self, check: Check, test: Test) -> str:
        table = check.table.rpartition(".")[2]
        metric = re.split(r"[<>=!]| (?:not )?between ", check.line)[0]
        name = identifier(str(check.options.get("name") or f"{table} {metric}")).lower()[:100]
        if name in self.names:
            name = f"{name}_warning" if test.config.get("severity") else f"{table.lower()}_{name}"
        name = identifier(name) or "soda_check"
        numbered = (f"{name}_{n}" if n > 1 else name for n in range(1, len(self.names) + 2))
        name = next(other for other in numbered if other not in self.names)
        self.names.add(name)
        return name

    def _place(
        self, project: Project, owner: Table | None, check: Check, test: Test, name: str, tag: str
    ) -> None:
        self.kinds.setdefault(project, set()).add(test.kind)
        settings = self.draft.files.text(project.path)
        # The project may have made its tests warn by default.
        config: dict[str, Any] = {"severity": "error"} if "severity" in settings else {}
        config |= {**test.config, "tags": [tag]}
        title = " ".join(str(check.options.get("name") or "").split())
        if owner is None:
            path = free_path(self.draft, join(project.folders["test"][0], "soda", name), ".sql")
            arguments = ", ".join(f"{key}={value!r}" for key, value in config.items())
            comment = f"{{# {title.replace('#}', '# }')} #}}\n" if title else ""
            text = f"{comment}{{{{ config({arguments}) }}}}\n\n{test.arguments['query']}\n"
            self.draft.create(path, text, SODA_CHECK)
            return
        body: dict[str, Any] = {"name": name}
        if title and "{" not in title:
            body["description"] = title
        if test.arguments:
            is_flat = _FLAT_ARGUMENTS.search(settings)
            body |= test.arguments if is_flat else {"arguments": test.arguments}
        self.entries.add_test(
            owner, test.column, {test.kind: body | {"config": config}}, SODA_CHECK
        )

    def _write_macros(self, project: Project, kinds: set[str]) -> None:
        blocks = template("soda_checks.sql").strip().split("\n\n")
        if used := [b for b in blocks if any(f"test {kind}(" in b for kind in kinds)]:
            stem = join(project.folders["macro"][0], FOLDER, "soda_checks")
            text = "\n\n".join(used) + "\n"
            self.draft.create(free_path(self.draft, stem, ".sql"), text, SODA_CHECK)


def _convert_sql(test: Test, sql: CheckSql, tables: list[Table], call_for: partial[str]) -> None:
    arguments = test.arguments
    if "query" in arguments:
        arguments["query"] = sql.query(arguments["query"], call_for)
        return
    own = tables[0].call
    if "to" in arguments:
        arguments["to"] = call_for(arguments["to"])
    if "metric" in arguments:
        arguments["metric"] = sql.aggregate(arguments["metric"], own)
    if "condition" in arguments:
        arguments["condition"] = sql.condition(arguments["condition"], own)
    if "where" in test.config:
        test.config["where"] = sql.condition(test.config["where"], own)
