"""Converts one query or script that belongs to no project."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from migrator.changes.findings import Finding
from migrator.changes.patch import Patch
from migrator.settings import Settings
from migrator.sql.context import Context
from migrator.sql.convert import convert_query, convert_template, depends_on_zone

_TAG_OR_TEXT = re.compile(
    r"""(?P<tag>\{[{%\#])
      | '''.*?''' | \"\"\".*?\"\"\" | '(?:\\.|[^'\\\n])*' | "(?:\\.|[^"\\\n])*"
      | (?:--|\#)[^\r\n]* | /\*.*?\*/""",
    re.DOTALL | re.VERBOSE,
)


@dataclass(frozen=True)
class Conversion:
    sql: str
    findings: list[Finding]
    original: str = field(repr=False)
    context: Context = field(repr=False)

    @cached_property
    def needs_utc(self) -> bool:
        """Whether the results are BigQuery's only in a session whose time zone is UTC."""
        return not _has_jinja(self.original) and depends_on_zone(self.original, self.context)


def convert_sql(text: str, settings: Settings | None = None, path: str = "<sql>") -> Conversion:
    """Convert BigQuery SQL for a Lakehouse session whose time zone is UTC."""
    body = text.removeprefix("\ufeff")
    patch, context = Patch(body), Context(settings or Settings())
    (convert_template if _has_jinja(body) else convert_query)(patch, context)
    bom = text[: len(text) - len(body)]
    return Conversion(bom + patch.result(), patch.findings(path), body, context)


def _has_jinja(sql: str) -> bool:
    """Tell a template from plain SQL, where `{{` can stand only in a string or a comment."""
    return any(match["tag"] for match in _TAG_OR_TEXT.finditer(sql))
