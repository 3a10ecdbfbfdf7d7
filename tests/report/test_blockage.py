"""Which models a `manual` finding blocks, with the real rewriters."""

import pytest

from migrator.report.blockage import Blockage
from migrator.report.causes import causes
from migrator.report.folder import whole_migration, write_reports
from tests.changes.toy import Folder

SOURCES = """version: 2
sources:
  - name: raw
    tables:
      - name: inside
      - name: sheet
        external:
          location: gs://bucket/sheet
      - name: logs
        external:
          location: gs://bucket/logs
"""
MACROS = """{% macro spot(x) %} st_geogpoint({{ x }}, 1) {% endmacro %}
{% macro place(x) %} {{ spot(x) }} {% endmacro %}
{% macro fine(x) %} {{ x }} + 1 {% endmacro %}
"""
PROJECT = {
    "dbt_project.yml": "name: shop\nprofile: shop\n",
    "models/sources.yml": SOURCES,
    "macros/places.sql": MACROS,
    "models/inside.sql": "select {{ fine('a') }} as spot from {{ source('raw', 'inside') }}",
    "models/sheet.sql": "select * from {{ source('raw', 'sheet') }}",
    "models/logs.sql": "select * from {{ source('raw', 'logs') }}",
    "models/days.sql": "select * from {{ ref('logs') }}",
    "models/map.sql": "select {{ place('a') }} as p from {{ ref('inside') }}",
}


@pytest.fixture
def shop(tmp_path):
    return Folder(tmp_path, PROJECT)


def blocked(plan):
    blockage = Blockage(plan)
    return {(f.path, f.line): sorted(blockage.models([f])) for f in plan.open_findings}


def test_a_source_table_or_macro_blocks_only_its_own_users(shop):
    plan = shop.plan()
    found = blocked(plan)
    assert found["models/sources.yml", 7] == ["models/sheet.sql"]
    assert found["models/sources.yml", 10] == ["models/days.sql", "models/logs.sql"]
    assert found["macros/places.sql", 1] == ["models/map.sql"]
    first = causes(plan)[0]
    assert first.extent == "2 places in 1 file, blocking 3 models"
    assert [finding.line for finding in first.findings] == [10, 7]


def test_reach_follows_a_finding_through_an_edit(shop):
    write_reports(shop.convert())
    shop["models/sources.yml"] = "# One.\n# Two.\n# Three.\n" + shop["models/sources.yml"]
    found = blocked(whole_migration(shop.plan()))
    assert found["models/sources.yml", 10] == ["models/sheet.sql"]
    assert found["models/sources.yml", 13] == ["models/days.sql", "models/logs.sql"]
