"""The places in YAML that hold SQL. They are converted once the whole project has been read."""

import re
from typing import Literal, NamedTuple

from migrator.dbt.yaml_text import Scalar
from migrator.sql.signatures import FUNCTIONS

Owner = tuple[str, str]  # A source's name, or nothing; and the table's or model's name.

NO_OWNER: Owner = ("", "")

_PLAIN = re.compile(r"[\w.]*|\s*(?:ref|source|var|env_var|doc)\(.*\)\s*", re.DOTALL)
_CALL = re.compile(r"(?<![\w.])(?:safe\.)?(\w+)\(", re.IGNORECASE)
_SYNTAX = re.compile(r"(?is)\bselect\s.*\bfrom\s|\binterval\s+\S+\s+\w|\bcase\s+when\b|`[\w-]+\.")
_TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}", re.DOTALL)


class Site(NamedTuple):
    scalar: Scalar
    owner: Owner = NO_OWNER  # Whose columns the SQL reads.
    utc: bool = False  # Whether it runs under the project's UTC pin.
    kind: Literal["sql", "regex"] = "sql"
    subject: str = ""  # The column that dbt puts before a condition such as `>= 0`.


def is_plain(text: str) -> bool:
    """Tell whether a text is just a name, a number or a call that dbt itself answers."""
    return bool(_PLAIN.fullmatch(text))


def looks_like_sql(text: str) -> bool:
    """Tell whether a value that could be anything calls a BigQuery function, or is a query."""
    text = _TAG.sub("x", text)
    return any(name.upper() in FUNCTIONS for name in _CALL.findall(text)) or bool(
        _SYNTAX.search(text)
    )
