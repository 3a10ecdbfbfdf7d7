"""`bq2lh rules`."""

import json
import shutil
import sys
from dataclasses import fields
from pathlib import Path
from textwrap import shorten

from migrator.cli.shared import Config, PlainFormat, TextOrJson


def rules(output: PlainFormat = TextOrJson.TEXT, config: Config = None) -> None:
    """List the rules, with the reason for each."""
    from migrator.catalogue import all_rules
    from migrator.changes.findings import Rule
    from migrator.cli.output import emit, show
    from migrator.report.text import plain
    from migrator.settings_file import find_settings

    known = all_rules(find_settings(Path(), config))
    if output is TextOrJson.JSON:
        records = [{f.name: getattr(rule, f.name) for f in fields(Rule)} for rule in known.values()]
        emit(json.dumps({"version": 1, "rules": records}, indent=1) + "\n")
        return
    width = max(map(len, known))
    room = shutil.get_terminal_size().columns - width - 2 if sys.stdout.isatty() else sys.maxsize
    whys = {
        name: shorten(rule.why, max(room, 30), placeholder="...") for name, rule in known.items()
    }
    show(plain(f"{name:{width}}  {why}") for name, why in whys.items())
