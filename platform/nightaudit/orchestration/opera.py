"""OPERA's raw tables as daily assets, and the gateway as a resource."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import dagster as dg

from nightaudit.clock import Clock, DateRange
from nightaudit.config import Settings
from nightaudit.lake import Lake
from nightaudit.opera.names import DRIFT_CHECKS, FETCH_CHECKS, TABLES
from nightaudit.orchestration.reporting import progress
from nightaudit.orchestration.sources import source_assets
from nightaudit.outcome import Load

if TYPE_CHECKING:
    from nightaudit.opera.client import Client


class OhipResource(dg.ConfigurableResource):
    """Oracle's gateway. Its address and secrets come from nightaudit.toml, and so never reach Dagster's database."""

    requests_per_second: float
    workers: int

    @contextmanager
    def connect(self, settings: Settings) -> Iterator["Client"]:
        from nightaudit.opera.client import Client
        from nightaudit.opera.sync import opera_of

        opera = opera_of(settings)
        tuned = dict(opera) | {"requests_per_second": self.requests_per_second, "workers": self.workers}
        with Client(opera.model_validate(tuned), Clock()) as client:
            yield client


def definitions(settings: Settings) -> dg.Definitions:
    assert settings.opera

    def load(context: dg.AssetExecutionContext, days: DateRange | None) -> Load:
        from nightaudit.opera.sync import sync

        with context.resources.ohip.connect(settings) as client:
            return sync(settings, Lake.open(settings), days, client.clock, progress(context), client)

    checks = {check: table for table, check in (*FETCH_CHECKS.items(), *DRIFT_CHECKS.items())}
    assets = source_assets(settings, source="opera", tables=list(TABLES), checks=checks, load=load, resources={"ohip"})
    ohip = OhipResource(requests_per_second=settings.opera.requests_per_second, workers=settings.opera.workers)
    return dg.Definitions(assets=[assets], resources={"ohip": ohip})
