"""Finds earlier versions of files in git."""

import os
import subprocess
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path

from migrator.changes.lock import digest

MOST_COMMITS = 5000
MOST_VERSIONS = 100  # Of one file.
TIMEOUT = 60
# A repository's own configuration must not make `git log` run a program or reach a server.
_GIT = ("git", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never")
_LOG = ("log", "--no-show-signature", "--format=", "--raw", "-z", "--no-abbrev", "--no-renames")


def find_in_history(root: Path, wanted: Mapping[str, str]) -> dict[str, bytes]:
    """Give, by hash, the committed versions of these paths that have the hash given for each."""
    if not wanted:
        return {}
    versions = _versions(root)
    found: dict[str, bytes] = {}
    # The original is nearly always one of the last few versions, so those are tried first.
    for part in (slice(0, 3), slice(3, MOST_VERSIONS)):
        missing = (path for path, key in wanted.items() if key not in found)
        blobs = [blob for path in missing for blob in list(versions.get(path, ()))[part]]
        contents = {digest(data): data for data in _contents(root, blobs)}
        found |= {key: contents[key] for key in wanted.values() if key in contents}
    return found


def _versions(root: Path) -> dict[str, dict[bytes, None]]:
    log = git(root, *_LOG, "--root", "--relative", f"--max-count={MOST_COMMITS}", "--", ".")
    fields = log.split(b"\0")
    versions: dict[str, dict[bytes, None]] = {}
    for change, path in zip(fields[::2], fields[1::2], strict=False):
        old, new = change.split()[2:4]
        versions.setdefault(os.fsdecode(path), {}).update({new: None, old: None})
    return versions


def _contents(root: Path, blobs: list[bytes]) -> list[bytes]:
    answer = BytesIO(git(root, "cat-file", "--batch", send=b"\n".join(blobs)) if blobs else b"")
    contents = []
    while header := answer.readline().split():
        if len(header) == 3:
            contents.append(answer.read(int(header[2]) + 1)[:-1])
    return contents


def git(root: Path, *arguments: str, send: bytes = b"") -> bytes:
    """Give git's output, or nothing where there is no git or no repository."""
    try:
        return subprocess.run(
            [*_GIT, *arguments],
            cwd=root,
            input=send,
            capture_output=True,
            check=True,
            timeout=TIMEOUT,
            env={**os.environ, "GIT_NO_LAZY_FETCH": "1"},
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return b""
