"""What `bq2lh.yml` can set."""

from collections.abc import Mapping
from dataclasses import dataclass, field

SETTINGS_FILE = "bq2lh.yml"


@dataclass(frozen=True)
class Acceptance:
    """Findings that a person has read and chosen to live with."""

    rule: str
    path: str = ""  # A file, folder or glob; empty means every file.
    contains: str = ""  # Text that the finding's line or message must hold.
    reason: str = ""


@dataclass(frozen=True)
class Settings:
    string_type: str = "varchar"
    workspaces: Mapping[str, str] = field(default_factory=dict)  # GCP project: workspace.
    schemas: Mapping[str, str] = field(default_factory=dict)  # Dataset: schema.
    rule_packs: tuple[str, ...] = ()  # The YAML text of each extra pack.
    skip_rules: frozenset[str] = frozenset()
    accept: tuple[Acceptance, ...] = ()
