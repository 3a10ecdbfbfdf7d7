"""A local warehouse's results in the forms that dbt takes."""

import json
from typing import Any

from dbt_common.clients import agate_helper

from migrator.verify.engines.result import Result, python_value
from migrator.verify.engines.store import own_names


def names_of(result: Result) -> list[str]:
    return own_names([column.name for column in result.columns])


def driver_rows(result: Result) -> list[tuple[Any, ...]]:
    return [tuple(map(python_value, row, result.columns)) for row in result.rows]


def agate_table(result: Result) -> Any:
    names = names_of(result)
    rows = [dict(zip(names, map(_flat, row), strict=True)) for row in driver_rows(result)]
    return agate_helper.table_from_data_flat(rows, names)


def _flat(value: Any) -> Any:
    return json.dumps(value, default=str) if isinstance(value, list | dict) else value
