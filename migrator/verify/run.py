"""Runs the original and the converted projects under a folder, and compares them."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from dbt.adapters.clickzetta import ClickZettaCredentials

from migrator.dbt.project import Project
from migrator.errors import CannotRunError
from migrator.verify.conversion import Conversion
from migrator.verify.emit import UnitTests
from migrator.verify.engines.local import LocalEngines
from migrator.verify.engines.reference.tables import ReferenceStore
from migrator.verify.engines.result import QueryError
from migrator.verify.engines.standin.tables import SparkStore, connect
from migrator.verify.engines.store import LakehouseStore
from migrator.verify.inputs.files import DataFolder
from migrator.verify.inputs.supply import Supply
from migrator.verify.pair import Pair
from migrator.verify.project_run import ProjectRun
from migrator.verify.request import Request
from migrator.verify.results import Verification
from migrator.verify.sides.bigquery import LocalBigQuery, NoCredentials
from migrator.verify.sides.copies import write_copy
from migrator.verify.sides.lakehouse import LocalLakehouse
from migrator.verify.sides.process import dbt_process
from migrator.verify.sides.side import Side
from migrator.verify.sides.target import Profile, Target, profiles_folder
from migrator.verify.trees import Trees
from migrator.verify.warehouse.bigquery import BigQuery
from migrator.verify.warehouse.lakehouse import Lakehouse

_MOST_NAMED = 20


@dataclass
class Run:
    request: Request
    trees: Trees
    engines: LocalEngines
    progress: Callable[[str], None] = lambda stage: None

    def verify(self) -> Verification:
        """Only `--emit-tests` writes anything."""
        request = self.request
        conversion, data = Conversion(self.trees, request.catalog), DataFolder(request.data)
        found = Verification(
            "live" if request.live else "spark-connect" if request.spark else "stand-in"
        )
        for project in conversion.projects:
            with ExitStack() as stack:
                pair = self.pair(project, conversion, found, stack)
                tests = UnitTests(pair, self.trees.root) if request.emit_tests else None
                supply = Supply(pair, data, request)
                ProjectRun(pair, conversion, supply, tests).run(request, found, self.progress)
                found.notices += tests.write() if tests else []
        if not found.checks and (request.select or request.exclude):
            raise CannotRunError("The selection matches no model, seed or test.")
        if data.unused and not data.used and not request.select:
            names = ", ".join(table.name for table in found.inputs[:_MOST_NAMED]) or "none"
            raise CannotRunError(
                f"No file in {request.data} is named after a source table: {names}."
            )
        found.notices += [
            f"{path} was not read: no selected model has such a source." for path in data.unused
        ]
        found.conceal(conversion.secrets)
        return found

    def pair(
        self, project: Project, conversion: Conversion, found: Verification, stack: ExitStack
    ) -> Pair:
        """Set dbt up on a temporary copy of each side."""
        request, disk = self.request, self.trees.converted
        self.progress("Reading the projects with dbt")
        scratch = Path(stack.enter_context(TemporaryDirectory(prefix="bq2lh-")))
        stack.enter_context(dbt_process(request.now))
        before = Profile(conversion.original, project, request.variables).target(
            request.target, Target()
        )
        profile = Profile(disk, project, request.variables)
        after = profile.target(before.name, before._replace(database=Target().database))
        original = Side[BigQuery](
            "original",
            write_copy(conversion.original, project, disk, scratch / "original"),
            before.name,
            NoCredentials(before.database, before.schema, execution_project=before.database),
            LocalBigQuery,
            request.variables,
        )
        converted = Side[Lakehouse](
            "converted",
            write_copy(disk, project, disk, scratch / "converted"),
            after.name,
            ClickZettaCredentials(
                database=after.database, workspace=after.database, schema=after.schema
            ),
            LocalLakehouse,
            request.variables,
        )
        self.progress("Starting the engines")
        original.attach(
            BigQuery(ReferenceStore(self.engines.reference), before.database, request.now)
        )
        if request.live:
            login = Profile(
                disk, project, request.variables, profiles_folder(disk.root / project.root)
            )
            store = self._live(login.login(request.target), found, stack)
        else:
            store = self._spark(stack)
        converted.attach(Lakehouse(store, after.database, request.now))
        return Pair(project, original, converted)

    def _spark(self, stack: ExitStack) -> LakehouseStore:
        if not self.request.spark:
            return SparkStore(self.engines.standin.new_session())
        session = connect(self.request.spark)
        stack.callback(session.stop)
        return SparkStore(session)

    def _live(self, login: dict[str, Any], found: Verification, stack: ExitStack) -> LakehouseStore:
        from migrator.verify.engines.live import LiveStore

        store = LiveStore(login)
        stack.callback(
            lambda: found.notices.extend(f"Drop {name} by hand." for name in store.close())
        )
        try:
            missing = store.missing_functions()
        except QueryError as error:
            found.notices.append(f"SHOW FUNCTIONS failed: {error}")
        else:
            listed = ", ".join(missing[:_MOST_NAMED]) + (", ..." if missing[_MOST_NAMED:] else "")
            notice = f"SHOW FUNCTIONS lacks {len(missing)} of the documented functions: {listed}"
            found.notices += [notice] if missing else []
        return store
