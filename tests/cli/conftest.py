import io

import pytest

from migrator.cli import main
from tests.changes.toy import project

__all__ = ["project"]


@pytest.fixture
def bq2lh(monkeypatch, capsys):
    """Run the command in this process, and give its exit status, stdout and stderr."""

    def run(*arguments, stdin=""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr("sys.argv", ["bq2lh", *map(str, arguments)])
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        monkeypatch.delenv("BQ2LH_DEBUG", raising=False)
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run
