"""Runs Lakehouse SQL on a local Spark."""

import datetime as dt
import logging
import os
import tempfile
import threading
from decimal import Decimal
from typing import Any

from pyspark.sql import SparkSession
from pyspark.sql.types import ArrayType, DataType, StructType

from migrator.verify.engines.result import Column, QueryError, Result, plain_float, plain_time
from migrator.verify.engines.standin.respell import to_spark

LOOPBACK = "127.0.0.1"
SETTINGS: dict[str, Any] = {
    "spark.driver.host": LOOPBACK,
    "spark.driver.bindAddress": LOOPBACK,
    "spark.ui.enabled": False,
    "spark.ui.showConsoleProgress": False,
    "spark.log.level": "OFF",
    # The settings closest to the Lakehouse.
    "spark.sql.ansi.enabled": False,
    "spark.sql.mapKeyDedupPolicy": "LAST_WIN",
    "spark.sql.legacy.consecutiveStringLiterals.enabled": True,
    "spark.sql.jsonGenerator.ignoreNullFields": False,
    "spark.sql.legacy.sizeOfNull": False,
    "spark.sql.chunkBase64String.enabled": False,
    # Small inputs run faster with these.
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Duser.timezone=UTC",
    "spark.sql.shuffle.partitions": 1,
    "spark.sql.variable.substitute": False,
    "spark.sql.adaptive.enabled": False,
    "spark.sql.codegen.wholeStage": False,
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    # This rule crashes on a correlated subquery over UNION ALL.
    "spark.sql.optimizer.excludedRules": (
        "org.apache.spark.sql.catalyst.optimizer.PushProjectionThroughUnion"
    ),
}


class StandIn:
    """Threads may share one, each with a time zone of its own."""

    def __init__(self) -> None:
        os.environ["SPARK_LOCAL_IP"] = LOOPBACK
        for logger in ("SQLQueryContextLogger", "DataFrameQueryContextLogger"):
            logging.getLogger(logger).disabled = True
        self._warehouse = tempfile.TemporaryDirectory(prefix="bq2lh-")
        settings = {**SETTINGS, "spark.sql.warehouse.dir": self._warehouse.name}
        self._spark = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
        self._sessions: dict[str, SparkSession] = {}
        self._lock = threading.Lock()

    def run(self, sql: str, zone: str = "UTC") -> Result:
        """Give the result in a session at that zone, with instants in UTC, or raise QueryError."""
        try:
            frame = self.session(zone).sql(to_spark(sql))
            fields, rows = frame.schema.fields, frame.collect()
        except Exception as error:  # Spark's errors share no narrower base class.
            raise QueryError(error) from None
        columns = [_column(field.name, field.dataType) for field in fields]
        return Result(columns, [list(map(_plain, row, columns)) for row in rows])

    def session(self, zone: str = "UTC") -> SparkSession:
        """Give the session at a zone. Its temporary views are its own."""
        with self._lock:
            if zone not in self._sessions:
                session = self._spark.newSession()
                session.conf.set("spark.sql.session.timeZone", zone)
                self._sessions[zone] = session
            return self._sessions[zone]

    def close(self) -> None:
        self._spark.stop()
        self._warehouse.cleanup()


def _column(name: str | None, type_: DataType) -> Column:
    members: tuple[Column, ...] = ()
    if isinstance(type_, ArrayType):
        members = (_column(None, type_.elementType),)
    elif isinstance(type_, StructType):
        members = tuple(_column(field.name, field.dataType) for field in type_.fields)
    return Column(name, type_.typeName().upper(), members)


def _plain(value: Any, column: Column) -> Any:
    if value is None or isinstance(value, int | str):
        return value
    if column.kind == "ARRAY":
        return [_plain(item, column.members[0]) for item in value]
    if column.kind == "STRUCT":
        return list(map(_plain, value, column.members))
    if isinstance(value, dt.datetime):
        return plain_time(_in_utc(value) if column.kind == "TIMESTAMP" else value)
    if isinstance(value, float):
        return plain_float(value)
    if isinstance(value, Decimal):
        return format(value, "f")
    return value.hex() if isinstance(value, bytes | bytearray) else str(value)


def _in_utc(moment: dt.datetime) -> dt.datetime:
    """PySpark gives an instant as a naive time in this process's zone."""
    # Python cannot look up an offset in the first or the last year.
    nearby = moment.replace(year=min(max(moment.year, dt.MINYEAR + 1), dt.MAXYEAR - 1))
    return moment - (nearby.astimezone().utcoffset() or dt.timedelta())
