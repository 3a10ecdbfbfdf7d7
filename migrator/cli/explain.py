"""`bq2lh explain`."""

from pathlib import Path
from textwrap import fill
from typing import Annotated

import typer

from migrator.cli.shared import Config
from migrator.errors import CannotRunError


def _complete(incomplete: str) -> list[str]:
    from migrator.catalogue import all_rules

    return [name for name in all_rules() if name.startswith(incomplete)]


def explain(
    rule: Annotated[str, typer.Argument(help="A rule's name.", autocompletion=_complete)],
    config: Config = None,
) -> None:
    """Show a rule's reason, its examples before and after, and its remedy."""
    from migrator.catalogue import all_rules
    from migrator.cli.output import show
    from migrator.report.reference import example
    from migrator.report.terminal import coloured_diff
    from migrator.report.text import plain
    from migrator.settings_file import find_settings, unknown_rule

    settings = find_settings(Path(), config)
    known = all_rules(settings)
    found = known.get(rule) or known.get(rule.lower().replace("_", "-"))
    if found is None:
        raise CannotRunError(unknown_rule(rule, known))
    blocks = [typer.style(plain(found.name), bold=True), fill(plain(found.why.strip()), 100)]
    blocks += [coloured_diff("\n".join(example(sql, settings)).encode()) for sql in found.examples]
    if found.advice:
        blocks.append(fill(plain(f"If it leaves work: {found.advice.strip()}"), 100))
    if found.source:
        blocks.append(plain(f"Vendor's page: {found.source}"))
    show(["\n\n".join(blocks)])
