"""Spark as the engine. The executors read and write the Parquet files; no rows pass through the driver."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import Any

import sqlglot
from pyspark.errors import AnalysisException, PySparkException
from pyspark.sql import DataFrame, SparkSession

from nightaudit.config import Settings
from nightaudit.errors import NightauditError
from nightaudit.lake.catalog import dotted
from nightaudit.tables import Table

_DEFAULTS = {
    "spark.app.name": "nightaudit",
    "spark.driver.memory": "4g",
    "spark.log.level": "ERROR",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
}
# What the models' answers and the lake's files depend on.
_REQUIRED = {
    "spark.sql.ansi.enabled": "true",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.variable.substitute": "false",
    "spark.sql.legacy.timeParserPolicy": "CORRECTED",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.parquet.compression.codec": "zstd",
}


def configuration(settings: Settings) -> dict[str, str]:
    own = {f"spark.{key.removeprefix('spark.')}": value for key, value in dotted(settings.spark).items()}
    is_local = own.get("spark.master", "local").startswith("local")
    # Spark's 200 shuffle partitions suit a cluster. On one machine they are most of the work.
    local = {"spark.sql.shuffle.partitions": "8", "spark.driver.host": "127.0.0.1"} if is_local else {}
    return _DEFAULTS | local | own | _REQUIRED


def session(settings: Settings) -> SparkSession:
    return SparkSession.builder.config(map=configuration(settings)).getOrCreate()


@lru_cache(maxsize=1024)
def transpiled(sql: str) -> str:
    return sqlglot.transpile(sql, read="duckdb", write="spark", unsupported_level=sqlglot.ErrorLevel.RAISE)[0]


def _for_hadoop(path: str) -> str:
    return path.replace("s3://", "s3a://", 1)


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except (AnalysisException, sqlglot.errors.SqlglotError) as error:
        raise NightauditError(f"Spark cannot run it: {str(error)[:1000]}") from None
    except PySparkException as error:
        # The text of a runtime error quotes the row's values.
        raise NightauditError(f"Spark failed with {error.getCondition() or type(error).__name__}.") from None


class Spark:
    def __init__(self, start: Callable[[], SparkSession]) -> None:
        self._start = start
        self._kept: list[DataFrame] = []

    @cached_property
    def _spark(self) -> SparkSession:
        # pyspark would log each failed query with its values.
        for name in ("SQLQueryContextLogger", "DataFrameQueryContextLogger"):
            logging.getLogger(name).disabled = True
        return self._start().newSession()

    def _query(self, sql: str) -> DataFrame:
        return self._spark.sql(transpiled(sql))

    @_refusals()
    def scan(self, name: str, table: Table, paths: Sequence[str]) -> None:
        rows = self._query(table.no_rows)
        if paths:
            reader = self._spark.read.schema(rows.schema).option("recursiveFileLookup", "true")
            rows = reader.parquet(*map(_for_hadoop, paths))
        rows.createOrReplaceTempView(name)

    @_refusals()
    def define(self, name: str, sql: str, *, keep: bool = False) -> None:
        rows = self._query(sql)
        if keep:
            # A checkpoint also cuts the plan short, which Spark would otherwise analyse again at every use.
            rows = rows.localCheckpoint()
            self._kept.append(rows)
        rows.createOrReplaceTempView(name)

    @_refusals()
    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return [tuple(row) for row in self._query(sql).collect()]

    @_refusals()
    def columns(self, sql: str) -> list[str]:
        return self._query(sql).columns

    @_refusals()
    def write(self, sql: str, folder: str, by: Sequence[str]) -> None:
        rows = self._query(sql).hint("rebalance", *by)
        rows.write.partitionBy(*by).parquet(_for_hadoop(folder))

    def release(self) -> None:
        self._kept.clear()
