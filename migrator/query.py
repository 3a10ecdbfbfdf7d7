"""Converts one query or script that belongs to no project."""

import re
from dataclasses import dataclass

from migrator.changes.findings import Finding
from migrator.changes.patch import Patch
from migrator.settings import Settings
from migrator.sql.context import Context
from migrator.sql.convert import convert_query, convert_template

_TAG_OR_TEXT = re.compile(
    r"""(?P<tag>\{[{%\#])
      | '''.*?''' | \"\"\".*?\"\"\" | '(?:\\.|[^'\\\n])*' | "(?:\\.|[^"\\\n])*"
      | (?:--|\#)[^\n]* | /\*.*?\*/""",
    re.DOTALL | re.VERBOSE,
)


@dataclass(frozen=True)
class Conversion:
    sql: str
    findings: list[Finding]
    needs_utc: bool  # The results are BigQuery's only in a session whose time zone is UTC.


def convert_sql(text: str, settings: Settings | None = None, path: str = "<sql>") -> Conversion:
    """Convert BigQuery SQL for a Lakehouse session whose time zone is UTC."""
    body = text.removeprefix("\ufeff")
    patch = Patch(body)
    context = Context(settings or Settings())
    needs_utc = False
    if has_jinja(body):
        convert_template(patch, context)
    else:
        needs_utc = convert_query(patch, context)
    bom = text[: len(text) - len(body)]
    return Conversion(bom + patch.result(), patch.findings(path), needs_utc)


def has_jinja(sql: str) -> bool:
    """Tell a template from plain SQL, where `{{` can stand only in a string or a comment."""
    return any(match["tag"] for match in _TAG_OR_TEXT.finditer(sql))
