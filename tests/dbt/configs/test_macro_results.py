"""The generated macros give, on the stand-in, what dbt-bigquery's give on the reference evaluator.

Real dbt renders both sides. A package's macro is paired with the SQL that it stands for.
"""

import os
from typing import NamedTuple
from unittest import mock

import pytest

pytest.importorskip("dbt.adapters.clickzetta")

from migrator.dbt.overrides.library import library, macro_files
from migrator.lakehouse.check import problems
from migrator.verify.engines.compare import difference
from tests.recorder import Recorder

# A Sunday, a Saturday night in UTC, month and year ends, and a time that New York skips.
MOMENTS = [
    ("2024-01-31 23:59:59.5", "2024-02-01 00:00:00.25"),
    ("2023-12-31 00:00:00", "2022-01-01 20:30:15.123456"),
    ("2024-03-02 20:00:00", "2024-03-03 01:00:00"),
    ("2021-01-03 16:45:00", "2024-12-30 02:10:00.120"),
]
VALUES = [
    ("1", "2.5", "1.50", "true", "'a.b.c'"),
    ("-7", "-0.5", "-100", "false", "'it|is'"),
    ("3000000000", "1e21", "0.000000001", "null", "''"),
    ("null", "100.0", "null", "true", "null"),
]


def rows(integer, double, numeric, datetime):
    selects = (
        f"select cast({i} as {integer}) as i, cast({f} as {double}) as f, "
        f"cast({n} as {numeric}) as n, cast({b} as boolean) as b, cast({s} as string) as s, "
        f"timestamp '{a}+00:00' as ts, timestamp '{z}+00:00' as ts2, date '{a[:10]}' as d, "
        f"cast('{z}' as {datetime}) as dt"
        for (a, z), (i, f, n, b, s) in zip(MOMENTS, VALUES, strict=True)
    )
    return f"({' union all '.join(selects)}) as t"


BIGQUERY_ROWS = rows("int64", "float64", "numeric", "datetime")
LAKEHOUSE_ROWS = rows("bigint", "double", "decimal(38,9)", "timestamp_ntz")
PARTS = ["year", "quarter", "month", "week", "day", "hour", "minute", "second", "millisecond"]
WEEKS = ["isoweek", "WEEK(TUESDAY)", "isoyear"]
NULL = "'_dbt_utils_surrogate_key_null_'"


class Call(NamedTuple):
    lakehouse: str
    bigquery: str


def same(*calls):
    return [Call(f"{{{{ {call} }}}}", f"{{{{ {call} }}}}") for call in calls]


def shim(call, bigquery):
    return Call(f"{{{{ clickzetta__{call} }}}}", bigquery)


def key(*columns):
    texts = ", '-', ".join(f"coalesce(cast({column} as string), {NULL})" for column in columns)
    return shim(f"generate_surrogate_key({list(columns)})", f"to_hex(md5(concat({texts})))")


GROUPS = {
    "datediff": same(
        *(f"dbt.datediff('ts', 'ts2', '{part}')" for part in PARTS + WEEKS),
        "dbt.datediff('d', 'dt', 'month')",
        """dbt.datediff("'2024-01-06'", 'd', 'week')""",
    ),
    "dateadd": same(
        *(f"dbt.dateadd('{part}', -1, 'ts')" for part in PARTS),
        "dbt.dateadd('month', '2 - 1', 'd')",
        "dbt.dateadd('day', 1, dbt.dateadd('hour', 5, 'dt'))",
    ),
    "date_trunc": same(
        *(f"dbt.date_trunc('{part}', 'ts')" for part in PARTS + WEEKS),
        *(f"dbt.date_trunc('week', '{column}')" for column in ("d", "dt")),
        *(f"dbt.last_day('ts', '{part}')" for part in ("week", "month", "quarter", "year")),
        "dbt.date(2024, 2, 29)",
    ),
    "casts": same(
        "dbt.cast('i', dbt.type_int())",
        "dbt.cast('n', dbt.type_float())",
        "dbt.cast('n', dbt.type_numeric())",
        "dbt.cast('n', api.Column.translate_type('integer'))",
        *(f"dbt.safe_cast('{column}', 'int64')" for column in "fnbs"),
        *(f"dbt.cast('ts', '{kind}')" for kind in ("date", "datetime", "timestamp")),
        *(f"dbt.cast('{column}', dbt.type_timestamp())" for column in ("d", "dt")),
        """dbt.cast("'2024-01-01 10:00:00'", 'timestamp')""",
        """dbt.cast("'2024-01-01 10:00:00+02:00'", 'timestamp')""",
    ),
    "text": same(
        *(f"""dbt.split_part('s', "'.'", {part})""" for part in (1, 3, 4, -1, -3, -4)),
        """dbt.split_part('s', "'t|'", 2)""",
        """dbt.position("'b'", 's')""",
        """dbt.string_literal("it's a \\\\'b\\\\' \\\\\\\\ c")""",
        "dbt.array_construct([], 'int64')",
        "dbt.array_construct(['1', '2'])",
    ),
    "keys": [
        *(key(column) for column in ("i", "f", "n", "b", "s", "ts", "ts2", "d", "dt")),
        key("i", "s"),
        shim(
            "surrogate_key('s', 'i')",
            "to_hex(md5(concat(ifnull(s, ''), '-', ifnull(cast(i as string), ''))))",
        ),
        *same(
            "dbt.hash('ts')",
            "dbt.concat(['s', 'f'])",
            "dbt.cast('f', 'string')",
            "snapshot_hash_arguments(['i', 'ts'])",
        ),
    ],
    "dbt_date": [
        *(
            shim(f"date_part('{part}', 'ts')", f"extract({part} from ts)")
            for part in [*PARTS, *WEEKS, "dayofweek", "dayofyear", "microsecond", "date"]
        ),
        shim("day_of_week('ts', true)", "mod(extract(dayofweek from ts) + 5, 7) + 1"),
        shim("day_of_week('d', false)", "extract(dayofweek from d)"),
        shim("day_name('ts', true)", "format_date('%a', date(ts))"),
        shim("month_name('ts', false)", "format_date('%B', date(ts))"),
        shim("week_start('ts')", "date_trunc(date(ts), week)"),
        shim("iso_week_start('d')", "date_trunc(d, isoweek)"),
        shim(
            "convert_timezone('ts', 'America/Denver')", "timestamp(datetime(ts, 'America/Denver'))"
        ),
        shim("from_unixtimestamp('i', 'milliseconds')", "timestamp_millis(i)"),
        shim("to_unixtimestamp('ts')", "unix_seconds(ts)"),
    ],
    "dbt_expectations": [
        shim(r"regexp_instr('s', '\\.B', 1, 1, true, 'i')", r"regexp_instr(s, r'(?i)\.B', 1, 1)"),
        shim("quantile('f', 0.25, none)", "percentile_cont(f, 0.25) over ()"),
    ],
    "width_bucket": [
        shim("width_bucket('n', 0, 10, 4)", "if(n = -100, 1, 0) + ceil(cast(n as float64) / 2.5)"),
        shim(
            "width_bucket('nullif(i, 1)', 0, 10, 4)",
            "if(mod(i, 5) = 0, 1, 0) + least(ceil(nullif(i, 1) / 2.5), 5)",
        ),
    ],
    "aggregates": same(
        """dbt.listagg('s', "','", 'order by ts')""",
        """dbt.listagg('s', "','", 'order by ts desc', 2)""",
        """dbt.listagg('distinct s', "','", 'order by s desc', 2)""",
        """dbt.listagg('nullif(s, s)', "','", none, 2)""",
        """dbt.any_value("'x'")""",
    ),
}
QUERIES = {
    **{
        name: Call(
            *(
                f"select {', '.join(f'{call[side]} as c{n}' for n, call in enumerate(calls))} "
                f"from {table}"
                for side, table in enumerate([LAKEHOUSE_ROWS, BIGQUERY_ROWS])
            )
        )
        for name, calls in GROUPS.items()
    },
    "deduplicate": Call(
        f"with u as (select * from {LAKEHOUSE_ROWS}) "
        "{{ clickzetta__deduplicate('u', 'b', 'ts desc') }}",
        f"select * from {BIGQUERY_ROWS} "
        "qualify row_number() over (partition by b order by ts desc) = 1",
    ),
}
BIGQUERY_PROFILE = """\
shop:
  target: offline
  outputs:
    offline: {type: bigquery, method: oauth-secrets, token: none, project: p, dataset: d}
"""


def write(root, side, macros):
    files = {
        "dbt_project.yml": "name: shop\nprofile: shop\n",
        **{f"models/{name}.sql": query[side] for name, query in QUERIES.items()},
        **{f"macros/{name}": text for name, text in macros.items()},
    }
    for name, text in files.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return root


def compiled(results):
    return {result.node.name: result.node.compiled_code for result in results}


@pytest.fixture(scope="module")
def on_lakehouse(tmp_path_factory):
    root = write(tmp_path_factory.mktemp("lakehouse"), 0, macro_files(library()))
    return compiled(Recorder().dbt(root, "compile"))


def offline(connection):
    connection.handle, connection.state = mock.MagicMock(), "open"
    return connection


@pytest.fixture(scope="module")
def on_bigquery(tmp_path_factory):
    from dbt.adapters.bigquery import BigQueryConnectionManager
    from dbt.cli.main import dbtRunner

    root = write(tmp_path_factory.mktemp("bigquery"), 1, {})
    (root / "profiles.yml").write_text(BIGQUERY_PROFILE)
    places = ["--project-dir", str(root), "--profiles-dir", str(root), "--log-level", "error"]
    with (
        mock.patch.dict(os.environ, DO_NOT_TRACK="1"),
        mock.patch.object(BigQueryConnectionManager, "open", staticmethod(offline)),
    ):
        outcome = dbtRunner().invoke(["compile", "--no-populate-cache", "--no-introspect", *places])
    assert outcome.success, outcome.exception
    return compiled(outcome.result)


@pytest.mark.parametrize("zone", ["UTC", "Asia/Shanghai", "America/Phoenix"])
@pytest.mark.parametrize("name", QUERIES)
def test_same_results_in_any_zone(name, zone, on_lakehouse, on_bigquery, standin, reference):
    assert problems(on_lakehouse[name]) == []
    assert not difference(reference.run(on_bigquery[name]), standin.run(on_lakehouse[name], zone))
