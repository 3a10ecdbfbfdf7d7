"""The things that a dbt project is made of, as plain facts."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from migrator.dbt.target import false_on_bigquery
from migrator.dbt.yaml_text import Node

Kind = Literal["model", "snapshot", "analysis", "test", "generic_test", "macro", "seed", "source"]
Place = Literal["project", "properties", "call"]

REFERABLE = ("model", "snapshot", "seed")


class Setting(NamedTuple):
    """One config, and where it is written."""

    key: str  # With no `+`, and `_` for `-`.
    value: Any  # None if a `config()` argument is not a constant.
    known: bool  # False if Jinja decides the value when dbt runs.
    place: Place
    path: str
    offset: int  # Of its key. In YAML, `read_yaml(text).at(offset)` gives the node.
    jinja: str = ""  # What gives the value, if it is not known.


class Columns(NamedTuple):
    types: dict[str, str]  # Name: BigQuery type, which is empty if only the name is known.
    complete: bool  # True if these are all the columns, in the table's order.


@dataclass(eq=False)
class Resource:
    """A model, snapshot, analysis, test, file of macros, seed or source table."""

    kind: Kind
    name: str
    path: str  # Relative to PATH. For a source table, its YAML file.
    offset: int = 0
    source_name: str = ""  # Of the source that a source table belongs to.
    # Weakest first. A source table's hold its `database`, `schema` and `identifier`.
    settings: list[Setting] = field(default_factory=list)
    # True if `config(**more)` or a macro may set configs that are not among the settings.
    open_config: bool = False
    refs: list[str] = field(default_factory=list)
    sources: list[tuple[str, str]] = field(default_factory=list)
    documented: dict[str, str] = field(default_factory=dict)  # Column in YAML: its `data_type`.
    properties: tuple[str, int] | None = None  # The file and offset of its `name:` key in YAML.

    @property
    def config(self) -> dict[str, Setting]:
        """The strongest setting of each key. Hooks add up instead: see `settings`."""
        return {setting.key: setting for setting in self.settings}

    def value(self, key: str, default: Any = None) -> Any:
        """Give a config's value; `default` if it is not set, and None if it is not known."""
        for setting in reversed(self.settings):
            if setting.key == key:
                return setting.value if setting.known else None
        return default

    def merged(self, key: str) -> dict[str, Any]:
        """Give a dictionary that dbt merges across its settings, such as `column_types`."""
        found = (s.value for s in self.settings if s.key == key and isinstance(s.value, dict))
        return {name: value for part in found for name, value in part.items()}

    @property
    def disabled(self) -> bool:
        """True if it never ran on BigQuery, as when it is enabled only for other warehouses."""
        return self.value("enabled") is False or self.is_for_other_warehouses

    @property
    def is_for_other_warehouses(self) -> bool:
        # An `enabled=false` under an `if` cannot turn on what an earlier setting turned off.
        found = (s for s in reversed(self.settings) if s.key == "enabled")
        setting = next((s for s in found if s.known or s.value is not False), None)
        return setting is not None and not setting.known and false_on_bigquery(setting.jinja)

    @property
    def is_python(self) -> bool:
        return self.path.endswith(".py")

    @property
    def materialized(self) -> str | None:
        """How a model is built, or None if that is not known until dbt runs."""
        if self.kind != "model":
            return self.kind
        setting = self.config.get("materialized")
        if self.open_config and (setting is None or setting.place != "call"):
            return None
        value = self.value("materialized", "table" if self.is_python else "view")
        return value if isinstance(value, str) else None


def config_key(written: str) -> str:
    return written.lstrip("+").strip().replace("-", "_")


def has_jinja(text: str) -> bool:
    return "{{" in text or "{%" in text


def yaml_settings(nodes: Iterable[Node], place: Place, path: str) -> list[Setting]:
    found = []
    for node in nodes:
        jinja = node.text if has_jinja(node.text) else ""
        key = config_key(node.key)
        found.append(Setting(key, node.data, not jinja, place, path, node.offset, jinja))
    return found
