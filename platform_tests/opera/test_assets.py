"""The raw assets under Dagster."""

from datetime import timedelta

import pytest

from nightaudit.clock import Clock
from nightaudit.sandbox.books import Chain
from nightaudit.sandbox.ohip import Fault, gateway


@pytest.mark.slow
def test_a_run_shows_its_calls_by_endpoint_and_a_missing_rate_fails_a_check(home):
    import dagster as dg

    from nightaudit.orchestration.opera import definitions

    chain = Chain(Clock())
    hotel = chain.add_hotel("LON", timezone="UTC", currency="GBP", rooms=5)
    start = hotel.today - timedelta(days=5)
    hotel.book(start + timedelta(days=30), nights=1, rate="100")
    hotel.book(start + timedelta(days=30), nights=1, rate="100")
    with gateway(chain) as ohip:
        home.configure(f"start_date = {start}\n{chain.properties_toml(start)}\n{ohip.toml()}")
        ohip.inject(Fault(400, "getRateInfo"))
        defined = definitions(home.settings)
        result = dg.materialize(
            defined.assets, resources=defined.resources, partition_key=str(start), raise_on_error=False
        )

    assert not result.success
    checks = {each.check_name: each.passed for each in result.get_asset_check_evaluations()}
    assert {name for name, passed in checks.items() if not passed} == {"loads", "rates_were_fetched"}
    metadata = result.asset_materializations_for_node("load_opera")[0].metadata
    shown = {name.removeprefix("calls: "): each.value for name, each in metadata.items() if name.startswith("calls: ")}
    assert shown == ohip.calls
    assert ohip.credentials.client_secret not in str(result.all_events)
