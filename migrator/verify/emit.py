"""Writes each model's inputs and BigQuery's result as a dbt unit test."""

import re
from pathlib import Path
from typing import Any

import yaml

from migrator.changes.disk import current, save
from migrator.errors import CannotRunError
from migrator.report.causes import count
from migrator.verify.checks.models import Built
from migrator.verify.checks.verdict import settled_columns
from migrator.verify.engines.literals import select_rows
from migrator.verify.engines.result import Column, Result
from migrator.verify.pair import Pair
from migrator.verify.sides.side import Node

FILE_NAME = "bq2lh_unit_tests.yml"
HEADER = "# Written by `bq2lh verify --emit-tests`, which replaces this file.\n"
MOST_ROWS = 300
_EXACT_DIGITS = 12
_JINJA = re.compile(r"\{[{%#]")


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", data, "|" if "\n" in data else None)


_Dumper.add_representer(str, _Dumper.represent_str)


class UnitTests:
    def __init__(self, pair: Pair, root: Path) -> None:
        self._pair, self._root = pair, root
        self._path = f"{pair.project.folders['model'][0]}/{FILE_NAME}"
        self._tests: dict[str, Any] = self._earlier()
        self._left_out: dict[str, list[str]] = {}

    def add(self, node: Node, built: Built) -> None:
        twin = self._pair.twin(node)
        if (
            twin is None
            or node.resource_type != "model"
            or node.package_name != self._pair.project.name
        ):
            return
        name = f"bq2lh_{node.name}" + (f"_v{node.version}" if node.version else "")
        self._tests.pop(name, None)
        try:
            test = {"name": name, "model": node.name, **self._test(node, twin, built)}
            if _JINJA.search(str(test["given"]) + str(test["expect"]).replace("{'", "")):
                raise _Unfit("its rows hold what dbt would take for Jinja")
            self._tests[name] = test
        except _Unfit as reason:
            self._left_out.setdefault(str(reason), []).append(node.name)

    def write(self) -> list[str]:
        """Give what there is to say of it."""
        notices = [
            f"No unit test for {', '.join(names)}: {why}." for why, names in self._left_out.items()
        ]
        if self._tests:
            tests = {"unit_tests": list(self._tests.values())}
            text = yaml.dump(
                tests,
                Dumper=_Dumper,
                sort_keys=False,
                allow_unicode=True,
                width=10**6,
                default_flow_style=None,
            )
            save(self._root / self._path, (HEADER + text).encode())
        return [f"{self._path} has {count(len(self._tests), 'unit test')}.", *notices]

    def _earlier(self) -> dict[str, Any]:
        """Keep the tests of models that this run does not select."""
        data = current(self._root, self._path)
        if data is not None and not data.startswith(HEADER.strip().encode()):
            raise CannotRunError(f"{self._path} was not written by bq2lh, and is not replaced.")
        return {test["name"]: test for test in yaml.safe_load(data)["unit_tests"]} if data else {}

    def _test(self, node: Node, twin: Node, built: Built) -> dict[str, Any]:
        pair = self._pair
        if pair.original.warehouse.read_clock:
            raise _Unfit("it reads the clock")
        names = {twin_name: name for name, twins in pair.twins.items() for twin_name in twins}
        given, mocked = [], set()
        for parent in pair.converted.parents(twin):
            name = names.get(pair.converted.name_of(parent))
            if name is None or name not in pair.original.warehouse.tables:
                raise _Unfit("one of its inputs is not the original's")
            mocked.add(name)
            given.append(
                {"input": _call(parent), "format": "sql", "rows": _select(pair.rows(name))}
            )
        inlined = any(getattr(p, "is_ephemeral_model", False) for p in pair.converted.parents(twin))
        if not inlined and not mocked.issuperset(built.replay.inputs()):
            raise _Unfit("it reads a table by a hard-coded name")
        test = {"given": given, "expect": self._expect(node, built)}
        if node.version:
            test["versions"] = {"include": [node.version]}
        if node.config.materialized == "incremental":
            test["overrides"] = {"macros": {"is_incremental": False}}
        return test

    def _expect(self, node: Node, built: Built) -> dict[str, Any]:
        """dbt compares exactly, so what may rightly differ is left out."""
        rows = built.rows
        settled = settled_columns(
            [rows, *built.replay.other_results(self._pair.original.name_of(node))]
        )
        exact = [n for n in settled if all(_is_exact(row[n]) for row in rows.rows)]
        simple = [n for n in exact if all(_is_simple(rows.columns[n], row[n]) for row in rows.rows)]
        if len(simple) < len(exact) == len(rows.columns):
            return {"format": "sql", "rows": _select(rows)}
        if not simple:
            raise _Unfit("none of its columns is sure to come out the same twice")
        _check_size(rows)
        names = [rows.columns[n].name for n in simple]
        return {"rows": [dict(zip(names, row, strict=True)) for row in rows.picked(simple).rows]}


class _Unfit(Exception):
    """Why a model gets no unit test."""


def _call(node: Node) -> str:
    if node.resource_type == "source":
        return f"source('{node.source_name}', '{node.name}')"
    version = getattr(node, "version", None)
    return f"ref('{node.name}', v={version!r})" if version else f"ref('{node.name}')"


def _select(rows: Result) -> str:
    _check_size(rows)
    return select_rows(rows) + "\n"


def _check_size(rows: Result) -> None:
    if len(rows.rows) > MOST_ROWS:
        raise _Unfit(f"it reads or gives more than {MOST_ROWS} rows")


def _is_exact(value: Any) -> bool:
    if isinstance(value, list):
        return all(map(_is_exact, value))
    return not isinstance(value, float) or float(f"{value:.{_EXACT_DIGITS}g}") == value


def _is_simple(column: Column, value: Any) -> bool:
    """Tell whether dbt turns a YAML value into the right literal."""
    if column.kind in ("ARRAY", "STRUCT", "BYTES", "JSON"):
        return False
    return not isinstance(value, str) or not re.search(r"[\\\n]", value)
