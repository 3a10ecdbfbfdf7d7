"""What one run of `batch` asks for every repository."""

import re
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from migrator.errors import CannotRunError
from migrator.settings import Settings
from migrator.settings_file import check_rule_names, files_of, load_settings, settings_file_in
from migrator.version import __version__

_BRANCH_NAME = re.compile(r"\w[\w-]*(?:[./]\w[\w-]*)*(?<!\.lock)")


@dataclass(frozen=True)
class Orders:
    out: Path
    settings: Settings | None  # None leaves each repository its own.
    settings_files: dict[str, bytes]
    catalog: Path | None
    dynamic_tables: bool | None
    branch: str
    push: bool
    hash: str  # Of all that a copy depends on, apart from its source.


def read_orders(
    out: Path,
    config: Path | None,
    catalog: Path | None,
    dynamic_tables: bool | None,
    branch: str,
    push: bool,
) -> Orders:
    """Check here, once, what would otherwise fail every repository."""
    if not _BRANCH_NAME.fullmatch(branch):
        raise CannotRunError("--branch takes a plain name, such as migrate/lakehouse.")
    config = config or settings_file_in(Path())
    settings = _checked(load_settings(config)) if config else None
    files = files_of(config) if config else {}
    given = ascii((__version__, files, dynamic_tables, branch)).encode()
    key = sha256(given + (catalog.read_bytes() if catalog else b"")).hexdigest()
    return Orders(out.resolve(), settings, files, catalog, dynamic_tables, branch, push, key)


def _checked(settings: Settings) -> Settings:
    names = {*settings.skip_rules, *(acceptance.rule for acceptance in settings.accept)}
    if names or settings.rule_packs:
        from migrator.catalogue import all_rules

        check_rule_names(names, all_rules(settings))
    return settings
