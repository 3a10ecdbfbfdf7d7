"""ZetaSQL as BigQuery."""

import pytest

from migrator.verify.engines.result import QueryError

wasmtime = pytest.importorskip("wasmtime")


def test_values_take_their_plain_form(reference):
    result = reference.run(
        "select numeric '-1.50' as n, b'A', cast('nan' as float64), date '0001-01-01', "
        "timestamp '2024-01-01 08:00:00+08', datetime '2024-02-29 01:02:03.000004', "
        "[struct(cast(1 as integer) as a, cast(null as string))]"
    )
    times = ["0001-01-01", "2024-01-01 00:00:00.000000", "2024-02-29 01:02:03.000004"]
    assert result.rows == [["-1.5", "41", "NaN", *times, [[1, None]]]]
    assert [column.name for column in result.columns[:2]] == ["n", None]
    assert result.columns[-1].type == "ARRAY<STRUCT<a INT64, STRING>>"


@pytest.mark.parametrize(
    ("sql", "ordered"),
    [
        ("select a from (select 1 a) order by a", True),
        ("select * from (select a from (select 1 a) order by a) # order by a", False),
        ("select rank() over (order by 1), 'order by' from (select 1)", False),
    ],
)
def test_knows_whether_rows_are_ordered(reference, sql, ordered):
    assert reference.run(sql).ordered is ordered


def test_max_by_runs(reference):
    sql = "select MAX_BY(concat(s, 'x'), n), min_by(s, n) from unnest([struct('a' as s, 2 as n), "
    assert reference.run(sql + "('b', 1)])").rows == [["ax", "b"]]


@pytest.mark.parametrize(
    ("sql", "reason"),
    [
        ("select 1 / 0", "division by zero"),
        ("select [1, null]", "NULL element"),
        ("select time '01:02:03'", "type TIME"),
        ("selec 1", "Syntax error"),
    ],
)
def test_refusals_say_why(reference, sql, reason):
    with pytest.raises(QueryError, match=reason):
        reference.run(sql)


def test_starts_again_after_a_trap(reference, monkeypatch):
    def trap(*_):
        raise wasmtime.Trap("unreachable")

    monkeypatch.setattr(reference._client, "call_grpc_func", trap)
    with pytest.raises(QueryError, match="crashed"):
        reference.run("select 1")
    assert reference.run("select 1").rows == [[1]]


def test_module_is_compiled_once_and_a_damaged_cache_is_replaced(tmp_path, monkeypatch):
    from migrator.verify.engines.reference import client

    cache, source = tmp_path / "cache" / "module", tmp_path / "source.wasm"
    monkeypatch.setattr(client, "cache_path", lambda: cache)
    source.write_bytes(wasmtime.wat2wasm('(module (func (export "f")))'))

    def exports():
        return [item.name for item in client.load_module(wasmtime.Engine(), str(source)).exports]

    assert exports() == ["f"]
    cache.write_bytes(b"cut short")
    assert exports() == ["f"]
    source.unlink()
    assert exports() == ["f"]
    assert list(cache.parent.iterdir()) == [cache]
