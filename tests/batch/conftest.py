import os

import pytest

from tests.cli.conftest import bq2lh

__all__ = ["bq2lh"]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Give git an empty configuration of its own, and run where there is no bq2lh.yml."""
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.delenv("EMAIL", raising=False)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def in_process(monkeypatch):
    """Do without workers, whose start is most of a small run's time."""

    def in_workers(work, items, limits, tick):
        return ((item, work(item)) for item in items)

    monkeypatch.setattr("migrator.batch.run.in_workers", in_workers)
