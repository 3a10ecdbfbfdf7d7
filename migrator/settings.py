"""What `bq2lh.yml` can set."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Settings:
    string_type: str = "varchar"
    workspaces: Mapping[str, str] = field(default_factory=dict)  # GCP project: workspace.
    schemas: Mapping[str, str] = field(default_factory=dict)  # Dataset: schema.
    rule_packs: tuple[str, ...] = ()  # The YAML text of each extra pack.
    skip_rules: frozenset[str] = frozenset()
