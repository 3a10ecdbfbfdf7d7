import pytest


@pytest.fixture(autouse=True)
def _raise_crashes(monkeypatch):
    """Without it, a crash in one file becomes a finding."""
    monkeypatch.setenv("BQ2LH_DEBUG", "1")
