"""Every rule that bq2lh knows, by name."""

import re
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from migrator.changes.findings import Rule
from migrator.settings import Settings

PACKAGE = Path(__file__).parent
_CONSTANT = re.compile(r"^\w+(?:: [^=\n]+)? = \(?\s*Rule\(", re.MULTILINE)


def all_rules(settings: Settings | None = None) -> dict[str, Rule]:
    """Give the modules' constants and the rules of the packs, sorted by name."""
    from migrator.sql.rulebook import rulebook

    rules = [*_constants(), *rulebook(settings or Settings()).rules]
    return {rule.name: rule for rule in sorted(rules, key=lambda rule: rule.name)}


def _constants() -> Iterator[Rule]:
    """Import only the modules that define a rule, so that no optional extra is needed."""
    for file in sorted(PACKAGE.rglob("*.py")):
        if _CONSTANT.search(file.read_text(encoding="utf-8")):
            parts = file.relative_to(PACKAGE.parent).with_suffix("").parts
            module = import_module(".".join(parts).removesuffix(".__init__"))
            yield from (value for value in vars(module).values() if isinstance(value, Rule))
