"""Runs git so that it asks nothing, runs nothing of a repository's and stores no credential."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

from migrator.batch.sources import PROTOCOLS, Source
from migrator.changes.secrets import HIDDEN
from migrator.errors import CannotRunError

_CONFIG = (
    ("core.hooksPath", os.devnull),  # A user's relative hooks path would lead into the clone.
    ("core.fsmonitor", "false"),
    ("credential.interactive", "false"),
    ("gc.auto", "0"),
    ("maintenance.auto", "false"),
    ("user.useConfigOnly", "true"),
)
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": ":".join(PROTOCOLS),
    "GIT_ASKPASS": "",
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
    "LC_ALL": "C",
}
# Inside a git hook these are set, and would turn every command on the user's own repository.
_ELSEWHERE = "GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_OBJECT_DIRECTORY GIT_COMMON_DIR".split()
_PASSWORD = "BQ2LH_GIT_PASSWORD"
_HELPER = f"""!f() {{ printf 'password=%s\\n' "${_PASSWORD}"; }}; f"""


class GitError(CannotRunError):
    """Git refused. The message holds no credential."""


class Git:
    def __init__(self, source: Source, folder: Path) -> None:
        self.source, self.folder = source, folder
        self.url = source.folder.as_uri() if source.folder else source.url

    def __call__(self, *arguments: str, send: bytes = b"", env: Mapping[str, str] = {}) -> str:
        try:
            done = subprocess.run(
                ["git", *arguments],
                cwd=self.folder,
                input=send,
                capture_output=True,
                env={**self._environment(), **env},
                check=False,
            )
        except FileNotFoundError:
            raise GitError("git is not installed.") from None
        if done.returncode:
            raise GitError(f"git {arguments[0]} failed: {self._complaint(done.stderr)}")
        return os.fsdecode(done.stdout).removesuffix("\n")

    def remote_commit(self, ref: str) -> str:
        """Give the commit that a ref of the source has now, or nothing if there is no such ref."""
        lines = (line.split("\t") for line in self("ls-remote", "--", self.url, ref).split("\n"))
        return next((line[0] for line in lines if line[-1] == ref), "")

    def _environment(self) -> dict[str, str]:
        """Credentials go by the environment, as arguments can be read by every user."""
        variables = {name: value for name, value in os.environ.items() if name not in _ELSEWHERE}
        count = int(variables.get("GIT_CONFIG_COUNT") or 0)
        for key, value in (*_CONFIG, *self._login()):
            variables |= {f"GIT_CONFIG_KEY_{count}": key, f"GIT_CONFIG_VALUE_{count}": value}
            count += 1
        own = {"GIT_CONFIG_COUNT": str(count), _PASSWORD: self.source.password}
        return {**variables, **_ENVIRONMENT, **own}

    def _login(self) -> list[tuple[str, str]]:
        """Offer the URL's credentials to its own host alone."""
        user, password = self.source.user, self.source.password
        if not (user or password):
            return []
        scope = "credential." + "/".join(self.url.split("/")[:3])
        # An empty helper drops the user's own, which would store the password.
        helpers = ("", _HELPER) if password else (_HELPER,)
        return [(f"{scope}.username", user), *((f"{scope}.helper", helper) for helper in helpers)]

    def _complaint(self, errors: bytes) -> str:
        lines = errors.decode(errors="replace").splitlines()
        text = " ".join(" ".join(line for line in lines if not line.startswith("hint:")).split())
        for secret in filter(None, (self.source.password, self.source.user)):
            text = text.replace(secret, HIDDEN).replace(quote(secret, safe=""), HIDDEN)
        return text.replace("fatal: ", "")[:500]
