"""Runs Lakehouse SQL on a local Spark."""

import logging
import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from subprocess import DEVNULL
from typing import Any

from pyspark import SparkConf, SparkContext
from pyspark.java_gateway import launch_gateway
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.types import ArrayType, DataType, StructType

from migrator.verify.engines.result import Column, QueryError, Result, plain_value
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
    "spark.sql.constraintPropagation.enabled": False,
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
        if SparkContext._gateway is None:  # The JVM's greetings come before any log level applies.
            conf = SparkConf(loadDefaults=False).setAll([(k, str(v)) for k, v in settings.items()])
            gateway = launch_gateway(conf, {"stderr": DEVNULL})  # type: ignore[no-untyped-call]
            SparkContext._ensure_initialized(gateway=gateway)
        self._spark = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
        self._sessions: dict[str, SparkSession] = {}
        self._lock = threading.Lock()

    def run(self, sql: str, zone: str = "UTC") -> Result:
        """Give the result in a session at that zone, with instants in UTC, or raise QueryError."""
        with spark_errors():
            return result_of(self.session(zone).sql(to_spark(sql)))

    def new_session(self) -> SparkSession:
        return self._spark.newSession()

    def session(self, zone: str = "UTC") -> SparkSession:
        """Give the session at a zone. Its temporary views are its own."""
        with self._lock:
            if zone not in self._sessions:
                session = self.new_session()
                session.conf.set("spark.sql.session.timeZone", zone)
                self._sessions[zone] = session
            return self._sessions[zone]

    def close(self) -> None:
        self._spark.stop()
        self._warehouse.cleanup()


@contextmanager
def spark_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Spark's errors share no narrower base class.
        raise QueryError(error) from None


def columns_of(frame: DataFrame) -> list[Column]:
    return [_column(field.name, field.dataType) for field in frame.schema.fields]


def result_of(frame: DataFrame) -> Result:
    columns = columns_of(frame)
    return Result(columns, [list(map(plain_value, row, columns)) for row in frame.collect()])


def _column(name: str | None, type_: DataType) -> Column:
    members: tuple[Column, ...] = ()
    if isinstance(type_, ArrayType):
        members = (_column(None, type_.elementType),)
    elif isinstance(type_, StructType):
        members = tuple(_column(field.name, field.dataType) for field in type_.fields)
    return Column(name, type_.typeName().upper(), members)
