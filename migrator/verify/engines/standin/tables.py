"""Tables for Spark, local or behind Spark Connect, held as temporary views."""

import itertools
from contextlib import suppress
from decimal import Context, Decimal
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

from migrator.errors import CannotRunError
from migrator.sql.type_names import BIGNUMERIC_SCALE, MOST_DIGITS, NUMERIC_SCALE
from migrator.verify.engines.literals import lakehouse_type
from migrator.verify.engines.result import Column, QueryError, Result, python_value
from migrator.verify.engines.standin.engine import SETTINGS, columns_of, result_of, spark_errors
from migrator.verify.engines.standin.respell import to_spark
from migrator.verify.engines.store import Table, own_names

_ARROW = {
    "INT64": pa.int64(),
    "FLOAT64": pa.float64(),
    "NUMERIC": pa.decimal128(MOST_DIGITS, NUMERIC_SCALE),
    "BIGNUMERIC": pa.decimal128(MOST_DIGITS, BIGNUMERIC_SCALE),
    "BOOL": pa.bool_(),
    "BYTES": pa.binary(),
    "DATE": pa.date32(),
    "DATETIME": pa.timestamp("us"),
    "TIMESTAMP": pa.timestamp("us", "UTC"),
}
_ONLY_FOR_SMALL_INPUTS = ("shuffle", "adaptive", "codegen")


class SparkStore:
    def __init__(self, session: SparkSession) -> None:
        self.zone = "UTC"
        self._session = session
        self._session_zone = ""
        self._numbers = itertools.count(1)

    def run(self, sql: str) -> Result:
        with spark_errors():
            return result_of(self._in_zone(self.zone).sql(to_spark(sql)))

    def keep(self, sql: str) -> Table:
        with spark_errors():
            return self._hold(self._in_zone(self.zone).sql(to_spark(sql)))

    def load(self, rows: Result, like: Table | None = None) -> Table:
        casts = []
        for index, column in enumerate(rows.columns):
            value = f"try_parse_json(c{index})" if column.kind == "JSON" else f"c{index}"
            if "DATETIME" in column.type:  # Spark takes each of Arrow's times for an instant.
                value = f"cast({value} AS {lakehouse_type(column)})"
            if like and "void" not in like.types[index]:
                value = f"cast({value} AS {like.types[index]})"
            casts.append(f"{value} AS `{column.name}`")
        with spark_errors():
            frame = self._in_zone("UTC").createDataFrame(_arrow_table(rows))
            return self._hold(frame.selectExpr(*casts))

    def change(self, sql: str) -> bool:
        return False

    def _in_zone(self, zone: str) -> SparkSession:
        if zone != self._session_zone:
            self._session.conf.set("spark.sql.session.timeZone", zone)
            self._session_zone = zone
        return self._session

    def _hold(self, frame: DataFrame) -> Table:
        name = f"bq2lh_{next(self._numbers)}"
        frame = frame.toDF(*own_names([None if "`" in c else c for c in frame.columns]))
        frame.localCheckpoint().createOrReplaceTempView(name)
        types = [field.dataType.simpleString() for field in frame.schema.fields]
        return Table(name, columns_of(frame), types)


def connect(url: str) -> Any:
    """Open a session on a Spark Connect server, set up like the local stand-in."""
    from pyspark.sql.connect.session import SparkSession as RemoteSession

    try:
        with spark_errors():
            session: Any = RemoteSession.builder.remote(url).create()
            session.client.set_retry_policies([])  # By default it tries for ten minutes.
            session.conf.set("spark.sql.session.timeZone", "UTC")
    except QueryError as error:
        # The URL may hold a token, and some errors quote it.
        reason = str(error).replace(url, "URL")[:200]
        raise CannotRunError(f"The Spark Connect server cannot be used: {reason}") from None
    for key, value in SETTINGS.items():
        if key.startswith("spark.sql.") and key.split(".")[2] not in _ONLY_FOR_SMALL_INPUTS:
            with suppress(QueryError), spark_errors():  # Older servers lack some.
                session.conf.set(key, value)
    return session


def _arrow_table(rows: Result) -> pa.Table:
    arrays = [
        pa.array([_fitted(python_value(row[n], column)) for row in rows.rows], _arrow_type(column))
        for n, column in enumerate(rows.columns)
    ]
    return pa.table(arrays, names=[f"c{n}" for n in range(len(arrays))])


def _fitted(value: Any) -> Any:
    if isinstance(value, Decimal) and int(value.as_tuple().exponent) < -BIGNUMERIC_SCALE:
        return value.quantize(Decimal(10) ** -BIGNUMERIC_SCALE, context=Context(prec=100))
    return value


def _arrow_type(column: Column) -> pa.DataType:
    if column.kind == "ARRAY":
        return pa.list_(_arrow_type(column.members[0]))
    if column.kind == "STRUCT":
        return pa.struct(zip(column.field_names, map(_arrow_type, column.members), strict=True))
    return _ARROW.get(column.kind, pa.string())
