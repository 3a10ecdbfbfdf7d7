"""Starts the two local engines in the background, while dbt is imported and reads the projects."""

import os
import re
import shutil
import subprocess
from concurrent.futures import Future, ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from migrator.errors import CannotRunError

if TYPE_CHECKING:
    from migrator.verify.engines.reference.engine import Reference
    from migrator.verify.engines.standin.engine import StandIn

OLDEST_JAVA = 17
_MODULES = "dbt dbt.adapters.bigquery dbt.adapters.clickzetta pyarrow pyspark rstr zetasql".split()


class LocalEngines:
    """Engines that are running already may be handed in. Those are not closed."""

    def __init__(
        self, reference: "Reference | None" = None, standin: "StandIn | None" = None
    ) -> None:
        self._reference, self._standin = reference, standin
        self._starting: Future[StandIn] | None = None

    def start_spark(self) -> None:
        from migrator.verify.engines.standin.engine import StandIn

        pool = ThreadPoolExecutor(1)
        self._starting = pool.submit(StandIn)
        pool.shutdown(wait=False)

    @property
    def reference(self) -> "Reference":
        from migrator.verify.engines.reference.engine import Reference

        self._reference = self._reference or Reference()
        return self._reference

    @property
    def standin(self) -> "StandIn":
        if self._standin is None and self._starting is None:
            self.start_spark()
        return self._standin or self._starting.result()  # type: ignore[union-attr]

    def close(self) -> None:
        if self._starting and not self._starting.exception():
            self._starting.result().close()


def require_extra() -> None:
    if not all(map(_is_installed, _MODULES)):
        needs = "pip install 'bq2lh[verify]', on Python 3.11 or later, and Java 17"
        raise CannotRunError(f"verify needs an extra: {needs}.")


def require_java() -> None:
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=str(Path(home, "bin")) if home else None)
    told = subprocess.run([java, "-version"], capture_output=True, text=True).stderr if java else ""
    version = re.search(r'version "(\d+)', told)
    if not version or int(version[1]) < OLDEST_JAVA:
        raise CannotRunError(
            f"verify needs Java {OLDEST_JAVA} or later: install it, or set JAVA_HOME."
        )


def _is_installed(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except ModuleNotFoundError:
        return False
