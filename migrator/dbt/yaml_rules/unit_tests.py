"""Finds the SQL in unit tests' fixtures and overrides."""

import re
from collections.abc import Iterator

from migrator.changes.findings import MANUAL, Rule
from migrator.changes.patch import Patch
from migrator.dbt.yaml_rules.sites import Site, looks_like_sql
from migrator.dbt.yaml_text import Node

_CONSTRUCTOR = re.compile(r"(?i)\s*(?:struct\s*[(<]|array\s*[<\[]|\[\s*struct\b|st_\w+\()")

NESTED_FIXTURE = Rule(
    "nested-fixture-value",
    why="dbt-bigquery reads a struct or an array in a unit test's row as SQL. The Lakehouse "
    "adapter casts it from text, which fails.",
    advice="Write this fixture as a query, with `format: sql`.",
)


def unit_test_sites(patch: Patch, test: Node) -> Iterator[Site]:
    for fixture in [*test["given"], test["expect"]]:
        rows = fixture["rows"]
        if fixture["format"].text == "sql" and rows.text:
            yield Site(rows.scalar)
        elif nested := next(filter(_is_nested, (v for r in rows for v in r.written())), None):
            patch.note(NESTED_FIXTURE, nested.offset, MANUAL)
    for node in test["overrides"].walk():
        if looks_like_sql(node.text):
            yield Site(node.scalar)


def _is_nested(value: Node) -> bool:
    if value.key == "<<":
        return False
    return value.is_list or value.is_mapping or bool(_CONSTRUCTOR.match(value.text))
