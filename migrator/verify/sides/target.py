"""What a project's profile says of its target. No login is read, except for `--live`."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from dbt.config.renderer import ProfileRenderer
from dbt_common.exceptions import DbtBaseException

from migrator.changes.draft import Files
from migrator.dbt.layout import join
from migrator.dbt.project import Project
from migrator.errors import CannotRunError

PROFILES = "profiles.yml"
WORKSPACE = "workspace"


class Target(NamedTuple):
    name: str = "dev"
    database: str = WORKSPACE
    schema: str = "main"


class Profile:
    """One profile of a `profiles.yml`, whose values are rendered only when they are asked for."""

    def __init__(
        self,
        files: Files,
        project: Project,
        variables: Mapping[str, Any],
        folder: Path | None = None,
    ) -> None:
        """It is looked for in `folder` if there is one, and else among the repository's files."""
        self._renderer = ProfileRenderer(dict(variables))
        paths = [join(project.root, PROFILES), *project.profiles]
        if folder:
            texts = [file.read_bytes() for file in [folder / PROFILES] if file.is_file()]
        else:
            texts = [files.data(path) for path in paths if path in files.paths]
        name = self._rendered(project.profile)
        self._profile = next(filter(None, (_mapping(_read(text).get(name)) for text in texts)), {})

    def target(self, name: str | None, otherwise: Target) -> Target:
        name = name or self._rendered(self._profile.get("target")) or otherwise.name
        output = self._output(name)

        def first(*keys: str) -> str:
            return next(filter(None, (self._rendered(output.get(key)) for key in keys)), "")

        database = first("workspace", "project", "database") or otherwise.database
        return Target(name, database, first("schema", "dataset") or otherwise.schema)

    def login(self, name: str | None) -> dict[str, Any]:
        output = self._output(name or self._rendered(self._profile.get("target")) or "default")
        if output.get("type") != "clickzetta":
            raise CannotRunError("--live needs a profile whose target has `type: clickzetta`.")
        try:
            return dict(self._renderer.render_data(output))
        except DbtBaseException as error:
            raise CannotRunError(f"--live cannot read the profile: {reason_of(error)}") from None

    def _output(self, name: str) -> dict[str, Any]:
        return _mapping(_mapping(self._profile.get("outputs")).get(name))

    def _rendered(self, value: Any) -> str:
        with suppress(DbtBaseException):
            text = str(self._renderer.render_value(value) or "")
            return "" if "SECRET" in text else text
        return ""


def profiles_folder(project: Path) -> Path:
    """Look where dbt does."""
    if named := os.environ.get("DBT_PROFILES_DIR"):
        return Path(named)
    return project if (project / PROFILES).is_file() else Path.home() / ".dbt"


def reason_of(error: Exception) -> str:
    """Give dbt's message on one line, without its heading or its trail of macros."""
    lines = [line.strip() for line in str(error).splitlines()]
    kept = [line for line in lines if line and not line.startswith("> ")]
    return " ".join(kept[1:] if len(kept) > 1 and kept[0].endswith("Error") else kept)[:400]


def _read(text: bytes) -> dict[str, Any]:
    with suppress(yaml.YAMLError):
        return _mapping(yaml.safe_load(text))
    return {}


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
