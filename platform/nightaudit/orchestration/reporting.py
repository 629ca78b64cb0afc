"""Tables, findings and failures, as Dagit shows them."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import dagster as dg

from nightaudit.errors import NightauditError
from nightaudit.outcome import Finding
from nightaudit.tables import Table

EXIT_CODE = "exit_code"


def asset_key(table: str) -> dg.AssetKey:
    return dg.AssetKey(table.split("."))


def table_name(key: dg.AssetKey) -> str:
    return ".".join(key.path)


def table_spec(table: Table, **more: Any) -> dg.AssetSpec:
    columns = [
        dg.TableColumn(each.name, each.type, each.description, tags={"personal": ""} if each.personal else None)
        for each in table.columns
    ]
    metadata = {"dagster/table_name": table.name, "dagster/column_schema": dg.TableSchema(columns)}
    described: dict[str, Any] = {"description": table.description, "kinds": {"iceberg"}} | more
    return dg.AssetSpec(asset_key(table.name), metadata=metadata, **described)


def check_results(context: dg.AssetExecutionContext, findings: list[Finding]) -> Iterator[dg.AssetCheckResult]:
    """A result for each finding whose check the run asked for."""
    for finding in findings:
        key = asset_key(finding.table)
        if dg.AssetCheckKey(key, finding.check) in context.selected_asset_check_keys:
            yield dg.AssetCheckResult(
                asset_key=key,
                check_name=finding.check,
                passed=not finding.failures,
                severity=dg.AssetCheckSeverity[finding.severity.upper()],
                metadata={"failures": finding.failures, "detail": finding.detail},
            )


def progress(context: dg.AssetExecutionContext | dg.OpExecutionContext) -> Callable[[str], None]:
    """Tells the run's log, and the terminal of the command that started the run."""

    def tell(message: str) -> None:
        context.log.info("%s", message)
        logging.getLogger("nightaudit.progress").info("%s", message)

    return tell


@contextmanager
def expected_failures() -> Iterator[None]:
    """Fails the step with the cause and the remedy, and without the errors behind them."""
    try:
        yield
    except NightauditError as error:
        raise dg.Failure(str(error), metadata={EXIT_CODE: error.exit_code}) from None
