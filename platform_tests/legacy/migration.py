"""A chain's books, split at cutoffs into a legacy export and an OPERA gateway, and loaded from both."""

from nightaudit.clock import DateRange
from nightaudit.legacy.load import load
from nightaudit.opera.sync import sync
from nightaudit.sandbox.legacy_export import migrate
from nightaudit.sandbox.ohip import Switches, gateway


def split(home, chain, cutoffs):
    """The settings of the chain after its move, less [opera]. Each property starts at its cutoff."""
    properties = ""
    for id, cutoff in cutoffs.items():
        legacy = migrate(chain.hotels[id], cutoff, home.path / "export")
        properties += f"{chain.properties_toml(cutoff, only=[id])}cutoff_date = {cutoff}\n"
    return f"start_date = {min(cutoffs.values())}\n{properties}{legacy}"


def migrate_and_sync(home, chain, cutoffs, bulk=False):
    last = max(booking.departure for hotel in chain.hotels.values() for booking in hotel.bookings.values())
    settings = split(home, chain, cutoffs)
    options = {"bulk_external_system": "LAKE", "bulk_poll_seconds": 1} if bulk else {}
    with gateway(chain, Switches(job_seconds=0)) as ohip:
        home.configure(settings + ohip.toml(requests_per_second=100_000, **options))
        assert not sync(home.settings, home.lake, DateRange(min(cutoffs.values()), last), chain.clock, print).problems
    assert not load(home.settings, home.lake, chain.clock, print).problems
    home.build("processed.reservations", "reports.daily_performance", "reports.legacy_unmatched", clock=chain.clock)
    assert home.rows("select * from reports.legacy_unmatched") == []


def totals(home):
    """For each property its reservations, and the report's rooms occupied and room revenue."""
    rows = home.rows("""
        select property_id, any_value(reservations), sum(rooms_occupied), sum(room_revenue)
        from reports.daily_performance
        join (select property_id, count(*) as reservations from processed.reservations group by all) using (property_id)
        group by all
    """)
    return {row[0]: row[1:] for row in rows}
