"""The two local engines, each started once for the whole session."""

import os
import shutil
from contextlib import closing
from importlib.util import find_spec

import pytest

ENGINES = {"reference", "standin"}


def pytest_configure(config):
    # Plain `-n 2` would hand Spark's tests to both workers, and each would start a JVM.
    if getattr(config.option, "dist", None) == "load":
        config.option.dist = "loadgroup"
    if hasattr(config, "workerinput"):
        config.option.loadgroup = True
    config.addinivalue_line("markers", "xdist_group(name): tests that share one worker")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if ENGINES.intersection(getattr(item, "fixturenames", ())):
            item.add_marker(pytest.mark.xdist_group("engines"))


@pytest.fixture(scope="session")
def reference():
    """ZetaSQL: `reference.run(sql)` gives BigQuery's result."""
    _require(find_spec("zetasql"), "zetasql, from the extra [verify]")
    from migrator.verify.engines.reference.engine import Reference

    return Reference()


@pytest.fixture(scope="session")
def standin():
    """Spark as the Lakehouse: `standin.run(sql, zone="UTC")` gives its result."""
    _require(find_spec("pyspark"), "pyspark, from the extra [verify]")
    _require(os.environ.get("JAVA_HOME") or shutil.which("java"), "Java 17 or later")
    from migrator.verify.engines.standin.engine import StandIn

    with closing(StandIn()) as engine:
        yield engine


@pytest.fixture(scope="session")
def bench(standin, reference):
    """Both engines: `bench.trials([Query(name, sql)])` converts queries and judges them."""
    from migrator.verify.engines.trial import Bench

    return Bench(reference, standin)


def _require(found, what):
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
