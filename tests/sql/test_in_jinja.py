"""A query converts to the same SQL wherever Jinja puts it."""

import json
from pathlib import Path

import jinja2
import pytest

from migrator.changes.patch import Patch
from migrator.sql.context import Context
from migrator.sql.convert import convert_query, convert_template

CASES = Path(__file__).parent.parent / "differential" / "cases.jsonl"
WRAPPERS = {
    "else": "{% if false %}select 1{% else %}SQL\n{% endif %}",
    "loop": "{% for n in [1] %}SQL\n{% if not loop.last %}union all{% endif %}{% endfor %}",
    "macro": "{% macro query() %}SQL\n{% endmacro %}{{ query() }}",
    "set": "{% set query %}SQL\n{% endset %}{{ query }}",
}


def converted(convert, text):
    patch = Patch(text)
    convert(patch, Context())
    return patch.result(), sorted({note.level for note in patch.notes} - {"converted"})


def comparable(sql):
    """In a macro, the names of lambdas' variables end in an underscore."""
    return sql.replace("_", "").strip()


@pytest.fixture(scope="module")
def plain():
    queries = [json.loads(line)["sql"] for line in CASES.read_text(encoding="utf-8").splitlines()]
    return {sql: converted(convert_query, sql) for sql in queries if "{{" not in sql}


@pytest.mark.parametrize("wrapper", WRAPPERS.values(), ids=WRAPPERS)
def test_the_cases_convert_alike(wrapper, plain):
    assert len(plain) > 400
    for sql, (expected, levels) in plain.items():
        template, flags = converted(convert_template, wrapper.replace("SQL", sql))
        rendered = jinja2.Template(template).render()
        assert (comparable(rendered), flags) == (comparable(expected), levels)
