"""Erases, unattended, the guests whom OPERA has anonymised."""

import dagster as dg

from nightaudit.clock import Clock
from nightaudit.config import Settings
from nightaudit.lake import Lake, erased
from nightaudit.orchestration.reporting import asset_key, expected_failures, progress, table_spec
from nightaudit.tables import declared


def definitions(settings: Settings) -> dg.Definitions:
    sources = [asset_key(table.name) for table in erased.personal_tables() if "anonymised" in table.about]

    @dg.multi_asset(
        name="erase_anonymised_guests",
        specs=[table_spec(declared(erased.TABLE), deps=sources, group_name="privacy")],
        backfill_policy=dg.BackfillPolicy.single_run(),
    )
    def erased_guests(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        from nightaudit.flows.privacy.erase import erase_anonymised

        with expected_failures():
            count = erase_anonymised(settings, Lake.open(settings), Clock(), progress(context))
        return dg.MaterializeResult(metadata={"profiles newly anonymised": count})

    return dg.Definitions(assets=[erased_guests])
