"""Finds the SQL rules: the user's packs, then the Python modules, then the shipped packs."""

import importlib
import pkgutil
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import yaml

from migrator.errors import CannotRunError
from migrator.settings import Settings
from migrator.sql import rules
from migrator.sql.patterns import read_rule
from migrator.sql.rule import SqlRule

_PACKAGE = Path(__file__).parent.parent
# A wheel holds the packs inside the package; a checkout has them beside it.
PACKS = _PACKAGE / "packs" if (_PACKAGE / "packs").is_dir() else _PACKAGE.parent / "rules"


class Rulebook:
    def __init__(self, found: list[SqlRule], skipped: frozenset[str]) -> None:
        self.rules = found
        self.by_target: dict[str, list[SqlRule]] = defaultdict(list)
        for rule in found:
            for target in rule.on if rule.name not in skipped else ():
                self.by_target[target].append(rule)
        self._prefixes = [t for t in self.by_target if len(t) > 1 and t.endswith("*")]
        self._by_function: dict[str, list[SqlRule]] = {}

    def on(self, kind: str) -> list[SqlRule]:
        return self.by_target.get(kind, [])

    def for_function(self, name: str) -> list[SqlRule]:
        """List the rules that name a function, exactly or by a prefix."""
        if name not in self._by_function:
            targets = [name, *(p for p in self._prefixes if name.startswith(p[:-1]))]
            self._by_function[name] = [rule for target in targets for rule in self.on(target)]
        return self._by_function[name]


def rulebook(settings: Settings) -> Rulebook:
    return _rulebook(settings.rule_packs, settings.skip_rules)


@cache
def _rulebook(packs: tuple[str, ...], skipped: frozenset[str]) -> Rulebook:
    own = [rule for pack in packs for rule in _read_pack(pack)]
    return Rulebook([*own, *_shipped()], skipped)


@cache
def _shipped() -> list[SqlRule]:
    found: dict[int, SqlRule] = {}
    for module in pkgutil.walk_packages(rules.__path__, f"{rules.__name__}."):
        values = vars(importlib.import_module(module.name)).values()
        found.update({id(value): value for value in values if isinstance(value, SqlRule)})
    packs = (path.read_text(encoding="utf-8") for path in sorted(PACKS.glob("*.yml")))
    return [*found.values(), *(rule for pack in packs for rule in _read_pack(pack))]


def _read_pack(text: str) -> Iterator[SqlRule]:
    try:
        entries = yaml.load(text, yaml.CSafeLoader) or []
    except yaml.YAMLError as error:
        raise CannotRunError(f"A rule pack is not YAML: {' '.join(str(error).split())}") from None
    if not isinstance(entries, list):
        raise CannotRunError("A rule pack must be a list of rules.")
    return map(read_rule, entries)
